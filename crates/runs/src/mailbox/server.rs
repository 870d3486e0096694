//! The wrapper's side of the mailbox.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use crate::ledger::{Checkpoint, Claim, Effect, EffectKey, EffectState, Id, NewRun, SettledBy};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use throughline_store::advice_for;

use super::{CALL, CHECKPOINT_CHARS, Call, REPLY, Refusal, Terms};
use crate::current::file;
use crate::effect_log::{Answer, EffectLog};
use crate::folder::{self, RunFolder};
use crate::process::Family;
use crate::report::Obstacle;
use crate::{REASON_BYTES, Recorder, lock};

const MAX_CALL_BYTES: u64 = 1 << 20;

pub(crate) struct Server<'a> {
    recorder: &'a Recorder,
    run: &'a NewRun,
    folder: &'a RunFolder,
    /// What has kept the run's agents from their work so far.
    obstacle: &'a (dyn Fn() -> Option<Obstacle> + Sync),
    mailboxes: [PathBuf; 2],
    /// The effects that were granted and have no result yet, each with its caller's lock.
    in_flight: Mutex<Vec<(Effect, fs::File)>>,
    /// Locked throughout a claim, so that none is granted just as the run ends.
    is_granting: Mutex<bool>,
    asked_for: Mutex<Asked>,
    /// One for each number that was used, even by a write that may have failed.
    checkpoints: Mutex<Vec<String>>,
}

/// What a run has asked for.
#[derive(Clone, Default)]
pub(crate) struct Asked {
    pub(crate) effects: BTreeMap<EffectKey, Terms>,
    /// Why one of them was refused without being tried.
    pub(crate) withheld_for: Option<Obstacle>,
}

struct Request {
    path: PathBuf,
    file: fs::File,
    call: Result<Call>,
}

impl<'a> Server<'a> {
    pub(crate) fn new(
        recorder: &'a Recorder,
        run: &'a NewRun,
        folder: &'a RunFolder,
        obstacle: &'a (dyn Fn() -> Option<Obstacle> + Sync),
    ) -> Self {
        let mailboxes = RunFolder::mailboxes(&run.id);
        Self {
            recorder,
            run,
            folder,
            obstacle,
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
    pub(crate) fn close(self) -> Asked {
        let requests = self
            .collect()
            .into_iter()
            .filter(|request| !matches!(request.call, Ok(Call::Claim(..))));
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
            hint: advice_for(&error).map(str::to_owned),
        });
        // A caller that gets no reply gives up, and runs nothing.
        let _ = serde_json::to_vec(&reply)
            .map(|reply| folder::replace(&path.with_extension(REPLY), &reply));
    }

    fn carry_out(&self, call: Call, caller: fs::File) -> Result<Value> {
        Ok(match call {
            Call::Checkpoint(text) => serde_json::to_value(self.checkpoint(&text)?)?,
            Call::Claim(intent, terms) => serde_json::to_value(self.claim(intent, terms, caller)?)?,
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

    fn claim(&self, intent: Effect, terms: Terms, caller: fs::File) -> Result<Answer> {
        ensure!(folder::is_locked(&caller), "the caller has gone");
        self.recorder.refuse_secret("the key", intent.key.as_str())?;
        // The wrapper, not the caller, says which job and slot an effect belongs to.
        let intent = Effect {
            job: Some(self.run.job.name.clone()),
            slot: if terms.for_good { None } else { self.run.slot.clone() },
            run: Some(self.run.id.clone()),
            ..intent
        };
        lock(&self.asked_for).effects.insert(intent.key.clone(), terms);
        let is_granting = lock(&self.is_granting);
        ensure!(*is_granting, "the run's command has ended");
        if !terms.anyway
            && let Some(obstacle) = (self.obstacle)()
            && self.recorder.ledger.effect(&intent)?.is_none_or(|it| it.state != EffectState::Done)
        {
            let reason = self.recorder.line(&obstacle.detail, REASON_BYTES);
            lock(&self.asked_for).withheld_for = Some(obstacle);
            return Ok(Answer::Withheld(reason));
        }
        let answer = self.recorder.claim(&intent)?;
        if let Answer::Claim(Claim::Granted) = answer {
            lock(&self.in_flight).push((intent, caller));
        }
        Ok(answer)
    }

    fn finish(&self, result: Effect) -> Result<()> {
        let intent = self.in_flight(&result.attempt).context("the effect is not under way")?;
        let result = Effect {
            key: intent.key,
            job: intent.job,
            slot: intent.slot,
            run: intent.run,
            ..result
        };
        let recorded = self.recorder.finish(&result);
        // If that failed, the effect stays under way until the run ends, and is then unknown.
        lock(&self.in_flight).retain(|(effect, _)| effect.attempt != result.attempt);
        recorded
    }

    /// Ends what is left of an attempt whose caller will bring no result.
    fn abandon(&self, attempt: &Id) {
        if let Some(intent) = self.in_flight(attempt) {
            // Whoever claims it next tries again to kill it, and refuses if that fails.
            let _ = Family::marked(attempt).kill();
            let _ = self.finish(Effect { state: EffectState::Unknown, ..intent });
        }
    }

    fn in_flight(&self, attempt: &Id) -> Option<Effect> {
        lock(&self.in_flight)
            .iter()
            .map(|(effect, _)| effect)
            .find(|it| it.attempt == *attempt)
            .cloned()
    }
}
