//! The conversation that a command is about: in a file, or this project's latest.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;
use throughline_base::limits::PROXIED_BODY_BYTES;
use throughline_base::{Hint, files};
use throughline_context::Conversation;
use throughline_context::wire::Body;
use throughline_hosts::Stored;

use super::ConversationRecord;
use super::meter::Meter;
use crate::{Project, hosts};

pub enum Source {
    Transcript(Stored),
    /// A request body, a message array, or a chat log as an array.
    Messages {
        json: Value,
        conversation: Conversation,
    },
    /// One that left no transcript, of which only the figures are known.
    Recorded(ConversationRecord),
}

impl Source {
    /// The latest conversation in a file. Only OpenCode's database holds several.
    pub fn open(path: &Path) -> Result<Self> {
        let latest = Self::all_in(path)?.into_iter().next();
        latest.with_context(|| format!("{} holds no conversation", path.display()))
    }

    pub(super) fn all_in(path: &Path) -> Result<Vec<Self>> {
        ensure!(!path.is_dir(), "{} is a folder, not a transcript", path.display());
        if let Some(stored) = Stored::open(path)? {
            return Ok(stored.into_iter().map(Self::Transcript).collect());
        }
        let json = read_messages(path).hint(
            "give a host's transcript, or an Anthropic or OpenAI message array or request body",
        )?;
        let conversation = Body::new(&json).and_then(Body::conversation);
        let conversation =
            conversation.with_context(|| format!("cannot read {}", path.display()))?;
        Ok(vec![Self::Messages { json, conversation }])
    }
}

/// One JSON document, or a message on each line.
fn read_messages(path: &Path) -> Result<Value> {
    let name = path.display();
    if fs_err::metadata(path)?.len() > PROXIED_BODY_BYTES as u64 {
        bail!("{name} is over the limit of {} MiB for a message array", PROXIED_BODY_BYTES >> 20);
    }
    let text = files::read_text(path)?;
    let mut values = Vec::new();
    for value in serde_json::Deserializer::from_str(&text).into_iter::<Value>() {
        match value {
            Ok(value) => values.push(value),
            // A log that is still growing ends in half a line.
            Err(error) if error.is_eof() && !values.is_empty() && !text.ends_with('\n') => break,
            Err(error) => {
                let place = format!("{name}:{}", error.line());
                return Err(error).context(place);
            }
        }
    }
    ensure!(!values.is_empty(), "{name} is empty");
    let is_document = values.len() == 1 && values[0].get("role").is_none();
    Ok(if is_document { values.swap_remove(0) } else { values.into() })
}

/// The project's most recent conversation, in any host or through the proxy.
pub fn latest_conversation(project: &Project) -> Result<Source> {
    let recorded = Meter::new(project).conversations(1)?.pop();
    let stored = hosts::histories(project).conversations.into_iter().next();
    match (recorded, stored) {
        (Some(record), Some(stored)) if stored.modified() > Some(record.updated_at) => {
            Ok(Source::Transcript(stored))
        }
        (Some(record), _) => match record.transcript.as_deref().filter(|path| path.is_file()) {
            Some(path) => Source::open(path),
            None => Ok(Source::Recorded(record)),
        },
        (None, Some(stored)) => Ok(Source::Transcript(stored)),
        (None, None) => Err(anyhow!("this project has no conversation yet")
            .hint("name a transcript or a message array: `throughline context FILE`")),
    }
}
