//! Running a command at most once.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, io};

use crate::ledger::{Claim, Effect, EffectKey, EffectState, Id, SettledBy};
use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;
use throughline_base::time::utc_minute;
use throughline_base::{Hint, Redactor, text};

use crate::effect_log::{Answer, EffectLog};
use crate::mailbox::{Client, Terms};
use crate::process::{self, Exit, Limits, Supervisor, command_line};
use crate::secrets::Secrets;
use crate::{Conclusion, CurrentRun, Recorder, UNSETTLED};

const GRACE: Duration = Duration::from_secs(10);

#[derive(Clone, Debug)]
pub struct OncePlan {
    pub key: EffectKey,
    /// Empty for the command that the job declared.
    pub command: Vec<OsString>,
    /// A shell command that exits 0 if the effect has happened, and 1 if it has not.
    pub verify: Option<String>,
    /// The exit codes that mean that the command had no effect.
    pub retry_on: Vec<i32>,
    pub timeout: Option<Duration>,
    pub lease: Duration,
    /// The key belongs to the project, even in a run that has a slot.
    pub for_good: bool,
    /// Run it even if the run's agent was kept from its work.
    pub anyway: bool,
}

/// Runs an effect that belongs to the project.
pub fn once(plan: &OncePlan, recorder: &Recorder) -> Result<Conclusion> {
    let supervisor = Supervisor::holding(&recorder.ledger, plan.lease)?;
    Once { plan, log: recorder, supervisor, caller: Caller::Person, folder: None }.run()
}

/// Runs an effect from inside a run, whose wrapper keeps the record.
pub fn once_in_run(mut plan: OncePlan, run: &CurrentRun) -> Result<Conclusion> {
    let mut client = Client::new(run).context("nothing was run")?;
    // The wrapper does not know the secrets that a script has loaded since.
    Secrets::from_environment()
        .refuse_in("the key", plan.key.as_str(), &Redactor::default())
        .context("nothing was run")?;
    let is_agent = client.manifest.tool_variables.iter().any(|name| env::var_os(name).is_some());
    // An agent has seen what it was refused, and may have found another way.
    client.terms = Terms { for_good: plan.for_good, anyway: plan.anyway || is_agent };
    let declared = client.manifest.effects.iter().find(|effect| effect.key == plan.key);
    if let Some(declared) = declared {
        // The operator says what the effect is and how it is settled. The agent only asks for it.
        let is_same =
            plan.command.is_empty() || plan.command.iter().eq(declared.command.split_whitespace());
        if !is_same || plan.verify.is_some() || !plan.retry_on.is_empty() || plan.for_good {
            let call = command_line(&["throughline", "once", plan.key.as_str()]);
            return Err(anyhow!(
                "the job declares `{}`, so it takes no other command, --verify, --retry-on or --for-good",
                plan.key
            )
            .hint(format!("run `{call}`")));
        }
        plan.verify = declared.verify.clone();
        plan.command = ["/bin/sh", "-c", &declared.command].map(OsString::from).to_vec();
    }
    let folder = declared.map(|_| client.manifest.working_folder.as_path());
    let caller = if is_agent { Caller::Agent } else { Caller::Script };
    Once { plan: &plan, log: &client, supervisor: Supervisor::new()?, caller, folder }.run()
}

/// Who called `once`, and so who reads what it says.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Caller {
    /// Anything outside a run.
    Person,
    /// A job's own script, whose output a person gets.
    Script,
    Agent,
}

struct Once<'a> {
    plan: &'a OncePlan,
    log: &'a dyn EffectLog,
    supervisor: Supervisor,
    caller: Caller,
    /// Where a declared effect's commands run, wherever the agent has gone since.
    folder: Option<&'a Path>,
}

