//! What throughline did, for `throughline log`.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use throughline_rules::RuleId;

use crate::columns::{from_name, name_of};
use crate::{ProjectId, Store};

/// Stored by name, so a released variant keeps its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LogKind {
    Captured,
    /// A rule was edited, confirmed or restored.
    Changed,
    Judged,
    Delivered,
    Blocked,
    Asked,
    Lifted,
    Ended,
    HandedOff,
    Ran,
    Paused,
}

impl LogKind {
    pub const ALL: [Self; 11] = [
        Self::Captured,
        Self::Changed,
        Self::Judged,
        Self::Delivered,
        Self::Blocked,
        Self::Asked,
        Self::Lifted,
        Self::Ended,
        Self::HandedOff,
        Self::Ran,
        Self::Paused,
    ];

    /// As in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Captured => "captured",
            Self::Changed => "changed",
            Self::Judged => "judged",
            Self::Delivered => "delivered",
            Self::Blocked => "blocked",
            Self::Asked => "asked",
            Self::Lifted => "lifted",
            Self::Ended => "ended",
            Self::HandedOff => "handed-off",
            Self::Ran => "ran",
            Self::Paused => "paused",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LogEntry {
    pub at: Timestamp,
    pub kind: LogKind,
    /// One line for a person.
    pub summary: String,
    pub rule: Option<RuleId>,
    pub session: Option<String>,
    /// The id of the prompt behind it, in that session.
    pub turn: Option<String>,
    /// The tool call or command behind it.
    pub cause: Option<String>,
}

impl LogEntry {
    pub fn new(at: Timestamp, kind: LogKind, summary: impl Into<String>) -> Self {
        let summary = summary.into();
        Self { at, kind, summary, rule: None, session: None, turn: None, cause: None }
    }
}

/// An entry as it is read back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Logged {
    #[serde(flatten)]
    pub entry: LogEntry,
    /// The words of its turn, for as long as they are stored.
    pub prompt: Option<String>,
}

/// Which entries to list. The default is all of them.
#[derive(Clone, Copy, Debug, Default)]
pub struct LogFilter<'a> {
    pub since: Option<Timestamp>,
    pub rule: Option<&'a RuleId>,
    /// Any kind, if this is empty.
    pub kinds: &'a [LogKind],
    pub most: Option<u32>,
}

impl Store {
    /// The prompt behind a ruling on a call is the latest of its conversation.
    pub fn add_to_log(&self, project: &ProjectId, entry: &LogEntry) -> Result<()> {
        let sql = "INSERT INTO log VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, coalesce(?7, (
            SELECT id FROM turns WHERE ?3 IN ('blocked', 'asked', 'lifted')
            AND project = ?1 AND session = ?6 ORDER BY number DESC LIMIT 1)), ?8)";
        self.database.prepare_cached(sql)?.execute(params![
            project.as_str(),
            entry.at.as_microsecond(),
            name_of(entry.kind)?,
            entry.summary,
            entry.rule.as_ref().map(RuleId::as_str),
            entry.session,
            entry.turn,
            entry.cause
        ])?;
        Ok(())
    }

    /// How many entries there are of each kind that has any.
    pub fn log_counts(
        &self,
        project: &ProjectId,
        since: Timestamp,
    ) -> Result<BTreeMap<LogKind, u32>> {
        self.select(
            "SELECT kind, count(*) FROM log WHERE project = ?1 AND at >= ?2 GROUP BY kind",
            params![project.as_str(), since.as_microsecond()],
            |row| Ok((from_name::<LogKind>(row.get(0)?)?, row.get::<_, u32>(1)?)),
        )
    }

    /// The latest first.
    pub fn log(&self, project: &ProjectId, filter: LogFilter) -> Result<Vec<Logged>> {
        let mut select = self.database.prepare(
            "SELECT *, (SELECT nullif(text, '') FROM turns
                 WHERE turns.project = ?1 AND turns.session = log.session AND id = log.turn) prompt
             FROM log WHERE project = ?1 AND (?2 IS NULL OR at >= ?2) AND (?3 IS NULL OR rule = ?3)
               AND (?4 = '[]' OR kind IN (SELECT value FROM json_each(?4)))
             ORDER BY at DESC, number DESC LIMIT coalesce(?5, -1)",
        )?;
        let values = params![
            project.as_str(),
            filter.since.map(Timestamp::as_microsecond),
            filter.rule.map(RuleId::as_str),
            serde_json::to_string(filter.kinds)?,
            filter.most
        ];
        select.query_and_then(values, logged_from_row)?.collect()
    }
}

fn logged_from_row(row: &Row) -> Result<Logged> {
    let entry = LogEntry {
        at: Timestamp::from_microsecond(row.get("at")?)?,
        kind: from_name(row.get("kind")?)?,
        summary: row.get("summary")?,
        rule: row.get::<_, Option<String>>("rule")?.map(RuleId::from),
        session: row.get("session")?,
        turn: row.get("turn")?,
        cause: row.get("cause")?,
    };
    Ok(Logged { entry, prompt: row.get("prompt")? })
}
