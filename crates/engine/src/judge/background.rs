//! The judge at work by itself. A hook starts it and does not wait, and it ends when nothing is due.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::SignedDuration;
use throughline_hosts::Host;
use throughline_hosts::model::ModelAnswer;
use throughline_store::judge::{JudgeCall, Urgency, WaitingTurn};

use super::batch::{Batch, settle};
use super::calls::Calls;
use super::{Judge, Model, prompt};
use crate::Project;
use crate::pause::Pause;
use crate::rulebook::Notices;

/// Turns wait for company until there are this many, or the last call is this long ago.
const ENOUGH_TURNS: usize = 20;
const CALL_INTERVAL: SignedDuration = SignedDuration::from_mins(10);
/// A host that makes a call for us gives up within this time.
const LOAN: SignedDuration = SignedDuration::from_secs(70);

#[derive(Clone, Copy)]
pub struct Background<'a> {
    project: &'a Project,
}

/// A call for a host to make.
pub(crate) struct Loan {
    pub(crate) call: i64,
    pub(crate) prompt: String,
}

impl<'a> Background<'a> {
    /// `None` unless the user has switched the judge on.
    pub fn new(project: &'a Project) -> Option<Self> {
        project.settings.judge.is_on().then_some(Self { project })
    }

    /// Makes every queued turn due, since a conversation has ended or another is about to begin.
    pub(crate) fn hurry(&self) -> Result<()> {
        let Project { store, id, .. } = self.project;
        let queued = store.waiting_turns(id, Urgency::WithNextBatch)?;
        if queued.iter().any(|waiting| waiting.urgency != Urgency::Now) {
            store.hurry_turns(id, Urgency::WithNextBatch)?;
        }
        Ok(())
    }

    /// Starts this program again to do the work, if any is due.
    pub fn start(&self) -> Result<()> {
        let Some((model, _)) = self.due()? else { return Ok(()) };
        if Batch::empty(&model).tokens() > (Calls { project: self.project }).left_today()? {
            return Ok(());
        }
        let mut judge = Command::new(std::env::current_exe()?);
        judge.args(["review", "--background"]).current_dir(&self.project.checkout.worktree);
        judge.env("THROUGHLINE_PROJECT", self.project.id.as_str());
        // Outside the host's pipes and process group, it neither holds up the hook nor ends with it.
        judge.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        let mut judge = judge.spawn().context("cannot start the judge")?;
        std::thread::spawn(move || judge.wait());
        Ok(())
    }

    pub fn work(&self) -> Result<()> {
        let project = self.project;
        let patience = project.settings.judge.patience();
        let Some(lock) = Calls { project }.lock_within(patience)? else { return Ok(()) };
        while let Some((model, turns)) = self.due()? {
            let Some(batch) = self.batch(&model, &turns)? else { break };
            let call = batch.open(project, &lock, None)?;
            self.conclude(&call, model.ask(project, &batch.prompt))?;
        }
        Ok(())
    }

    /// The next call, if it is due and `host` can make it. Any other is started in the usual way.
    pub(crate) fn lend(&self, host: Host) -> Result<Option<Loan>> {
        let (project, calls) = (self.project, Calls { project: self.project });
        let Some(lock) = calls.lock_within(Duration::ZERO)? else { return Ok(None) };
        let Some((model, turns)) = self.due()? else { return Ok(None) };
        // After a failure the host's CLI gets its chance.
        if model != Model::Host(host) || calls.backoff(&model)?.is_some() {
            drop(lock);
            return self.start().map(|()| None);
        }
        let Some(batch) = self.batch(&model, &turns)? else { return Ok(None) };
        let call = batch.open(project, &lock, Some(project.now() + LOAN))?;
        Ok(Some(Loan { call: call.number, prompt: batch.prompt }))
    }

    /// Takes the answer to a call that was lent. One that comes too late is dropped.
    pub(crate) fn take_back(&self, call: i64, answer: Result<ModelAnswer>) -> Result<()> {
        match self.project.store.last_judge_call()? {
            Some(open)
                if open.number == call && open.outcome.is_none() && open.lent_until.is_some() =>
            {
                self.conclude(&open, answer)
            }
            _ => Ok(()),
        }
    }

    /// A model's failure is on record for `doctor`, and only a failure of ours is an error.
    fn conclude(&self, call: &JudgeCall, answer: Result<ModelAnswer>) -> Result<()> {
        let project = self.project;
        let settled =
            settle(project, call, answer, |judged| Notices::new(project).post(&judged.notices));
        match (settled, project.store.last_judge_call()?) {
            (Err(error), Some(JudgeCall { outcome: None, .. })) => Err(error),
            _ => Ok(()),
        }
    }

    /// The oldest queued turns that one model is to read, if it is time.
    fn due(&self) -> Result<Option<(Model, Vec<WaitingTurn>)>> {
        if Pause::new(self.project).is_on()? {
            return Ok(None);
        }
        let Project { store, id, .. } = self.project;
        let (judge, calls, now) =
            (Judge::new(self.project), Calls { project: self.project }, self.project.now());
        let queued = store.waiting_turns(id, Urgency::WithNextBatch)?;
        let is_time = queued.len() >= ENOUGH_TURNS
            || queued.iter().any(|waiting| waiting.urgency == Urgency::Now)
            || store
                .last_judged(id)?
                .is_none_or(|at| now.duration_since(at).abs() >= CALL_INTERVAL);
        // A model that fails holds up only its own turns.
        for (model, turns) in judge.by_model(queued, None) {
            match calls.backoff(&model)? {
                Some(backoff) if now < backoff.retry_at => {}
                Some(_) => return Ok(Some((model, turns))),
                None => return Ok(is_time.then_some((model, turns))),
            }
        }
        Ok(None)
    }

    /// Each answer that cannot be read makes the batch smaller, until the turn at fault is alone and
    /// can be set aside.
    fn batch(&self, model: &Model, mut turns: &[WaitingTurn]) -> Result<Option<Batch>> {
        const TRIES_ALONE: usize = 3;
        let project = self.project;
        let unreadable = Calls { project }.backoff(model)?.map_or(0, |backoff| backoff.unreadable);
        if unreadable > TRIES_ALONE {
            project.store.set_turn_aside(turns[0].number)?;
            turns = &turns[1..];
        }
        let length = prompt::batch_length(turns) >> (2 * unreadable.min(TRIES_ALONE));
        match turns.get(..length.max(1)) {
            Some(turns) => Batch::within_cap(project, turns, model),
            None => Ok(None),
        }
    }
}
