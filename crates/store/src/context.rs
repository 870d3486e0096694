//! Conversations, their steps and their handoffs.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Params, Row, params};
use serde::{Deserialize, Serialize};
use throughline_context::handoff::Kept;
use throughline_context::{Window, WindowSource};

use crate::{ProjectId, Store};

/// A conversation as it was last metered. It is stored as JSON, so fields are only ever added.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ConversationRecord {
    pub id: String,
    pub host: String,
    pub transcript: Option<PathBuf>,
    pub model: Option<String>,
    pub window: u64,
    pub window_source: WindowSource,
    /// The count at which the host would compact by itself.
    pub host_limit: Option<u64>,
    pub tokens: u64,
    /// The most that the present model has been reported to hold.
    pub peak: u64,
    /// The last usage that was reported, which tells a new step from one already recorded.
    pub reported: Option<u64>,
    /// What the last handoff left.
    pub floor: u64,
    /// Whether the user has been told that the fixed prefix leaves too little room.
    pub warned: bool,
    pub steps: u32,
    pub handoffs: u32,
    pub started_at: Timestamp,
    pub updated_at: Timestamp,
}

impl ConversationRecord {
    pub fn new(id: &str, now: Timestamp) -> Self {
        Self { id: id.to_owned(), started_at: now, updated_at: now, ..Self::default() }
    }

    /// A transcript names the model without the `[1m]` that a hook's payload has.
    pub fn is_on(&self, model: Option<&str>) -> bool {
        let names = self.model.as_deref().zip(model);
        names.is_none_or(|(a, b)| a.trim_end_matches("[1m]") == b.trim_end_matches("[1m]"))
    }

    /// Some events carry no window. The last one reported holds for as long as the model does.
    pub fn reported_window(&self, model: Option<&str>) -> Option<u64> {
        (self.window_source == WindowSource::Reported && self.is_on(model)).then_some(self.window)
    }

    pub fn window(&self) -> Window {
        Window { tokens: self.window, source: self.window_source }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct StepRecord {
    /// From 1.
    pub number: u32,
    pub at: Timestamp,
    pub tokens: u64,
    pub window: u64,
    pub model: Option<String>,
    #[serde(skip)]
    pub faults: u8,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HandoffRecord {
    /// From 1.
    pub number: u32,
    pub at: Timestamp,
    pub after_step: u32,
    pub tokens_before: u64,
    pub tokens_after: u64,
    pub kept: Kept,
    /// The reference under which the handoff's text is stored.
    pub reference: String,
}

/// Finds the number of the conversation that `?1` and `?2` name.
const CONVERSATION: &str = "(SELECT number FROM conversations WHERE project = ?1 AND id = ?2)";

impl Store {
    pub fn conversation(
        &self,
        project: &ProjectId,
        id: &str,
    ) -> Result<Option<ConversationRecord>> {
        let sql = "SELECT body FROM conversations WHERE project = ?1 AND id = ?2";
        Ok(self.bodies(sql, [project.as_str(), id])?.pop())
    }

    /// The latest first.
    pub fn conversations(&self, project: &ProjectId, most: u32) -> Result<Vec<ConversationRecord>> {
        let sql = "SELECT body FROM conversations WHERE project = ?1 ORDER BY touched DESC, number DESC LIMIT ?2";
        self.bodies(sql, params![project.as_str(), most])
    }

    pub fn save_conversation(
        &self,
        project: &ProjectId,
        record: &ConversationRecord,
    ) -> Result<()> {
        let mut upsert = self.database.prepare_cached(
            "INSERT INTO conversations (project, id, touched, body) VALUES (?1, ?2, ?3, ?4)
             ON CONFLICT DO UPDATE SET touched = ?3, body = ?4",
        )?;
        let (touched, body) = (record.updated_at.as_microsecond(), serde_json::to_string(record)?);
        upsert.execute(params![project.as_str(), record.id, touched, body])?;
        Ok(())
    }

    pub fn add_step(&self, project: &ProjectId, id: &str, step: &StepRecord) -> Result<()> {
        let sql = format!("REPLACE INTO steps VALUES ({CONVERSATION}, ?3, ?4, ?5, ?6, ?7, ?8)");
        let (tokens, window) = (i64::try_from(step.tokens)?, i64::try_from(step.window)?);
        let (project, at) = (project.as_str(), step.at.as_microsecond());
        let values = params![project, id, step.number, at, tokens, window, step.model, step.faults];
        self.database.prepare_cached(&sql)?.execute(values)?;
        Ok(())
    }

    pub fn set_step_faults(
        &self,
        project: &ProjectId,
        id: &str,
        step: u32,
        faults: u8,
    ) -> Result<()> {
        let sql = format!(
            "UPDATE steps SET faults = ?4 WHERE conversation = {CONVERSATION} AND number = ?3"
        );
        self.database.prepare_cached(&sql)?.execute(params![project.as_str(), id, step, faults])?;
        Ok(())
    }

    /// In order.
    pub fn steps(&self, project: &ProjectId, id: &str) -> Result<Vec<StepRecord>> {
        let sql =
            format!("SELECT * FROM steps WHERE conversation = {CONVERSATION} ORDER BY number");
        let step = |row: &Row| -> Result<StepRecord> {
            Ok(StepRecord {
                number: row.get("number")?,
                at: Timestamp::from_microsecond(row.get("at")?)?,
                tokens: row.get::<_, i64>("tokens")?.try_into()?,
                window: row.get::<_, i64>("window")?.try_into()?,
                model: row.get("model")?,
                faults: row.get("faults")?,
            })
        };
        self.database.prepare_cached(&sql)?.query_and_then([project.as_str(), id], step)?.collect()
    }

    pub fn add_handoff(
        &self,
        project: &ProjectId,
        id: &str,
        handoff: &HandoffRecord,
    ) -> Result<()> {
        let sql = format!("REPLACE INTO handoffs VALUES ({CONVERSATION}, ?3, ?4)");
        let body = serde_json::to_string(handoff)?;
        self.database.execute(&sql, params![project.as_str(), id, handoff.number, body])?;
        Ok(())
    }

    /// In order.
    pub fn handoffs(&self, project: &ProjectId, id: &str) -> Result<Vec<HandoffRecord>> {
        let sql = format!(
            "SELECT body FROM handoffs WHERE conversation = {CONVERSATION} ORDER BY number"
        );
        self.bodies(&sql, [project.as_str(), id])
    }

    fn bodies<T: serde::de::DeserializeOwned>(
        &self,
        sql: &str,
        values: impl Params,
    ) -> Result<Vec<T>> {
        let parse = |row: &Row| Ok(serde_json::from_str(row.get_ref(0)?.as_str()?)?);
        self.database.prepare_cached(sql)?.query_and_then(values, parse)?.collect()
    }
}
