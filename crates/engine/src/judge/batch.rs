//! One call of the judge: some turns, the prompt for them, and what becomes of the answer.

use std::collections::HashSet;

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use throughline_base::tokens;
use throughline_hosts::model::ModelAnswer;
use throughline_rules::Rule;
use throughline_store::judge::{CallOutcome, JudgeCall, Urgency, WaitingTurn};

use super::answer::Answer;
use super::calls::{CallLock, Calls};
use super::verdicts::{self, Judged};
use super::{Model, prompt};
use crate::Project;
use crate::rulebook::Rulebook;

/// What is set aside for the answer, thoughts included.
const ANSWER_TOKENS: u64 = 400;
const ANSWER_TOKENS_A_TURN: u64 = 40;

pub(super) struct Batch {
    pub(super) turns: Vec<WaitingTurn>,
    pub(super) prompt: String,
    model: Model,
}

impl Batch {
    /// The first of the waiting turns, as many as one call holds.
    pub(super) fn of(project: &Project, waiting: &[WaitingTurn], model: &Model) -> Result<Self> {
        let turns = waiting[..prompt::batch_length(waiting)].to_vec();
        let (rules, checks) =
            (Rulebook::new(project).rules()?, project.store.checks(project.view())?);
        let checked: HashSet<_> = checks.iter().map(|stored| &stored.rule).collect();
        let is_checked = |rule: &Rule| checked.contains(&rule.id);
        let prompt = prompt::prompt(&turns, &rules, &is_checked, &TimeZone::system());
        // An earlier release may have stored a secret in the clear.
        let prompt = project.redactor.redact(&prompt).into_owned();
        Ok(Self { turns, prompt, model: model.clone() })
    }

    /// A call about no turn, which shows whether the model answers.
    pub(super) fn empty(model: &Model) -> Self {
        let prompt = prompt::prompt(&[], &[], &|_| false, &TimeZone::UTC);
        Self { turns: Vec::new(), prompt, model: model.clone() }
    }

    /// Like [`Batch::of`], with fewer turns if the day's tokens are running out.
    pub(super) fn within_cap(
        project: &Project,
        waiting: &[WaitingTurn],
        model: &Model,
    ) -> Result<Option<Self>> {
        let left = Calls { project }.left_today()?;
        let mut batch = Self::of(project, waiting, model)?;
        while batch.tokens() > left {
            match batch.turns.len() / 2 {
                0 => return Ok(None),
                half => batch = Self::of(project, &waiting[..half], model)?,
            }
        }
        Ok(Some(batch))
    }

    /// What the call is expected to cost.
    pub(super) fn tokens(&self) -> u64 {
        tokens::estimate(&self.prompt) as u64
            + self.model.overhead_tokens()
            + answer_tokens(self.turns.len())
    }

    pub(super) fn open(
        &self,
        project: &Project,
        lock: &CallLock,
        lent_until: Option<Timestamp>,
    ) -> Result<JudgeCall> {
        let call = JudgeCall {
            number: 0,
            at: project.now(),
            model: self.model.name().to_owned(),
            tokens: self.tokens(),
            outcome: None,
            fault: None,
            lent_until,
            turns: self.turns.iter().map(|waiting| waiting.number).collect(),
        };
        Calls { project }.open(lock, call)
    }
}

fn answer_tokens(turns: usize) -> u64 {
    ANSWER_TOKENS + ANSWER_TOKENS_A_TURN * turns as u64
}

/// Ends a call. Its verdicts are applied and its turns count as judged together, or not at all.
/// `tell` is given the verdicts within the same transaction.
pub(super) fn settle(
    project: &Project,
    call: &JudgeCall,
    answer: Result<ModelAnswer>,
    tell: impl FnOnce(&Judged) -> Result<()>,
) -> Result<Judged> {
    let calls = Calls { project };
    let asked = call.tokens.saturating_sub(answer_tokens(call.turns.len()));
    let fail = |tokens, outcome, fault: anyhow::Error| {
        calls.close(call, tokens, outcome, Some(&fault))?;
        Err(fault)
    };
    let answer = match answer {
        Ok(answer) => answer,
        Err(fault) => return fail(asked, CallOutcome::Failed, fault),
    };
    let tokens = answer.tokens.unwrap_or(asked + tokens::estimate(&answer.text) as u64);
    let answer = match Answer::read(&answer.text) {
        Ok(answer) => answer,
        Err(fault) => return fail(tokens, CallOutcome::Unreadable, fault),
    };
    let applied = project.store.write(|| {
        // A turn may have been erased while the model was reading it.
        let mut turns = project.store.waiting_turns(&project.id, Urgency::OnRequest)?;
        turns.retain(|waiting| call.turns.contains(&waiting.number));
        let judged = verdicts::apply(project, &turns, answer)?;
        turns.iter().try_for_each(|waiting| project.store.mark_judged(waiting.number))?;
        tell(&judged)?;
        calls.close(call, tokens, CallOutcome::Answered, None)?;
        Ok(judged)
    });
    applied.context("cannot apply the answer")
}
