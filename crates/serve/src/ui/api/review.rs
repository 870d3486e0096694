//! The review queue, and the changes that the user makes from the page.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use throughline_engine::jobs::JobRules;
use throughline_engine::judge::{Proposal, Proposals};
use throughline_engine::rulebook::{Editor, Rulebook};
use throughline_engine::{Project, judge};
use throughline_rules::{Edit, Rule, RuleId, Settlement};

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

pub(super) fn questions(project: &Project) -> Result<Vec<Question>> {
    let (registry, rows) = (Rulebook::open(project)?.registry()?, Rows::read(project)?);
    let present = |question| match question {
        judge::Question::Suggestion(suggestion) => {
            let proposal = suggestion.proposal;
            Question::Suggestion {
                why: suggestion.reason.explanation(),
                scope: proposal.scope.as_ref().and_then(limits),
                replaces: proposal
                    .replaces
                    .as_ref()
                    .and_then(|id| Some(rows.of(registry.get(id)?))),
                proposal,
            }
        }
        judge::Question::Tentative { rule } | judge::Question::SetAside { rule } => {
            Question::Tentative { rule: rows.of(&rule), likelihood: rule.likelihood }
        }
        judge::Question::Conflict { newer, older } => {
            Question::Conflict { newer: rows.of(&newer), older: rows.of(&older) }
        }
    };
    let queue = judge::questions(project, Rule::clone)?;
    Ok(queue.into_iter().take(MOST_QUESTIONS).map(present).collect())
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
pub(super) fn change(project: &Project, change: Change) -> Result<Option<RuleId>> {
    let before =
        change.undoable_rules().into_iter().map(|id| Rulebook::open(project)?.find(id.as_str()));
    let before = before.collect::<Result<Vec<_>>>()?;
    // A change that cannot be shared now goes with the next command or run.
    JobRules::new(project).sharing(drop, || change.apply(project))?;
    let after = Rulebook::new(project).rules()?;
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

    fn apply(self, project: &Project) -> Result<()> {
        let reworded = |text| Edit { text: Some(text), ..Edit::default() };
        let settle = |winner, loser, how| {
            Editor::new(project).settle_conflict(&winner, &loser, how).map(drop)
        };
        match self {
            Self::Confirm { id } => Editor::new(project).confirm(&id).map(drop),
            Self::Edit { id, text } => Editor::new(project).edit(&id, reworded(text)).map(drop),
            Self::Retire { id } => Editor::new(project).retire(&id).map(drop),
            Self::Restore { id } => Editor::new(project).restore(&id).map(drop),
            Self::Undo { id } => {
                Editor::new(project).undo(&Rulebook::open(project)?.find(id.as_str())?).map(drop)
            }
            Self::Replace { id, other } => settle(id, other, Settlement::Replace),
            Self::KeepBoth { id, other } => settle(id, other, Settlement::KeepBoth),
            Self::Accept { proposal } => {
                Proposals::new(project).accept_suggestion(&proposal).map(drop)
            }
            Self::Dismiss { proposal } => Proposals::new(project).dismiss_suggestion(&proposal),
        }
    }
}
