//! What the user said, and which of it was learned already.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{OptionalExtension, Row, params};
use throughline_base::{Digest, Origin};
use throughline_rules::{Source, Turn};

use crate::{ProjectId, Store, columns};

/// One of the latest prompts of a conversation.
#[derive(Clone, Debug)]
pub struct RecentTurn {
    pub number: i64,
    pub origin: Origin,
    pub text: String,
}

impl Store {
    /// Keeps a turn that a hook has just seen. False if the same event came before.
    pub fn add_live_turn(&self, project: &ProjectId, turn: &Turn) -> Result<bool> {
        if !self.first_sight(project, Digest::of([&turn.session, &turn.id, &turn.text]))? {
            return Ok(false);
        }
        let sql = "INSERT INTO heard VALUES (?1, ?2, 1) ON CONFLICT DO UPDATE SET live = live + 1";
        self.database.prepare_cached(sql)?.execute(params![project.as_str(), live_digest(turn)])?;
        self.insert_turn(project, turn)?;
        Ok(true)
    }

    /// Keeps a turn from a log, in which `identity` names it. False if it was read before, or if it
    /// is the log's copy of a turn that a hook saw.
    pub fn add_logged_turn(
        &self,
        project: &ProjectId,
        turn: &Turn,
        identity: Digest,
    ) -> Result<bool> {
        let claim =
            "UPDATE heard SET live = live - 1 WHERE project = ?1 AND digest = ?2 AND live > 0";
        let new = self.first_sight(project, identity)?
            && self
                .database
                .prepare_cached(claim)?
                .execute(params![project.as_str(), live_digest(turn)])?
                == 0;
        if new {
            self.insert_turn(project, turn)?;
        }
        Ok(new)
    }

    /// Notes a prompt that came in a pause, for a client that will send it again without its time.
    pub fn add_paused_turn(&self, project: &ProjectId, id: &str) -> Result<()> {
        self.first_sight(project, paused_digest(id)).map(drop)
    }

    pub fn is_paused_turn(&self, project: &ProjectId, id: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM heard WHERE project = ?1 AND digest = ?2";
        let values = params![project.as_str(), paused_digest(id).number()];
        Ok(self.database.prepare_cached(sql)?.exists(values)?)
    }

    fn first_sight(&self, project: &ProjectId, digest: Digest) -> Result<bool> {
        let sql = "INSERT OR IGNORE INTO heard (project, digest) VALUES (?1, ?2)";
        Ok(self
            .database
            .prepare_cached(sql)?
            .execute(params![project.as_str(), digest.number()])?
            > 0)
    }

    fn insert_turn(&self, project: &ProjectId, turn: &Turn) -> Result<()> {
        let mut insert = self.database.prepare_cached(
            "INSERT INTO turns (project, session, id, at, origin, text) VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
        )?;
        let (at, origin) = (turn.at.as_microsecond(), turn.origin.as_str());
        insert.execute(params![project.as_str(), turn.session, turn.id, at, origin, turn.text])?;
        if turn.origin == Origin::Typed {
            let sql = "INSERT INTO unjudged_turns (turn_number) VALUES (last_insert_rowid())";
            self.database.prepare_cached(sql)?.execute([])?;
        }
        Ok(())
    }

    /// The turns from `since` on, oldest first.
    pub fn turns_since(&self, project: &ProjectId, since: Timestamp) -> Result<Vec<Turn>> {
        let sql = "SELECT * FROM turns WHERE project = ?1 AND at >= ?2 ORDER BY at, number";
        let mut select = self.database.prepare(sql)?;
        let turns = select
            .query_and_then(params![project.as_str(), since.as_microsecond()], turn_from_row)?;
        turns.collect()
    }

    pub fn has_turn(&self, project: &ProjectId, session: &str, id: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM turns WHERE session = ?2 AND id = ?3 AND project = ?1";
        Ok(self.database.prepare_cached(sql)?.exists([project.as_str(), session, id])?)
    }

    pub fn unjudged_turn_count(&self, project: &ProjectId) -> Result<u32> {
        let sql = "SELECT count(*) FROM unjudged_turns CROSS JOIN turns ON number = turn_number WHERE project = ?1";
        Ok(self.database.query_row(sql, [project.as_str()], |row| row.get(0))?)
    }

    /// The last two prompts of a conversation, the latest first.
    pub fn recent_turns(&self, project: &ProjectId, session: &str) -> Result<Vec<RecentTurn>> {
        let mut select = self.database.prepare_cached(
            "SELECT number, origin, text FROM turns WHERE project = ?1 AND session = ?2
             ORDER BY number DESC LIMIT 2",
        )?;
        let turn = |row: &Row| {
            Ok(RecentTurn {
                number: row.get(0)?,
                origin: columns::from_name(row.get(1)?)?,
                text: row.get(2)?,
            })
        };
        select.query_and_then([project.as_str(), session], turn)?.collect()
    }

    pub fn turn_text(&self, project: &ProjectId, source: &Source) -> Result<Option<String>> {
        let mut select = self.database.prepare_cached(
            "SELECT text FROM turns WHERE project = ?1 AND session = ?2 AND id = ?3 AND at = ?4",
        )?;
        let turn =
            params![project.as_str(), source.session, source.turn, source.at.as_microsecond()];
        Ok(select.query_row(turn, |row| row.get(0)).optional()?)
    }

    /// The latest turn that has these words.
    pub fn turn_with(&self, project: &ProjectId, words: &str) -> Result<Option<Source>> {
        let sql = "SELECT * FROM turns WHERE project = ?1 AND instr(text, ?2) ORDER BY at DESC";
        Ok(self.select_one(sql, [project.as_str(), words], turn_from_row)?.map(|it| it.source()))
    }

    /// How the first prompt of each of these conversations begins, where one is stored.
    pub fn openings(&self, project: &ProjectId, ids: &[&str]) -> Result<HashMap<String, String>> {
        // Beside `min`, SQLite takes a bare column from the row that has the minimum.
        let mut select = self.database.prepare(
            "SELECT session, substr(text, 1, 300), min(at) FROM turns
             WHERE project = ?1 AND session IN (SELECT value FROM json_each(?2)) GROUP BY session",
        )?;
        let opening = |row: &Row| Ok((row.get(0)?, row.get(1)?));
        select.query_and_then([project.as_str(), &serde_json::to_string(ids)?], opening)?.collect()
    }

    /// Whether the conversation has had these words at or after `since`.
    pub fn has_turn_since(
        &self,
        project: &ProjectId,
        session: &str,
        text: &str,
        since: Timestamp,
    ) -> Result<bool> {
        let sql =
            "SELECT 1 FROM turns WHERE project = ?1 AND session = ?2 AND text = ?3 AND at >= ?4";
        let values = params![project.as_str(), session, text, since.as_microsecond()];
        Ok(self.database.prepare(sql)?.exists(values)?)
    }
}

/// A hook and a transcript give one turn different ids and times.
fn live_digest(turn: &Turn) -> i64 {
    Digest::of([&turn.session, &turn.text]).number()
}

fn paused_digest(id: &str) -> Digest {
    Digest::of(["paused", id])
}

pub(crate) fn turn_from_row(row: &Row) -> Result<Turn> {
    Ok(Turn {
        id: row.get("id")?,
        session: row.get("session")?,
        at: Timestamp::from_microsecond(row.get("at")?)?,
        origin: columns::from_name(row.get("origin")?)?,
        text: row.get("text")?,
        branch: None,
        job: None,
        touched: Vec::new(),
    })
}
