//! Deciding how a run ended. Exit 0 is not proof.

use std::ffi::OsStr;
use std::io;
use std::time::Duration;

use crate::ledger::{Effect, EffectState, Ending, Fault, Outcome};
use jiff::SignedDuration;
use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGTERM};
use throughline_store::advice_for;

use super::effects::Expected;
use crate::process::{Exit, Stop, command_line, signal_name};
use crate::report::{Obstacle, Report, diagnose, is_lasting};
use crate::{DeclaredEffect, REASON_BYTES, Recorder, UNSETTLED, once};

#[derive(Default)]
pub(super) struct Evidence<'a> {
    pub(super) exit: Exit,
    /// How `--verify` ended, if it was run.
    pub(super) verification: Option<Exit>,
    pub(super) report: Report,
    pub(super) tail: String,
    pub(super) effects: Vec<Expected>,
    /// Why a `once` was refused without being tried.
    pub(super) withheld_for: Option<Obstacle>,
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
        let can_settle_itself =
            fault == Some(Fault::EffectUnknown) && evidence.can_verify_effects();
        Self {
            exit_code: if outcome == Outcome::Unconfirmed { UNSETTLED } else { exit.shell_code() },
            is_lasting: fault.is_some_and(is_lasting) && !can_settle_itself,
            hint: evidence.advice(&ending),
            ending,
        }
    }

    /// The command was not started, since it could not have succeeded.
    pub(super) fn blocked_by(unknown: &Effect) -> Self {
        let reason = unknown_outcome(unknown).detail;
        Self {
            ending: Ending {
                fault: Some(Fault::EffectUnknown),
                ..Ending::because(Outcome::Skipped, reason)
            },
            exit_code: UNSETTLED,
            is_lasting: true,
            hint: Some(format!("{}; --force starts the job all the same", how_to_settle(unknown))),
        }
    }

    /// The wrapper could not prepare the run.
    pub(super) fn unstarted(error: &anyhow::Error, recorder: &Recorder) -> Self {
        let ending =
            Ending::because(Outcome::Failed, recorder.line(&format!("{error:#}"), REASON_BYTES));
        Self { ending, exit_code: 1, is_lasting: true, hint: advice_for(error).map(str::to_owned) }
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
            Exit { code: Some(code), .. }
                if code == i32::from(UNSETTLED) && self.withheld_for.is_some() =>
            {
                (Outcome::Unconfirmed, self.withheld_for.clone())
            }
            Exit { code, .. } => {
                // This is how a refused `once` exits, and it would be refused again.
                let refused = if code == Some(UNSETTLED.into()) {
                    self.unknown_effect().map(unknown_outcome)
                } else {
                    None
                };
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
        let missing = self.in_state(EffectState::NotDone).next().map(|effect| {
            Obstacle::new(Fault::EffectMissing, format!("`{}` was not done", effect.key))
        });
        // A denied call did not keep the agent from its work if all that the job declared was done.
        let denial = if self.declared.is_empty() || missing.is_some() {
            self.report.denial.clone()
        } else {
            None
        };
        let used_up = self.effects.iter().find(|expected| expected.is_used_up).map(|expected| {
            let detail = format!(
                "`{}` was skipped, because a job with no slot does it only once, ever",
                expected.effect.key
            );
            Obstacle::new(Fault::NoSlot, detail)
        });
        self.unknown_effect().map(unknown_outcome).or(reported).or(denial).or(missing).or(used_up)
    }

    /// What the person who runs the job can do about its ending.
    fn advice(&self, ending: &Ending) -> Option<String> {
        let wanted_once =
            ending.reason.as_ref().is_some_and(|reason| reason.contains("throughline once "));
        let advice = match ending.fault? {
            Fault::EffectUnknown => return self.unknown_effect().map(how_to_settle),
            Fault::NoSlot => {
                "give the job --every or --slot to do it each time, or call `once --for-good`"
            }
            Fault::Credentials => {
                "check the agent's key or login; a scheduler does not load your shell's variables"
            }
            _ if ending.outcome != Outcome::Unconfirmed => return None,
            Fault::Permission if wanted_once => {
                "declare the effect with --effect KEY=COMMAND, and the agent may call it"
            }
            Fault::Permission => {
                "allow the agent that call, or change the prompt so that it needs none"
            }
            Fault::Blocked => "change the prompt, or the rule or hook that blocked it",
            _ => return None,
        };
        Some(advice.to_owned())
    }

    fn in_state(&self, state: EffectState) -> impl Iterator<Item = &Effect> {
        self.effects
            .iter()
            .map(|expected| &expected.effect)
            .filter(move |effect| effect.state == state)
    }

    fn unknown_effect(&self) -> Option<&Effect> {
        self.in_state(EffectState::Unknown).chain(self.in_state(EffectState::Running)).next()
    }

    fn can_verify_effects(&self) -> bool {
        self.in_state(EffectState::Unknown).all(|effect| {
            self.declared
                .iter()
                .any(|declared| declared.key == effect.key && declared.verify.is_some())
        })
    }
}

fn unknown_outcome(effect: &Effect) -> Obstacle {
    Obstacle::new(Fault::EffectUnknown, format!("the outcome of `{}` is unknown", effect.key))
}

fn how_to_settle(effect: &Effect) -> String {
    let options = effect.job.as_ref().zip(effect.slot.as_ref()).map(|(job, slot)| {
        format!(" {}", command_line(&["--job", job.as_str(), "--slot", slot.as_str()]))
    });
    once::how_to_settle(&effect.key, &options.unwrap_or_default())
}
