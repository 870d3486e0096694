//! The record of something that must happen once.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::ledger::sql::{FromRow, Row, Value, named_enum, values};
use crate::ledger::{EffectKey, Id, JobName, Slot};

named_enum! {
    EffectState {
        Running = "running",
        Done = "done",
        /// Its command was killed or failed, and may have had its effect all the same.
        Unknown = "unknown",
        /// It is known not to have happened, so it may be tried again.
        NotDone = "not-done",
    }
}

named_enum! {
    /// Who decided an effect whose command did not exit 0.
    SettledBy {
        Verify = "verify",
        RetryOn = "retry-on",
        Person = "person",
    }
}

/// An effect and its latest attempt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effect {
    pub key: EffectKey,
    pub state: EffectState,
    /// With a slot, the key belongs to this job and slot. Without, it belongs to the project.
    pub job: Option<JobName>,
    pub slot: Option<Slot>,
    pub run: Option<Id>,
    pub attempt: Id,
    pub command: String,
    pub exit_code: Option<i32>,
    pub settled_by: Option<SettledBy>,
    /// Whether the attempt came with a command that can settle it. Format 1 did not record this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub has_verify: Option<bool>,
    pub started_at: Timestamp,
    /// Absent when nobody saw the command end.
    pub ended_at: Option<Timestamp>,
}

impl Effect {
    /// The columns of `effects` that [`FromRow`] reads.
    pub(crate) const COLUMNS: &str = "key, state, job, slot, run, attempt, command, exit_code, settled_by, has_verify, started_at, ended_at";

    /// The condition that [`Self::identity`] fills in.
    pub(crate) const IDENTITY: &str = "project = $1 AND slot_job = $2 AND slot = $3 AND key = $4";

    pub(crate) fn identity(&self, project: &str) -> [Value; 4] {
        let (slot_job, slot) = self.owner();
        values![project.to_owned(), slot_job, slot, self.key]
    }

    /// What writers of this effect lock.
    pub(crate) fn lock_name(&self) -> String {
        let (slot_job, slot) = self.owner();
        format!("effect\n{slot_job}\n{slot}\n{}", self.key)
    }

    fn owner(&self) -> (String, String) {
        match (&self.job, &self.slot) {
            (Some(job), Some(slot)) => (job.to_string(), slot.to_string()),
            _ => Default::default(),
        }
    }

    pub(crate) const INSERT_INTO: &str = "effects (project, slot_job, slot, key, attempt, state, job, run, command, exit_code, \
                                          settled_by, has_verify, started_at, ended_at, holder)";

    pub(crate) const REPLACE_ON_CONFLICT: &str = "ON CONFLICT (project, slot_job, slot, key) DO UPDATE SET \
        attempt = excluded.attempt, state = excluded.state, job = excluded.job, run = excluded.run, \
        command = excluded.command, exit_code = excluded.exit_code, settled_by = excluded.settled_by, \
        has_verify = excluded.has_verify, started_at = excluded.started_at, ended_at = excluded.ended_at, holder = excluded.holder";

    pub(crate) fn to_values(&self, project: &str, holder: Option<&Id>) -> Vec<Value> {
        let attempt = values![
            self.attempt,
            self.state,
            self.job,
            self.run,
            self.command,
            self.exit_code,
            self.settled_by,
            self.has_verify,
            self.started_at,
            self.ended_at,
            holder.cloned()
        ];
        [&self.identity(project)[..], &attempt].concat()
    }
}

impl FromRow for Effect {
    fn from_row(row: &mut Row) -> Result<Self> {
        Ok(Self {
            key: row.take()?,
            state: row.take()?,
            job: row.take()?,
            slot: Some(row.take::<Slot>()?).filter(|slot| !slot.as_str().is_empty()),
            run: row.take()?,
            attempt: row.take()?,
            command: row.take()?,
            exit_code: row.take()?,
            settled_by: row.take()?,
            has_verify: row.take()?,
            started_at: row.take()?,
            ended_at: row.take()?,
        })
    }
}
