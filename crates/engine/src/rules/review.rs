use anyhow::Result;
use serde::Serialize;
use throughline_rules::Review;

use super::{RuleSummary, Suggestion};
use crate::Engine;

/// Something that only the user can settle.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Question {
    Suggestion(Box<Suggestion>),
    Conflict { newer: Box<RuleSummary>, older: Box<RuleSummary> },
    Tentative { rule: Box<RuleSummary> },
}

impl Engine {
    /// The review queue: agents' suggestions, then conflicts and tentative rules, likeliest first.
    pub fn questions(&self) -> Result<Vec<Question>> {
        let (registry, now) = (self.registry()?, self.now());
        let summary = |rule| Box::new(RuleSummary::new(rule, now));
        let doubts = registry.review_queue(now).into_iter().map(|review| match review {
            Review::Tentative(rule) => Question::Tentative { rule: summary(rule) },
            Review::Conflict { newer, older } => {
                Question::Conflict { newer: summary(newer), older: summary(older) }
            }
        });
        let suggestions = self.suggestions()?.into_iter().map(Box::new).map(Question::Suggestion);
        Ok(suggestions.chain(doubts).collect())
    }
}