impl Once<'_> {
    fn run(&self) -> Result<Conclusion> {
        let key = &self.plan.key;
        let (program, arguments) = self
            .plan
            .command
            .split_first()
            .with_context(|| format!("no command was given or declared for `{key}`"))
            .hint("put the command after `--`")?;
        let intent = Effect {
            has_verify: Some(self.plan.verify.is_some()),
            ..intent(key.clone(), Id::random()?, &self.plan.command)
        };
        loop {
            let claim = match self.log.claim(&intent).context("nothing was run")? {
                Answer::Claim(claim) => claim,
                Answer::Withheld(reason) => {
                    let message = format!(
                        "refused `{key}`, because the agent was kept from its work: {reason}"
                    );
                    return Ok(Conclusion::new(UNSETTLED, message));
                }
            };
            let refusal = match claim {
                Claim::Granted => {
                    let mut command = Command::new(program);
                    command.args(arguments);
                    self.place(&mut command);
                    return Ok(self.perform(command, intent));
                }
                Claim::Done(done) => {
                    Some(Conclusion::new(0, format!("skipped `{key}`: {}", describe_done(&done))))
                }
                Claim::UnderWay(other) => Some(Conclusion::new(
                    UNSETTLED,
                    format!(
                        "skipped `{key}`: it has been under way since {}",
                        utc_minute(other.started_at)
                    ),
                )),
                Claim::Unknown(earlier) => self.settle(&earlier, false)?,
                Claim::Frozen(earlier) => self.settle(&earlier, true)?,
            };
            // Once it is settled, by us or by someone quicker, the ledger decides afresh.
            if let Some(refusal) = refusal {
                return Ok(refusal);
            }
        }
    }

    /// Tries to find out what became of an earlier attempt. Returns the refusal if that fails.
    fn settle(&self, earlier: &Effect, may_still_run: bool) -> Result<Option<Conclusion>> {
        let refuse = |more: &str| Ok(Some(self.refuse(earlier, more)));
        let (state, by) = match &self.plan.verify {
            // An agent that has seen the code must not be able to declare it harmless afterwards.
            _ if self.caller == Caller::Person
                && earlier.exit_code.is_some_and(|code| self.plan.retry_on.contains(&code)) =>
            {
                (EffectState::NotDone, SettledBy::RetryOn)
            }
            None => return refuse(""),
            Some(script) => match self.verify(script)? {
                Exit { stop: None, code: Some(0), .. } => (EffectState::Done, SettledBy::Verify),
                Exit { stop: None, code: Some(1), .. } if may_still_run => {
                    return refuse(
                        "; its runner may be frozen but still connected, and may yet finish it",
                    );
                }
                Exit { stop: None, code: Some(1), .. } => (EffectState::NotDone, SettledBy::Verify),
                exit => {
                    return refuse(&format!(
                        "; --verify ended with {}, and only 0 and 1 are answers",
                        exit.shell_code()
                    ));
                }
            },
        };
        self.log
            .settle(earlier, state, by)
            .context("nothing was run, because the finding could not be recorded")?;
        Ok(None)
    }

    fn verify(&self, script: &str) -> Result<Exit> {
        let mut command = process::shell(script);
        // Standard output is the effect's alone.
        command.stdout(io::stderr());
        self.place(&mut command);
        Ok(self.supervisor.run(command, &Id::random()?, self.limits()))
    }

    fn perform(&self, command: Command, intent: Effect) -> Conclusion {
        let key = &self.plan.key;
        let program = command.get_program().display().to_string();
        // A signal or a lost lease may have come while the claim was being recorded.
        let started = match self.supervisor.interruption() {
            Some(stop) => Err((
                Exit { stop: Some(stop), ..Exit::default() },
                "it was stopped first".to_owned(),
            )),
            None => self.supervisor.spawn(command, &intent.attempt).map_err(|error| {
                (Exit::unstarted(&error), format!("cannot start {program}: {error}"))
            }),
        };
        let (result, conclusion) = match started {
            Ok(running) => {
                self.conclude(intent, self.supervisor.wait(running, self.limits(), || false))
            }
            Err((exit, why)) => (
                Effect { state: EffectState::NotDone, ..intent },
                Conclusion::new(exit.shell_code(), format!("`{key}` was not run: {why}")),
            ),
        };
        match self.log.finish(&result) {
            Ok(()) => conclusion,
            Err(error) => {
                let message = format!(
                    "`{key}` ended with {}, but its outcome stays unknown: {error:#}",
                    conclusion.exit_code
                );
                Conclusion::new(UNSETTLED, message).with_hint(self.advice())
            }
        }
    }

    fn conclude(&self, intent: Effect, exit: Exit) -> (Effect, Conclusion) {
        // The code of a command that we stopped says nothing of how far it got.
        let exit_code = if exit.stop.is_none() { exit.code } else { None };
        let (key, code) = (&self.plan.key, exit.shell_code());
        let (state, settled_by, conclusion) = match exit_code {
            Some(0) => (EffectState::Done, None, Conclusion::default()),
            Some(listed) if self.plan.retry_on.contains(&listed) => (
                EffectState::NotDone,
                Some(SettledBy::RetryOn),
                Conclusion::new(code, format!("`{key}` exited {code} and may be tried again")),
            ),
            _ => {
                let message = format!(
                    "`{key}` ended with {code}, so its outcome is unknown and it will not be run again"
                );
                (
                    EffectState::Unknown,
                    None,
                    Conclusion::new(code, message).with_hint(self.advice()),
                )
            }
        };
        (Effect { state, exit_code, settled_by, ..intent }, conclusion)
    }

    fn refuse(&self, earlier: &Effect, more: &str) -> Conclusion {
        let how = earlier
            .exit_code
            .map_or_else(|| "was cut off".to_owned(), |code| format!("exited {code}"));
        let message = format!(
            "refused `{}`: its outcome is unknown, because the attempt at {} {how} and may have had its effect{more}",
            earlier.key,
            utc_minute(earlier.started_at)
        );
        Conclusion::new(UNSETTLED, message).with_hint(self.advice())
    }

    fn advice(&self) -> String {
        let settle = how_to_settle(&self.plan.key, "");
        match self.caller {
            Caller::Person => format!("{settle}; or pass --verify"),
            Caller::Script => settle,
            Caller::Agent => {
                "do not do it another way; a person must check whether it happened".to_owned()
            }
        }
    }

    fn place(&self, command: &mut Command) {
        if let Some(folder) = self.folder {
            command.current_dir(folder);
        }
    }

    fn limits(&self) -> Limits {
        Limits { timeout: self.plan.timeout, grace: GRACE }
    }
}

