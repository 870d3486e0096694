//! What is kept only for a time.

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use crate::Engine;

const PRUNED_FACT: &str = "last pruned";
const DAY: SignedDuration = SignedDuration::from_hours(24);

impl Engine {
    /// Once a day, removes old turns that back no rule and what is kept about old conversations.
    pub(crate) fn prune(&self) -> Result<()> {
        let now = self.now();
        let last: Option<Timestamp> = self.store.fact(&self.project.id, PRUNED_FACT)?;
        if last.is_some_and(|last| now.duration_since(last).abs() < DAY) {
            return Ok(());
        }
        // Age is counted up to the previous visit, so that one jump of the clock removes nothing.
        let cutoff =
            |days: u32| last?.min(now).checked_sub(DAY.checked_mul(days.try_into().ok()?)?).ok();
        let privacy = &self.settings.privacy;
        self.store.write(|| {
            if let Some(cutoff) = cutoff(privacy.keep_turns_days) {
                self.store.prune_turns(&self.project.id, cutoff)?;
                self.store.prune_follow_ups(cutoff)?;
                self.store.prune_facts("conversation ", cutoff)?;
            }
            if let Some(cutoff) = cutoff(privacy.keep_output_days) {
                self.store.prune_context(cutoff)?;
                self.store.prune_proxy_records(cutoff)?;
            }
            self.store.set_fact(&self.project.id, PRUNED_FACT, &now, now)
        })
    }
}
