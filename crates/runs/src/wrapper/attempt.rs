//! One run of the command, with the mailbox open and its progress saved along the way.

use std::process::Stdio;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::ledger::{History, NewRun, Progress};
use anyhow::Result;
use jiff::Timestamp;

use super::agents::Agents;
use super::assessment::{Assessment, Evidence};
use super::{Wrapper, command, effects};
use crate::current::file;
use crate::folder::{self, RunFolder};
use crate::mailbox::Server;
use crate::output::{Relay, stored_tail};
use crate::process::{self, Exit};
use crate::report::{Reader, is_checkpoint};
use crate::{Recorder, lock};

const STEP_BYTES: usize = 200;
/// Enough of a step to redact it before it is cut.
const STEP_FILE_BYTES: u64 = 16 * 1024;

pub(super) struct Attempt<'a> {
    wrapper: &'a Wrapper<'a>,
    history: &'a History,
    watch: Watch<'a>,
    writers: Vec<JoinHandle<()>>,
}

/// The part of an attempt that its second thread shares.
struct Watch<'a> {
    recorder: &'a Recorder,
    run: &'a NewRun,
    relay: Relay,
    last_step: Mutex<Option<String>>,
}

impl<'a> Attempt<'a> {
    pub(super) fn new(wrapper: &'a Wrapper<'a>, run: &'a NewRun, history: &'a History) -> Self {
        let watch = Watch {
            recorder: wrapper.recorder,
            run,
            relay: Relay::new(Reader::new(&wrapper.plan.hosts)),
            last_step: Mutex::default(),
        };
        Self { wrapper, history, watch, writers: Vec::new() }
    }

    /// Fails only before the command has started.
    pub(super) fn perform(&mut self, brief: &str) -> Result<Assessment> {
        let (wrapper, watch) = (self.wrapper, &self.watch);
        let Wrapper { plan, recorder, supervisor, console, .. } = wrapper;
        let folder = RunFolder::create(&watch.run.id, plan)?;
        folder.write(file::BRIEF, format!("{brief}\n"))?;
        folder.write(file::RULES, wrapper.rules.ids.join("\n"))?;
        let has_answer = |script: &str| {
            matches!(
                verify(wrapper, script, &folder, watch.run),
                Exit { stop: None, code: Some(0 | 1), .. }
            )
        };
        if let Some(unknown) = effects::in_the_way(plan, watch.run, self.history, has_answer) {
            return Ok(Assessment::blocked_by(unknown));
        }
        let mut command = command::command(plan, watch.run, brief, &folder)?;
        wrapper.enrol(&mut command, &folder, watch.run);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());

        if let Some(stop) = supervisor.interruption() {
            return Ok(Assessment::of(
                &Evidence {
                    exit: Exit { stop: Some(stop), ..Exit::default() },
                    ..Evidence::default()
                },
                recorder,
            ));
        }
        // Hosts date their records by the real clock.
        let since = watch.run.at.min(Timestamp::now());
        let program = command.get_program().to_owned();
        let mut running = match supervisor.spawn(command, &watch.run.id) {
            Ok(running) => running,
            Err(error) => return Ok(Assessment::unspawned(&program, &error, recorder)),
        };
        self.writers = watch.relay.attach(&mut running.child, console);

        let agents = Agents { hosts: &plan.hosts, relay: &watch.relay, folder: &folder, since };
        let obstacle = || agents.obstacle();
        let server = Server::new(recorder, watch.run, &folder, &obstacle);
        let (exit, verification) = thread::scope(|scope| {
            let (_working, finished) = mpsc::channel();
            let (server, folder) = (&server, &folder);
            // The ledger may be slow, and this thread must stay free to stop the command.
            scope.spawn(move || watch.attend(server, folder, &finished));
            let exit =
                supervisor.wait(running, wrapper.limits(), || !server.stop_granting_if_idle());
            watch.relay.cut();
            let script = if exit.is_success() { plan.verify.as_ref() } else { None };
            (exit, script.map(|script| verify(wrapper, script, folder, watch.run)))
        });
        let asked_for = server.close();
        watch.note_step(&folder);

