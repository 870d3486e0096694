//! What `doctor` asks of the store. Hooks keep their state as facts.

use anyhow::Result;

use crate::Store;

impl Store {
    /// The first damage that SQLite finds in reading the whole file.
    pub fn damage(&self) -> Result<Option<String>> {
        let report: String =
            self.database.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        Ok((report != "ok").then_some(report))
    }
}
