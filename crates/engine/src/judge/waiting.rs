//! What is kept with a typed turn until the judge has read it.

use anyhow::Result;
use throughline_base::Origin;
use throughline_base::text::{squeeze, without_briefs};
use throughline_rules::Turn;
use throughline_store::judge::Urgency;

use crate::Project;

/// Enough for the question that "yes, always" answers.
const ENDING_BYTES: usize = 240;

/// How the agent's reply ends, in the form that may be stored.
pub(crate) fn reply_ending(project: &Project, reply: &str) -> String {
    let reply = squeeze(&project.clean(&without_briefs(reply)));
    match reply.ceil_char_boundary(reply.len().saturating_sub(ENDING_BYTES)) {
        0 => reply,
        start => format!("…{}", &reply[start..]),
    }
}

/// For the turn that was just stored. With the judge on, it joins the queue.
pub(crate) fn describe_heard(project: &Project, turn: &Turn) -> Result<()> {
    if turn.origin != Origin::Typed {
        return Ok(());
    }
    let urgency =
        if project.settings.judge.is_on() { Urgency::WithNextBatch } else { Urgency::OnRequest };
    project.store.describe_new_turn(&project.store.take_reply(&project.id, &turn.session)?, urgency)
}

/// For a turn of history that was just stored, which waits until the user asks.
pub(crate) fn describe_learned(project: &Project, ending: &str) -> Result<()> {
    project.store.describe_new_turn(ending, Urgency::OnRequest)
}