/// `options` pick the effect among others of its key.
pub(crate) fn how_to_settle(key: &EffectKey, options: &str) -> String {
    let settle = command_line(&["throughline", "settle", key.as_str()]);
    format!("find out whether it happened, then run `{settle}{options}` with --done or --not-done")
}

/// A new attempt. The log fills in the time, and a wrapper the job and slot.
pub(crate) fn intent(key: EffectKey, attempt: Id, command: &[OsString]) -> Effect {
    const ROOM_FOR_REDACTION: usize = 16 * 1024;
    Effect {
        key,
        state: EffectState::Running,
        job: None,
        slot: None,
        run: None,
        attempt,
        command: text::clip(
            &Redactor::default().redact(&Secrets::from_environment().command_line(command)),
            ROOM_FOR_REDACTION,
        )
        .into_owned(),
        exit_code: None,
        settled_by: None,
        has_verify: None,
        started_at: Timestamp::UNIX_EPOCH,
        ended_at: None,
    }
}

fn describe_done(effect: &Effect) -> String {
    let slot = effect.slot.as_ref().map(|slot| format!(" for slot {slot}")).unwrap_or_default();
    let witness = match effect.settled_by {
        Some(SettledBy::Verify) => ", as --verify found",
        Some(SettledBy::Person) => ", as a person confirmed",
        Some(SettledBy::RetryOn) | None => "",
    };
    format!("it was already done{slot} at {}{witness}", utc_minute(effect.started_at))
}
