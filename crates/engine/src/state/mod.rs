//! The state folder: what is in it, and for how long.

mod retention;

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::Environment;
use crate::hosts::{connections, log};
pub use retention::prune;

/// How the names of our files in the state folder begin. The user may keep others there.
const STATE_PREFIXES: [&str; 6] = [
    "store.db",
    "store.format-",
    "ledger.db",
    "ledger.format-",
    connections::FILE_NAME,
    log::FILE_NAME,
];
const LOCKS_FOLDER: &str = "locks";

/// All that throughline keeps in its state folder, for every project.
pub fn state_files(environment: &Environment) -> Vec<PathBuf> {
    let is_ours = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name == LOCKS_FOLDER || STATE_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    };
    let entries = std::fs::read_dir(&environment.home).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).filter(is_ours).collect();
    paths.sort();
    paths
}

pub fn purge(environment: &Environment) -> Result<()> {
    let remove = |path: &Path| match path.is_dir() {
        true => fs_err::remove_dir_all(path),
        false => fs_err::remove_file(path),
    };
    state_files(environment).iter().try_for_each(|path| remove(path))?;
    // It stays if the user keeps other things in it.
    let _ = std::fs::remove_dir(&environment.home);
    Ok(())
}
