//! When to hand off, and down to what.

use serde::Serialize;

/// The user's choices for one model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Policy {
    trigger: f64,
    target: f64,
    cap: Option<u64>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum PolicyError {
    #[error("the trigger must be a share of the window above 0 and at most 1, not {0}")]
    Trigger(f64),
    #[error("the target must be above 0 and below the trigger of {trigger}, not {target}")]
    Target { target: f64, trigger: f64 },
    #[error("the cap must be above 0 tokens")]
    Cap,
}

impl Policy {
    pub const TRIGGER: f64 = 0.7;
    const TARGET_OF_TRIGGER: f64 = 3.0 / 7.0;

    /// `trigger` and `target` are shares of the window, and `cap` is in tokens.
    pub fn new(
        trigger: Option<f64>,
        target: Option<f64>,
        cap: Option<u64>,
    ) -> Result<Self, PolicyError> {
        let trigger = trigger.unwrap_or(Self::TRIGGER);
        let target = target.unwrap_or(trigger * Self::TARGET_OF_TRIGGER);
        if !(trigger > 0.0 && trigger <= 1.0) {
            Err(PolicyError::Trigger(trigger))
        } else if !(target > 0.0 && target < trigger) {
            Err(PolicyError::Target { target, trigger })
        } else if cap == Some(0) {
            Err(PolicyError::Cap)
        } else {
            Ok(Self { trigger, target, cap })
        }
    }

    pub fn cap(self) -> Option<u64> {
        self.cap
    }
}

impl Default for Policy {
    fn default() -> Self {
        Self { trigger: Self::TRIGGER, target: Self::TRIGGER * Self::TARGET_OF_TRIGGER, cap: None }
    }
}

/// A policy applied to one window. All in tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Gate {
    pub window: u64,
    pub trigger: u64,
    pub target: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Continue,
    HandOff,
    /// Past the trigger, but so little has been added that a handoff would win nothing.
    Hold,
}

impl Gate {
    /// `host_limit` is the count at which the host would compact by itself.
    pub fn new(window: u64, policy: Policy, host_limit: Option<u64>) -> Self {
        let share = (window as f64 * policy.trigger).round() as u64;
        let trigger = [policy.cap, host_limit].into_iter().flatten().fold(share, u64::min);
        let target = (trigger as f64 * policy.target / policy.trigger).round() as u64;
        Self { window, trigger, target }
    }

    /// Asked before a step. `floor` is what the last handoff left or, before any, the fixed prefix.
    pub fn decide(self, tokens: u64, floor: u64) -> Verdict {
        if tokens < self.trigger {
            Verdict::Continue
        } else if tokens < self.opens_at(floor) {
            Verdict::Hold
        } else {
            Verdict::HandOff
        }
    }

    /// The count at which the next handoff comes: the trigger, or later if the context would
    /// otherwise be handed off again as soon as it had been.
    pub fn opens_at(self, floor: u64) -> u64 {
        let headroom = self.window.saturating_sub(floor);
        let growth = ((self.trigger - self.target) / 4).min(headroom / 2).max(1);
        self.trigger.max(floor.saturating_add(growth))
    }

    /// The tokens that a handoff may spend on history, beside a fixed prefix that it cannot shorten.
    pub fn room(self, prefix: u64) -> u64 {
        self.target.saturating_sub(prefix).max(self.least_room())
    }

    /// Whether the fixed prefix is so large that no useful handoff reaches the target.
    pub fn is_crowded_by(self, prefix: u64) -> bool {
        prefix.saturating_add(self.least_room()) > self.target
    }

    fn least_room(self) -> u64 {
        self.target / 4
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gate(window: u64) -> Gate {
        Gate::new(window, Policy::default(), None)
    }

    #[test]
    fn seventy_percent_falls_to_thirty() {
        assert_eq!(gate(200_000), Gate { window: 200_000, trigger: 140_000, target: 60_000 });
        assert_eq!(gate(200_000).decide(139_999, 20_000), Verdict::Continue);
        assert_eq!(gate(200_000).decide(140_000, 20_000), Verdict::HandOff);
    }

    #[test]
    fn the_lowest_of_share_cap_and_host_limit_is_the_trigger() {
        let capped = Policy::new(None, None, Some(210_000)).unwrap();
        let gate = Gate::new(1_000_000, capped, Some(367_000));
        assert_eq!((gate.trigger, gate.target), (210_000, 90_000));
        assert_eq!(Gate::new(1_000_000, Policy::default(), Some(367_000)).trigger, 367_000);
    }

    #[test]
    fn a_large_fixed_prefix_does_not_cause_a_handoff_at_every_step() {
        let gate = gate(100_000);
        for prefix in [40_000, 60_000, 69_000, 75_000] {
            assert!(gate.is_crowded_by(prefix));
            let (mut tokens, mut floor, mut handoffs) = (prefix, prefix, 0);
            for _ in 0..100 {
                if gate.decide(tokens, floor) == Verdict::HandOff {
                    tokens = prefix + gate.room(prefix);
                    floor = tokens;
                    handoffs += 1;
                }
                tokens += 1_000;
                assert!(tokens < gate.window);
            }
            assert!((1..=11).contains(&handoffs), "{handoffs} handoffs beside {prefix}");
        }
    }

    #[test]
    fn a_policy_that_could_not_work_is_refused() {
        assert_eq!(Policy::new(Some(70.0), None, None), Err(PolicyError::Trigger(70.0)));
        assert!(Policy::new(Some(f64::NAN), None, None).is_err());
        assert!(Policy::new(Some(0.5), Some(0.5), None).is_err());
        assert_eq!(Policy::new(None, None, Some(0)), Err(PolicyError::Cap));
    }
}
