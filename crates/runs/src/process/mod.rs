//! Starting a command, and making sure that it ends.
//!
//! # Signals
//!
//! A command gets a process group of its own, and each signal is forwarded to that group. One that
//! asks for an end (HUP, INT, QUIT, TERM) starts the grace period, after which all is killed.
//!
//! In the foreground of a terminal the command shares our group instead, or its first prompt would
//! stop it. The terminal then sends INT and QUIT to both of us, so those are not sent again.
//!
//! As process 1 of a container, we also reap the orphans.

mod exit;
mod family;
mod lease;
mod table;
mod watchdog;

use std::cell::Cell;
use std::ffi::OsStr;
use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::{Duration, Instant};

use crate::ledger::{Id, Ledger};
use anyhow::{Context, Result};
use rustix::io::Errno;
use rustix::process::{self as system, Pid, Signal, WaitOptions, WaitStatus};
use rustix::termios::tcgetpgrp;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::Signals;

pub(crate) use exit::{Exit, Stop, signal_name};
pub(crate) use family::Family;
use lease::Lease;
use watchdog::Watchdog;
pub use watchdog::{WATCHDOG_COMMAND, watchdog};

/// How often a waiting supervisor looks at its lease.
const TICK: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) timeout: Option<Duration>,
    /// How long a command has to end after it was asked to.
    pub(crate) grace: Duration,
}

enum Event {
    Signal(i32),
    Exited(Option<WaitStatus>),
}

pub(crate) struct Running {
    pub(crate) child: Child,
    family: Family,
}

/// Runs one command at a time.
pub(crate) struct Supervisor {
    events: Receiver<Event>,
    sender: Sender<Event>,
    signals: signal_hook::iterator::Handle,
    watchdog: Arc<Watchdog>,
    lease: Option<Lease>,
    shares_terminal: bool,
    /// A signal or a lost lease, after which nothing more should start.
    interruption: Cell<Option<Stop>>,
}

impl Supervisor {
    pub(crate) fn new() -> Result<Self> {
        let mut watched = vec![SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];
        // Under `nohup` it must stay ignored, for the command too.
        if !ignores_hangups() {
            watched.push(SIGHUP);
        }
        let mut signals = Signals::new(watched).context("cannot watch for signals")?;
        let (sender, events) = mpsc::channel();
        let (handle, relay) = (signals.handle(), sender.clone());
        thread::spawn(move || {
            signals.forever().try_for_each(|signal| relay.send(Event::Signal(signal)))
        });
        Ok(Self {
            events,
            sender,
            signals: handle,
            watchdog: Arc::new(Watchdog::start()?),
            lease: None,
            shares_terminal: is_in_foreground(),
            interruption: Cell::new(None),
        })
    }

    /// Takes the hold on `ledger`, and keeps it until this supervisor is dropped.
    pub(crate) fn holding(ledger: &Ledger, lease: Duration) -> Result<Self> {
        let mut supervisor = Self::new()?;
        supervisor.lease = Some(Lease::take(ledger, lease, Arc::clone(&supervisor.watchdog))?);
        Ok(supervisor)
    }

    /// Starts `command`. All that it starts in turn can be found by `mark`.
    pub(crate) fn spawn(&self, mut command: Command, mark: &Id) -> io::Result<Running> {
        let mut family = Family::marked(mark);
        family.mark(&mut command);
        if !self.shares_terminal {
            command.process_group(0);
        }
        self.watchdog.watch(&family);
        let child = command.spawn()?;
        family.leader = Some(Pid::from_child(&child));
        self.watchdog.watch(&family);

        let (pid, sender) = (Pid::from_child(&child), self.sender.clone());
        thread::spawn(move || sender.send(Event::Exited(reap(pid))));
        Ok(Running { child, family })
    }

