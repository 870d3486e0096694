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
