//! Deciding how a run ended. Exit 0 is not proof.

use std::ffi::OsStr;
use std::io;
use std::time::Duration;

use crate::ledger::{EffectKey, EffectState, Ending, Fault, Outcome};
use jiff::SignedDuration;
use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGTERM};
use throughline_base::hint_of;

use crate::process::{Exit, Stop, signal_name};
use crate::report::{Obstacle, Report, diagnose, is_lasting};
use crate::{DeclaredEffect, Recorder, UNSETTLED};

const REASON_BYTES: usize = 240;

#[derive(Default)]
pub(super) struct Evidence<'a> {
    pub(super) exit: Exit,
    /// How `--verify` ended, if it was run.
    pub(super) verification: Option<Exit>,
    pub(super) report: Report,
    pub(super) tail: String,
    /// Those that the job declared or the run asked for.
    pub(super) effects: Vec<(EffectKey, EffectState)>,
    pub(super) broken_rules: Vec<String>,
    pub(super) declared: &'a [DeclaredEffect],
    pub(super) timeout: Option<Duration>,
}

pub(super) struct Assessment {
    pub(super) ending: Ending,
    pub(super) exit_code: u8,
    /// A retry would meet the same fault.
    pub(super) is_lasting: bool,
    pub(super) hint: Option<String>,
}

impl Assessment {
    pub(super) fn of(evidence: &Evidence, recorder: &Recorder) -> Self {
        let exit = evidence.exit;
        let (outcome, obstacle) = evidence.outcome();
        let fault = obstacle.as_ref().and_then(|obstacle| obstacle.fault);
        let ending = Ending {
            outcome,
            exit_code: exit.code,
            signal: exit.signal,
            fault,
            reason: obstacle.map(|obstacle| recorder.line(&obstacle.detail, REASON_BYTES)),
            cost_usd: evidence.report.cost_usd,
            broken_rules: evidence
                .broken_rules
                .iter()
                .map(|rule| recorder.line(rule, REASON_BYTES))
                .collect(),
        };
        let hint = match fault {
            Some(Fault::EffectUnknown) => Some(
                "find out whether it happened, then run `throughline settle KEY` with --done or --not-done",
            ),
            Some(Fault::Permission) if outcome == Outcome::Unconfirmed => {
                Some("allow the call, or pass --verify to say when the job is done")
            }
            _ => None,
        };
        let can_settle_itself =
            fault == Some(Fault::EffectUnknown) && evidence.can_verify_effects();
        Self {
            exit_code: if outcome == Outcome::Unconfirmed { UNSETTLED } else { exit.shell_code() },
            is_lasting: fault.is_some_and(is_lasting) && !can_settle_itself,
            hint: hint.map(str::to_owned),
            ending,
        }
    }

    /// The wrapper could not prepare the run.
    pub(super) fn unstarted(error: &anyhow::Error, recorder: &Recorder) -> Self {
        let ending =
            Ending::because(Outcome::Failed, recorder.line(&format!("{error:#}"), REASON_BYTES));
        Self { ending, exit_code: 1, is_lasting: true, hint: hint_of(error).map(str::to_owned) }
    }

    pub(super) fn unspawned(program: &OsStr, error: &io::Error, recorder: &Recorder) -> Self {
        let exit = Exit::unstarted(error);
        let reason =
            recorder.line(&format!("cannot start {}: {error}", program.display()), REASON_BYTES);
        let ending = Ending {
            exit_code: exit.code,
            fault: Some(Fault::Command),
            ..Ending::because(Outcome::Failed, reason)
        };
        let hint = (error.kind() == io::ErrorKind::NotFound)
            .then(|| "give its full path, or set PATH: a scheduler's is short".to_owned());
        Self { ending, exit_code: exit.shell_code(), is_lasting: true, hint }
    }
}

