//! The conversation that a command is about: in a file, or this project's latest.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;
use serde_json::value::RawValue;
use throughline_base::limits::PROXIED_BODY_BYTES;
use throughline_base::{Hint, files, json};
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
        /// The text of each message.
        written: Vec<String>,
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
        let text = read_messages(path).hint(
            "give a host's transcript, or an Anthropic or OpenAI message array or request body",
        )?;
        let source = Self::of_json(&text).map_err(|error| {
            let place = match error.downcast_ref::<serde_json::Error>() {
                Some(fault) => format!("{}:{}", path.display(), fault.line()),
                None => format!("cannot read {}", path.display()),
            };
            error.context(place)
        })?;
        Ok(vec![source])
    }

    /// A request body or a message array.
    pub fn of_json(text: &str) -> Result<Self> {
        let json = json::read(text)?;
        let conversation = Body::new(&json)?.conversation()?;
        let fields = json::fields(text);
        let list = fields.get("messages").or(fields.get("input")).map_or(text, |it| it.get());
        // The Responses API takes a lone prompt as a string.
        let written = if list.starts_with('"') { vec![list] } else { json::elements(list) };
        Ok(Self::Messages {
            json,
            written: written.into_iter().map(str::to_owned).collect(),
            conversation,
        })
    }
}

/// One JSON document, or a message on each line, as one document with the same line numbers.
fn read_messages(path: &Path) -> Result<String> {
    let name = path.display();
    if fs_err::metadata(path)?.len() > PROXIED_BODY_BYTES as u64 {
        bail!("{name} is over the limit of {} MiB for a message array", PROXIED_BODY_BYTES >> 20);
    }
    let text = files::read_text(path)?;
    let mut stream = serde_json::Deserializer::from_str(&text).into_iter::<&RawValue>();
    let (mut values, mut start) = (Vec::new(), 0);
    while let Some(value) = stream.next() {
        match value {
            Ok(_) => {
                values.push(&text[start..stream.byte_offset()]);
                start = stream.byte_offset();
            }
            // A log that is still growing ends in half a line.
            Err(error) if error.is_eof() && !values.is_empty() && !text.ends_with('\n') => break,
            Err(error) => {
                let place = format!("{name}:{}", error.line());
                return Err(error).context(place);
            }
        }
    }
    ensure!(!values.is_empty(), "{name} is empty");
    let is_document = values.len() == 1 && !json::fields(values[0]).contains_key("role");
    Ok(if is_document { values[0].to_owned() } else { format!("[{}]", values.join(",")) })
}

/// The project's most recent conversation, in any host or through the proxy.
pub fn latest_conversation(project: &Project) -> Result<Source> {
    let recorded = Meter::new(project).latest()?;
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
