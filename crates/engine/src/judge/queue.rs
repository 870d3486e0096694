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
    /// The judge has ended or limited it, and its check asks until the user agrees.
    SetAside {
        rule: R,
    },
    Conflict {
        newer: R,
        older: R,
    },
    Tentative {
        rule: R,
    },
}

/// Agents' suggestions and what the judge set aside, then conflicts and tentative rules, likeliest first.
pub fn questions<R>(project: &Project, present: impl Fn(&Rule) -> R) -> Result<Vec<Question<R>>> {
    let registry = Rulebook::new(project).registry()?;
    let doubts = registry.review_queue(project.now()).into_iter().map(|review| match review {
        Review::Tentative(rule) => Question::Tentative { rule: present(rule) },
        Review::Conflict { newer, older } => {
            Question::Conflict { newer: present(newer), older: present(older) }
        }
    });
    let suggestions = Proposals::new(project).suggestions()?.into_iter().map(Box::new);
    let mut queue: Vec<_> = suggestions.map(Question::Suggestion).collect();
    for rule in registry.rules() {
        let Some(bounds) = &rule.overruled else { continue };
        let would_hold = bounds.expires.is_none_or(|end| project.now() < end);
        if would_hold && !Rulebook::new(project).checks_of(rule)?.is_empty() {
            queue.push(Question::SetAside { rule: present(rule) });
        }
    }
    queue.extend(doubts);
    Ok(queue)
}
