//! The checkpoints of a conversation, for its handoff.

use anyhow::Result;
use jiff::Timestamp;
use throughline_base::text;
use throughline_runs::{CurrentRun, check_checkpoint};
use throughline_store::sessions::Checkpoint;

use crate::Project;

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
        let checkpoint = Checkpoint { at: self.project.now(), text };
        self.project.store.add_checkpoint(
            &self.project.id,
            conversation.unwrap_or_default(),
            &checkpoint,
        )
    }

    /// What a handoff carries, oldest first: in a run its checkpoints, and otherwise the
    /// conversation's. Those that name no conversation count if they were left since it `began`.
    pub fn of(&self, conversation: &str, began: Option<Timestamp>) -> Result<Vec<String>> {
        if let Some(run) = CurrentRun::from_environment() {
            return run.checkpoints();
        }
        let mut notes = self.project.store.checkpoints(&self.project.id, "")?;
        notes.retain(|note| began.is_some_and(|began| began <= note.at));
        if !conversation.is_empty() {
            notes.extend(self.project.store.checkpoints(&self.project.id, conversation)?);
        }
        notes.sort_by_key(|note| note.at);
        Ok(notes.into_iter().map(|note| note.text).collect())
    }
}
