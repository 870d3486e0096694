//! The machine, as checks ask about it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use throughline_checks::{Action, World};

use super::git::{Git, text_of};
use crate::Project;
use crate::project::{Checkout, resolve};

/// No source file is larger, and a hook must not read a data dump.
const TEXT_FILE_BYTES: u64 = 8 << 20;

pub(super) struct Disk<'a> {
    pub(super) project: &'a Project,
    /// The conversation whose calls are judged. A finished change has none.
    pub(super) session: Option<&'a str>,
    /// A file that is being judged as new, although it is there by now.
    pub(super) new_file: Option<PathBuf>,
}

impl<'a> Disk<'a> {
    pub(super) fn new(project: &'a Project) -> Self {
        Self { project, session: None, new_file: None }
    }

    /// The required commands that have passed in this worktree since its last edit.
    pub(super) fn passed(&self) -> anyhow::Result<BTreeSet<String>> {
        self.project.store.passed_commands(self.project.view())
    }

    pub(super) fn set_passed(&self, passed: &BTreeSet<String>) -> anyhow::Result<()> {
        self.project.store.set_passed_commands(self.project.view(), passed)
    }
}

#[expect(clippy::misnamed_getters, reason = "checks see the worktree and the user's home")]
impl World for Disk<'_> {
    fn root(&self) -> &Path {
        &self.project.checkout.worktree
    }

    fn home(&self) -> &Path {
        &self.project.environment.user_home
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        resolve(path)
    }

    fn exists(&self, path: &Path) -> bool {
        self.new_file.as_deref() != Some(path) && path.exists()
    }

    fn is_folder(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn contents(&self, path: &Path) -> Option<String> {
        // Reading a pipe or a device would never end.
        let file = path.metadata().ok()?;
        if !file.is_file() || file.len() > TEXT_FILE_BYTES || !self.exists(path) {
            return None;
        }
        text_of(&fs_err::read(path).ok()?)
    }

    fn branch(&self, folder: &Path) -> Option<String> {
        // A folder that is not there yet may be about to become a clone or a worktree.
        let there = Checkout::discover(Some(folder).filter(|folder| folder.is_dir())?).ok()?;
        // Another repository's `main` is not the one that a rule protects.
        if there.root == self.project.checkout.root { there.branch } else { None }
    }

    fn previous_branch(&self, folder: &Path) -> Option<String> {
        self.branch(folder)?;
        let name = Git::at(folder).run(&["rev-parse", "--abbrev-ref", "@{-1}"]).ok()?;
        Some(name.trim().to_owned()).filter(|name| !name.is_empty())
    }

    /// New is what this conversation created, or what git lacks in a folder that it has.
    fn is_new(&self, path: &Path) -> bool {
        let (Some(session), Ok(inside)) = (self.session, path.strip_prefix(self.root())) else {
            return false;
        };
        let is_committed = |path: &Path| {
            Git::at(self.root())
                .run(&["cat-file", "-e", &format!("HEAD:{}", path.display())])
                .is_ok()
        };
        let Project { store, id, .. } = self.project;
        store.is_new_file(id, session, &inside.to_string_lossy()).unwrap_or(false)
            || (path.is_file()
                && !is_committed(inside)
                && inside.parent().is_some_and(is_committed))
    }

    fn to_commit(&self, staged_first: &[PathBuf]) -> Vec<Action> {
        let mut git = Git::at(self.root());
        let staged = git.changes(&["--cached"]).unwrap_or_default();
        let mut stored = |object: &str| git.text(object).ok().flatten().unwrap_or_default();
        let mut edits = Vec::new();
        for path in staged_first {
            let name = path.strip_prefix(self.root()).unwrap_or(path).display();
            let (old, new) =
                (stored(&format!("HEAD:{name}")), self.contents(path).unwrap_or_default());
            edits.push(Action::Edit { path: path.clone(), old, new });
        }
        for file in staged {
            let Some(version) = file.new else { continue };
            let path = self.root().join(version.path);
            if !staged_first.contains(&path) {
                let old = file.old.map(|old| stored(&old.blob)).unwrap_or_default();
                edits.push(Action::Edit { path, old, new: stored(&version.blob) });
            }
        }
        edits
    }

    fn unstaged(&self, path: &Path, untracked_too: bool) -> Vec<PathBuf> {
        let path = self.resolve(path).to_string_lossy().into_owned();
        let mut arguments = vec!["ls-files", "-z", "--modified", "--exclude-standard"];
        arguments.extend(untracked_too.then_some("--others").into_iter().chain(["--", &path]));
        let listed = Git::at(self.root()).run(&arguments).unwrap_or_default();
        let files = listed.split_terminator('\0').map(|name| self.root().join(name));
        files.filter(|file| file.exists()).collect()
    }

    fn has_passed(&self, command: &str) -> bool {
        // A record that cannot be read blocks nothing.
        self.passed().map_or(true, |passed| passed.contains(command))
    }
}
