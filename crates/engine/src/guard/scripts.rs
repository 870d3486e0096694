//! What a script did to protected files, which its command line did not show.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use throughline_checks::{Action, Check, Deny, Hold, Keys, Plan, World};
use throughline_store::checks::StoredCheck;

use super::disk::Disk;
use super::git::Git;
use crate::Project;
use crate::rulebook::files_in;

/// File systems stamp changes with a clock that may lag this far.
const TICK: SignedDuration = SignedDuration::from_millis(10);
/// More changes than this are a build or a checkout.
const MOST_FILES: usize = 2_000;

/// The command line, if it starts a program whose effects it does not show.
fn script<'a>(actions: &'a [Action], plan: &Plan) -> Option<&'a str> {
    match actions {
        [Action::Shell { command, .. }] if plan.runs_a_script() => Some(command),
        _ => None,
    }
}

/// A file that must not be edited by hand is there to be changed by a tool.
fn is_watched(check: &Check, plan: &Plan) -> bool {
    check.deny.protects_files() && (check.deny != Deny::Edit || plan.scripts_by_hand(check))
}

pub(super) fn watched_checks(project: &Project, plan: &Plan) -> Result<Vec<StoredCheck>> {
    let mut checks = project.store.checks_for(project.view(), &Keys::of_all_paths())?;
    checks.retain(|stored| is_watched(&stored.check, plan));
    Ok(checks)
}

/// Notes when a script starts, if any file is protected. Files have the real time, not the project's.
pub(super) fn note_start(
    project: &Project,
    session: &str,
    actions: &[Action],
    plan: &Plan,
    holds: &[Hold],
) -> Result<()> {
    let Some(command) = script(actions, plan) else { return Ok(()) };
    let is_watched = |check: &Check| is_watched(check, plan);
    let is_held = holds.iter().flat_map(|hold| &hold.checks).any(is_watched);
    let store = &project.store;
    if project.checkout.git_folder.is_none()
        || !(is_held || store.has_check(project.view(), Keys::PATHS, is_watched)?)
    {
        return Ok(());
    }
    store.write(|| store.start_script(&project.id, session, command, Timestamp::now() - TICK))
}

/// One file that a script left other than git has it.
pub(super) struct Changed {
    pub(super) action: Action,
    pub(super) path: String,
    pub(super) is_ignored: bool,
}

/// The changes since a script started, without those that its command line showed.
pub(super) fn changes(
    disk: &Disk,
    session: &str,
    actions: &[Action],
    plan: &Plan,
) -> Result<Vec<Changed>> {
    let project = disk.project;
    let Some(command) = script(actions, plan) else { return Ok(Vec::new()) };
    let Some(start) = project.store.end_script(&project.id, session, command)? else {
        return Ok(Vec::new());
    };
    let is_recent = |path: &Path| {
        let file = path.symlink_metadata().ok()?;
        Some(
            (file.ctime(), file.ctime_nsec())
                >= (start.as_second(), start.subsec_nanosecond().into()),
        )
    };
    let mut changes = Vec::new();
    for (status, name) in candidates(disk, plan)? {
        let path = disk.root().join(&name);
        // A deletion leaves its mark on the folder above.
        if path.ancestors().find_map(is_recent) != Some(true) || plan.touches(&path, disk) {
            continue;
        }
        let action = match path.symlink_metadata() {
            Err(_) => Action::Delete { path },
            Ok(file) if status == "??" && birth(&file).is_none_or(|born| born >= start) => {
                Action::Write { path, text: String::new() }
            }
            Ok(_) => Action::Edit { path, old: String::new(), new: String::new() },
        };
        changes.push(Changed { action, path: name, is_ignored: status == "!!" });
    }
    changes.truncate(MOST_FILES);
    Ok(changes)
}

/// What git lists, and the files in each protected folder that it ignores. A build may write to those.
fn candidates(disk: &Disk, plan: &Plan) -> Result<Vec<(String, String)>> {
    let mut listed = Git::at(disk.root()).status()?;
    let is_ignored_folder =
        |(status, name): &&(String, String)| status == "!!" && name.ends_with('/');
    let folders = Vec::from_iter(listed.iter().filter(is_ignored_folder).map(|it| it.1.clone()));
    if folders.is_empty() || !plan.interprets() {
        return Ok(listed);
    }
    let watched = watched_checks(disk.project, plan)?;
    for folder in folders {
        let path = disk.root().join(&folder);
        let deletion = Plan::of(&[Action::Delete { path: path.clone() }], disk)?;
        if watched.iter().any(|stored| !deletion.breaches(&stored.check, disk).is_empty()) {
            let files = files_in(&path, false).take(MOST_FILES);
            listed.extend(files.map(|name| ("!!".to_owned(), format!("{folder}{name}"))));
        }
    }
    Ok(listed)
}

fn birth(file: &std::fs::Metadata) -> Option<Timestamp> {
    let age = file.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    Timestamp::UNIX_EPOCH.checked_add(age).ok()
}
