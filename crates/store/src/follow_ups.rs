//! The record of how rules have fared.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use throughline_rules::RuleId;

use crate::columns::{from_name, name_of};
use crate::{ProjectId, Store};

/// What can happen to a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Delivered,
    /// The agent did what the rule is about, and kept to it.
    Followed,
    Blocked,
    Broken,
    Waived,
}

impl Outcome {
    pub const ALL: [Self; 5] =
        [Self::Blocked, Self::Broken, Self::Delivered, Self::Followed, Self::Waived];
}

#[derive(Clone, Debug)]
pub struct FollowUp<'a> {
    pub rule: &'a RuleId,
    pub outcome: Outcome,
    /// The conversation, turn or run. An outcome counts once for each.
    pub occasion: &'a str,
    pub at: Timestamp,
    pub detail: Option<&'a str>,
}

/// How often a rule had one outcome, and the last time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub outcome: Outcome,
    pub times: u32,
    pub last: Timestamp,
    pub detail: Option<String>,
}

/// One time that a rule blocked something, was broken or was waived.
#[derive(Clone, Debug, Serialize)]
pub struct Encounter {
    pub at: Timestamp,
    pub outcome: Outcome,
    pub detail: Option<String>,
}

impl Store {
    pub fn record_follow_up(&self, project: &ProjectId, event: &FollowUp) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO follow_ups VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
        self.database.prepare_cached(sql)?.execute(params![
            project.as_str(),
            event.rule.as_str(),
            name_of(event.outcome)?,
            event.occasion,
            event.at.as_microsecond(),
            event.detail
        ])?;
        Ok(())
    }

    /// `None` if the rule has not had this outcome since then.
    pub fn tally(
        &self,
        project: &ProjectId,
        rule: &RuleId,
        outcome: Outcome,
        since: Timestamp,
    ) -> Result<Option<Tally>> {
        // Beside `max`, SQLite takes a bare column from the row that has the maximum.
        let mut select = self.database.prepare_cached(
            "SELECT count(*), max(at), detail FROM follow_ups
             WHERE project = ?1 AND outcome = ?2 AND rule = ?3 AND at >= ?4 GROUP BY outcome",
        )?;
        let tally = |row: &Row| {
            let last = Timestamp::from_microsecond(row.get(1)?)?;
            Ok(Tally { outcome, times: row.get(0)?, last, detail: row.get(2)? })
        };
        let values =
            params![project.as_str(), name_of(outcome)?, rule.as_str(), since.as_microsecond()];
        select.query_and_then(values, tally)?.next().transpose()
    }

    /// How many conversations a rule has reached since then.
    pub fn deliveries(&self, project: &ProjectId, rule: &RuleId, since: Timestamp) -> Result<u32> {
        let mut select = self.database.prepare_cached(
            "SELECT count(*) FROM follow_ups INDEXED BY follow_ups_by_rule
             WHERE project = ?1 AND rule = ?2 AND outcome = 'delivered' AND at >= ?3",
        )?;
        let values = params![project.as_str(), rule.as_str(), since.as_microsecond()];
        Ok(select.query_row(values, |row| row.get(0))?)
    }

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
}
