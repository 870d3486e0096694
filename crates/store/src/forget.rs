//! Forgetting a rule, a prompt or a conversation, and keeping an import from bringing it back.
//!
//! Each gives the [`Erasure`] that the other files of the state folder still need.

use std::collections::BTreeSet;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Row, params};
use throughline_base::Digest;
use throughline_rules::{Rule, RuleId, Source, Turn};

use crate::columns::json;
use crate::turns::turn_from_row;
use crate::{Erasure, ProjectId, Store};

/// A subagent's `session` is its parent's, a slash and its own id.
const IN_SESSION: &str = "substr(session || '/', 1, length(?2) + 1) = ?2 || '/'";

impl Store {
    /// Removes a rule in each wording that it has had, its history and the turns that stated it.
    pub fn forget_rule(&self, rule: &RuleId) -> Result<Erasure> {
        self.write(|| {
            let mut erasure = Erasure::default();
            self.remove_rule(rule, &mut erasure)?;
            self.blank_copies(&erasure, true)?;
            Ok(erasure)
        })
    }

    pub fn has_forgotten(&self, rule: &RuleId) -> Result<bool> {
        let sql = "SELECT 1 FROM forgotten WHERE digest = ?1";
        Ok(self.database.prepare_cached(sql)?.exists([rule_digest(rule)])?)
    }

    /// The rules that would go with these turns, since nothing else states them.
    pub fn rules_stated_only_in(&self, project: &ProjectId, turns: &[Turn]) -> Result<Vec<Rule>> {
        let mut rules = self.stated_rules(project)?;
        rules.retain(|rule| rule.sources.iter().all(|source| is_among(source, turns)));
        Ok(rules)
    }

    /// Removes turns, and the rules that only they state.
    pub fn forget_turns(&self, project: &ProjectId, turns: &[Turn]) -> Result<Erasure> {
        self.write(|| {
            let mut wordings = Erasure::default();
            for rule in self.rules_stated_only_in(project, turns)? {
                self.remove_rule(&rule.id, &mut wordings)?;
            }
            for mut rule in self.stated_rules(project)? {
                if rule.sources.iter().any(|source| is_among(source, turns)) {
                    rule.sources.retain(|source| !is_among(source, turns));
                    self.remove_context_of(&rule)?;
                }
            }
            let mut prompts = Erasure::default();
            for turn in turns {
                prompts.add_prompt(&turn.text);
                self.remove_quotations(project, turn)?;
                self.remove_turn(project.as_str(), &turn.source())?;
                self.note_forgotten(prompt_digest(&turn.source()))?;
            }
            prompts.extend(wordings);
            // The same words in another conversation are that conversation's own.
            self.blank_copies(&prompts, false)?;
            Ok(prompts)
        })
    }

    /// Removes a conversation's turns, and all else that is kept about it and its subagents.
    pub fn forget_conversation(&self, project: &ProjectId, session: &str) -> Result<Erasure> {
        self.write(|| {
            let erasure = self.forget_turns(project, &self.turns_of(project, session)?)?;
            self.remove_conversation(project, session)?;
            Ok(erasure)
        })
    }

    /// Takes out of `staged` what was forgotten here.
    pub(crate) fn forget_again(&self, staged: &Store) -> Result<Erasure> {
        let mut erasure = Erasure::default();
        let is_forgotten = |digest: i64| -> Result<bool> {
            Ok(self
                .database
                .prepare_cached("SELECT 1 FROM forgotten WHERE digest = ?1")?
                .exists([digest])?)
        };
        let texts = |sql| -> Result<Vec<String>> {
            staged.select(sql, [], |row| Ok(row.get::<_, String>(0)?))
        };
        for id in texts("SELECT id FROM rules")?.into_iter().map(RuleId::from) {
            if self.has_forgotten(&id)? {
                erasure.extend(staged.forget_rule(&id)?);
            }
        }
        let projects = texts(
            "SELECT project FROM turns UNION SELECT project FROM conversations UNION SELECT project FROM dropped_by",
        )?;
        for project in projects.into_iter().map(ProjectId::from) {
            for session in staged.sessions(&project)? {
                if is_forgotten(session_digest(&project, &session))? {
                    staged.remove_conversation(&project, &session)?;
                }
            }
            let mut turns = Vec::new();
            for turn in staged.turns_since(&project, Timestamp::MIN)? {
                if is_forgotten(prompt_digest(&turn.source()))? {
                    turns.push(turn);
                }
            }
            if !turns.is_empty() {
                erasure.extend(staged.forget_turns(&project, &turns)?);
            }
        }
        Ok(erasure)
    }

