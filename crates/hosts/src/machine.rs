//! Finding a host's programs, folders and processes.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use crate::install::{self, json};

/// The first executable of this name on `PATH`, with symbolic links left as they are.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let is_executable = |path: &PathBuf| {
        path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
    };
    let folders = std::env::var_os("PATH")?;
    let folders = std::env::split_paths(&folders).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(name)).find(is_executable)
}

/// The path that an environment variable names.
pub(crate) fn path_variable(name: &str) -> Option<PathBuf> {
    std::path::absolute(std::env::var_os(name)?).ok()
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found == extension)
}

/// A host's JSON settings. A missing file holds none.
pub(crate) fn json_settings(path: &Path) -> Result<Value> {
    json::value_of(&install::read_settings(path)?).map_err(|error| install::locate(error, path))
}

/// The command lines of the few processes above this one, nearest first.
pub(crate) fn ancestors_arguments() -> impl Iterator<Item = Vec<String>> {
    const DEPTH: usize = 4;
    let parent = process(std::os::unix::process::parent_id());
    std::iter::successors(parent, |(parent, _)| process(*parent))
        .take(DEPTH)
        .map(|(_, words)| words)
}

/// A process's parent and command line.
#[cfg(target_os = "linux")]
fn process(id: u32) -> Option<(u32, Vec<String>)> {
    let status = std::fs::read_to_string(format!("/proc/{id}/status")).ok()?;
    let parent = status.lines().find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok())?;
    let line = std::fs::read(format!("/proc/{id}/cmdline")).ok()?;
    Some((parent, String::from_utf8_lossy(&line).split('\0').map(str::to_owned).collect()))
}

/// A process's parent and command line, in which an argument with spaces reads as several.
#[cfg(not(target_os = "linux"))]
fn process(id: u32) -> Option<(u32, Vec<String>)> {
    let mut ps = std::process::Command::new("/bin/ps");
    let listing =
        ps.args(["-ww", "-o", "ppid=,args=", "-p", &id.to_string()]).output().ok()?.stdout;
    let listing = String::from_utf8_lossy(&listing);
    let mut words = listing.split_whitespace();
    Some((words.next()?.parse().ok()?, words.map(str::to_owned).collect()))
}