    /// Waits for the command to exit, and then for as long as `is_busy`.
    ///
    /// After a success, what it started in the background is left alone. Otherwise nothing is left.
    pub(crate) fn wait(
        &self,
        running: Running,
        limits: Limits,
        is_busy: impl Fn() -> bool,
    ) -> Exit {
        let Running { family, .. } = running;
        let times_out_at = limits.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let (mut exit, mut has_exited, mut kill_at) = (Exit::default(), false, None);

        while !has_exited || (exit.stop.is_none() && exit.signal.is_none() && is_busy()) {
            let mut stop = None;
            match self.events.recv_timeout(TICK) {
                Ok(Event::Exited(status)) => {
                    exit.code = status.and_then(WaitStatus::exit_status);
                    exit.signal = status.and_then(WaitStatus::terminating_signal);
                    has_exited = true;
                    continue;
                }
                Ok(Event::Signal(signal)) => {
                    self.forward(&family, signal);
                    stop = self.note_signal(signal);
                }
                Err(_) if exit.stop.is_some() => {}
                Err(_) => {
                    let is_late = times_out_at.is_some_and(|limit| Instant::now() >= limit);
                    stop = self.note_lease().or(is_late.then_some(Stop::Timeout));
                    if stop.is_some() {
                        family.signal_group(Signal::TERM);
                    }
                }
            }
            if stop.is_some() && exit.stop.is_none() {
                exit.stop = stop;
                kill_at = Instant::now().checked_add(limits.grace);
                // A stopped process would not see the signal.
                family.signal_group(Signal::CONT);
            }
            if kill_at.is_some_and(|limit| Instant::now() >= limit) {
                family.signal_group(Signal::KILL);
            }
        }

        if exit.stop.is_none() {
            // A terminal, a service manager or the watchdog may have reached it before we heard.
            exit.stop =
                self.interruption().filter(|stop| *stop != Stop::LeaseLost || exit.code != Some(0));
        }
        if !exit.is_success() {
            family.end(
                kill_at
                    .map_or(limits.grace, |limit| limit.saturating_duration_since(Instant::now())),
            );
        }
        self.watchdog.spare();
        exit
    }

    /// Runs a command to its end.
    pub(crate) fn run(&self, command: Command, mark: &Id, limits: Limits) -> Exit {
        match self.spawn(command, mark) {
            Ok(running) => self.wait(running, limits, || false),
            Err(error) => Exit::unstarted(&error),
        }
    }

    /// The reason to start nothing more, if there is one by now.
    pub(crate) fn interruption(&self) -> Option<Stop> {
        self.pause(Duration::ZERO)
    }

    /// Sleeps while no command is running, unless interrupted.
    pub(crate) fn pause(&self, span: Duration) -> Option<Stop> {
        let started = Instant::now();
        while self.interruption.get().or_else(|| self.note_lease()).is_none() {
            let left = span.saturating_sub(started.elapsed());
            match self.events.recv_timeout(left.min(TICK)) {
                Ok(Event::Signal(signal)) => drop(self.note_signal(signal)),
                _ if left.is_zero() => break,
                _ => {}
            }
        }
        self.interruption.get()
    }

    /// Gives up the hold on the ledger.
    pub(crate) fn release(&mut self) {
        self.lease = None;
    }

    fn forward(&self, family: &Family, signal: i32) {
        let came_from_terminal = self.shares_terminal && matches!(signal, SIGINT | SIGQUIT);
        if !came_from_terminal && let Some(signal) = Signal::from_named_raw(signal) {
            family.signal_group(signal);
        }
    }

    fn note_signal(&self, signal: i32) -> Option<Stop> {
        (!matches!(signal, SIGUSR1 | SIGUSR2)).then(|| self.interrupt(Stop::Signal(signal)))
    }

    fn note_lease(&self) -> Option<Stop> {
        self.lease.as_ref().is_some_and(Lease::is_lost).then(|| self.interrupt(Stop::LeaseLost))
    }

    fn interrupt(&self, stop: Stop) -> Stop {
        self.interruption.set(self.interruption.get().or(Some(stop)));
        stop
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.signals.close();
        self.release();
        self.watchdog.dismiss();
    }
}

/// `script` as the system's shell would run it.
pub(crate) fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script]).stdin(std::process::Stdio::null());
    command
}

/// The words as one would type them into a shell.
pub(crate) fn command_line(words: &[impl AsRef<OsStr>]) -> String {
    let words: Vec<_> = words.iter().map(|word| word.as_ref().to_string_lossy()).collect();
    shlex::Quoter::new().allow_nul(true).join(words.iter().map(AsRef::as_ref)).unwrap_or_default()
}

/// No system but Linux tells safe code which signals are ignored. A child inherits that, though.
fn ignores_hangups() -> bool {
    shell("kill -HUP $$").status().is_ok_and(|status| status.success())
}

fn reap(child: Pid) -> Option<WaitStatus> {
    let is_init = system::getpid().is_init();
    loop {
        let reaped = if is_init {
            system::wait(WaitOptions::empty())
        } else {
            system::waitpid(Some(child), WaitOptions::empty())
        };
        match reaped {
            Ok(Some((pid, status))) if pid == child => return Some(status),
            Ok(_) | Err(Errno::INTR) => {}
            Err(_) => return None,
        }
    }
}

fn is_in_foreground() -> bool {
    // In a process namespace our own group may have no id, so it is asked for only if it must be.
    let is_ours = |foreground| match foreground {
        Ok(group) => group == system::getpgrp(),
        // The terminal's group is outside the namespace, as ours is.
        Err(error) => error == Errno::OPNOTSUPP && io::stdin().is_terminal(),
    };
    is_ours(tcgetpgrp(io::stdin())) || is_ours(tcgetpgrp(io::stderr()))
}
