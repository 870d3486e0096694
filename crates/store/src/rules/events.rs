//! How each rule came to be what it is, with enough to undo each step.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use throughline_checks::Check;
use throughline_rules::{Change, ChangeKind, Rule, RuleId};

use super::StoredRule;
use crate::checks::CheckSource;
use crate::{ProjectId, Store, columns};

#[derive(Clone, Debug)]
pub struct RuleEvent {
    /// Shared by all that one turn or command changed.
    pub batch: i64,
    pub at: Timestamp,
    pub rule: RuleId,
    pub kind: ChangeKind,
    pub before: Option<Rule>,
    /// Only where the event is that its checks were set.
    pub checks_before: Option<(CheckSource, Vec<Check>)>,
}

/// The column `before`.
#[derive(Serialize, Deserialize)]
struct Before {
    #[serde(flatten)]
    rule: Rule,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    checks: Option<(CheckSource, Vec<Check>)>,
}

impl Store {
    /// Records what one turn or command changed.
    pub fn record_changes(
        &self,
        project: &ProjectId,
        at: Timestamp,
        changes: &[Change],
    ) -> Result<()> {
        let batch = self.next_batch()?;
        changes.iter().try_for_each(|Change { rule, kind, before }| {
            let before = before.as_ref().map(serde_json::to_string).transpose()?;
            self.add_event(project, batch, &rule.id, at, *kind, before)
        })
    }

    /// Sets a rule's checks as a change that can be undone.
    pub fn change_checks(
        &self,
        project: &ProjectId,
        at: Timestamp,
        StoredRule { number, rule }: &StoredRule,
        source: CheckSource,
        checks: &[Check],
    ) -> Result<()> {
        let old = self.checks_with_source(*number)?;
        if old.0 == source && old.1 == checks {
            return Ok(());
        }
        let before = serde_json::to_string(&Before { rule: rule.clone(), checks: Some(old) })?;
        self.add_event(
            project,
            self.next_batch()?,
            &rule.id,
            at,
            ChangeKind::Edited,
            Some(before),
        )?;
        self.set_checks(*number, source, checks)
    }

    pub fn checks_with_source(&self, rule: i64) -> Result<(CheckSource, Vec<Check>)> {
        Ok((self.check_source(rule)?.unwrap_or(CheckSource::Wording), self.checks_of(rule)?))
    }

    /// Runs `work` in one transaction, and gives the one batch that has all of its changes.
    pub fn in_one_batch<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(T, Option<i64>)> {
        self.write(|| {
            let batch = self.next_batch()?;
            let done = work()?;
            let join = "UPDATE rule_events SET batch = ?1 WHERE number >= ?1";
            Ok((done, (self.execute(join, [batch])? > 0).then_some(batch)))
        })
    }

    fn next_batch(&self) -> Result<i64> {
        let sql = "SELECT coalesce(max(number), 0) + 1 FROM rule_events";
        Ok(self.database.prepare_cached(sql)?.query_row([], |row| row.get(0))?)
    }

    fn add_event(
        &self,
        project: &ProjectId,
        batch: i64,
        rule: &RuleId,
        at: Timestamp,
        kind: ChangeKind,
        before: Option<String>,
    ) -> Result<()> {
        let sql = "INSERT INTO rule_events VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6)";
        let (at, kind) = (at.as_microsecond(), columns::name_of(kind)?);
        self.execute(sql, params![project.as_str(), batch, rule.as_str(), at, kind, before])
            .map(drop)
    }

    /// What happened to a rule, oldest first. One that holds in all projects is changed from any of them.
    pub fn events_of(&self, project: &ProjectId, rule: &Rule) -> Result<Vec<RuleEvent>> {
        let sql =
            "SELECT * FROM rule_events WHERE rule = ?1 AND (project = ?2 OR ?3) ORDER BY number";
        let values = params![rule.id.as_str(), project.as_str(), rule.scope.user];
        self.database.prepare(sql)?.query_and_then(values, event_from_row)?.collect()
    }

    pub fn events_in_batch(&self, batch: i64) -> Result<Vec<RuleEvent>> {
        let sql = "SELECT * FROM rule_events WHERE number >= ?1 AND batch = ?1 ORDER BY number";
        self.database.prepare(sql)?.query_and_then([batch], event_from_row)?.collect()
    }
}

fn event_from_row(row: &Row) -> Result<RuleEvent> {
    let before: Option<String> = row.get("before")?;
    let before: Option<Before> = before.map(|json| serde_json::from_str(&json)).transpose()?;
    let (before, checks) = before.map(|Before { rule, checks }| (rule, checks)).unzip();
    Ok(RuleEvent {
        batch: row.get("batch")?,
        at: Timestamp::from_microsecond(row.get("at")?)?,
        rule: RuleId::from(row.get::<_, String>("rule")?),
        kind: columns::from_name(row.get("kind")?)?,
        before,
        checks_before: checks.flatten(),
    })
}