    /// The ids of the conversations of which anything is stored, without their subagents.
    pub fn sessions(&self, project: &ProjectId) -> Result<BTreeSet<String>> {
        let mut sql = "SELECT id FROM conversations WHERE project = ?1".to_owned();
        for table in self.tables_of_sessions()? {
            sql +=
                &format!(" UNION SELECT session FROM {table} WHERE project = ?1 AND session != ''");
        }
        let all: BTreeSet<String> =
            self.select(&sql, [project.as_str()], |row| Ok(row.get::<_, String>(0)?))?;
        let is_subagent =
            |id: &str| id.rsplit_once('/').is_some_and(|(parent, _)| all.contains(parent));
        Ok(all.iter().filter(|id| !is_subagent(id)).cloned().collect())
    }

    /// The turns of a conversation and its subagents, oldest first.
    pub fn turns_of(&self, project: &ProjectId, session: &str) -> Result<Vec<Turn>> {
        let sql =
            format!("SELECT * FROM turns WHERE project = ?1 AND {IN_SESSION} ORDER BY at, number");
        self.select(&sql, [project.as_str(), session], turn_from_row)
    }

    fn stated_rules(&self, project: &ProjectId) -> Result<Vec<Rule>> {
        let sql = "SELECT body FROM rules WHERE project IN (?1, '') AND worktree = ''";
        self.select(sql, [project.as_str()], |row| json::<Rule>(row, "body"))
    }

    fn remove_rule(&self, id: &RuleId, erasure: &mut Erasure) -> Result<()> {
        let stored = |row: &Row| {
            Ok((
                row.get::<_, i64>("number")?,
                row.get::<_, String>("project")?,
                json::<Rule>(row, "body")?,
            ))
        };
        // Only the rule itself and those that link to it have its id in them.
        let sql = "SELECT * FROM rules WHERE worktree = '' AND instr(body, ?1)";
        for (number, project, mut rule) in self.select::<_, Vec<_>>(sql, [id.as_str()], stored)? {
            if rule.id == *id {
                erasure.add_wording(&rule.text);
                self.remove_rules(&[number])?;
                for source in &rule.sources {
                    self.remove_turn(&project, source)?;
                }
            } else {
                rule.links.retain(|link| link.rule != *id);
                let body = serde_json::to_string(&rule)?;
                self.execute(
                    "UPDATE rules SET body = ?2 WHERE number = ?1",
                    params![number, body],
                )?;
            }
        }
        let sql = "SELECT before ->> 'text' FROM rule_events WHERE rule = ?1 AND before NOT NULL";
        self.select::<(), ()>(sql, [id.as_str()], |row| {
            erasure.add_wording(row.get_ref(0)?.as_str()?);
            Ok(())
        })?;
        for table in self.tables_with("rule", "TEXT")? {
            self.execute(&format!("DELETE FROM {table} WHERE rule = ?1"), [id.as_str()])?;
        }
        self.note_forgotten(rule_digest(id))
    }

    /// Saves a rule without what it remembers of the sentences around it, now and earlier.
    fn remove_context_of(&self, rule: &Rule) -> Result<()> {
        let values = [rule.id.as_str(), &serde_json::to_string(rule)?];
        self.execute("UPDATE rules SET body = json_remove(?2, '$.context') WHERE id = ?1", values)?;
        let sql =
            "UPDATE rule_events SET before = json_remove(before, '$.context') WHERE rule = ?1";
        self.execute(sql, [rule.id.as_str()]).map(drop)
    }

