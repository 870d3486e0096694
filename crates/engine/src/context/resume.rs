//! Going on with a conversation in a fresh one.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use serde::Serialize;
use throughline_base::Hint;
use throughline_context::handoff::{HandoffError, Tail};
use throughline_hosts::{Host, Stored};

use super::handoff::{HandoffOptions, Handoffs};
use super::{Source, Subject};
use crate::{Project, hosts};

/// Linux takes at most 128 KiB in one argument.
const PROMPT_BYTES: usize = 120_000;
/// Each is tried in turn until the prompt is short enough.
const ROOMS: [u64; 3] = [32_000, 16_000, 8_000];

/// The prompt that opens the fresh conversation, and the one that it stands for.
#[derive(Clone, Debug, Serialize)]
pub struct Resumption {
    pub prompt: String,
    pub conversation: String,
    pub host: Host,
    pub transcript: PathBuf,
    /// Where it was working.
    #[serde(skip)]
    pub folder: Option<PathBuf>,
}

/// Hands off the transcript in `source`, or else the project's latest one that holds a task.
pub fn resume(project: &Project, source: Option<&Source>) -> Result<Resumption> {
    match source {
        Some(Source::Transcript(stored)) => return resume_stored(project, stored),
        Some(_) => {
            bail!("only a host's transcript can be resumed; `handoff` shortens a message array")
        }
        None => {}
    }
    for stored in &hosts::histories(project).conversations {
        match resume_stored(project, stored) {
            Err(error) if error.downcast_ref() == Some(&HandoffError::NoTask) => {}
            resumed => return resumed,
        }
    }
    Err(anyhow!("this project has no conversation to resume")
        .hint("name a transcript: `throughline resume FILE`"))
}

fn resume_stored(project: &Project, stored: &Stored) -> Result<Resumption> {
    let handoffs = Handoffs::new(project);
    let conversation = handoffs.read(&*stored.transcript)?;
    let subject =
        Subject { id: &conversation.session.id, host: stored.host.name(), ..Subject::default() };
    for room in ROOMS {
        let options = HandoffOptions {
            tail: Tail::Host(&[]),
            most_tokens: Some(room),
            resumes: true,
            ..HandoffOptions::default()
        };
        let prompt = handoffs.plan(&subject, &conversation, &options)?.cut.text;
        if prompt.len() <= PROMPT_BYTES {
            return Ok(Resumption {
                // No argument can hold a NUL.
                prompt: prompt.replace('\0', " "),
                conversation: conversation.session.id.clone(),
                host: stored.host,
                transcript: stored.path.clone(),
                folder: conversation.session.cwd.clone(),
            });
        }
    }
    bail!("the handoff is too long to pass to a host")
}
