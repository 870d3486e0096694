//! The checkpoints of a conversation, for its handoff.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use throughline_base::text;
use throughline_runs::{CurrentRun, check_checkpoint};

use crate::Project;

/// How many of a conversation's checkpoints are kept.
const KEPT: usize = 20;

#[derive(Serialize, Deserialize)]
struct Note {
    at: Timestamp,
    text: String,
}

/// Checkpoints from a host that does not name its conversation are filed under an empty name.
fn fact_name(conversation: Option<&str>) -> String {
    format!("conversation {} checkpoints", conversation.unwrap_or_default())
}

/// What agents noted of their own progress.
#[derive(Clone, Copy)]
pub struct Checkpoints<'a> {
    project: &'a Project,
}

impl<'a> Checkpoints<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project }
    }

    /// Keeps a checkpoint of the run that this process is in, or else of a conversation.
    pub fn add(&self, conversation: Option<&str>, note: &str) -> Result<()> {
        if let Some(run) = CurrentRun::from_environment() {
            return run.add_checkpoint(note);
        }
        check_checkpoint(note)?;
        let text = text::squeeze(&self.project.redactor.redact(&text::normalize(note)));
        self.project.store.write(|| {
            let mut notes = self.notes(conversation)?;
            notes.push(Note { at: self.project.now(), text });
            notes.drain(..notes.len().saturating_sub(KEPT));
            self.project.store.set_fact(
                &self.project.id,
                &fact_name(conversation),
                &notes,
                self.project.now(),
            )
        })
    }

    /// What a handoff carries, oldest first: in a run its checkpoints, and otherwise the
    /// conversation's. Those that name no conversation count if they were left since it `began`.
    pub fn of(&self, conversation: &str, began: Option<Timestamp>) -> Result<Vec<String>> {
        if let Some(run) = CurrentRun::from_environment() {
            return run.checkpoints();
        }
        let mut notes = self.notes(None)?;
        notes.retain(|note| began.is_some_and(|began| began <= note.at));
        if !conversation.is_empty() {
            notes.extend(self.notes(Some(conversation))?);
        }
        notes.sort_by_key(|note| note.at);
        Ok(notes.into_iter().map(|note| note.text).collect())
    }

    fn notes(&self, conversation: Option<&str>) -> Result<Vec<Note>> {
        Ok(self.project.store.fact(&self.project.id, &fact_name(conversation))?.unwrap_or_default())
    }
}
