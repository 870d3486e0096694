//! Retiring a job. It is recorded as a skipped run, so it travels with the job's history and is
//! over as soon as anything is recorded after it.

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use throughline_base::Hint;

use crate::ledger::backend::Transaction;
use crate::ledger::{Ending, Id, Job, JobName, Ledger, NewRun, Outcome};

/// Real attempts are counted from 1.
const RETIREMENT: u32 = 0;

impl Ledger {
    /// Records that no more runs of the job are expected. Retiring it again changes nothing.
    pub fn retire_job(&self, job: &Job, machine: &str, at: Timestamp) -> Result<()> {
        let record = NewRun {
            id: Id::random()?,
            job: job.clone(),
            slot: None,
            force: false,
            attempt: RETIREMENT,
            machine: machine.to_owned(),
            command: String::new(),
            at,
        };
        self.write_job(&job.name, |transaction| {
            let holder = self.job_holder(transaction, &job.name)?;
            if transaction.is_present(holder.as_ref())? {
                return Err(anyhow!("job `{}` is running", job.name)
                    .hint("stop its schedule, and try again when the run has ended"));
            }
            if self.ends_with_retirement(transaction, &job.name)? {
                return Ok(());
            }
            let ending = Ending::because(Outcome::Skipped, "the job was retired");
            self.insert_run(transaction, &record, ending)
        })
    }

    pub fn is_retired(&self, job: &JobName) -> Result<bool> {
        self.read(|transaction| self.ends_with_retirement(transaction, job))
    }

    fn ends_with_retirement(
        &self,
        transaction: &mut dyn Transaction,
        job: &JobName,
    ) -> Result<bool> {
        let latest = self.latest_runs(transaction, Some(job), 1)?;
        Ok(latest.first().is_some_and(|run| run.attempt == RETIREMENT))
    }
}
