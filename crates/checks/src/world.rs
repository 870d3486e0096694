use std::path::{Path, PathBuf};

use crate::Action;

/// What checks need to know of the machine. This crate does no I/O, so its caller answers.
pub trait World {
    /// The top folder of the worktree, free of symbolic links.
    fn root(&self) -> &Path;

    fn home(&self) -> &Path;

    /// The path with its symbolic links followed, as far as it exists.
    fn resolve(&self, path: &Path) -> PathBuf;

    fn exists(&self, path: &Path) -> bool;

    fn is_folder(&self, path: &Path) -> bool;

    /// What a text file holds.
    fn contents(&self, path: &Path) -> Option<String>;

    /// The branch that is checked out in a folder.
    fn branch(&self, folder: &Path) -> Option<String>;

    /// The branch that `git checkout -` would go back to.
    fn previous_branch(&self, folder: &Path) -> Option<String>;

    /// Whether a file that exists is part of the work in hand, and not one that was there before.
    fn is_new(&self, path: &Path) -> bool;

    /// What a commit would change if these files were staged first, as edits of whole files.
    fn to_commit(&self, staged_first: &[PathBuf]) -> Vec<Action>;

    /// The files at or under a path that `git add` would stage.
    fn unstaged(&self, path: &Path, untracked_too: bool) -> Vec<PathBuf>;

    /// Whether the command that a check requires has passed since the last edit.
    fn has_passed(&self, command: &str) -> bool;
}

/// A worktree at `/project` that is on `main` and came from `develop`. Nothing has passed in it,
/// and nothing is staged. Examples are tried in it.
#[derive(Clone, Copy, Debug)]
pub struct Imagined {
    /// Absolute paths, with what the files hold. With `None`, there is a file at every path.
    pub files: Option<&'static [(&'static str, &'static str)]>,
    /// Symbolic links, with where they point.
    pub links: &'static [(&'static str, &'static str)],
    /// The names of the files that are part of the work in hand.
    pub new_files: &'static [&'static str],
}

impl Imagined {
    pub const EMPTY: Self = Self { files: Some(&[]), links: &[], new_files: &[] };
    pub const FULL: Self = Self { files: None, ..Self::EMPTY };
}

impl World for Imagined {
    fn root(&self) -> &Path {
        Path::new("/project")
    }

    fn home(&self) -> &Path {
        Path::new("/home/me")
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        let follow = |(link, target): &(&str, &str)| {
            Some(Path::new(target).join(path.strip_prefix(link).ok()?))
        };
        self.links.iter().find_map(follow).unwrap_or_else(|| path.to_owned())
    }

    fn exists(&self, path: &Path) -> bool {
        self.files
            .is_none_or(|files| files.iter().any(|(file, _)| Path::new(file).starts_with(path)))
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.files.is_some() && self.exists(path) && self.contents(path).is_none()
    }

    fn contents(&self, path: &Path) -> Option<String> {
        let (_, text) = self.files?.iter().find(|(file, _)| Path::new(file) == path)?;
        Some((*text).to_owned())
    }

    fn branch(&self, folder: &Path) -> Option<String> {
        folder.starts_with(self.root()).then(|| "main".to_owned())
    }

    fn previous_branch(&self, _: &Path) -> Option<String> {
        Some("develop".to_owned())
    }

    fn is_new(&self, path: &Path) -> bool {
        self.new_files.iter().any(|name| path.ends_with(name))
    }

    fn to_commit(&self, _: &[PathBuf]) -> Vec<Action> {
        Vec::new()
    }

    fn unstaged(&self, _: &Path, _: bool) -> Vec<PathBuf> {
        Vec::new()
    }

    fn has_passed(&self, _: &str) -> bool {
        false
    }
}
