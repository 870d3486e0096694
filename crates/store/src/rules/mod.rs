//! Rules, the index that finds them, and the record of how they changed.

mod events;
mod index;
mod lapses;

use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{OptionalExtension, Row, params};
use throughline_base::Origin;
use throughline_rules::{Rule, RuleId, Status};

use crate::{ProjectId, Store};
pub use events::RuleEvent;
pub use index::Lookup;

/// The least standing of a firm rule. A tentative one's is its likelihood, which may be 1.
const FIRM: f64 = 1.0 + f64::EPSILON;

const TO_REREAD: &str = "FROM rules INDEXED BY rules_to_reread
    WHERE +project IN (?1, '') AND worktree = ''
    AND body ->> 'is_current' IS NULL AND body ->> 'status' = 'active'";

/// The rules that one worktree sees: the user's own, the project's, and those of its instruction files.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    pub project: &'a ProjectId,
    pub worktree: &'a Path,
}

/// The `project` and `worktree` columns, which part the rules of projects, of files and of the user.
type Partition<'a> = [&'a str; 2];

impl<'a> View<'a> {
    fn partitions(self) -> [Partition<'a>; 3] {
        [[self.project.as_str(), ""], self.files(), ["", ""]]
    }

    pub(crate) fn files(self) -> Partition<'a> {
        [self.project.as_str(), self.worktree.to_str().unwrap_or("?")]
    }

    fn partition_of(self, rule: &Rule) -> Partition<'a> {
        let [project, files, user] = self.partitions();
        match rule.sources.first() {
            Some(source) if source.origin == Origin::File => files,
            _ if rule.scope.user => user,
            _ => project,
        }
    }
}

/// A rule and its row, to which other tables refer.
#[derive(Clone, Debug)]
pub struct StoredRule {
    pub number: i64,
    pub rule: Rule,
}

impl StoredRule {
    /// From the columns `number, body`.
    pub(crate) fn from_row(row: &Row) -> Result<Self> {
        let number = row.get(0)?;
        let rule = serde_json::from_str(row.get_ref(1)?.as_str()?);
        Ok(Self { number, rule: rule.with_context(|| format!("stored rule {number} is damaged"))? })
    }
}

impl Store {
    /// Every rule in view, whatever its status, in the order in which they were stored.
    pub fn rules(&self, view: View) -> Result<Vec<StoredRule>> {
        let mut rules = Vec::new();
        for partition in view.partitions() {
            rules.extend(self.rules_in(partition)?);
        }
        rules.sort_by_key(|stored| stored.number);
        Ok(rules)
    }

    /// The rules of the worktree's instruction files.
    pub fn file_rules(&self, view: View) -> Result<Vec<StoredRule>> {
        self.rules_in(view.files())
    }

    /// Whether the project has any rule but those of instruction files.
    pub fn has_stated_rules(&self, project: &ProjectId) -> Result<bool> {
        let sql = "SELECT 1 FROM rules WHERE project = ?1 AND worktree = ''";
        Ok(self.database.prepare_cached(sql)?.exists([project.as_str()])?)
    }

    /// Up to `most` of the rules that people stated, in any project, from after this number.
    pub fn stated_rules_after(&self, number: i64, most: u32) -> Result<Vec<StoredRule>> {
        let sql = "SELECT number, body FROM rules WHERE number > ?1 AND worktree = '' ORDER BY number LIMIT ?2";
        self.database
            .prepare(sql)?
            .query_and_then(params![number, most], StoredRule::from_row)?
            .collect()
    }

    /// Whether the project has active rules that only format 1's grammar has read. Every hook asks.
    pub fn has_rules_to_reread(&self, project: &ProjectId) -> Result<bool> {
        let sql = format!("SELECT 1 {TO_REREAD}");
        Ok(self.database.prepare_cached(&sql)?.exists([project.as_str()])?)
    }

    /// Up to `most` of those rules, the firm ones first.
    pub fn rules_to_reread(&self, project: &ProjectId, most: u32) -> Result<Vec<StoredRule>> {
        let sql = format!("SELECT number, body {TO_REREAD} ORDER BY standing DESC LIMIT ?2");
        self.select(&sql, params![project.as_str(), most], StoredRule::from_row)
    }