impl Evidence<'_> {
    fn outcome(&self) -> (Outcome, Option<Obstacle>) {
        let plain = |outcome, detail: String| (outcome, Some(Obstacle { fault: None, detail }));
        match self.exit {
            Exit { stop: Some(Stop::Timeout), .. } => {
                let timeout = self
                    .timeout
                    .and_then(|timeout| SignedDuration::try_from(timeout).ok())
                    .unwrap_or_default();
                plain(Outcome::TimedOut, format!("it was still running after {timeout:#}"))
            }
            Exit { stop: Some(Stop::LeaseLost), .. } => plain(
                Outcome::Interrupted,
                "its lease on the shared ledger could not be renewed".to_owned(),
            ),
            Exit { stop: Some(Stop::Signal(signal)), .. } => {
                plain(Outcome::Interrupted, format!("its wrapper received {}", signal_name(signal)))
            }
            Exit { signal: Some(signal), .. } => {
                let came_from_outside = matches!(signal, SIGHUP | SIGINT | SIGKILL | SIGTERM);
                plain(
                    if came_from_outside { Outcome::Interrupted } else { Outcome::Failed },
                    format!("it was ended by {}", signal_name(signal)),
                )
            }
            Exit { code: Some(0), .. } => match self.doubt() {
                None => (Outcome::Succeeded, None),
                doubt => (Outcome::Unconfirmed, doubt),
            },
            Exit { code, .. } => {
                // This is how a refused `once` exits, and it would be refused again.
                let refused = self.unknown_effect().filter(|_| code == Some(UNSETTLED.into()));
                (Outcome::Failed, refused.or_else(|| Some(self.failure(code))))
            }
        }
    }

    fn failure(&self, code: Option<i32>) -> Obstacle {
        let reported = self.report.stopped_by.clone();
        let diagnosed = || diagnose(&self.tail, code);
        let found = reported
            .clone()
            .filter(|obstacle| obstacle.fault.is_some())
            .or_else(|| diagnosed().filter(|obstacle| obstacle.fault.is_some()));
        let status = format!("exit code {}", self.exit.shell_code());
        match found.or(reported).or_else(diagnosed) {
            Some(obstacle) if obstacle.detail.is_empty() => Obstacle { detail: status, ..obstacle },
            Some(obstacle) => {
                Obstacle { detail: format!("{status}: {}", obstacle.detail), ..obstacle }
            }
            None => Obstacle { fault: None, detail: status },
        }
    }

    /// Why a run that exited 0 may not have done its job.
    fn doubt(&self) -> Option<Obstacle> {
        let reported = self.report.stopped_by.clone();
        if let Some(verification) = self.verification {
            let code = verification.shell_code();
            let fault =
                if matches!(code, 126 | 127) { Fault::Command } else { Fault::Verification };
            return (!verification.is_success()).then(|| {
                reported
                    .unwrap_or_else(|| Obstacle::new(fault, format!("--verify ended with {code}")))
            });
        }
        let missing = self.effects.iter().find(|(_, state)| *state == EffectState::NotDone);
        let missing = missing
            .map(|(key, _)| Obstacle::new(Fault::EffectMissing, format!("`{key}` was not done")));
        // A denied call did not keep the agent from its work if all that the job declared was done.
        let denial =
            self.report.denial.clone().filter(|_| self.declared.is_empty() || missing.is_some());
        self.unknown_effect().or(reported).or(denial).or(missing)
    }

    fn unknown_effect(&self) -> Option<Obstacle> {
        let (key, _) = self
            .effects
            .iter()
            .find(|(_, state)| matches!(state, EffectState::Unknown | EffectState::Running))?;
        Some(Obstacle::new(Fault::EffectUnknown, format!("the outcome of `{key}` is unknown")))
    }

    fn can_verify_effects(&self) -> bool {
        let mut unknown = self.effects.iter().filter(|(_, state)| *state == EffectState::Unknown);
        unknown.all(|(key, _)| {
            self.declared.iter().any(|declared| declared.key == *key && declared.verify.is_some())
        })
    }
}
