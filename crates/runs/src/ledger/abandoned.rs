//! Finding the runs and effects whose process has vanished.

use anyhow::Result;

use crate::ledger::backend::Transaction;
use crate::ledger::sql::values;
use crate::ledger::{Id, JobName, Ledger};

const WRAPPER_VANISHED: &str = "its wrapper was killed, its machine stopped or its lease ran out";

impl Ledger {
    /// Marks abandoned runs as interrupted, and abandoned effects as unknown.
    ///
    /// Writes nothing when there are none. Readers call this first.
    pub(crate) fn mark_abandoned(&self) -> Result<()> {
        if self.read(|transaction| self.absent_holders(transaction))?.is_empty() {
            return Ok(());
        }
        self.write_project(|transaction| {
            for holder in self.absent_holders(transaction)? {
                self.abandon(transaction, &holder)?;
            }
            Ok(())
        })
    }

    /// The same for one job, whose lock the caller has.
    pub(crate) fn mark_abandoned_runs(
        &self,
        transaction: &mut dyn Transaction,
        job: &JobName,
    ) -> Result<()> {
        let holders: Vec<Id> = transaction.all(
            "SELECT holder FROM runs WHERE project = $1 AND job = $2 AND outcome = 'running'",
            &values![self.project, job],
        )?;
        for holder in holders {
            if !transaction.is_present(Some(&holder))? {
                self.abandon(transaction, &holder)?;
            }
        }
        Ok(())
    }

    /// The processes that the ledger shows at work in this project.
    ///
    /// SQLite uses a partial index only if its condition is spelled out, here and in `abandon`.
    pub(crate) fn working_holders(&self, transaction: &mut dyn Transaction) -> Result<Vec<Id>> {
        transaction.all(
            "SELECT holder FROM runs WHERE project = $1 AND outcome = 'running' UNION \
             SELECT holder FROM effects WHERE project = $1 AND state IN ('running', 'unknown') AND state = 'running'",
            &values![self.project],
        )
    }

    fn absent_holders(&self, transaction: &mut dyn Transaction) -> Result<Vec<Id>> {
        let mut absent = Vec::new();
        for holder in self.working_holders(transaction)? {
            if !transaction.is_present(Some(&holder))? {
                absent.push(holder);
            }
        }
        Ok(absent)
    }

    fn abandon(&self, transaction: &mut dyn Transaction, holder: &Id) -> Result<()> {
        transaction.execute(
            "UPDATE runs SET outcome = 'interrupted', reason = $3, holder = NULL \
             WHERE project = $1 AND outcome = 'running' AND holder = $2",
            &values![self.project, holder, WRAPPER_VANISHED.to_owned()],
        )?;
        transaction.execute(
            "UPDATE effects SET state = 'unknown' \
             WHERE project = $1 AND state IN ('running', 'unknown') AND state = 'running' AND holder = $2",
            &values![self.project, holder],
        )?;
        Ok(())
    }
}
