//! Removing what is old, from the tables and then from the files.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, params};

use crate::Store;
use crate::columns::{day, time};
use crate::database::empty_log;
use crate::tables::{EXPIRING, Retention};

/// A store up to this size is rewritten in a fraction of the time that a hook has.
const QUICKLY_REWRITTEN_BYTES: i64 = 16 << 20;

/// The last time that old rows were removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pruning {
    pub at: Timestamp,
    /// Whether the files have since been cleared of them.
    pub is_cleared: bool,
}

impl Store {
    pub fn last_pruning(&self) -> Result<Option<Pruning>> {
        self.select_one("SELECT at, is_cleared FROM pruning", [], |row| {
            Ok(Pruning { at: time(row, "at")?, is_cleared: row.get("is_cleared")? })
        })
    }

    pub fn note_pruning(&self, pruning: Pruning) -> Result<()> {
        let values = params![pruning.at.as_microsecond(), pruning.is_cleared];
        self.execute("REPLACE INTO pruning VALUES (1, ?1, ?2)", values).map(drop)
    }

    /// Removes the rows under this limit that date from before `cutoff`, in every project, and says
    /// how many. A turn stays for as long as it backs a rule.
    pub fn prune(&self, retention: Retention, cutoff: Timestamp) -> Result<usize> {
        let mut removed = 0;
        for &(table, column, _) in EXPIRING.iter().filter(|(.., under)| *under == retention) {
            let cutoff = if column == "day" { day(cutoff) } else { cutoff.as_microsecond() };
            removed +=
                self.execute(&format!("DELETE FROM {table} WHERE {column} < ?1"), [cutoff])?;
        }
        if retention == Retention::Turns {
            let sql = "DELETE FROM turns WHERE at < ?1 AND (session, id) NOT IN (
                SELECT source.value ->> 'session', source.value ->> 'turn'
                FROM rules, json_each(body, '$.sources') source WHERE worktree = '')";
            removed += self.execute(sql, [cutoff.as_microsecond()])?;
        }
        Ok(removed)
    }

    /// Takes removed rows out of the files. False if a reader or a transaction is in the way.
    pub fn clear_removed(&self) -> Result<bool> {
        if !self.database.is_autocommit() {
            return Ok(false);
        }
        self.without_waiting(|| clear_removed(&self.database))
    }
}

/// Like [`Store::clear_removed`], for another database.
pub fn clear_removed_from(path: &Path) -> Result<bool> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(Duration::ZERO)?;
    clear_removed(&connection)
}

fn clear_removed(connection: &Connection) -> Result<bool> {
    if !empty_log(connection)? {
        return Ok(false);
    }
    // Deleting zeroes a row, but not the copies that were left when it moved between pages.
    let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    if connection.query_row(size, [], |row| row.get::<_, i64>(0))? <= QUICKLY_REWRITTEN_BYTES {
        connection.execute_batch("VACUUM")?;
    }
    Ok(empty_log(connection)?)
}
