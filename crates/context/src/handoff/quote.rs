//! Putting other people's text into a handoff, so that it stays a quotation.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_base::text::{clip, head, quotable};

use crate::message::strings;
use crate::{Block, Role, ToolCall};

const LABEL_BYTES: usize = 80;

/// Cuts the middle out of texts that are too long, and says where the whole is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Clip {
    pub characters: usize,
    pub reference: String,
}

impl Clip {
    pub(super) fn new(characters: usize, reference: &str) -> Self {
        Self { characters, reference: reference.to_owned() }
    }

    pub(crate) fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let length = text.chars().count();
        if length <= self.characters {
            return Cow::Borrowed(text);
        }
        let offset =
            |characters| text.char_indices().nth(characters).map_or(text.len(), |(at, _)| at);
        let (left_out, head) = (length - self.characters, self.characters * 3 / 5);
        let (start, end) = (&text[..offset(head)], &text[offset(head + left_out)..]);
        let reference = &self.reference;
        format!("{start}\n[… {left_out} characters left out: expand {reference} …]\n{end}").into()
    }
}

/// Nothing for an empty body.
pub(super) fn section(title: &str, body: &str) -> String {
    match body.trim_end() {
        "" => String::new(),
        body => format!("\n## {title}\n{body}\n"),
    }
}

/// The text with a bar before each line, so that none can pass for a heading or the user's words.
pub(super) fn barred(text: &str) -> String {
    text.trim_end()
        .trim_start_matches(['\n', '\r'])
        .lines()
        .flat_map(|line| ["| ", line, "\n"])
        .collect()
}

/// The start of the text, on one line.
pub(super) fn line(text: &str, max_bytes: usize) -> String {
    let start = head(text, max_bytes * 4);
    clip(&quotable(start), max_bytes).into_owned()
}

/// Whose a block is, and all of its text.
pub(super) fn attributed(role: Role, block: &Block) -> (Cow<'_, str>, Cow<'_, str>) {
    let (speaker, text) = match block {
        Block::Call(call) => {
            return (format!("call {}", line(&call.name, 60)).into(), input(call).into());
        }
        Block::Result(result) => (if result.failed { "failed" } else { "result" }, &result.text),
        Block::Prompt { text, .. } => ("user", text),
        Block::Text(text) => (if role == Role::System { "system" } else { "agent" }, text),
        Block::Reasoning(text) => ("reasoning", text),
        Block::Summary(text) => ("summary", text),
        Block::Note(text) | Block::Brief(text) => ("note", text),
        Block::Media(text) | Block::Unknown(text) => ("other", text),
    };
    (speaker.into(), text.into())
}

pub(super) fn label(role: Role, block: &Block) -> String {
    let Block::Call(call) = block else {
        let (speaker, text) = attributed(role, block);
        return line(&format!("{speaker}: {}", line(&text, LABEL_BYTES)), LABEL_BYTES);
    };
    call_label(call)
}

pub(super) fn call_label(call: &ToolCall) -> String {
    let subject = match (call.paths().first(), call.command()) {
        // The end of a path says more than its start.
        (Some(path), _) => {
            path[path.ceil_char_boundary(path.len().saturating_sub(60))..].to_owned()
        }
        (None, Some(command)) => command,
        (None, None) => strings(&call.input).first().copied().unwrap_or_default().to_owned(),
    };
    line(&format!("{} {subject}", call.name), LABEL_BYTES)
}

pub(super) fn input(call: &ToolCall) -> String {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match &call.input {
        Value::Object(fields) => {
            let fields = fields.iter().map(|(name, value)| format!("{name}: {}", plain(value)));
            fields.collect::<Vec<_>>().join("\n")
        }
        other => plain(other),
    }
}
