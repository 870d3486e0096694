//! A second process that kills the command when its supervisor no longer can.
//!
//! It reads orders from a pipe. When the pipe closes the supervisor was killed; when the deadline
//! passes the supervisor is frozen or cut off from the ledger.

use std::io::{self, BufRead, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, thread};

use crate::ledger::Id;
use anyhow::{Context, Result};
use rustix::process::Pid;
use serde::{Deserialize, Serialize};

use super::Family;
use crate::folder::RunFolder;
use crate::lock;

/// The hidden subcommand with which the binary must call [`watchdog`].
pub const WATCHDOG_COMMAND: &str = "run-guard";

#[derive(Serialize, Deserialize)]
enum Order {
    Watch {
        mark: Id,
        leader: Option<i32>,
    },
    /// The command has ended as it should.
    Spare,
    KillAfter(Duration),
}

/// The supervisor's end.
pub(super) struct Watchdog(Mutex<Child>);

impl Watchdog {
    pub(super) fn start() -> Result<Self> {
        let start = || {
            let mut command = Command::new(env::current_exe()?);
            // In a group of its own, it outlives a kill of ours or of the command's.
            command
                .arg(WATCHDOG_COMMAND)
                .process_group(0)
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
        };
        Ok(Self(Mutex::new(start().context("cannot start the guard process")?)))
    }

    pub(super) fn watch(&self, family: &Family) {
        self.send(&Order::Watch {
            mark: family.mark.clone(),
            leader: family.leader.map(|leader| leader.as_raw_nonzero().get()),
        });
    }

    pub(super) fn spare(&self) {
        self.send(&Order::Spare);
    }

    pub(super) fn kill_after(&self, span: Duration) {
        self.send(&Order::KillAfter(span));
    }

    pub(super) fn dismiss(&self) {
        let mut child = lock(&self.0);
        // In a panic the command may still be running, and the closing pipe ends it.
        if !thread::panicking() {
            let _ = child.kill();
        }
        let _ = child.wait();
    }

    fn send(&self, order: &Order) {
        if let (Some(pipe), Ok(line)) = (&mut lock(&self.0).stdin, serde_json::to_string(order)) {
            // Should the watchdog be killed too, the next run clears up.
            let _ = pipe.write_all(format!("{line}\n").as_bytes());
        }
    }
}

/// The watchdog's own `main`.
pub fn watchdog() -> Result<()> {
    let (sender, orders) = mpsc::channel();
    thread::spawn(move || {
        let lines = io::stdin().lock().lines().map_while(Result::ok);
        lines
            .filter_map(|line| serde_json::from_str::<Order>(&line).ok())
            .try_for_each(|order| sender.send(order))
    });

    let (mut family, mut last_mark, mut deadline) = (None::<Family>, None, None::<Instant>);
    loop {
        let wait = match deadline {
            Some(deadline) if family.is_some() => {
                deadline.saturating_duration_since(Instant::now())
            }
            _ => Duration::MAX,
        };
        match orders.recv_timeout(wait) {
            Ok(Order::Watch { mark, leader }) => {
                last_mark = Some(mark.clone());
                family = Some(Family { mark, leader: leader.and_then(Pid::from_raw) });
            }
            Ok(Order::Spare) => family = None,
            Ok(Order::KillAfter(span)) => deadline = Instant::now().checked_add(span),
            Err(reason) => {
                if let Some(family) = family.take() {
                    family.kill()?;
                }
                if reason == RecvTimeoutError::Disconnected {
                    last_mark.iter().for_each(RunFolder::remove);
                    return Ok(());
                }
            }
        }
    }
}