    /// Removes what quotes a part of a turn without naming it.
    fn remove_quotations(&self, project: &ProjectId, turn: &Turn) -> Result<()> {
        let holds = "DELETE FROM holds WHERE project = ?1 AND session = ?2 AND instr(?3, text)";
        self.execute(holds, [project.as_str(), &turn.session, &turn.text])?;
        let suggestions = "DELETE FROM suggestions WHERE project = ?1 AND instr(?2, quote)";
        self.execute(suggestions, [project.as_str(), &turn.text]).map(drop)
    }

    /// `project` is empty for a turn in any of them.
    fn remove_turn(&self, project: &str, turn: &Source) -> Result<()> {
        let values = [project, &turn.session, &turn.turn];
        let condition = "?1 IN (project, '') AND session = ?2";
        self.execute(&format!("DELETE FROM turns WHERE {condition} AND id = ?3"), values)?;
        let in_sessions = self.tables_of_sessions()?;
        for table in self.tables_with("turn", "TEXT")?.intersection(&in_sessions) {
            self.execute(&format!("DELETE FROM {table} WHERE {condition} AND turn = ?3"), values)?;
        }
        Ok(())
    }

    fn remove_conversation(&self, project: &ProjectId, session: &str) -> Result<()> {
        let values = [project.as_str(), session];
        let sql = format!(
            "DELETE FROM conversations WHERE number IN (SELECT number FROM
             (SELECT *, id session FROM conversations) WHERE project = ?1 AND {IN_SESSION})"
        );
        self.execute(&sql, values)?;
        for table in self.tables_of_sessions()?.iter().filter(|table| *table != "turns") {
            self.execute(
                &format!("DELETE FROM {table} WHERE project = ?1 AND {IN_SESSION}"),
                values,
            )?;
        }
        let sql =
            "DELETE FROM follow_ups WHERE project = ?1 AND instr(occasion || ' ', ?2 || ' ') = 1";
        self.execute(sql, values)?;
        self.note_forgotten(session_digest(project, session))
    }

    /// Other rules keep their own words and checks, and lose only what they remember of the
    /// sentences around them.
    fn blank_copies(&self, erasure: &Erasure, in_turns: bool) -> Result<()> {
        let is_spared = |table: &str| {
            table.starts_with("rule") || table == "checks" || table == "turns" && !in_turns
        };
        erasure.blank(&self.database, |table| !is_spared(table))?;
        for (table, column) in [("rules", "body"), ("rule_events", "before")] {
            let update = format!(
                "UPDATE {table} SET \"{column}\" = json_remove(\"{column}\", '$.context')
                 WHERE EXISTS (SELECT 1 FROM json_each(?1) WHERE instr(\"{column}\" ->> 'context', value))"
            );
            self.execute(&update, [serde_json::to_string(&Vec::from_iter(erasure.openings()))?])?;
        }
        Ok(())
    }

    fn note_forgotten(&self, digest: i64) -> Result<()> {
        self.execute("REPLACE INTO forgotten VALUES (?1)", [digest]).map(drop)
    }

    fn tables_of_sessions(&self) -> Result<BTreeSet<String>> {
        Ok(&self.tables_with("session", "TEXT")? & &self.tables_with("project", "TEXT")?)
    }
}

fn is_among(source: &Source, turns: &[Turn]) -> bool {
    turns.iter().any(|turn| {
        turn.session == source.session
            && turn.id == source.turn
            && turn.at.as_microsecond() == source.at.as_microsecond()
    })
}

fn rule_digest(id: &RuleId) -> i64 {
    Digest::of(["rule", id.as_str()]).number()
}

fn prompt_digest(turn: &Source) -> i64 {
    Digest::of(["prompt", &turn.session, &turn.turn, &turn.at.as_microsecond().to_string()])
        .number()
}

fn session_digest(project: &ProjectId, session: &str) -> i64 {
    Digest::of(["conversation", project.as_str(), session]).number()
}
