//! The wrapper of a job's command: its attempts, from the claim to the last record.

mod agents;
mod assessment;
mod attempt;
mod command;
mod effects;
mod notify;
mod placeholder;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::Command;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::ledger::{Ending, History, Id, Job, NewRun, Outcome, Slot, Start};
use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use rustix::fs::SeekFrom;

use crate::folder::RunFolder;
use crate::lookalike::Work;
use crate::output::Console;
use crate::process::{Exit, Family, Limits, Stop, Supervisor};
use crate::report::AgentCli;
use crate::{Briefing, Conclusion, DeclaredEffect, Recorder, UNSETTLED, current_slot, launcher};
use attempt::Attempt;
pub use notify::notify_failure;

const COMMAND_BYTES: usize = 500;
const MAX_RETRY_DELAY: Duration = Duration::from_secs(15 * 60);
/// How long a stalled reader of our output may hold up a retry, or the exit after a timeout.
const READER_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub struct RunPlan {
    /// Its time zone counts only if the job has none yet, or with `changes_zone`.
    pub job: Job,
    pub changes_zone: bool,
    /// For a job that is not on a schedule.
    pub slot: Option<Slot>,
    pub force: bool,
    pub command: Vec<OsString>,
    /// Goes to standard input, after the brief.
    pub prompt: Option<String>,
    /// Those that the command may start.
    pub hosts: Vec<&'static dyn AgentCli>,
    /// Where to keep the links that the job finds on its `PATH`.
    pub links_folder: PathBuf,
    pub effects: Vec<DeclaredEffect>,
    /// A shell command that exits 0 if the job is done.
    pub verify: Option<String>,
    /// For each attempt.
    pub timeout: Option<Duration>,
    pub grace: Duration,
    pub retries: u32,
    /// The wait before the first retry. It doubles each time.
    pub retry_delay: Duration,
    pub lease: Duration,
    pub quiet: bool,
    /// How long the job's output is kept.
    pub keep_output: SignedDuration,
}

/// The rules that hold for a job.
pub struct RunRules<'a> {
    /// As a brief.
    pub text: String,
    pub ids: Vec<String>,
    /// Gives an order for each rule that a run's output breaks.
    pub broken_by: &'a dyn Fn(&Id, &str) -> Vec<String>,
}

struct Wrapper<'a> {
    plan: &'a RunPlan,
    recorder: &'a Recorder,
    rules: &'a RunRules<'a>,
    supervisor: Supervisor,
    console: Console,
    search_path: OsString,
    /// The threads that may still be writing output.
    writers: Vec<JoinHandle<()>>,
}

/// Runs the job, unless its slot is done or it is running already.
pub fn run(plan: &RunPlan, recorder: &Recorder, rules: &RunRules) -> Result<Conclusion> {
    plan.check(recorder).context("nothing was run")?;
    let search_path =
        launcher::search_path(&plan.links_folder, &plan.hosts).context("nothing was run")?;
    let console = if plan.quiet { Console::held_back() } else { Console::live() }?;
    let supervisor =
        Supervisor::holding(&recorder.ledger, plan.lease).context("nothing was run")?;
    let mut wrapper =
        Wrapper { plan, recorder, rules, supervisor, console, search_path, writers: Vec::new() };
    let conclusion = wrapper.attempts();

    wrapper.supervisor.release();
    let outcome = conclusion.as_ref().ok().and_then(|conclusion| Some(conclusion.run.as_ref()?.1));
    wrapper.await_writers((outcome == Some(Outcome::TimedOut)).then_some(READER_PATIENCE));
    if !conclusion.as_ref().is_ok_and(|conclusion| conclusion.exit_code == 0) {
        wrapper.console.reveal();
    }
    conclusion
}

impl RunPlan {
    fn check(&self, recorder: &Recorder) -> Result<()> {
        recorder.refuse_secret("the job's name", self.job.name.as_str())?;
        if let Some(slot) = &self.slot {
            recorder.refuse_secret("the slot", slot.as_str())?;
        }
        for effect in &self.effects {
            recorder.refuse_secret("the key of an effect", effect.key.as_str())?;
        }
        placeholder::refuse_as_code(&self.command, &self.hosts)
    }
}