    fn rules_in(&self, partition: Partition) -> Result<Vec<StoredRule>> {
        let sql = "SELECT number, body FROM rules WHERE project = ?1 AND worktree = ?2";
        self.database
            .prepare_cached(sql)?
            .query_and_then(partition, StoredRule::from_row)?
            .collect()
    }

    pub fn rule(&self, view: View, id: &RuleId) -> Result<Option<StoredRule>> {
        self.rule_number(view, id)?.map_or(Ok(None), |number| self.rule_at(number))
    }

    pub fn rule_at(&self, number: i64) -> Result<Option<StoredRule>> {
        let mut select =
            self.database.prepare_cached("SELECT number, body FROM rules WHERE number = ?1")?;
        select.query_and_then([number], StoredRule::from_row)?.next().transpose()
    }

    fn rule_number(&self, view: View, id: &RuleId) -> Result<Option<i64>> {
        let sql = "SELECT number FROM rules WHERE project = ?1 AND worktree = ?2 AND id = ?3";
        let mut select = self.database.prepare_cached(sql)?;
        for [project, worktree] in view.partitions() {
            let found =
                select.query_row([project, worktree, id.as_str()], |row| row.get(0)).optional()?;
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Adds a rule, or replaces the one with its id.
    pub fn save_rule(&self, view: View, rule: Rule) -> Result<StoredRule> {
        let partition @ [project, worktree] = view.partition_of(&rule);
        let mut upsert = self.database.prepare_cached(
            "INSERT INTO rules VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (number) DO UPDATE
             SET project = ?2, worktree = ?3, standing = ?5, expires = ?6, body = ?7",
        )?;
        let known = self.rule_number(view, &rule.id)?;
        let (expires, body) =
            (rule.expires.map(Timestamp::as_microsecond), serde_json::to_string(&rule)?);
        upsert.execute(params![
            known,
            project,
            worktree,
            rule.id.as_str(),
            standing(&rule),
            expires,
            body
        ])?;
        let stored =
            StoredRule { number: known.unwrap_or_else(|| self.database.last_insert_rowid()), rule };
        self.index_rule(partition, &stored)?;
        Ok(stored)
    }

    /// The user's own rules that have a link to `id`.
    pub fn rules_linked_to(&self, view: View, id: &RuleId) -> Result<Vec<Rule>> {
        let sql = "SELECT number, body FROM rules
            WHERE project IN (?1, '') AND worktree = '' AND instr(body, ?2)";
        let values = [view.project.as_str(), id.as_str()];
        let found: Vec<_> = self.select(sql, values, StoredRule::from_row)?;
        let rules = found.into_iter().map(|stored| stored.rule);
        Ok(rules.filter(|rule| rule.links.iter().any(|link| link.rule == *id)).collect())
    }

    /// Files a rule's waiver, follow-ups and log under another id.
    pub fn move_record(&self, project: &ProjectId, from: &RuleId, to: &RuleId) -> Result<()> {
        for table in ["waivers", "follow_ups", "log"] {
            let sql =
                format!("UPDATE OR IGNORE {table} SET rule = ?3 WHERE project = ?1 AND rule = ?2");
            self.execute(&sql, [project.as_str(), from.as_str(), to.as_str()])?;
        }
        Ok(())
    }

    pub fn remove_rules(&self, numbers: &[i64]) -> Result<()> {
        if numbers.is_empty() {
            return Ok(());
        }
        let numbers = serde_json::to_string(numbers)?;
        for (table, column) in [("rules", "number"), ("rule_keys", "rule")] {
            let sql =
                format!("DELETE FROM {table} WHERE {column} IN (SELECT value FROM json_each(?1))");
            self.database.execute(&sql, [&numbers])?;
        }
        Ok(())
    }
}

/// Firm rules come before tentative ones. One that is bound to a conversation or a job has no
/// standing elsewhere, and is found through the index.
fn standing(rule: &Rule) -> Option<f64> {
    let bound = rule.scope.session.is_some() || rule.scope.job.is_some();
    (rule.status == Status::Active && !bound).then(|| match rule.firm {
        Some(_) => (2.0 + f64::from(rule.priority) / 128.0).max(FIRM),
        None => f64::from(rule.likelihood),
    })
}
