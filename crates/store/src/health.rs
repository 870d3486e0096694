//! What `doctor` asks of the state folder.

use std::path::Path;

use anyhow::Result;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::Store;
use crate::transfer::FORMAT;

/// The first damage that SQLite finds in reading the whole of a database.
pub fn damage_in(path: &Path) -> Option<String> {
    let report = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY)
        .and_then(|file| file.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0)));
    match report {
        Ok(report) => Some(report).filter(|report: &String| report != "ok"),
        Err(error) => is_damage(&error).then(|| error.to_string()),
    }
}

impl Store {
    /// Writes a page without changing it, to find out whether the disk would take a hook's writes.
    pub fn try_writing(&self) -> Result<()> {
        self.write(|| {
            Ok(self.database.pragma_update(None, "user_version", u32::try_from(FORMAT)?)?)
        })
    }
}

fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}
