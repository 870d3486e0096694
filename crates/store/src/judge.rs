//! The judge's queue of turns, and the record of its calls.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};
use throughline_rules::Turn;

use crate::columns::{from_name, json, name_of, optional_time, time};
use crate::turns::turn_from_row;
use crate::{ProjectId, Store};

const WAITING: &str = "unjudged_turns CROSS JOIN turns ON number = turn_number";

/// A typed turn that the judge has yet to read.
#[derive(Clone, Debug)]
pub struct WaitingTurn {
    pub number: i64,
    pub turn: Turn,
    /// The end of what the agent said before it.
    pub preceding: String,
    /// The name of the host in which it was typed.
    pub host: Option<String>,
    pub urgency: Urgency,
}

/// When the judge reads a turn by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    /// Never: it is history, which the user must ask for.
    OnRequest,
    WithNextBatch,
    Now,
}

/// Stored by name, so a released variant keeps its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CallOutcome {
    Answered,
    /// The model said something, but not an answer.
    Unreadable,
    Failed,
}

#[derive(Clone, Debug)]
pub struct JudgeCall {
    pub number: i64,
    pub at: Timestamp,
    pub model: String,
    pub tokens: u64,
    /// `None` while it is open.
    pub outcome: Option<CallOutcome>,
    pub fault: Option<String>,
    /// Until when a host has to bring the answer, if one is making the call.
    pub lent_until: Option<Timestamp>,
    /// The numbers of its turns.
    pub turns: Vec<i64>,
}

impl Store {
    /// Oldest first.
    pub fn waiting_turns(&self, project: &ProjectId, least: Urgency) -> Result<Vec<WaitingTurn>> {
        let mut select = self.database.prepare(&format!(
            "SELECT turns.*, preceding, urgency, host FROM {WAITING}
             LEFT JOIN last_replies USING (project, session)
             WHERE turns.project = ?1 AND urgency >= ?2 ORDER BY turns.at, number"
        ))?;
        select.query_and_then(params![project.as_str(), least as u8], waiting_from_row)?.collect()
    }

    /// Notes what is known of a turn that has just been added.
    pub fn describe_new_turn(&self, preceding: &str, urgency: Urgency) -> Result<()> {
        let sql = "UPDATE unjudged_turns SET preceding = ?1, urgency = ?2
                   WHERE turn_number = (SELECT max(number) FROM turns)";
        self.execute(sql, params![preceding, urgency as u8]).map(drop)
    }

    /// Makes the project's waiting turns urgent, of those that are at least as urgent as `least`.
    pub fn hurry_turns(&self, project: &ProjectId, least: Urgency) -> Result<()> {
        let sql = "UPDATE unjudged_turns SET urgency = ?3 WHERE urgency >= ?2
                   AND ?1 = (SELECT project FROM turns WHERE number = turn_number)";
        self.execute(sql, params![project.as_str(), least as u8, Urgency::Now as u8]).map(drop)
    }

    /// Leaves a turn for the user to ask for.
    pub fn set_turn_aside(&self, number: i64) -> Result<()> {
        let sql = "UPDATE unjudged_turns SET urgency = ?2 WHERE turn_number = ?1";
        self.execute(sql, params![number, Urgency::OnRequest as u8]).map(drop)
    }

    pub fn mark_judged(&self, number: i64) -> Result<()> {
        let sql = "DELETE FROM unjudged_turns WHERE turn_number = ?1";
        self.execute(sql, [number]).map(drop)
    }

    /// Records a call, and gives the number that it now has.
    pub fn open_judge_call(&self, project: &ProjectId, call: &JudgeCall) -> Result<i64> {
        let values = params![
            project.as_str(),
            call.at.as_microsecond(),
            call.model,
            call.tokens.cast_signed(),
            call.lent_until.map(Timestamp::as_microsecond),
            serde_json::to_string(&call.turns)?
        ];
        let sql = "INSERT INTO judge_calls VALUES (NULL, ?1, ?2, ?3, ?4, NULL, NULL, ?5, ?6)";
        self.execute(sql, values)?;
        Ok(self.database.last_insert_rowid())
    }

    pub fn close_judge_call(
        &self,
        number: i64,
        tokens: u64,
        outcome: CallOutcome,
        fault: Option<&str>,
    ) -> Result<()> {
        let sql = "UPDATE judge_calls SET tokens = ?2, outcome = ?3, fault = ?4 WHERE number = ?1";
        let values = params![number, tokens.cast_signed(), name_of(outcome)?, fault];
        self.execute(sql, values).map(drop)
    }

    /// The latest call in any project. No other can be open.
    pub fn last_judge_call(&self) -> Result<Option<JudgeCall>> {
        let sql = "SELECT * FROM judge_calls ORDER BY number DESC LIMIT 1";
        self.select_one(sql, [], call_from_row)
    }

    /// The calls of a model that have gone wrong since it last answered, the latest first.
    pub fn failed_judge_calls(&self, model: &str) -> Result<Vec<JudgeCall>> {
        let sql = "SELECT * FROM judge_calls WHERE model = ?1 AND outcome IS NOT NULL ORDER BY number DESC";
        let mut select = self.database.prepare_cached(sql)?;
        let calls = select.query_and_then([model], call_from_row)?;
        calls.take_while(|call| !call.as_ref().is_ok_and(|call| call.fault.is_none())).collect()
    }

    /// When the judge was last called for this project.
    pub fn last_judged(&self, project: &ProjectId) -> Result<Option<Timestamp>> {
        let sql = "SELECT at FROM judge_calls WHERE project = ?1 AND turns != '[]' ORDER BY number DESC LIMIT 1";
        self.select_one(sql, [project.as_str()], |row| time(row, "at"))
    }

    /// What the judge has spent from `since` on, in all projects.
    pub fn judge_tokens_since(&self, since: Timestamp) -> Result<u64> {
        let sql = "SELECT coalesce(sum(tokens), 0) FROM judge_calls WHERE at >= ?1";
        let sum: i64 = self.database.query_row(sql, [since.as_microsecond()], |row| row.get(0))?;
        Ok(sum.cast_unsigned())
    }
}

fn waiting_from_row(row: &Row) -> Result<WaitingTurn> {
    Ok(WaitingTurn {
        number: row.get("number")?,
        turn: turn_from_row(row)?,
        preceding: row.get("preceding")?,
        host: row.get("host")?,
        urgency: match row.get("urgency")? {
            0 => Urgency::OnRequest,
            1 => Urgency::WithNextBatch,
            _ => Urgency::Now,
        },
    })
}

fn call_from_row(row: &Row) -> Result<JudgeCall> {
    Ok(JudgeCall {
        number: row.get("number")?,
        at: time(row, "at")?,
        model: row.get("model")?,
        tokens: row.get::<_, i64>("tokens")?.cast_unsigned(),
        outcome: row.get::<_, Option<String>>("outcome")?.map(from_name).transpose()?,
        fault: row.get("fault")?,
        lent_until: optional_time(row, "lent_until")?,
        turns: json(row, "turns")?,
    })
}
