//! What the ledger needs from a database.
//!
//! The rules of the ledger are written once, in SQL that SQLite and PostgreSQL both read. The two
//! differ in how they lock, and in how they know whether a process is still there.

#[cfg_attr(not(feature = "postgres"), path = "backend/without_postgres.rs")]
pub(crate) mod postgres;
pub(crate) mod sqlite;

use std::time::Duration;

use anyhow::Result;

use crate::ledger::sql::{FromRow, Row, Value};
use crate::ledger::{Id, Tenure};

pub(crate) trait Backend: Send + Sync {
    /// Runs `work` in a transaction, and commits it durably if it succeeds.
    ///
    /// `work` runs again when the connection is lost, even if the commit went through. So every
    /// write must recognise its own result.
    fn transact(&self, access: Access<'_>, work: &mut Work<'_>) -> Result<()>;

    /// Makes this process [`Presence::Present`].
    fn hold(&self, lease: Duration) -> Result<Tenure>;

    /// Extends the lease, or fails with [`crate::ledger::Lapsed`].
    fn renew(&self) -> Result<()>;

    /// Gives up the hold. A failure is harmless, since a hold ends with its process or its lease.
    fn release(&self);
}

pub(crate) type Work<'a> = dyn FnMut(&mut dyn Transaction) -> Result<()> + 'a;

#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "postgres"), expect(dead_code, reason = "SQLite has one lock"))]
pub(crate) enum Access<'a> {
    Read,
    /// Excludes other writers of one part of a project: a job or an effect.
    WritePart {
        project: &'a str,
        part: &'a str,
    },
    /// Excludes all other writers of a project.
    WriteProject {
        project: &'a str,
    },
}

/// Whether the process behind a holder's id may still act.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    Present,
    /// Its lease has run out but its connection is open or cannot be seen, so it may be frozen and wake up.
    Silent,
    Gone,
}

/// Statements number their parameters `$1`, `$2` and so on.
pub(crate) trait Transaction {
    fn query(&mut self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>>;

    /// Returns how many rows were changed.
    fn execute(&mut self, sql: &str, parameters: &[Value]) -> Result<u64>;

    /// Once a writer has committed on any answer but `Present`, the holder is never present again.
    fn presence(&mut self, holder: &Id) -> Result<Presence>;
}

impl dyn Transaction + '_ {
    pub(crate) fn all<T: FromRow>(&mut self, sql: &str, parameters: &[Value]) -> Result<Vec<T>> {
        self.query(sql, parameters)?.iter_mut().map(T::from_row).collect()
    }

    pub(crate) fn first<T: FromRow>(
        &mut self,
        sql: &str,
        parameters: &[Value],
    ) -> Result<Option<T>> {
        self.query(sql, parameters)?.first_mut().map(T::from_row).transpose()
    }

    pub(crate) fn is_present(&mut self, holder: Option<&Id>) -> Result<bool> {
        holder.map_or(Ok(false), |holder| Ok(self.presence(holder)? == Presence::Present))
    }

    /// Inserts many rows in few statements. Returns how many rows were changed.
    pub(crate) fn insert(
        &mut self,
        into: &str,
        rows: &[Vec<Value>],
        on_conflict: &str,
    ) -> Result<u64> {
        const ROWS_PER_STATEMENT: usize = 200;
        let mut changed = 0;
        for batch in rows.chunks(ROWS_PER_STATEMENT) {
            let mut parameters = Vec::new();
            let tuples: Vec<_> = batch
                .iter()
                .map(|row| crate::ledger::sql::bind(&mut parameters, row.iter().cloned()))
                .collect();
            let sql = format!("INSERT INTO {into} VALUES {} {on_conflict}", tuples.join(", "));
            changed += self.execute(&sql, &parameters)?;
        }
        Ok(changed)
    }
}
