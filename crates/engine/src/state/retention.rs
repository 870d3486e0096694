//! What is kept only for a time.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use crate::Project;

const PRUNED_FACT: &str = "last pruned";
const DAY: SignedDuration = SignedDuration::from_hours(24);

/// Once a day, removes old turns that back no rule and what is kept about old conversations.
pub fn prune(project: &Project) -> Result<()> {
    let now = project.now();
    let last: Option<Timestamp> = project.store.fact(&project.id, PRUNED_FACT)?;
    if last.is_some_and(|last| now.duration_since(last).abs() < DAY) {
        return Ok(());
    }
    // Age is counted up to the previous visit, so that one jump of the clock removes nothing.
    let cutoff =
        |days: u32| last?.min(now).checked_sub(DAY.checked_mul(days.try_into().ok()?)?).ok();
    let privacy = &project.settings.privacy;
    project.store.write(|| {
        if let Some(cutoff) = cutoff(privacy.keep_turns_days) {
            project.store.prune_turns(&project.id, cutoff)?;
            project.store.prune_follow_ups(cutoff)?;
            project.store.prune_facts("conversation ", cutoff)?;
        }
        if let Some(cutoff) = cutoff(privacy.keep_output_days) {
            project.store.prune_context(cutoff)?;
            project.store.prune_proxy_records(cutoff)?;
        }
        project.store.set_fact(&project.id, PRUNED_FACT, &now, now)
    })
}
