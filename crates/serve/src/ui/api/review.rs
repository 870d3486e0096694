//! The review queue, and the changes that the user makes from the page.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use throughline_engine::Engine;
use throughline_engine::rules::Proposal;
use throughline_rules::{Edit, Review, RuleId, Settlement};

use super::rules::{Row, Rows, limits};

/// One answer can settle other questions, so the page reads the head of the queue after each.
const MOST_QUESTIONS: usize = 30;

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(super) enum Question {
    Suggestion {
        proposal: Proposal,
        why: &'static str,
        scope: Option<String>,
        replaces: Option<Row>,
    },
    Conflict {
        newer: Row,
        older: Row,
    },
    Tentative {
        rule: Row,
        likelihood: f32,
    },
}

pub(super) fn questions(engine: &Engine) -> Result<Vec<Question>> {
    let (registry, rows) = (engine.registry()?, Rows::read(engine)?);
    let suggestions = engine.suggestions()?.into_iter().map(|suggestion| {
        let proposal = suggestion.proposal;
        Question::Suggestion {
            why: suggestion.reason.explanation(),
            scope: proposal.scope.as_ref().and_then(limits),
            replaces: proposal.replaces.as_ref().and_then(|id| Some(rows.of(registry.get(id)?))),
            proposal,
        }
    });
    let doubts = registry.review_queue(engine.now()).into_iter().map(|review| match review {
        Review::Tentative(rule) => {
            Question::Tentative { rule: rows.of(rule), likelihood: rule.likelihood }
        }
        Review::Conflict { newer, older } => {
            Question::Conflict { newer: rows.of(newer), older: rows.of(older) }
        }
    });
    Ok(suggestions.chain(doubts).take(MOST_QUESTIONS).collect())
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub(super) enum Change {
    Confirm { id: RuleId },
    Edit { id: RuleId, text: String },
    Retire { id: RuleId },
    Restore { id: RuleId },
    Undo { id: RuleId },
    Replace { id: RuleId, other: RuleId },
    KeepBoth { id: RuleId, other: RuleId },
    Accept { proposal: Proposal },
    Dismiss { proposal: Proposal },
}

/// Gives the rule by which to undo the change. There is none if nothing changed, since undoing
/// would then take back some earlier change.
pub(super) fn change(engine: &Engine, change: Change) -> Result<Option<RuleId>> {
    let before = change.undoable_rules().into_iter().map(|id| engine.find_rule(id.as_str()));
    let before = before.collect::<Result<Vec<_>>>()?;
    change.apply(engine)?;
    let after = engine.rules()?;
    Ok(before.into_iter().find(|rule| !after.contains(rule)).map(|rule| rule.id))
}

impl Change {
    fn undoable_rules(&self) -> Vec<&RuleId> {
        match self {
            Self::Confirm { id } | Self::Retire { id } | Self::Restore { id } => vec![id],
            Self::Edit { id, .. } => vec![id],
            Self::Replace { id, other } | Self::KeepBoth { id, other } => vec![id, other],
            Self::Undo { .. } | Self::Accept { .. } | Self::Dismiss { .. } => Vec::new(),
        }
    }

    fn apply(self, engine: &Engine) -> Result<()> {
        let reworded = |text| Edit { text: Some(text), ..Edit::default() };
        let settle = |winner, loser, how| engine.settle_conflict(&winner, &loser, how).map(drop);
        match self {
            Self::Confirm { id } => engine.confirm_rule(&id).map(drop),
            Self::Edit { id, text } => engine.edit_rule(&id, reworded(text)).map(drop),
            Self::Retire { id } => engine.retire_rule(&id).map(drop),
            Self::Restore { id } => engine.restore_rule(&id).map(drop),
            Self::Undo { id } => engine.undo(&engine.find_rule(id.as_str())?).map(drop),
            Self::Replace { id, other } => settle(id, other, Settlement::Replace),
            Self::KeepBoth { id, other } => settle(id, other, Settlement::KeepBoth),
            Self::Accept { proposal } => engine.accept_suggestion(&proposal).map(drop),
            Self::Dismiss { proposal } => engine.dismiss_suggestion(&proposal),
        }
    }
}