impl Wrapper<'_> {
    /// The job in the zone that it keeps, and the slot that this start is for.
    fn place(&self) -> Result<(Job, Option<Slot>)> {
        let (mut job, ledger) = (self.plan.job.clone(), &self.recorder.ledger);
        if let Some(zone) = &mut job.time_zone {
            if self.plan.changes_zone {
                ledger.set_time_zone(&job.name, zone)?;
            } else if let Some(kept) = ledger.job(&job.name)?.and_then(|known| known.time_zone) {
                *zone = kept;
            }
        }
        let slot = current_slot(ledger, &job, self.recorder.now())?.or(self.plan.slot.clone());
        self.recorder.refuse_repeat(Work::Run(&job.name, slot.as_ref()))?;
        Ok((job, slot))
    }

    fn attempts(&mut self) -> Result<Conclusion> {
        let (plan, program) = (self.plan, Briefing::own_program());
        let redact = |effect: &DeclaredEffect| DeclaredEffect {
            command: self.recorder.redact(&effect.command),
            ..effect.clone()
        };
        let effects: Vec<_> = plan.effects.iter().map(redact).collect();
        let (job, slot) = self.place().context("nothing was run")?;
        let briefing = Briefing {
            job: &plan.job.name,
            slot: slot.as_ref(),
            effects: &effects,
            rules: &self.rules.text,
            program: &program,
        };
        let input_start = rustix::fs::tell(io::stdin());
        let (mut number, mut previous) = (1, None::<Conclusion>);
        loop {
            let run = self.new_run(&job, slot.as_ref(), number)?;
            let start = self.recorder.ledger.start_run(&run, |history| briefing.write(history));
            if let (Err(error), Some(previous)) = (&start, &previous) {
                let failure = previous.message.as_deref().unwrap_or_default();
                let message = Some(format!("{failure}; the retry could not be started: {error:#}"));
                return Ok(Conclusion { message, ..previous.clone() });
            }
            let (brief, history) =
                match start.context("nothing was run, because the start could not be recorded")? {
                    Start::Granted { brief, history } => (brief, history),
                    Start::SlotDone { .. } if plan.quiet => return Ok(Conclusion::default()),
                    Start::SlotDone { reason } => {
                        return Ok(self.skipped(0, &reason).with_hint("--force runs it again"));
                    }
                    // Another start has just given the job its zone.
                    Start::OtherZone => return self.attempts(),
                    Start::JobTaken { reason } => return Ok(self.skipped(UNSETTLED, &reason)),
                };
            let (mut conclusion, is_worth_retrying) = self.attempt(&run, &brief, &history);
            if let (Some((_, Outcome::Skipped)), Some(previous)) = (&conclusion.run, previous) {
                conclusion.run = previous.run;
            }
            if !is_worth_retrying || number > plan.retries {
                return Ok(conclusion);
            }

            let delay = backoff(plan.retry_delay, number);
            self.await_writers(Some(READER_PATIENCE));
            let failure = conclusion.message.as_deref().unwrap_or_default();
            self.console.note(&format!(
                "{failure}; retry {number} of {} in {:.1}s",
                plan.retries,
                delay.as_secs_f64()
            ));
            if let Some(stop) = self.supervisor.pause(delay) {
                return Ok(Conclusion {
                    exit_code: Exit { stop: Some(stop), ..Exit::default() }.shell_code(),
                    ..conclusion
                });
            }
            // A prompt that was redirected from a file must be there for the retry too.
            let _ =
                input_start.and_then(|start| rustix::fs::seek(io::stdin(), SeekFrom::Start(start)));
            (number, previous) = (number + 1, Some(conclusion));
        }
    }

    /// Runs the command and records its end. Also returns whether a retry could help.
    fn attempt(&mut self, run: &NewRun, brief: &str, history: &History) -> (Conclusion, bool) {
        let mut attempt = Attempt::new(self, run, history);
        let assessment = clear_leftovers(history)
            .and_then(|()| attempt.perform(brief))
            .unwrap_or_else(|error| assessment::Assessment::unstarted(&error, self.recorder));
        if assessment.ending.outcome == Outcome::Unconfirmed {
            // What it left in the background must not run beside its retry.
            Family::marked(&run.id).end(self.plan.grace);
        }
        let progress = attempt.progress();
        self.writers.extend(attempt.into_writers());

        let (job, ending) = (&run.job.name, &assessment.ending);
        let keep_since = run.at.checked_sub(self.plan.keep_output).unwrap_or(Timestamp::MIN);
        let recorded = self.recorder.ledger.finish_run(
            run,
            ending,
            &progress,
            self.recorder.now(),
            keep_since,
        );
        let mut conclusion = Conclusion {
            exit_code: assessment.exit_code,
            message: None,
            hint: assessment.hint,
            run: Some((run.id.clone(), ending.outcome)),
        };
        if let Err(error) = recorded {
            let message = format!(
                "job `{job}` {}, but that could not be recorded, so its outcome stays unknown: {error:#}",
                describe(ending)
            );
            return (
                Conclusion {
                    run: Some((run.id.clone(), Outcome::Interrupted)),
                    ..Conclusion::new(UNSETTLED, message)
                },
                false,
            );
        }
        if ending.outcome == Outcome::Succeeded {
            return (conclusion, false);
        }
        let gives_up = assessment.is_lasting
            && run.attempt <= self.plan.retries
            && ending.outcome != Outcome::Skipped;
        conclusion.message = Some(format!(
            "job `{job}` {}{}",
            describe(ending),
            if gives_up { "; a retry would not help" } else { "" }
        ));
        (conclusion, !assessment.is_lasting && self.supervisor.interruption().is_none())
    }

    fn new_run(&self, job: &Job, slot: Option<&Slot>, attempt: u32) -> Result<NewRun> {
        Ok(NewRun {
            id: Id::random()?,
            job: job.clone(),
            slot: slot.cloned(),
            force: self.plan.force,
            attempt,
            machine: crate::machine_name(),
            command: self
                .recorder
                .line(&self.recorder.secrets.command_line(&self.plan.command), COMMAND_BYTES),
            at: self.recorder.now(),
        })
    }

    /// Makes `command` part of the run.
    fn enrol(&self, command: &mut Command, folder: &RunFolder, run: &NewRun) {
        folder.enrol(command, run);
        command.env("PATH", &self.search_path);
        // An agent may have started the wrapper, but the job's script is not that agent.
        for host in &self.plan.hosts {
            command.env_remove(host.tool_variable());
        }
    }

    fn skipped(&self, exit_code: u8, reason: &str) -> Conclusion {
        Conclusion::new(exit_code, format!("skipped job `{}`: {reason}", self.plan.job.name))
    }

    fn limits(&self) -> Limits {
        Limits { timeout: self.plan.timeout, grace: self.plan.grace }
    }

    /// Waits until all output is written. After a signal it does not wait long.
    fn await_writers(&self, patience: Option<Duration>) {
        let started = Instant::now();
        while !self.writers.iter().all(JoinHandle::is_finished) {
            let was_signalled = matches!(self.supervisor.interruption(), Some(Stop::Signal(_)));
            if patience
                .or(was_signalled.then_some(READER_PATIENCE))
                .is_some_and(|patience| started.elapsed() > patience)
            {
                return;
            }
            std::thread::sleep(
                (started.elapsed() / 4)
                    .clamp(Duration::from_micros(100), Duration::from_millis(50)),
            );
        }
    }
}

