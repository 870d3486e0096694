//! Reads that only the dashboard needs.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{OptionalExtension, Row, params};
use serde::Serialize;
use throughline_rules::{RuleId, Source};

use crate::checks::Outcome;
use crate::columns::from_name;
use crate::{ProjectId, Store};

/// One time that a rule blocked something, was broken or was waived.
#[derive(Clone, Debug, Serialize)]
pub struct Encounter {
    pub at: Timestamp,
    pub outcome: Outcome,
    pub detail: Option<String>,
}

impl Store {
    pub fn blocks_by_rule(&self, project: &ProjectId) -> Result<HashMap<RuleId, u32>> {
        let mut select = self.database.prepare(
            "SELECT rule, count(*) FROM follow_ups WHERE project = ?1 AND outcome = 'blocked' GROUP BY rule",
        )?;
        let count = |row: &Row| Ok((row.get::<_, String>(0)?.into(), row.get(1)?));
        select.query_and_then([project.as_str()], count)?.collect()
    }

    /// The latest first.
    pub fn encounters(&self, project: &ProjectId, rule: &RuleId) -> Result<Vec<Encounter>> {
        let mut select = self.database.prepare(
            "SELECT at, outcome, detail FROM follow_ups
             WHERE project = ?1 AND rule = ?2 AND outcome IN ('blocked', 'broken', 'waived') ORDER BY at DESC",
        )?;
        let encounter = |row: &Row| {
            let (at, outcome) =
                (Timestamp::from_microsecond(row.get(0)?)?, from_name(row.get(1)?)?);
            Ok(Encounter { at, outcome, detail: row.get(2)? })
        };
        select.query_and_then([project.as_str(), rule.as_str()], encounter)?.collect()
    }

    pub fn turn_text(&self, project: &ProjectId, source: &Source) -> Result<Option<String>> {
        let mut select = self.database.prepare_cached(
            "SELECT text FROM turns WHERE project = ?1 AND session = ?2 AND id = ?3 AND at = ?4",
        )?;
        let turn =
            params![project.as_str(), source.session, source.turn, source.at.as_microsecond()];
        Ok(select.query_row(turn, |row| row.get(0)).optional()?)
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
}
