//! The review queue.

use anyhow::Result;
use serde::Serialize;
use throughline_engine::judge::{Proposal, Stakes};
use throughline_engine::{Project, judge};
use throughline_rules::Rule;

use super::rules::{Row, Rows, limits};

/// One answer can settle other questions, so the page reads the head of the queue after each.
const MOST_QUESTIONS: usize = 30;

#[derive(Serialize)]
pub(super) struct Queue {
    questions: Vec<Question>,
    total: usize,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum Question {
    Suggestion { proposal: Proposal, why: &'static str, limits: Option<String>, stakes: Stakes },
    SetAside { rule: Row, stakes: Stakes },
    Conflict { newer: Row, older: Box<Row> },
    Tentative { rule: Row, likelihood: f32, stakes: Stakes },
}

pub(super) fn queue(project: &Project) -> Result<Queue> {
    let rows = Rows::read(project)?;
    let present = |question| {
        Ok(match question {
            judge::Question::Suggestion(suggestion) => Question::Suggestion {
                why: suggestion.reason.explanation(),
                limits: suggestion.proposal.scope.as_ref().and_then(limits),
                stakes: Stakes::of_proposal(project, &suggestion.proposal)?,
                proposal: suggestion.proposal,
            },
            judge::Question::SetAside { rule } => Question::SetAside {
                rule: rows.of(&rule),
                stakes: Stakes::of_rule(project, &rule)?,
            },
            judge::Question::Tentative { rule } => Question::Tentative {
                rule: rows.of(&rule),
                likelihood: rule.likelihood,
                stakes: Stakes::of_rule(project, &rule)?,
            },
            judge::Question::Conflict { newer, older } => {
                Question::Conflict { newer: rows.of(&newer), older: Box::new(rows.of(&older)) }
            }
        })
    };
    let all = judge::questions(project, Rule::clone)?;
    Ok(Queue {
        total: all.len(),
        questions: all.into_iter().take(MOST_QUESTIONS).map(present).collect::<Result<_>>()?,
    })
}
