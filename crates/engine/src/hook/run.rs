//! What hooks tell the wrapper of the run that they are in.

use anyhow::Result;
use throughline_checks::Action;
use throughline_hosts::{Decision, Moment, Reply};
use throughline_runs::CurrentRun;
use throughline_runs::report::ConversationId;

use super::{Flow, Hook, path_of};

impl Hook<'_> {
    pub(super) fn tell_run_of_conversation(&self, run: &CurrentRun) -> Result<()> {
        let event = self.event;
        if event.subagent.is_some()
            || !matches!(event.moment, Moment::Prompt { .. } | Moment::Stop { .. })
        {
            return Ok(());
        }
        run.note_conversation(&ConversationId {
            program: self.host.program().to_owned(),
            id: event.session.clone(),
            transcript: event.transcript.as_ref().map(|stored| stored.path.clone()),
        })
    }
}

impl Flow<'_> {
    pub(super) fn tell_run_of_call(&self, actions: &[Action], reply: &Reply) -> Result<()> {
        let Some(run) = self.run else { return Ok(()) };
        let redacted = |step: &str| self.project.redactor.redact(step).into_owned();
        let step = describe(actions);
        if !matches!(reply.decision, Some(Decision::Deny(_))) {
            return step.map_or(Ok(()), |step| run.note_step(&redacted(&step)));
        }
        let read = || Some(format!("read {}", path_of(actions.first()?)?.display()));
        run.note_block(&redacted(&step.or_else(read).unwrap_or_default()))
    }
}

/// A step that may have an effect, as the next run is told of it.
fn describe(actions: &[Action]) -> Option<String> {
    actions.iter().find_map(|action| match action {
        Action::Shell { command, .. } => Some(command.clone()),
        Action::Read { .. } => None,
        other => Some(format!("edit {}", path_of(other)?.display())),
    })
}
