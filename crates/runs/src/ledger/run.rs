//! The record of one run.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::ledger::sql::{FromRow, Row, Value, named_enum, values};
use crate::ledger::{Id, JobName, Slot};

named_enum! {
    /// How a run ended.
    Outcome {
        Running = "running",
        Succeeded = "succeeded",
        Failed = "failed",
        TimedOut = "timed-out",
        /// It was stopped from outside, so how much it did is unknown.
        Interrupted = "interrupted",
        /// It exited 0 but evidently did not do the job.
        Unconfirmed = "unconfirmed",
        Skipped = "skipped",
    }
}

named_enum! {
    /// The kind of trouble that kept a run from its work.
    Fault {
        Connection = "connection",
        RateLimit = "rate-limit",
        Server = "server",
        Credentials = "credentials",
        Billing = "billing",
        Request = "request",
        ContextFull = "context-full",
        Limit = "limit",
        Permission = "permission",
        Blocked = "blocked",
        Command = "command",
        Disk = "disk",
        Verification = "verification",
        EffectMissing = "effect-missing",
        EffectUnknown = "effect-unknown",
        /// The job has no slots, so an effect that it means to repeat is skipped for good.
        NoSlot = "no-slot",
    }
}

/// One start of a job's command. Each retry is a run of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub id: Id,
    pub job: JobName,
    pub slot: Option<Slot>,
    /// 1, and one more for each retry. The record of a job's retirement has 0.
    pub attempt: u32,
    pub machine: String,
    pub command: String,
    pub started_at: Timestamp,
    /// Absent while it runs, and if nobody saw it end.
    pub ended_at: Option<Timestamp>,
    #[serde(flatten)]
    pub ending: Ending,
    #[serde(flatten)]
    pub progress: Progress,
    pub checkpoints: Vec<Checkpoint>,
    /// Empty once pruned.
    pub brief: String,
}

/// What is known of a run once it is over.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ending {
    pub outcome: Outcome,
    pub exit_code: Option<i32>,
    pub signal: Option<i32>,
    pub fault: Option<Fault>,
    /// One line on why it failed or was skipped.
    pub reason: Option<String>,
    pub cost_usd: Option<f64>,
    /// The rules that its output broke, one line each.
    pub broken_rules: Vec<String>,
}

impl Ending {
    pub fn new(outcome: Outcome) -> Self {
        Self {
            outcome,
            exit_code: None,
            signal: None,
            fault: None,
            reason: None,
            cost_usd: None,
            broken_rules: Vec::new(),
        }
    }

    pub fn because(outcome: Outcome, reason: impl Into<String>) -> Self {
        Self { reason: Some(reason.into()), ..Self::new(outcome) }
    }

    pub(crate) const COLUMNS: &str =
        "outcome, exit_code, signal, fault, reason, cost_micro_usd, broken_rules";

    pub(crate) fn to_values(&self) -> [Value; 7] {
        let cost = self.cost_usd.map(|dollars| (dollars * MICRO).round() as i64);
        values![
            self.outcome,
            self.exit_code,
            self.signal,
            self.fault,
            self.reason,
            cost,
            self.broken_rules.join("\n")
        ]
    }
}

const MICRO: f64 = 1e6;

impl FromRow for Ending {
    fn from_row(row: &mut Row) -> Result<Self> {
        Ok(Self {
            outcome: row.take()?,
            exit_code: row.take()?,
            signal: row.take()?,
            // A newer version on another machine may know more kinds.
            fault: row.take::<Option<String>>()?.and_then(|name| name.parse().ok()),
            reason: row.take()?,
            cost_usd: row.take::<Option<i64>>()?.map(|micro| micro as f64 / MICRO),
            broken_rules: row
                .take::<Option<String>>()?
                .unwrap_or_default()
                .lines()
                .map(str::to_owned)
                .collect(),
        })
    }
}

/// What the wrapper has seen of a run. It is saved along the way, so that it outlives a kill.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// The agent's latest tool call.
    pub last_step: Option<String>,
    /// Empty once pruned.
    pub output_tail: String,
}

/// The agent's own note of how far it got.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub at: Timestamp,
    pub text: String,
}

impl FromRow for Checkpoint {
    fn from_row(row: &mut Row) -> Result<Self> {
        Ok(Self { at: row.take()?, text: row.take()? })
    }
}

impl Run {
    /// The run that had done this one's slot or was under way, as its reason for skipping names it.
    pub fn skipped_for(&self) -> Option<Id> {
        let (Outcome::Skipped, Some(reason)) = (self.ending.outcome, &self.ending.reason) else {
            return None;
        };
        let rest = match reason.strip_prefix("run ") {
            Some(rest) => rest,
            None => reason.rsplit_once(" by run ")?.1,
        };
        rest.split(' ').next()?.parse().ok()
    }

    /// The columns of `runs`, in the order of [`Self::to_values`].
    pub(crate) fn columns() -> String {
        format!(
            "id, job, slot, attempt, machine, command, started_at, ended_at, {}, last_step",
            Ending::COLUMNS
        )
    }

    pub(crate) fn to_values(&self) -> Vec<Value> {
        let start = values![
            self.id,
            self.job,
            self.slot,
            self.attempt,
            self.machine,
            self.command,
            self.started_at,
            self.ended_at
        ];
        [&start[..], &self.ending.to_values(), &values![self.progress.last_step]].concat()
    }
}

impl FromRow for Run {
    /// Leaves out what other tables hold: checkpoints, brief and output.
    fn from_row(row: &mut Row) -> Result<Self> {
        Ok(Self {
            id: row.take()?,
            job: row.take()?,
            slot: row.take()?,
            attempt: row.take()?,
            machine: row.take()?,
            command: row.take()?,
            started_at: row.take()?,
            ended_at: row.take()?,
            ending: Ending::from_row(row)?,
            progress: Progress { last_step: row.take()?, output_tail: String::new() },
            checkpoints: Vec::new(),
            brief: String::new(),
        })
    }
}

/// A job, as it was last started.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub name: JobName,
    /// The root of its project, on the machine that ran it.
    pub folder: String,
    /// The span given to `--every`.
    pub every: Option<String>,
    /// The zone in which its slots are counted: an IANA name, a POSIX rule or an offset.
    pub time_zone: Option<String>,
}

impl Job {
    pub(crate) const COLUMNS: &str = "name, folder, every, time_zone";

    pub(crate) fn to_values(&self) -> [Value; 4] {
        values![self.name, self.folder, self.every, self.time_zone]
    }
}

impl FromRow for Job {
    fn from_row(row: &mut Row) -> Result<Self> {
        Ok(Self {
            name: row.take()?,
            folder: row.take()?,
            every: row.take()?,
            time_zone: row.take()?,
        })
    }
}
