//! What is known around the turns of a conversation: its host, the agent's last words, and the
//! prompts that a model wrote.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;
use throughline_base::Digest;

use crate::{ProjectId, Store};

impl Store {
    /// Notes a conversation's host, and how the agent's reply ends if there is a new one.
    pub fn note_reply(
        &self,
        project: &ProjectId,
        session: &str,
        host: &str,
        ending: Option<&str>,
        at: Timestamp,
    ) -> Result<()> {
        let sql = "INSERT INTO last_replies VALUES (?1, ?2, ?3, ?4, coalesce(?5, ''))
                   ON CONFLICT DO UPDATE SET at = ?3, host = ?4, ending = coalesce(?5, ending)";
        let values = params![project.as_str(), session, at.as_microsecond(), host, ending];
        self.execute(sql, values).map(drop)
    }

    /// How the agent's latest reply ends, for the turn that follows it.
    pub fn take_reply(&self, project: &ProjectId, session: &str) -> Result<String> {
        let (key, row) = ([project.as_str(), session], "WHERE project = ?1 AND session = ?2");
        let sql = format!("SELECT ending FROM last_replies {row}");
        let ending: String = self.select_one(&sql, key, |row| Ok(row.get(0)?))?.unwrap_or_default();
        if !ending.is_empty() {
            self.execute(&format!("UPDATE last_replies SET ending = '' {row}"), key)?;
        }
        Ok(ending)
    }

    pub fn note_scheduled(&self, project: &ProjectId, prompt: &str, at: Timestamp) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO scheduled_prompts VALUES (?1, ?2, ?3)";
        self.execute(sql, params![project.as_str(), digest(prompt), at.as_microsecond()]).map(drop)
    }

    pub fn was_scheduled(&self, project: &ProjectId, prompt: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM scheduled_prompts WHERE project = ?1 AND digest = ?2";
        Ok(self.database.prepare_cached(sql)?.exists(params![project.as_str(), digest(prompt)])?)
    }

    /// Whether this news had yet to be told. It now counts as told.
    pub fn take_announcement(&self, name: &str) -> Result<bool> {
        let sql = "DELETE FROM announcements WHERE name = ?1";
        Ok(self.execute(sql, [name])? > 0)
    }
}

fn digest(prompt: &str) -> i64 {
    Digest::of([prompt.trim()]).number()
}
