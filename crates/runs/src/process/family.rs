//! All the processes that a command has started.
//!
//! A process group is not enough: agents start each tool in a session of its own, and after a
//! kill nobody remembers the group. So a command also carries a mark in its environment. Unlike a
//! process id, a mark is never reused, and the next run can find it in the ledger.

use std::collections::HashSet;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

use crate::ledger::Id;
use anyhow::{Result, bail};
use rustix::process::{self as system, Pid, Signal};

use super::table;

/// Holds the marks of all the commands that a process descends from.
pub(super) const MARKS_VARIABLE: &str = "THROUGHLINE_MARKS";

const KILL_PATIENCE: Duration = Duration::from_secs(10);

pub(crate) struct Family {
    pub(super) mark: Id,
    pub(super) leader: Option<Pid>,
}

impl Family {
    pub(crate) fn marked(mark: &Id) -> Self {
        Self { mark: mark.clone(), leader: None }
    }

    pub(super) fn mark(&self, command: &mut Command) {
        let inherited = env::var(MARKS_VARIABLE).unwrap_or_default();
        command.env(MARKS_VARIABLE, format!("{inherited}:{}:", self.mark));
    }

    /// Signals the leader's process group, or the leader if it has none.
    pub(super) fn signal_group(&self, signal: Signal) {
        if let Some(leader) = self.leader {
            // It may have ended by now.
            let _ = system::kill_process_group(leader, signal)
                .or_else(|_| system::kill_process(leader, signal));
        }
    }

    /// Asks every member to end, and kills those that are left after `grace`.
    pub(crate) fn end(&self, grace: Duration) {
        let (started, mut known) = (Instant::now(), HashSet::new());
        let mut members = self.members(&mut known);
        if members.is_empty() {
            return;
        }
        send(&members, Signal::TERM);
        send(&members, Signal::CONT);
        while !members.is_empty() && started.elapsed() < grace {
            thread::sleep(Duration::from_millis(10));
            members = self.members(&mut known);
        }
        // One that we may not kill is the next run's to report.
        let _ = self.kill_all(known);
    }

    /// Returns once no member is left.
    pub(crate) fn kill(&self) -> Result<()> {
        self.kill_all(HashSet::new())
    }

    fn kill_all(&self, mut known: HashSet<Pid>) -> Result<()> {
        let started = Instant::now();
        loop {
            // Look first: a process that has lost its parent is harder to recognise.
            let members = self.members(&mut known);
            if let Some(leader) = self.leader {
                let _ = system::kill_process_group(leader, Signal::KILL);
            }
            let Some(survivor) = members.first() else { return Ok(()) };
            if started.elapsed() > KILL_PATIENCE {
                bail!(
                    "process {} is left from {} and cannot be killed",
                    survivor.as_raw_nonzero(),
                    self.mark
                );
            }
            send(&members, Signal::KILL);
            thread::sleep(Duration::from_millis(1));
        }
    }

    /// Those that carry the mark, with their descendants and the groups that they lead.
    ///
    /// `known` remembers members between calls, since a group outlives its leader.
    fn members(&self, known: &mut HashSet<Pid>) -> Vec<Pid> {
        let mut processes = table::living(&format!(":{}:", self.mark));
        processes.retain(|process| process.id != system::getpid());
        known.extend(self.leader);
        loop {
            let count = known.len();
            for process in &processes {
                if process.is_marked
                    || [process.parent, process.group]
                        .iter()
                        .flatten()
                        .any(|relative| known.contains(relative))
                {
                    known.insert(process.id);
                }
            }
            if known.len() == count {
                return processes
                    .iter()
                    .map(|process| process.id)
                    .filter(|id| known.contains(id))
                    .collect();
            }
        }
    }
}

fn send(processes: &[Pid], signal: Signal) {
    for process in processes {
        let _ = system::kill_process(*process, signal);
    }
}
