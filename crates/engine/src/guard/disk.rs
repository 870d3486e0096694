//! The machine, as checks ask about it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use throughline_base::files::read_text;
use throughline_checks::World;

use crate::Project;
use crate::project::{Checkout, resolve};

/// No source file is larger, and a hook must not read a data dump.
pub(super) const TEXT_FILE_BYTES: u64 = 8 << 20;

pub(super) struct Disk<'a> {
    project: &'a Project,
    /// A file that is being judged as new, although it is there by now.
    pub(super) new_file: Option<PathBuf>,
}

impl<'a> Disk<'a> {
    pub(super) fn new(project: &'a Project) -> Self {
        Self { project, new_file: None }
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
        let file =
            path.metadata().ok().filter(|file| file.is_file() && file.len() <= TEXT_FILE_BYTES);
        file.filter(|_| self.exists(path)).and_then(|_| read_text(path).ok())
    }

    fn branch(&self, folder: &Path) -> Option<String> {
        // A folder that is not there yet may be about to become a clone or a worktree.
        let there = Checkout::discover(Some(folder).filter(|folder| folder.is_dir())?).ok()?;
        // Another repository's `main` is not the one that a rule protects.
        there.branch.filter(|_| there.root == self.project.checkout.root)
    }

    fn unstaged(&self, path: &Path, untracked_too: bool) -> Vec<PathBuf> {
        let mut git = Command::new("git");
        git.current_dir(self.root()).args(["ls-files", "-z", "--modified", "--exclude-standard"]);
        git.args(untracked_too.then_some("--others")).arg("--").arg(self.resolve(path));
        let listed =
            git.stdin(Stdio::null()).output().map(|output| output.stdout).unwrap_or_default();
        let listed = String::from_utf8_lossy(&listed);
        let files = listed.split_terminator('\0').map(|name| self.root().join(name));
        files.filter(|file| file.exists()).collect()
    }

    fn has_passed(&self, command: &str) -> bool {
        // A record that cannot be read blocks nothing.
        self.passed().map_or(true, |passed| passed.contains(command))
    }
}
