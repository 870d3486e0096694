//! The `handoff` command: shortening a copy of a conversation.

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use throughline_context::Conversation;
use throughline_context::handoff::{HandoffError, Kept, Tail};
use throughline_context::wire::{self, Body, Dialect};

use super::Subject;
use super::handoff::{HandoffOptions, Handoffs, crowding};
use super::inspect::in_host;
use super::meter::Meter;
use super::source::Source;
use crate::Project;

/// A conversation after a handoff.
#[derive(Debug, Serialize)]
pub struct Shortened {
    pub messages: Vec<Box<RawValue>>,
    pub dialect: Dialect,
    /// The handoff's text. `None` if the history was left as it is, being shorter than that.
    pub text: Option<String>,
    pub window: u64,
    pub tokens_before: u64,
    pub tokens_after: u64,
    pub kept: Option<Kept>,
    pub warning: Option<String>,
}

/// Hands a conversation off whatever its occupancy.
pub fn shorten(project: &Project, source: &Source, given_window: Option<u64>) -> Result<Shortened> {
    let subject = Subject { given_window, ..Subject::default() };
    match source {
        Source::Messages { json, written, conversation } => {
            let written: Vec<&str> = written.iter().map(String::as_str).collect();
            shorten_body(project, &subject, Body::new(json)?, &written, conversation)
        }
        Source::Transcript(stored) => {
            let handoffs = Handoffs::new(project);
            let conversation = handoffs.read(&*stored.transcript)?;
            let fill = conversation.fill();
            let subject = in_host(project, stored.host, subject, &fill)?;
            let handoff = match handoffs.plan(&subject, &conversation, &HandoffOptions::default()) {
                // No result will be added to a copy of a transcript, so its open calls can be quoted.
                Err(error) if error.downcast_ref() == Some(&HandoffError::Unanswered) => {
                    let options =
                        HandoffOptions { tail: Tail::Host(&[]), ..HandoffOptions::default() };
                    handoffs.plan(&subject, &conversation, &options)?
                }
                planned => planned?,
            };
            let dialect = stored.host.dialect();
            let messages = wire::written(&conversation, &handoff.cut, dialect);
            let messages = messages.iter().map(to_raw_value).collect::<Result<_, _>>()?;
            Ok(Shortened::new(messages, dialect, handoff))
        }
        Source::Recorded(record) => bail!("conversation {} left no transcript", record.id),
    }
}

fn shorten_body(
    project: &Project,
    subject: &Subject,
    body: Body,
    written: &[&str],
    conversation: &Conversation,
) -> Result<Shortened> {
    let before = Meter::new(project).reading(subject, &conversation.fill())?;
    let handoff =
        match Handoffs::new(project).plan(subject, conversation, &HandoffOptions::default()) {
            Err(error) if error.downcast_ref().is_some_and(HandoffError::is_too_early) => None,
            planned => Some(planned?).filter(|handoff| handoff.tokens_after < before.tokens),
        };
    if let Some((messages, handoff)) =
        handoff.and_then(|handoff| Some((body.shortened(&handoff.cut, written)?, handoff)))
    {
        return Ok(Shortened::new(raw(&messages)?, body.dialect(), handoff));
    }
    Ok(Shortened {
        messages: raw(written)?,
        dialect: body.dialect(),
        text: None,
        window: before.window.tokens,
        tokens_before: before.tokens,
        tokens_after: before.tokens,
        kept: None,
        warning: crowding(before.gate, conversation.prefix()),
    })
}

fn raw(messages: &[impl AsRef<str>]) -> serde_json::Result<Vec<Box<RawValue>>> {
    messages.iter().map(|text| RawValue::from_string(text.as_ref().to_owned())).collect()
}

impl Shortened {
    fn new(messages: Vec<Box<RawValue>>, dialect: Dialect, handoff: super::Handoff) -> Self {
        Self {
            messages,
            dialect,
            text: Some(handoff.cut.text),
            window: handoff.before.window.tokens,
            tokens_before: handoff.before.tokens,
            tokens_after: handoff.tokens_after,
            kept: Some(handoff.kept),
            warning: handoff.warning,
        }
    }
}
