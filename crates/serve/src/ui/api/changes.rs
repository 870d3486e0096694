//! The changes that the user makes from the page.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use throughline_engine::Project;
use throughline_engine::guard::Waivers;
use throughline_engine::jobs::{Effects, JobRules, Jobs};
use throughline_engine::judge::{Proposal, Proposals};
use throughline_engine::pause::Pause;
use throughline_engine::rulebook::{Applied, Draft, Editor, Receipt, Rulebook};
use throughline_rules::{Edge, Edit, RuleId, Scope, Settlement};
use throughline_runs::ledger::{EffectState, Id, JobName};
use throughline_runs::parse_span;

/// What the log gives as the cause of a pause.
const CAUSE: &str = "the dashboard";

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "kebab-case")]
pub(super) enum Change {
    Add(Fields),
    Edit {
        id: RuleId,
        #[serde(flatten)]
        fields: Fields,
    },
    Confirm {
        id: RuleId,
    },
    Retire {
        id: RuleId,
    },
    Restore {
        id: RuleId,
    },
    AcceptVerdict {
        id: RuleId,
    },
    Replace {
        id: RuleId,
        other: RuleId,
    },
    KeepBoth {
        id: RuleId,
        other: RuleId,
    },
    Accept {
        proposal: Proposal,
    },
    Dismiss {
        proposal: Proposal,
    },
    Undo {
        receipt: Receipt,
    },
    Erase {
        id: RuleId,
    },
    Waive {
        id: RuleId,
        span: String,
    },
    EndWaiver {
        id: RuleId,
    },
    Pause {
        span: String,
    },
    Resume,
    Settle {
        attempt: Id,
        happened: bool,
    },
    RetireJob {
        job: JobName,
    },
}

/// What the user has changed in a rule's form. A blank date is none.
#[derive(Deserialize)]
pub(super) struct Fields {
    text: Option<String>,
    scope: Option<Scope>,
    starts: Option<String>,
    expires: Option<String>,
}

#[derive(Default, Serialize)]
pub(super) struct Done {
    rule: Option<RuleId>,
    /// What the terminal would have printed.
    notices: Vec<String>,
    /// There is none if nothing changed, or if the change cannot be undone.
    receipt: Option<Receipt>,
}

pub(super) fn make(project: &Project, change: Change) -> Result<Done> {
    if let Change::Pause { .. } | Change::Resume = change {
        // A shared ledger that is out of reach must not delay these.
        return apply(project, change);
    }
    // A change that cannot be shared now goes with the next command or run.
    JobRules::new(project).sharing(drop, || apply(project, change))
}

fn apply(project: &Project, change: Change) -> Result<Done> {
    let (editor, proposals) = (Editor::new(project), Proposals::new(project));
    let find = |id: RuleId| Rulebook::open(project)?.find(id.as_str());
    let settle = |id, other, how| undoably(editor, || editor.settle_conflict(&id, &other, how));
    match change {
        Change::Add(fields) => undoably(editor, || editor.add(fields.draft(project)?)),
        Change::Edit { id, fields } => undoably(editor, || editor.edit(&id, fields.edit(project)?)),
        Change::Confirm { id } => undoably(editor, || editor.confirm(&id)),
        Change::Retire { id } => undoably(editor, || editor.retire(&id)),
        Change::Restore { id } => undoably(editor, || editor.restore(&id)),
        Change::AcceptVerdict { id } => undoably(editor, || editor.accept_verdict(&id)),
        Change::Replace { id, other } => settle(id, other, Settlement::Replace),
        Change::KeepBoth { id, other } => settle(id, other, Settlement::KeepBoth),
        Change::Accept { proposal } => undoably(editor, || proposals.accept_suggestion(&proposal)),
        Change::Dismiss { proposal } => {
            let ((), receipt) = editor.undoable(|| proposals.dismiss_suggestion(&proposal))?;
            Ok(Done { receipt, ..Done::default() })
        }
        Change::Undo { receipt } => without_undo(editor.take_back(&receipt)),
        Change::Erase { id } => {
            let rule = find(id)?;
            editor.forget(&rule)?;
            let files = Rulebook::new(project).files_saying(&rule)?.into_iter();
            let notices = files.map(|file| format!("erased, but {file} still says it"));
            Ok(Done { notices: notices.collect(), ..Done::default() })
        }
        Change::Waive { id, span } => {
            let until = project.time_in(parse_span(&span)?)?;
            without_undo(Waivers::new(project).waive(&find(id)?, until))
        }
        Change::EndWaiver { id } => without_undo(Waivers::new(project).end(&find(id)?)),
        Change::Pause { span } => {
            without_undo(Pause::new(project).start(parse_span(&span)?, CAUSE))
        }
        Change::Resume => without_undo(Pause::new(project).end(CAUSE)),
        Change::Settle { attempt, happened } => {
            let state = if happened { EffectState::Done } else { EffectState::NotDone };
            without_undo(Effects::new(project).settle_attempt(&attempt, state))
        }
        Change::RetireJob { job } => without_undo(Jobs::new(project).retire(&job)),
    }
}

fn without_undo<T>(outcome: Result<T>) -> Result<Done> {
    outcome.map(|_| Done::default())
}

fn undoably(editor: Editor, work: impl FnOnce() -> Result<Applied>) -> Result<Done> {
    let (Applied { rule, notices, .. }, receipt) = editor.undoable(work)?;
    let notices = notices.into_iter().map(|notice| notice.message).collect();
    Ok(Done { rule: Some(rule.id), notices, receipt })
}

impl Fields {
    fn edit(self, project: &Project) -> Result<Edit> {
        let date = |text: Option<String>, edge| match text.as_deref().map(str::trim) {
            None => Ok(None),
            Some("") => Ok(Some(None)),
            Some(text) => project.date(text, edge).map(|date| Some(Some(date))),
        };
        Ok(Edit {
            text: self.text,
            scope: self.scope,
            starts: date(self.starts, Edge::Start)?,
            expires: date(self.expires, Edge::End)?,
            ..Edit::default()
        })
    }

    fn draft(self, project: &Project) -> Result<Draft> {
        let Edit { text, scope, starts, expires, .. } = self.edit(project)?;
        Ok(Draft {
            text: text.unwrap_or_default(),
            scope,
            starts: starts.flatten(),
            expires: expires.flatten(),
            ..Draft::default()
        })
    }
}
