//! The metered conversations, and the course of one.

use anyhow::{Context, Result};
use serde::Serialize;
use throughline_context::Gate;
use throughline_engine::Engine;
use throughline_engine::context::{ConversationRecord, HandoffRecord};
use throughline_engine::status::Course;

const MOST_CONVERSATIONS: u32 = 500;

#[derive(Serialize)]
pub(super) struct Row {
    #[serde(flatten)]
    record: ConversationRecord,
    opening: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Detail {
    #[serde(flatten)]
    row: Row,
    gate: Gate,
    course: Course,
    cuts: Vec<HandoffRecord>,
}

pub(super) fn list(engine: &Engine) -> Result<Vec<Row>> {
    let records = engine.conversations(MOST_CONVERSATIONS)?;
    let ids: Vec<_> = records.iter().map(|record| record.id.as_str()).collect();
    let mut openings = engine.openings(&ids)?;
    Ok(records
        .into_iter()
        .map(|record| Row { opening: openings.remove(&record.id), record })
        .collect())
}

pub(super) fn detail(engine: &Engine, id: &str) -> Result<Detail> {
    let history = engine.conversation_history(id)?;
    let history = history.with_context(|| format!("this project has no conversation `{id}`"))?;
    Ok(Detail {
        gate: engine.reading_of(&history.conversation)?.gate,
        course: history.course(),
        cuts: history.handoffs,
        row: Row { record: history.conversation, opening: engine.openings(&[id])?.remove(id) },
    })
}
