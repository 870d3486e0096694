//! How each rule came to be what it is, with enough to undo each step.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Row, params};
use throughline_rules::{Change, ChangeKind, Rule, RuleId};

use crate::{ProjectId, Store, columns};

#[derive(Clone, Debug)]
pub struct RuleEvent {
    /// Shared by all that one turn or command changed.
    pub batch: i64,
    pub at: Timestamp,
    pub rule: RuleId,
    pub kind: ChangeKind,
    pub before: Option<Rule>,
}

impl Store {
    /// Records what one turn or command changed.
    pub fn record_changes(
        &self,
        project: &ProjectId,
        at: Timestamp,
        changes: &[Change],
    ) -> Result<()> {
        let last = "SELECT coalesce(max(number), 0) + 1 FROM rule_events";
        let batch: i64 = self.database.prepare_cached(last)?.query_row([], |row| row.get(0))?;
        let mut insert = self
            .database
            .prepare_cached("INSERT INTO rule_events VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6)")?;
        for Change { rule, kind, before } in changes {
            let (kind, before) =
                (columns::name_of(kind)?, before.as_ref().map(serde_json::to_string).transpose()?);
            insert.execute(params![
                project.as_str(),
                batch,
                rule.id.as_str(),
                at.as_microsecond(),
                kind,
                before
            ])?;
        }
        Ok(())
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
    Ok(RuleEvent {
        batch: row.get("batch")?,
        at: Timestamp::from_microsecond(row.get("at")?)?,
        rule: RuleId::from(row.get::<_, String>("rule")?),
        kind: columns::from_name(row.get("kind")?)?,
        before: before.map(|rule| serde_json::from_str(&rule)).transpose()?,
    })
}
