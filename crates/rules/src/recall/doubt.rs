//! How many guesses a brief can bear.
//!
//! A likelihood judges one sentence. What it is worth depends on the speaker: among the prompts of
//! someone who seldom states a rule, most sentences that look like one are not.

use foldhash::HashSet;

use super::{LIKELY, Occasion, Task};
use crate::{Firmness, Rule};

/// The share of turns with a likely rule, from which likelihoods are taken at face value.
const USUAL_RATE: f32 = 0.25;
/// A new user is taken to have typed this many turns at that rate.
const PRIOR_TURNS: f32 = 10.0;
/// The expected number of non-rules that a brief may hold outright, and for each expected rule.
const FREE_GUESSES: f32 = 1.0;
const GUESSES_PER_RULE: f32 = 0.8;

/// Up to this much noise, a likely rule needs no relevance.
const QUIET: f32 = 0.3;

pub(super) struct Doubt {
    /// What the odds of every guess are multiplied by.
    discount: f32,
    /// From 0 to 1, as more non-rules are expected among the guesses.
    noise: f32,
}

impl Doubt {
    pub(super) fn new(rules: &[Rule], task: &Task) -> Self {
        let likely =
            rules.iter().filter(|rule| rule.file().is_none() && rule.confidence() >= LIKELY);
        let stating: HashSet<_> = likely.filter_map(|rule| rule.sources.first()).collect();
        let stating = stating.len() + task.unloaded.stated;
        let rate = (stating as f32 + USUAL_RATE * PRIOR_TURNS) / (task.turns as f32 + PRIOR_TURNS);
        let doubt = Self { discount: (rate / USUAL_RATE).powi(7).min(1.0), noise: 0.0 };
        let non_rules: f32 = rules.iter().map(|rule| 1.0 - doubt.chance(rule)).sum();
        Self { noise: (1.0 - doubt.discount) * non_rules / (non_rules + 8.0), ..doubt }
    }

    /// A likely rule needs little relevance, a doubtful one much.
    pub(super) fn relevance_needed(&self, rule: &Rule, occasion: Occasion) -> f32 {
        let noise = (self.noise - QUIET) / (1.0 - QUIET);
        match rule.firm {
            None => (LIKELY - rule.likelihood).max((1.0 - self.chance(rule)) * noise),
            // Nobody confirmed these. They all come when a conversation starts.
            Some(Firmness::Wording | Firmness::Repeated) if occasion == Occasion::Prompt => {
                0.25 * noise
            }
            Some(_) => 0.0,
        }
    }

    pub(super) fn allowance(&self) -> Allowance<'_> {
        Allowance { doubt: self, left: FREE_GUESSES }
    }

    /// The chance that it is a rule.
    fn chance(&self, rule: &Rule) -> f32 {
        let likelihood = if rule.firm.is_some() { 1.0 } else { rule.likelihood.min(0.97) };
        likelihood * self.discount / (likelihood * self.discount + (1.0 - likelihood))
    }
}

/// Admits rules, best first, while the expected number of non-rules among them stays small.
pub(super) struct Allowance<'a> {
    doubt: &'a Doubt,
    left: f32,
}

impl Allowance<'_> {
    pub(super) fn admits(&mut self, rule: &Rule) -> bool {
        let chance = self.doubt.chance(rule);
        let left = self.left + self.doubt.discount * GUESSES_PER_RULE * chance - (1.0 - chance);
        if left >= 0.0 {
            self.left = left;
        }
        left >= 0.0
    }
}
