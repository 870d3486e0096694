//! How many guesses a brief can bear.
//!
//! A likelihood judges one sentence. What it is worth depends on the speaker: among the prompts of
//! someone who seldom states a rule, most sentences that look like one are not.

use super::LIKELY;
use crate::Rule;

/// The share of turns that plainly state a rule, from which likelihoods are taken at face value.
const RULES_PER_TURN: f32 = 0.14;
/// The expected number of non-rules that a brief may hold outright, and for each expected rule.
const FREE_GUESSES: f32 = 1.0;
const GUESSES_PER_RULE: f32 = 0.6;

pub(super) struct Doubt {
    /// What the odds of every guess are multiplied by.
    discount: f32,
    /// From 0 to 1, as more non-rules are expected among the guesses.
    noise: f32,
}

impl Doubt {
    pub(super) fn new(rules: &[Rule], turns: usize) -> Self {
        let plain: f32 = rules
            .iter()
            .filter(|rule| rule.file().is_none())
            .map(|rule| rule.confidence().powi(4))
            .sum();
        let rate = (plain + 2.0) / (turns as f32 + 10.0);
        let doubt = Self { discount: (rate / RULES_PER_TURN).powi(3).min(1.0), noise: 0.0 };
        let non_rules: f32 = rules.iter().map(|rule| 1.0 - doubt.chance(rule)).sum();
        Self { noise: (1.0 - doubt.discount) * non_rules / (non_rules + 8.0), ..doubt }
    }

    /// A likely rule needs little relevance, a doubtful one much.
    pub(super) fn relevance_needed(&self, rule: &Rule) -> f32 {
        let on_its_own = 1.0 - rule.confidence() / LIKELY;
        on_its_own.max((1.0 - self.chance(rule)) * self.noise)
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
