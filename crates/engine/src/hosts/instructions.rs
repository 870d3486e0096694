//! Which instruction files the hosts really load.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use anyhow::Result;
use throughline_hosts::Host;

use super::connections::connected_hosts;
use crate::Project;

/// The fewest files in `folder` between which every host in use is reached. Some may not exist
/// yet, and creating those switches no other file off.
pub(crate) fn instruction_files_to_write(project: &Project, folder: &Path) -> Result<Vec<PathBuf>> {
    let (home, worktree) = (&project.environment.user_home, &project.checkout.worktree);
    let hosts = hosts_in_use(project)?.into_iter();
    let mut unreached: Vec<_> =
        hosts.map(|host| host.instructions(home, worktree, folder)).collect();
    let mut chosen = Vec::new();
    loop {
        let reach = |path: &PathBuf| unreached.iter().filter(|it| it.contains(path)).count();
        let candidates = unreached.iter().flatten();
        let Some(best) = candidates.min_by_key(|path| Reverse((reach(path), path.exists()))) else {
            return Ok(without_aliases(chosen));
        };
        let best = best.clone();
        unreached.retain(|files| !files.contains(&best));
        chosen.push(best);
    }
}

/// The user's own file for all projects, for each host in use.
pub(crate) fn user_instruction_files(project: &Project) -> Result<Vec<PathBuf>> {
    let hosts = hosts_in_use(project)?.into_iter();
    let home = &project.environment.user_home;
    Ok(without_aliases(hosts.filter_map(|host| host.user_instructions(home)).collect()))
}

/// The connected hosts, or else the installed ones, or else Claude Code, which reads either of
/// the two usual files.
fn hosts_in_use(project: &Project) -> Result<Vec<Host>> {
    let mut hosts = connected_hosts(project)?;
    if hosts.is_empty() {
        let is_installed = |host: &Host| host.is_installed(&project.environment.user_home);
        hosts.extend(Host::ALL.into_iter().filter(is_installed));
    }
    Ok(if hosts.is_empty() { vec![Host::ClaudeCode] } else { hosts })
}

/// Teams often make one instruction file a symbolic link to another.
fn without_aliases(mut paths: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut seen = std::collections::HashSet::new();
    paths.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    paths
}
