//! The metered conversations, and the course of one.

use anyhow::{Context, Result};
use serde::Serialize;
use throughline_engine::context::{ConversationRecord, HandoffRecord, Meter};
use throughline_engine::status::Course;
use throughline_engine::{Project, status};

const MOST_CONVERSATIONS: u32 = 500;

#[derive(Serialize)]
pub(super) struct Row {
    #[serde(flatten)]
    record: ConversationRecord,
    /// For a subagent, the conversation that started it.
    parent: Option<String>,
    /// The user's first prompt.
    opening: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Detail {
    #[serde(flatten)]
    row: Row,
    /// The occupancy at which it is next handed off.
    gate: f64,
    gate_reason: Option<String>,
    course: Course,
    /// The latest first.
    cuts: Vec<HandoffRecord>,
}

pub(super) fn list(project: &Project) -> Result<Vec<Row>> {
    rows(project, Meter::new(project).conversations(MOST_CONVERSATIONS)?)
}

pub(super) fn detail(project: &Project, id: &str) -> Result<Detail> {
    let (meter, missing) = (Meter::new(project), "this project has no such conversation");
    let history = meter.history(id)?.context(missing)?;
    Ok(Detail {
        gate: meter.reading_of(&history.conversation)?.handoff_occupancy(),
        gate_reason: meter.gate_reason(&history.conversation)?,
        course: history.course(),
        cuts: history.handoffs.into_iter().rev().collect(),
        row: rows(project, vec![history.conversation])?.pop().context(missing)?,
    })
}

fn rows(project: &Project, records: Vec<ConversationRecord>) -> Result<Vec<Row>> {
    let row = |record| {
        let parent = Meter::new(project).parent_of(&record)?.map(|parent| parent.id);
        Ok(Row { record, parent, opening: None })
    };
    let mut rows = records.into_iter().map(row).collect::<Result<Vec<_>>>()?;
    let openings = status::openings(project, &Vec::from_iter(rows.iter().map(Row::session)))?;
    for row in &mut rows {
        row.opening = openings.get(row.session()).cloned();
    }
    Ok(rows)
}

impl Row {
    fn session(&self) -> &str {
        self.parent.as_ref().unwrap_or(&self.record.id)
    }
}
