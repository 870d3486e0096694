//! What the guard keeps of one conversation: its holds, the agent's question, and its work on files.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;
use throughline_base::Digest;
use throughline_checks::Hold;

use crate::columns::time;
use crate::{ProjectId, Store};

impl Store {
    /// Oldest first. One whose checks cannot be read holds nothing.
    pub fn holds(&self, project: &ProjectId, session: &str) -> Result<Vec<Hold>> {
        self.select(
            "SELECT text, checks FROM holds WHERE project = ?1 AND session = ?2 ORDER BY position",
            [project.as_str(), session],
            |row| {
                let checks = serde_json::from_str(row.get_ref("checks")?.as_str()?);
                Ok(Hold { text: row.get("text")?, checks: checks.unwrap_or_default() })
            },
        )
    }

    /// The session and the words of each hold that was set since then, the latest first.
    pub fn holds_since(
        &self,
        project: &ProjectId,
        since: Timestamp,
    ) -> Result<Vec<(String, String)>> {
        self.select(
            "SELECT session, text FROM holds WHERE project = ?1 AND touched >= ?2
             ORDER BY touched DESC, position DESC",
            params![project.as_str(), since.as_microsecond()],
            |row| Ok((row.get::<_, String>(0)?, row.get::<_, String>(1)?)),
        )
    }

    pub fn set_holds(
        &self,
        project: &ProjectId,
        session: &str,
        holds: &[Hold],
        now: Timestamp,
    ) -> Result<()> {
        self.write(|| {
            let sql = "DELETE FROM holds WHERE project = ?1 AND session = ?2";
            self.execute(sql, [project.as_str(), session])?;
            for (position, Hold { text, checks }) in (0_i64..).zip(holds) {
                let checks = serde_json::to_string(checks)?;
                let values = params![
                    project.as_str(),
                    session,
                    position,
                    text,
                    checks,
                    now.as_microsecond()
                ];
                self.execute("INSERT INTO holds VALUES (?1, ?2, ?3, ?4, ?5, ?6)", values)?;
            }
            Ok(())
        })
    }

    /// The question with which the agent ended its answer to this turn.
    pub fn question(
        &self,
        project: &ProjectId,
        session: &str,
        turn: i64,
    ) -> Result<Option<String>> {
        let mut found: Vec<String> = self.select(
            "SELECT text FROM questions WHERE project = ?1 AND session = ?2 AND turn_number = ?3",
            params![project.as_str(), session, turn],
            |row| Ok(row.get::<_, String>(0)?),
        )?;
        Ok(found.pop())
    }

    /// With no text, the question is withdrawn.
    pub fn set_question(
        &self,
        project: &ProjectId,
        session: &str,
        turn: i64,
        text: Option<&str>,
        now: Timestamp,
    ) -> Result<()> {
        let changed = match text {
            Some(text) => self.execute(
                "REPLACE INTO questions VALUES (?1, ?2, ?3, ?4, ?5)",
                params![project.as_str(), session, turn, text, now.as_microsecond()],
            ),
            None => self.execute(
                "DELETE FROM questions WHERE project = ?1 AND session = ?2",
                [project.as_str(), session],
            ),
        };
        changed.map(drop)
    }

    pub fn add_new_file(
        &self,
        project: &ProjectId,
        session: &str,
        path: &str,
        now: Timestamp,
    ) -> Result<()> {
        let values =
            params![project.as_str(), session, Digest::of([path]).number(), now.as_microsecond()];
        self.execute("REPLACE INTO new_files VALUES (?1, ?2, ?3, ?4)", values).map(drop)
    }

    pub fn is_new_file(&self, project: &ProjectId, session: &str, path: &str) -> Result<bool> {
        let found: Vec<()> = self.select(
            "SELECT 1 FROM new_files WHERE project = ?1 AND session = ?2 AND file = ?3",
            params![project.as_str(), session, Digest::of([path]).number()],
            |_| Ok(()),
        )?;
        Ok(!found.is_empty())
    }

    pub fn start_script(
        &self,
        project: &ProjectId,
        session: &str,
        command: &str,
        at: Timestamp,
    ) -> Result<()> {
        let values =
            params![project.as_str(), session, Digest::of([command]).number(), at.as_microsecond()];
        self.execute("REPLACE INTO running_scripts VALUES (?1, ?2, ?3, ?4)", values).map(drop)
    }

    /// When the script was started, if that was noted.
    pub fn end_script(
        &self,
        project: &ProjectId,
        session: &str,
        command: &str,
    ) -> Result<Option<Timestamp>> {
        const ROW: &str = "FROM running_scripts WHERE project = ?1 AND session = ?2 AND call = ?3";
        let values = params![project.as_str(), session, Digest::of([command]).number()];
        let mut found: Vec<Timestamp> =
            self.select(&format!("SELECT started {ROW}"), values, |row| time(row, "started"))?;
        if !found.is_empty() {
            self.execute(&format!("DELETE {ROW}"), values)?;
        }
        Ok(found.pop())
    }
}
