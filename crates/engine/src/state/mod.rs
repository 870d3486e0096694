//! The state folder: what is in it, and for how long.

mod forget;
mod retention;

use std::path::{Path, PathBuf};

use anyhow::Result;
use throughline_base::files::entries;

use crate::Environment;
use crate::hosts::{JUDGE_FOLDER, connections, log};
pub(crate) use forget::erase_traces;
pub use forget::{Forgetting, Sought};
pub use retention::{prune, prune_in_passing};

/// Prompts that the store has yet to take.
pub(crate) const INBOX_FOLDER: &str = "prompt-inbox";
/// The folders that hold nothing but our own files.
const FOLDERS: &[&str] = &[INBOX_FOLDER, JUDGE_FOLDER, throughline_runs::LINKS_FOLDER];
/// The ledger's empty lock files. A name so common may be the user's own folder too.
const LOCKS_FOLDER: &str = "locks";
const LOCK_NAME_LENGTH: usize = 12;

/// All that throughline keeps in its state folder, for every project. The user may keep more there.
pub fn state_files(environment: &Environment) -> Vec<PathBuf> {
    let is_ours = |path: &PathBuf| {
        let name = name_of(path);
        let stem = ["-wal", "-shm", "-journal"].iter().find_map(|side| name.strip_suffix(side));
        matches!(stem.unwrap_or(name), "store.db" | "ledger.db")
            || is_backup(stem.unwrap_or(name))
            || name == connections::FILE_NAME
            || name.strip_suffix(".old").unwrap_or(name) == log::FILE_NAME
            || FOLDERS.contains(&name)
    };
    let mut paths: Vec<PathBuf> = entries(&environment.home).into_iter().filter(is_ours).collect();
    let locks = environment.home.join(LOCKS_FOLDER);
    if locks.is_dir() && entries(&locks).iter().all(|path| is_lock(path)) {
        paths.push(locks);
    } else {
        paths.extend(entries(&locks).into_iter().filter(|path| is_lock(path)));
    }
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

/// Removes the copies that migrations made and that `is_due`, with their side files.
fn remove_backups(environment: &Environment, is_due: impl Fn(&Path) -> bool) -> Result<()> {
    let files = state_files(environment);
    for backup in files.iter().filter(|path| is_backup(name_of(path)) && is_due(path)) {
        let mut parts = files.iter().filter(|path| name_of(path).starts_with(name_of(backup)));
        parts.try_for_each(fs_err::remove_file)?;
    }
    Ok(())
}

fn is_backup(name: &str) -> bool {
    let parts = name.strip_suffix(".backup").and_then(|name| name.split_once(".format-"));
    matches!(parts, Some(("store" | "ledger", format)) if format.parse::<u32>().is_ok())
}

fn is_lock(path: &Path) -> bool {
    let name = name_of(path);
    name.len() == LOCK_NAME_LENGTH
        && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
        && path.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() == 0)
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