/// Kills what interrupted runs have left on this machine, in case their watchdogs were killed too.
///
/// A run that ended in any other way got past this point, so older ones need no second look.
fn clear_leftovers(history: &History) -> Result<()> {
    let never_got_past = |ending: &Ending| {
        ending.outcome == Outcome::Interrupted || (ending.exit_code, ending.signal) == (None, None)
    };
    for run in history.runs.iter().take_while(|run| never_got_past(&run.ending)) {
        Family::marked(&run.id).kill()?;
        RunFolder::remove(&run.id);
    }
    Ok(())
}

/// Doubles with each retry, less up to half, so that jobs that failed together do not return together.
fn backoff(first: Duration, retry: u32) -> Duration {
    let full =
        first.saturating_mul(2_u32.saturating_pow(retry - 1)).min(MAX_RETRY_DELAY.max(first));
    full.mul_f64(1.0 - fastrand::f64() / 2.0)
}

/// Follows the job's name.
fn describe(ending: &Ending) -> String {
    let outcome = match ending.outcome {
        Outcome::Succeeded => "succeeded",
        Outcome::TimedOut => "timed out",
        Outcome::Interrupted => "was interrupted",
        Outcome::Unconfirmed => "is unconfirmed",
        Outcome::Skipped => "was not started",
        _ => "failed",
    };
    ending
        .reason
        .as_ref()
        .map_or_else(|| outcome.to_owned(), |reason| format!("{outcome}: {reason}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_delay_doubles_with_jitter_up_to_a_cap() {
        for (retry, full) in [(1, 10.0), (2, 20.0), (4, 80.0), (u32::MAX, 900.0)] {
            let delays: Vec<_> =
                (0..50).map(|_| backoff(Duration::from_secs(10), retry).as_secs_f64()).collect();
            assert!(delays.iter().all(|delay| (full / 2.0..=full).contains(delay)), "{delays:?}");
            assert!(delays.iter().any(|delay| *delay != delays[0]));
        }
    }
}
