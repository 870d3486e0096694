//! The review queue.

use anyhow::Result;
use serde::Serialize;
use throughline_rules::{Review, Rule};

use super::proposal::{Proposals, Suggestion};
use crate::Project;
use crate::rulebook::Rulebook;

/// Something that only the user can settle. `R` is the form in which its rules are given.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Question<R> {
    Suggestion(Box<Suggestion>),
    Conflict { newer: R, older: R },
    Tentative { rule: R },
}

/// Agents' suggestions, then conflicts and tentative rules, likeliest first.
pub fn questions<R>(project: &Project, present: impl Fn(&Rule) -> R) -> Result<Vec<Question<R>>> {
    let registry = Rulebook::new(project).registry()?;
    let doubts = registry.review_queue(project.now()).into_iter().map(|review| match review {
        Review::Tentative(rule) => Question::Tentative { rule: present(rule) },
        Review::Conflict { newer, older } => {
            Question::Conflict { newer: present(newer), older: present(older) }
        }
    });
    let suggestions = Proposals::new(project).suggestions()?.into_iter().map(Box::new);
    Ok(suggestions.map(Question::Suggestion).chain(doubts).collect())
}
