//! What is kept only for a time.

use std::path::Path;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use throughline_runs::ledger::prune_local_outputs;
use throughline_store::retention::Pruning;
use throughline_store::{Retention, is_busy};

use super::remove_backups;
use crate::Project;

const DAY: SignedDuration = SignedDuration::from_hours(24);
/// Long enough to go back to the earlier release. A backup holds prompts that nothing else removes.
const BACKUP_DAYS: u32 = 14;

/// Once a day, removes from every project the old turns that back no rule, and what is kept about
/// old conversations and runs. If the store is busy, that is left to the next caller.
pub fn prune(project: &Project) -> Result<()> {
    let store = &project.store;
    let pruned = store.without_waiting(|| {
        let mut last = store.last_pruning()?;
        if last.is_none_or(|last| project.now().duration_since(last.at).abs() >= DAY) {
            last = Some(remove_old(project, last)?);
        }
        if let Some(last @ Pruning { is_cleared: false, .. }) = last
            && store.clear_removed()?
        {
            store.note_pruning(Pruning { is_cleared: true, ..last })?;
        }
        Ok(())
    });
    pruned.or_else(|error| if is_busy(&error) { Ok(()) } else { Err(error) })
}

/// Like [`prune`], for a command that may only be looking. It leaves a clock that has gone back to
/// the next one that stores something.
pub fn prune_in_passing(project: &Project) -> Result<()> {
    match project.store.last_pruning()? {
        Some(last) if project.now() < last.at => Ok(()),
        _ => prune(project),
    }
}

fn remove_old(project: &Project, last: Option<Pruning>) -> Result<Pruning> {
    let (store, privacy) = (&project.store, &project.settings.privacy);
    // Age is counted up to the previous visit, so that one jump of the clock removes nothing.
    let cutoff = |days: u32| {
        let visit = last?.at.min(project.now());
        visit.checked_sub(DAY.checked_mul(days.try_into().ok()?)?).ok()
    };
    let (turns, output) = (cutoff(privacy.keep_turns_days), cutoff(privacy.keep_output_days));
    let pruning = store.write(|| {
        let mut is_cleared = last.is_none_or(|last| last.is_cleared);
        for (retention, cutoff) in [(Retention::Turns, turns), (Retention::Output, output)] {
            if let Some(cutoff) = cutoff {
                is_cleared &= store.prune(retention, cutoff)? == 0;
            }
        }
        let pruning = Pruning { at: project.now(), is_cleared };
        store.note_pruning(pruning)?;
        Ok(pruning)
    })?;
    // A store in memory has nothing to do with the user's files.
    if store.path().is_some() {
        let kept_since = cutoff(BACKUP_DAYS.min(privacy.keep_turns_days));
        remove_backups(&project.environment, |backup| {
            written(backup).zip(kept_since).is_some_and(|(written, since)| written < since)
        })?;
        // A damaged ledger stops no prompt, and whatever uses it reports it.
        let _ = output.map(|cutoff| prune_local_outputs(&project.environment.home, cutoff));
    }
    Ok(pruning)
}

fn written(path: &Path) -> Option<Timestamp> {
    path.metadata().ok()?.modified().ok()?.try_into().ok()
}
