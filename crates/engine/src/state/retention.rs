//! What is kept only for a time.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use throughline_store::Retention;
use throughline_store::retention::Pruning;

use crate::Project;

const DAY: SignedDuration = SignedDuration::from_hours(24);

/// Once a day, removes from every project the old turns that back no rule, and what is kept about
/// old conversations.
pub fn prune(project: &Project) -> Result<()> {
    let (store, now) = (&project.store, project.now());
    let last = store.last_pruning()?;
    if last.is_none_or(|last| now.duration_since(last.at).abs() >= DAY) {
        // Age is counted up to the previous visit, so that one jump of the clock removes nothing.
        let visit = last.map_or(Timestamp::MIN, |last| last.at.min(now));
        let privacy = &project.settings.privacy;
        let limits = [
            (Retention::Turns, privacy.keep_turns_days),
            (Retention::Output, privacy.keep_output_days),
        ];
        store.write(|| {
            let mut is_cleared = last.is_none_or(|last| last.is_cleared);
            for (retention, days) in limits {
                if let Some(cutoff) = days_before(visit, days) {
                    is_cleared &= store.prune(retention, cutoff)? == 0;
                }
            }
            store.note_pruning(Pruning { at: now, is_cleared })
        })?;
    }
    if let Some(last @ Pruning { is_cleared: false, .. }) = store.last_pruning()?
        && store.clear_removed()?
    {
        store.note_pruning(Pruning { is_cleared: true, ..last })?;
    }
    Ok(())
}

fn days_before(time: Timestamp, days: u32) -> Option<Timestamp> {
    time.checked_sub(DAY.checked_mul(days.try_into().ok()?)?).ok()
}
