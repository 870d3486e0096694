//! What one hook leaves for the next in a conversation.
//!
//! A subagent's `session` is its parent's, a slash and its own id.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use throughline_rules::RuleId;

use crate::columns::{json, time};
use crate::{ProjectId, Store};

/// How many of a conversation's checkpoints are kept.
const MAX_CHECKPOINTS: u32 = 20;

/// What a model has in context since its conversation's start or last handoff.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MemoryRecord {
    pub position: Position,
    /// Whether the user was told that an instruction file cannot be read.
    pub knows_of_unread: bool,
    pub shown: BTreeMap<RuleId, Position>,
    /// The rules of which the model was told that they no longer hold.
    pub lapsed: BTreeSet<RuleId>,
    /// The latest last.
    pub paths: Vec<String>,
}

/// How far a conversation has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub prompts: u32,
    pub tokens: u64,
}

/// Where a conversation stands with the host's compaction.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Compaction {
    /// The host has summarised, and the rules have not been given since.
    pub owes_brief: bool,
    /// The compaction under way is our handoff, which has the rules in it.
    pub handed_off: bool,
    /// Names the host's latest summary.
    pub summary: Option<String>,
}

/// A handoff that a later hook applies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PendingHandoff {
    pub text: String,
    /// The last reply that it covers, in a host that applies it to each request anew.
    pub through: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    pub at: Timestamp,
    pub text: String,
}

impl Store {
    pub fn memory(&self, project: &ProjectId, session: &str) -> Result<MemoryRecord> {
        let memory = |row: &Row| {
            let tokens = row.get::<_, i64>("tokens")?.try_into()?;
            Ok(MemoryRecord {
                position: Position { prompts: row.get("prompts")?, tokens },
                knows_of_unread: row.get("knows_of_unread")?,
                shown: json(row, "shown")?,
                lapsed: json(row, "lapsed")?,
                paths: json(row, "paths")?,
            })
        };
        let sql = "SELECT * FROM memories WHERE project = ?1 AND session = ?2";
        Ok(self.select_one(sql, [project.as_str(), session], memory)?.unwrap_or_default())
    }

    pub fn set_memory(
        &self,
        project: &ProjectId,
        session: &str,
        memory: &MemoryRecord,
        now: Timestamp,
    ) -> Result<()> {
        let sql = "INSERT INTO memories VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT DO UPDATE
            SET (touched, prompts, tokens, knows_of_unread, shown, lapsed, paths) = (?3, ?4, ?5, ?6, ?7, ?8, ?9)";
        let values = params![
            project.as_str(),
            session,
            now.as_microsecond(),
            memory.position.prompts,
            i64::try_from(memory.position.tokens)?,
            memory.knows_of_unread,
            serde_json::to_string(&memory.shown)?,
            serde_json::to_string(&memory.lapsed)?,
            serde_json::to_string(&memory.paths)?
        ];
        self.execute(sql, values).map(drop)
    }

    /// No conversation counts as having this rule in context any longer, so each is given it anew.
    pub fn mark_unshown(&self, rule: &RuleId) -> Result<()> {
        let sql =
            "UPDATE memories SET shown = json_remove(shown, ?1) WHERE shown -> ?1 IS NOT NULL";
        self.execute(sql, [format!("$.\"{rule}\"")]).map(drop)
    }

    pub fn compaction(&self, project: &ProjectId, session: &str) -> Result<Compaction> {
        let compaction = |row: &Row| {
            Ok(Compaction {
                owes_brief: row.get("owes_brief")?,
                handed_off: row.get("handed_off")?,
                summary: row.get("summary")?,
            })
        };
        let sql = "SELECT * FROM compactions WHERE project = ?1 AND session = ?2";
        Ok(self.select_one(sql, [project.as_str(), session], compaction)?.unwrap_or_default())
    }

    pub fn set_compaction(
        &self,
        project: &ProjectId,
        session: &str,
        compaction: &Compaction,
        now: Timestamp,
    ) -> Result<()> {
        let Compaction { owes_brief, handed_off, summary } = compaction;
        let values = params![
            project.as_str(),
            session,
            now.as_microsecond(),
            owes_brief,
            handed_off,
            summary
        ];
        self.execute("REPLACE INTO compactions VALUES (?1, ?2, ?3, ?4, ?5, ?6)", values).map(drop)
    }

    pub fn pending_handoff(
        &self,
        project: &ProjectId,
        session: &str,
    ) -> Result<Option<PendingHandoff>> {
        self.select_one(
            "SELECT * FROM pending_handoffs WHERE project = ?1 AND session = ?2",
            [project.as_str(), session],
            |row| Ok(PendingHandoff { text: row.get("text")?, through: row.get("through")? }),
        )
    }

    pub fn set_pending_handoff(
        &self,
        project: &ProjectId,
        session: &str,
        handoff: &PendingHandoff,
        now: Timestamp,
    ) -> Result<()> {
        let sql = "REPLACE INTO pending_handoffs VALUES (?1, ?2, ?3, ?4, ?5)";
        let values =
            params![project.as_str(), session, now.as_microsecond(), handoff.through, handoff.text];
        self.write(|| self.execute(sql, values).map(drop))
    }

    pub fn remove_pending_handoff(&self, project: &ProjectId, session: &str) -> Result<()> {
        let sql = "DELETE FROM pending_handoffs WHERE project = ?1 AND session = ?2";
        self.execute(sql, [project.as_str(), session]).map(drop)
    }

    /// Oldest first. Those from a host that does not name its conversation have an empty `session`.
    pub fn checkpoints(&self, project: &ProjectId, session: &str) -> Result<Vec<Checkpoint>> {
        self.select(
            "SELECT at, text FROM checkpoints WHERE project = ?1 AND session = ?2 ORDER BY number",
            [project.as_str(), session],
            |row| Ok(Checkpoint { at: time(row, "at")?, text: row.get("text")? }),
        )
    }

    /// Takes the place of the conversation's oldest if it has too many.
    pub fn add_checkpoint(
        &self,
        project: &ProjectId,
        session: &str,
        checkpoint: &Checkpoint,
    ) -> Result<()> {
        let (project, at) = (project.as_str(), checkpoint.at.as_microsecond());
        let insert = "INSERT INTO checkpoints VALUES (NULL, ?1, ?2, ?3, ?4)";
        let trim = "DELETE FROM checkpoints WHERE number IN (SELECT number FROM checkpoints
            WHERE project = ?1 AND session = ?2 ORDER BY number DESC LIMIT -1 OFFSET ?3)";
        self.write(|| {
            self.execute(insert, params![project, session, at, checkpoint.text])?;
            self.execute(trim, params![project, session, MAX_CHECKPOINTS]).map(drop)
        })
    }
}
