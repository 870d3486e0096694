//! What lets a call past a check: waivers, commands that have passed, and earlier blocks.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;
use throughline_rules::RuleId;

use crate::columns::{rule_id, time};
use crate::rules::View;
use crate::{ProjectId, Store};

/// A call that a rule or a hold stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockedCall {
    pub rule: RuleId,
    /// A digest of the command, or of the path.
    pub call: i64,
    /// The number of the latest turn in which it did.
    pub turn: i64,
}

impl Store {
    /// The waivers that are in force, with their ends.
    pub fn waivers(
        &self,
        project: &ProjectId,
        now: Timestamp,
    ) -> Result<BTreeMap<RuleId, Timestamp>> {
        self.select(
            "SELECT rule, until FROM waivers WHERE project = ?1 AND until > ?2",
            params![project.as_str(), now.as_microsecond()],
            |row| Ok((rule_id(row, "rule")?, time(row, "until")?)),
        )
    }

    pub fn set_waiver(&self, project: &ProjectId, rule: &RuleId, until: Timestamp) -> Result<()> {
        let values = params![project.as_str(), rule.as_str(), until.as_microsecond()];
        self.execute("REPLACE INTO waivers VALUES (?1, ?2, ?3)", values).map(drop)
    }

    /// Whether one was in force.
    pub fn end_waiver(&self, project: &ProjectId, rule: &RuleId, now: Timestamp) -> Result<bool> {
        let sql = "DELETE FROM waivers WHERE project = ?1 AND rule = ?2 AND until > ?3";
        Ok(self.execute(sql, params![project.as_str(), rule.as_str(), now.as_microsecond()])? > 0)
    }

    /// The required commands that have passed in the worktree since its last edit.
    pub fn passed_commands(&self, view: View) -> Result<BTreeSet<String>> {
        let sql = "SELECT command FROM passed_commands WHERE project = ?1 AND worktree = ?2";
        self.select(sql, view.files(), |row| Ok(row.get::<_, String>(0)?))
    }

    pub fn set_passed_commands(&self, view: View, commands: &BTreeSet<String>) -> Result<()> {
        let place @ [project, worktree] = view.files();
        self.write(|| {
            self.execute(
                "DELETE FROM passed_commands WHERE project = ?1 AND worktree = ?2",
                place,
            )?;
            for command in commands {
                let sql = "INSERT INTO passed_commands VALUES (?1, ?2, ?3)";
                self.execute(sql, [project, worktree, command])?;
            }
            Ok(())
        })
    }

    pub fn blocks(&self, project: &ProjectId, session: &str) -> Result<Vec<BlockedCall>> {
        self.select(
            "SELECT rule, call, turn_number FROM blocks WHERE project = ?1 AND session = ?2",
            [project.as_str(), session],
            |row| {
                Ok(BlockedCall {
                    rule: rule_id(row, "rule")?,
                    call: row.get("call")?,
                    turn: row.get("turn_number")?,
                })
            },
        )
    }

    pub fn add_block(
        &self,
        project: &ProjectId,
        session: &str,
        BlockedCall { rule, call, turn }: &BlockedCall,
        now: Timestamp,
    ) -> Result<()> {
        let values =
            params![project.as_str(), session, rule.as_str(), turn, now.as_microsecond(), call];
        self.execute("REPLACE INTO blocks VALUES (?1, ?2, ?3, ?4, ?5, ?6)", values).map(drop)
    }
}
