//! The wrapper's side of the mailbox.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use crate::ledger::{Checkpoint, Claim, Effect, EffectKey, EffectState, Id, NewRun, SettledBy};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use throughline_base::hint_of;

use super::{CALL, CHECKPOINT_CHARS, Call, REPLY, Refusal};
use crate::current::file;
use crate::effect_log::EffectLog;
use crate::folder::{self, RunFolder};
use crate::process::Family;
use crate::{Recorder, lock};

const MAX_CALL_BYTES: u64 = 1 << 20;

pub(crate) struct Server<'a> {
    recorder: &'a Recorder,
    run: &'a NewRun,
    folder: &'a RunFolder,
    mailboxes: [PathBuf; 2],
    /// The effects that were granted and have no result yet, each with its caller's lock.
    in_flight: Mutex<Vec<(Effect, fs::File)>>,
    /// Locked throughout a claim, so that none is granted just as the run ends.
    is_granting: Mutex<bool>,
    asked_for: Mutex<BTreeSet<EffectKey>>,
    /// One for each number that was used, even by a write that may have failed.
    checkpoints: Mutex<Vec<String>>,
}

struct Request {
    path: PathBuf,
    file: fs::File,
    call: Result<Call>,
}

impl<'a> Server<'a> {
    pub(crate) fn new(recorder: &'a Recorder, run: &'a NewRun, folder: &'a RunFolder) -> Self {
        let mailboxes = RunFolder::mailboxes(&run.id);
        Self {
            recorder,
            run,
            folder,
            mailboxes,
            in_flight: Mutex::default(),
            is_granting: Mutex::new(true),
            asked_for: Mutex::default(),
            checkpoints: Mutex::default(),
        }
    }

    /// Answers the calls that are waiting. Returns whether there were any.
    pub(crate) fn serve(&self) -> bool {
        let vanished: Vec<Id> = lock(&self.in_flight)
            .iter()
            .filter(|(_, caller)| !folder::is_locked(caller))
            .map(|(effect, _)| effect.attempt.clone())
            .collect();
        // A caller may have left its result before it was killed. And whoever asks next must hear
        // that the effect is unknown, not that it is under way.
        let (results, others): (Vec<_>, Vec<_>) = self
            .collect()
            .into_iter()
            .partition(|request| matches!(request.call, Ok(Call::Finish(_))));
        let had_calls = !results.is_empty() || !others.is_empty();
        results.into_iter().for_each(|request| self.answer(request));
        vanished.iter().for_each(|attempt| self.abandon(attempt));
        others.into_iter().for_each(|request| self.answer(request));
        had_calls
    }

    /// Grants no more effects, unless one is in flight or being claimed. Returns whether it has stopped.
    pub(crate) fn stop_granting_if_idle(&self) -> bool {
        let Ok(mut is_granting) = self.is_granting.try_lock() else { return false };
        *is_granting = !lock(&self.in_flight).is_empty();
        !*is_granting
    }

    /// Takes the last results, grants nothing more, and ends the effects that have none.
    /// Returns the keys that the run asked for.
    pub(crate) fn close(self) -> BTreeSet<EffectKey> {
        let requests = self
            .collect()
            .into_iter()
            .filter(|request| !matches!(request.call, Ok(Call::Claim(_))));
        requests.for_each(|request| self.answer(request));
        let attempts: Vec<_> =
            lock(&self.in_flight).iter().map(|(effect, _)| effect.attempt.clone()).collect();
        attempts.iter().for_each(|attempt| self.abandon(attempt));
        lock(&self.asked_for).clone()
    }

    fn collect(&self) -> Vec<Request> {
        let paths = self
            .mailboxes
            .iter()
            .flat_map(fs::read_dir)
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let open = |path: PathBuf| {
            let (file, contents) = folder::read_plain(&path, MAX_CALL_BYTES)?;
            fs::remove_file(&path).ok()?;
            let call = serde_json::from_slice(&contents)
                .context("the run's wrapper is another version of throughline");
            Some(Request { path, file, call })
        };
        paths
            .filter(|path| path.extension().is_some_and(|extension| extension == CALL))
            .filter_map(open)
            .collect()
    }

    fn answer(&self, Request { path, file, call }: Request) {
        let reply = call.and_then(|call| self.carry_out(call, file)).map_err(|error| Refusal {
            message: format!("{error:#}"),
            hint: hint_of(&error).map(str::to_owned),
        });
        // A caller that gets no reply gives up, and runs nothing.
        let _ = serde_json::to_vec(&reply)
            .map(|reply| folder::replace(&path.with_extension(REPLY), &reply));
    }

    fn carry_out(&self, call: Call, caller: fs::File) -> Result<Value> {
        Ok(match call {
            Call::Checkpoint(text) => serde_json::to_value(self.checkpoint(&text)?)?,
            Call::Claim(intent) => serde_json::to_value(self.claim(intent, caller)?)?,
            Call::Finish(result) => serde_json::to_value(self.finish(result)?)?,
            Call::Settle(unknown, state, by) => {
                ensure!(by != SettledBy::Person, "a run cannot settle an effect by its own word");
                self.recorder.settle(&unknown, state, by)?.into()
            }
        })
    }

    fn checkpoint(&self, text: &str) -> Result<()> {
        let checkpoint = Checkpoint {
            at: self.recorder.now(),
            text: self.recorder.line(text, CHECKPOINT_CHARS * 4),
        };
        let mut checkpoints = lock(&self.checkpoints);
        checkpoints.push(checkpoint.text.clone());
        self.recorder.ledger.add_checkpoint(
            self.run,
            checkpoints.len().try_into()?,
            &checkpoint,
        )?;
        self.folder.write(file::CHECKPOINTS, checkpoints.join("\n"))
    }

    fn claim(&self, intent: Effect, caller: fs::File) -> Result<Claim> {
        ensure!(folder::is_locked(&caller), "the caller has gone");
        let intent = self.own(intent);
        lock(&self.asked_for).insert(intent.key.clone());
        let is_granting = lock(&self.is_granting);
        ensure!(*is_granting, "the run's command has ended");
        let claim = self.recorder.claim(&intent)?;
        if let Claim::Granted = claim {
            lock(&self.in_flight).push((intent, caller));
        }
        Ok(claim)
    }

    fn finish(&self, result: Effect) -> Result<()> {
        let result = self.own(result);
        let recorded = self.recorder.finish(&result);
        // If that failed, the effect stays under way until the run ends, and is then unknown.
        lock(&self.in_flight).retain(|(effect, _)| effect.attempt != result.attempt);
        recorded
    }

    /// Ends what is left of an attempt whose caller will bring no result.
    fn abandon(&self, attempt: &Id) {
        let intent = lock(&self.in_flight)
            .iter()
            .find(|(effect, _)| effect.attempt == *attempt)
            .map(|(effect, _)| effect.clone());
        if let Some(intent) = intent {
            // Whoever claims it next tries again to kill it, and refuses if that fails.
            let _ = Family::marked(attempt).kill();
            let _ = self.finish(Effect { state: EffectState::Unknown, ..intent });
        }
    }

    /// The wrapper, not the caller, says which job and slot an effect belongs to.
    fn own(&self, effect: Effect) -> Effect {
        Effect {
            job: Some(self.run.job.name.clone()),
            slot: self.run.slot.clone(),
            run: Some(self.run.id.clone()),
            ..effect
        }
    }
}
