//! The metered conversations, and the course of one.

use anyhow::{Context, Result};
use serde::Serialize;
use throughline_context::Gate;
use throughline_engine::context::{ConversationRecord, HandoffRecord, Meter};
use throughline_engine::status::Course;
use throughline_engine::{Project, status};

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

pub(super) fn list(project: &Project) -> Result<Vec<Row>> {
    let records = Meter::new(project).conversations(MOST_CONVERSATIONS)?;
    let ids: Vec<_> = records.iter().map(|record| record.id.as_str()).collect();
    let mut openings = status::openings(project, &ids)?;
    Ok(records
        .into_iter()
        .map(|record| Row { opening: openings.remove(&record.id), record })
        .collect())
}

pub(super) fn detail(project: &Project, id: &str) -> Result<Detail> {
    let history = Meter::new(project).history(id)?;
    let history = history.with_context(|| format!("this project has no conversation `{id}`"))?;
    Ok(Detail {
        gate: Meter::new(project).reading_of(&history.conversation)?.gate,
        course: history.course(),
        cuts: history.handoffs,
        row: Row {
            record: history.conversation,
            opening: status::openings(project, &[id])?.remove(id),
        },
    })
}
