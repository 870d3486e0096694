//! What limits the judge's calls: one at a time, a daily cap, and a growing wait after failures.

use std::fs::{File, TryLockError};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use throughline_base::text::{clip, grouped, squeeze};
use throughline_base::{Hint, files};
use throughline_store::judge::{CallOutcome, JudgeCall};

use super::Model;
use crate::Project;
use crate::hosts::JUDGE_FOLDER;

const FIRST_WAIT: SignedDuration = SignedDuration::from_mins(1);
const LONGEST_WAIT: SignedDuration = SignedDuration::from_hours(6);
const FAULT_BYTES: usize = 400;

#[derive(Clone, Copy)]
pub(super) struct Calls<'a> {
    pub(super) project: &'a Project,
}

/// The right to call. The system takes it back from a process that is killed.
pub(super) struct CallLock {
    _file: Option<File>,
}

/// Why a model is being left alone for now.
pub(super) struct Backoff {
    pub(super) fault: String,
    pub(super) retry_at: Timestamp,
    /// How many of its calls in a row gave something that was no answer.
    pub(super) unreadable: usize,
}

impl Calls<'_> {
    /// Waits this long for any other judge. `None` if one is still at work.
    pub(super) fn lock_within(&self, patience: Duration) -> Result<Option<CallLock>> {
        let start = Instant::now();
        loop {
            if let Some(lock) = self.try_lock()? {
                return Ok(Some(lock));
            }
            if start.elapsed() >= patience {
                return Ok(None);
            }
            std::thread::sleep(Duration::from_millis(100));
        }
    }

    pub(super) fn lock(&self) -> Result<CallLock> {
        let lock = self.lock_within(self.project.settings.judge.patience())?;
        lock.ok_or_else(|| anyhow!("another judge is at work").hint("try again later"))
    }

    fn try_lock(&self) -> Result<Option<CallLock>> {
        let store = &self.project.store;
        let mut held = None;
        if store.path().is_some() {
            let folder = self.project.environment.home.join(JUDGE_FOLDER);
            files::create_private_folder(&folder)?;
            let file = fs_err::File::create(folder.join("lock"))?.into_file();
            match file.try_lock() {
                Ok(()) => held = Some(file),
                Err(TryLockError::WouldBlock) => return Ok(None),
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        }
        if let Some(open) = store.last_judge_call()?.filter(|call| call.outcome.is_none()) {
            if open.lent_until.is_some_and(|until| self.project.now() < until) {
                return Ok(None);
            }
            let fault = anyhow!("it was stopped before the answer came");
            self.close(&open, open.tokens, CallOutcome::Failed, Some(&fault))?;
        }
        Ok(Some(CallLock { _file: held }))
    }

    pub(super) fn spent_today(&self) -> Result<u64> {
        let midnight = self.project.now().to_zoned_datetime(TimeZone::system()).start_of_day()?;
        self.project.store.judge_tokens_since(midnight.timestamp())
    }

    pub(super) fn left_today(&self) -> Result<u64> {
        Ok(self.project.settings.judge.daily_tokens.saturating_sub(self.spent_today()?))
    }

    /// Sets a call's tokens aside before it is made, so that a kill cannot hide them.
    pub(super) fn open(&self, _: &CallLock, call: JudgeCall) -> Result<JudgeCall> {
        if call.tokens > self.left_today()? {
            bail!(self.cap_reached());
        }
        Ok(JudgeCall {
            number: self.project.store.open_judge_call(&self.project.id, &call)?,
            ..call
        })
    }

    pub(super) fn cap_reached(&self) -> anyhow::Error {
        let cap = grouped(self.project.settings.judge.daily_tokens);
        anyhow!("the next call would pass the judge's cap of {cap} tokens a day")
            .hint("it goes on tomorrow, or once you raise `judge.daily_tokens`")
    }

    pub(super) fn close(
        &self,
        call: &JudgeCall,
        tokens: u64,
        outcome: CallOutcome,
        fault: Option<&anyhow::Error>,
    ) -> Result<()> {
        let worded = |fault| squeeze(&self.project.clean(&format!("{fault:#}")));
        let fault = fault.map(|fault| clip(&worded(fault), FAULT_BYTES).into_owned());
        self.project.store.close_judge_call(call.number, tokens, outcome, fault.as_deref())
    }

    /// `None` if the model's last call was answered.
    pub(super) fn backoff(&self, model: &Model) -> Result<Option<Backoff>> {
        let failed = self.project.store.failed_judge_calls(model.name())?;
        let Some(last) = failed.first() else { return Ok(None) };
        let doublings = (failed.len() - 1).min(16);
        let is_unreadable = |call: &&JudgeCall| call.outcome == Some(CallOutcome::Unreadable);
        Ok(Some(Backoff {
            fault: last.fault.clone().unwrap_or_default(),
            retry_at: last.at + (FIRST_WAIT * (1 << doublings)).min(LONGEST_WAIT),
            unreadable: failed.iter().take_while(is_unreadable).count(),
        }))
    }
}
