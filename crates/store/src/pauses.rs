//! The times at which throughline stands aside in a project.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;

use crate::columns::time;
use crate::{ProjectId, Store};

impl Store {
    /// The end of the pause that `at` lies in.
    pub fn pause_at(&self, project: &ProjectId, at: Timestamp) -> Result<Option<Timestamp>> {
        self.select_one(
            "SELECT until FROM pauses WHERE project = ?1 AND since <= ?2 AND until > ?2",
            params![project.as_str(), at.as_microsecond()],
            |row| time(row, "until"),
        )
    }

    /// Takes the place of a pause that is under way.
    pub fn start_pause(&self, project: &ProjectId, now: Timestamp, until: Timestamp) -> Result<()> {
        self.end_pause(project, now)?;
        let values = params![project.as_str(), now.as_microsecond(), until.as_microsecond()];
        self.execute("REPLACE INTO pauses VALUES (?1, ?2, ?3)", values).map(drop)
    }

    /// Whether one was under way.
    pub fn end_pause(&self, project: &ProjectId, now: Timestamp) -> Result<bool> {
        let sql = "UPDATE pauses SET until = ?2 WHERE project = ?1 AND since <= ?2 AND until > ?2";
        Ok(self.execute(sql, params![project.as_str(), now.as_microsecond()])? > 0)
    }
}
