use anyhow::Result;
use jiff::{SignedDuration, Timestamp};

use crate::Engine;

const PRUNED_FACT: &str = "last pruned";
const DAY: SignedDuration = SignedDuration::from_hours(24);

impl Engine {
    /// Once a day, removes old turns that back no rule and what is kept about old conversations.
    pub(super) fn prune(&self) -> Result<()> {
        let now = self.now();
        let last: Option<Timestamp> = self.store.fact(&self.project.id, PRUNED_FACT)?;
        if last.is_some_and(|last| now.duration_since(last).abs() < DAY) {
            return Ok(());
        }
        // Age is counted up to the previous visit, so that one jump of the clock removes nothing.
        let kept = DAY
            .saturating_mul(self.settings.privacy.keep_turns_days.try_into().unwrap_or(i32::MAX));
        if let Some(cutoff) = last.and_then(|last| last.min(now).checked_sub(kept).ok()) {
            self.store.prune_turns(&self.project.id, cutoff)?;
            self.store.prune_follow_ups(cutoff)?;
            self.store.prune_facts("conversation ", cutoff)?;
        }
        self.store.set_fact(&self.project.id, PRUNED_FACT, &now, now)
    }
}