        let tail = watch.relay.look(|seen| seen.tail.text());
        let report = agents.report();
        let broken_rules = (wrapper.rules.broken_by)(
            &watch.run.id,
            if report.speech.is_empty() { &tail } else { &report.speech },
        );
        let effects = if exit.stop.is_none() {
            effects::expected(plan, watch.run, self.history, asked_for.effects, &recorder.ledger)
        } else {
            Vec::new()
        };
        Ok(Assessment::of(
            &Evidence {
                exit,
                verification,
                report,
                tail,
                effects,
                withheld_for: asked_for.withheld_for,
                broken_rules,
                declared: &plan.effects,
                timeout: plan.timeout,
            },
            recorder,
        ))
    }

    pub(super) fn progress(&self) -> Progress {
        self.watch.progress()
    }

    pub(super) fn into_writers(self) -> Vec<JoinHandle<()>> {
        self.writers
    }
}

fn verify(wrapper: &Wrapper, script: &str, folder: &RunFolder, run: &NewRun) -> Exit {
    let mut command = process::shell(script);
    wrapper.enrol(&mut command, folder, run);
    // Standard output is the job's alone.
    let sink = || wrapper.console.stderr.try_clone().map_or_else(|_| Stdio::null(), Stdio::from);
    command.stdout(sink()).stderr(sink());
    wrapper.supervisor.run(command, &run.id, wrapper.limits())
}

impl Watch<'_> {
    /// Answers calls and saves progress until `finished` is disconnected.
    fn attend(&self, server: &Server, folder: &RunFolder, finished: &Receiver<()>) {
        let started = Instant::now();
        let (mut called_at, mut saved_at, mut saved_bytes) = (started, started, 0);
        let pause = |quiet: Duration| {
            (quiet / 8).clamp(Duration::from_millis(2), Duration::from_millis(40))
        };
        while finished.recv_timeout(pause(called_at.elapsed())) == Err(RecvTimeoutError::Timeout) {
            if server.serve() {
                called_at = Instant::now();
            }
            let bytes = self.relay.look(|seen| seen.tail.total);
            let interval =
                (started.elapsed() / 4).clamp(Duration::from_millis(150), Duration::from_secs(5));
            if self.note_step(folder) || (bytes != saved_bytes && saved_at.elapsed() > interval) {
                // Only the end of a run must be recorded.
                let _ = self.recorder.ledger.save_progress(
                    self.run,
                    &self.progress(),
                    self.recorder.now(),
                );
                (saved_at, saved_bytes) = (Instant::now(), bytes);
            }
        }
    }

    /// Takes the latest tool call from a hook or from the output. Returns whether there was one.
    fn note_step(&self, folder: &RunFolder) -> bool {
        let from_output = self.relay.look(|seen| seen.reader.events.last_step.clone());
        let from_hook = folder::read_plain(&folder.path(file::LAST_STEP), STEP_FILE_BYTES)
            .map(|(_, step)| String::from_utf8_lossy(&step).into_owned());
        // A hook's file is empty for a moment while it is written.
        let step = from_hook.or(from_output).filter(|step| !step.is_empty());
        let mut last_step = lock(&self.last_step);
        let is_new = step.is_some() && step != *last_step;
        if is_new {
            *last_step = step;
        }
        is_new
    }

    fn progress(&self) -> Progress {
        let tail = self.relay.look(|seen| seen.tail.text());
        let step = lock(&self.last_step).clone().filter(|step| !is_checkpoint(step));
        Progress {
            last_step: step.map(|step| self.recorder.line(&step, STEP_BYTES)),
            output_tail: stored_tail(&self.recorder.redact(&tail)),
        }
    }
}
