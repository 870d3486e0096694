//! The ledger of runs, slots and effects, on SQLite or PostgreSQL.
//!
//! Every decision that must hold across processes is made here, in one transaction: one run of a
//! job at a time, one success per slot, one attempt at an effect. A process that runs things first
//! takes a *hold*. Once that is lost, others mark its work as interrupted or unknown, and its own
//! late writes fail with [`Lapsed`].
//!
//! Callers redact text before they hand it over, and supply the time.

mod abandoned;
mod backend;
mod effect;
mod effects;
mod history;
mod job_rules;
mod names;
mod projects;
mod retention;
mod retirement;
mod run;
mod running;
mod sql;
mod transfer;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

pub use backend::postgres::Address;
use backend::sqlite::Sqlite;
use backend::{Access, Backend, Transaction};
pub use effect::{Effect, EffectState, SettledBy};
pub use effects::{Claim, EffectFilter};
pub use history::{History, Starts};
pub use names::{EffectKey, Id, JobName, Slot};
pub use projects::SharedPlace;
pub use retention::prune_local_outputs;
pub use run::{Checkpoint, Ending, Fault, Job, Outcome, Progress, Run};
pub use running::{NewRun, Start};
pub use transfer::{Imported, ProjectRecords};

/// The refusal of a write from a process that has lost its hold.
#[derive(Debug, thiserror::Error)]
#[error("this process has lost its hold on the ledger, and another may have taken over")]
pub struct Lapsed;

/// One project's part of a ledger, as seen by one process. Clones share their connection and hold.
#[derive(Clone)]
pub struct Ledger {
    backend: Arc<dyn Backend>,
    project: String,
    holder: Id,
}

/// How a hold is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tenure {
    WhileAlive,
    /// It lapses unless [`Ledger::renew`] is called within each lease.
    WhileRenewed,
}

impl Ledger {
    /// The ledger in the state folder `home`.
    pub fn local(home: &Path, project: &str) -> Result<Self> {
        let holder = Id::random()?;
        Ok(Self {
            backend: Arc::new(Sqlite::open(home, &holder)?),
            project: project.to_owned(),
            holder,
        })
    }

    pub fn shared(address: &Address, project: &str) -> Result<Self> {
        let holder = Id::random()?;
        Ok(Self {
            backend: backend::postgres::open(address, &holder)?,
            project: project.to_owned(),
            holder,
        })
    }

    /// The key of the project.
    pub fn project(&self) -> &str {
        &self.project
    }

    /// Another project's part of the same ledger.
    pub fn for_project(&self, project: &str) -> Self {
        Self { project: project.to_owned(), ..self.clone() }
    }

    /// Takes the hold that starting a run and claiming an effect need. A ledger is held only once.
    pub fn hold(&self, lease: Duration) -> Result<Tenure> {
        self.backend.hold(lease)
    }

    /// Keeps the hold for another lease, or fails with [`Lapsed`] if it is too late.
    pub fn renew(&self) -> Result<()> {
        self.backend.renew()
    }

    /// Gives up the hold, and with it the job.
    pub fn release(&self) {
        self.backend.release();
    }

    fn require_hold(&self, transaction: &mut dyn Transaction) -> Result<()> {
        ensure!(transaction.is_present(Some(&self.holder))?, Lapsed);
        Ok(())
    }

    fn read<T>(&self, work: impl FnMut(&mut dyn Transaction) -> Result<T>) -> Result<T> {
        self.transact(Access::Read, work)
    }

    fn write_project<T>(&self, work: impl FnMut(&mut dyn Transaction) -> Result<T>) -> Result<T> {
        self.transact(Access::WriteProject { project: &self.project }, work)
    }

    fn write_job<T>(
        &self,
        job: &JobName,
        work: impl FnMut(&mut dyn Transaction) -> Result<T>,
    ) -> Result<T> {
        self.transact(
            Access::WritePart { project: &self.project, part: &format!("job\n{job}") },
            work,
        )
    }

    fn transact<T>(
        &self,
        access: Access<'_>,
        mut work: impl FnMut(&mut dyn Transaction) -> Result<T>,
    ) -> Result<T> {
        let mut result = None;
        self.backend.transact(access, &mut |transaction| {
            result = Some(work(transaction)?);
            Ok(())
        })?;
        result.context("the transaction did not run")
    }
}
