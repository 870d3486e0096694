//! A request body, as values to read and as the bytes to send on.

use std::borrow::Cow;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use throughline_context::wire::{Body, Dialect};

use super::held::stands_for_more;
use super::recent::{History, Recent};
use super::scan::{self, Scanned};

pub(super) struct Request<'a> {
    pub dialect: Dialect,
    pub history: History,
    /// Whether a message stands for history that only the provider can read.
    pub has_references: bool,
    text: &'a str,
    /// Where the history starts in `text`.
    start: usize,
    fields: Value,
}

impl<'a> Request<'a> {
    pub(super) fn parse(dialect: Dialect, bytes: &'a [u8], recent: &Recent) -> Result<Self> {
        let text = str::from_utf8(bytes).context("its body is not UTF-8 text")?;
        let is_responses = dialect == Dialect::OpenaiResponses;
        let field = if is_responses { "input" } else { "messages" };
        let Scanned { fields, history, start } =
            scan::body(text, field, recent).context("its body is not JSON of the API's shape")?;
        // A request that builds on stored history need not add to it, and may be a lone prompt.
        let is_list = start.is_some_and(|start| text[start..].starts_with('['));
        ensure!(is_list || is_responses, "its body has no list of `messages`");
        let has_references = history.messages.iter().any(stands_for_more);
        let (start, fields) = (start.unwrap_or_default(), fields.into());
        Ok(Self { dialect, history, has_references, text, start, fields })
    }

    pub(super) fn body(&self) -> Body<'_> {
        Body::from_parts(&self.fields, self.messages())
    }

    pub(super) fn messages(&self) -> &[Value] {
        &self.history.messages
    }

    pub(super) fn field(&self, name: &str) -> &Value {
        &self.fields[name]
    }

    /// The text of each message, as the client wrote it.
    pub(super) fn written(&self) -> impl Iterator<Item = &str> {
        self.history.spans.iter().map(|span| &self.history.text[span.clone()])
    }

    /// The body with `messages` in the place of its own. Every other byte stays as it is.
    pub(super) fn with_messages(&self, messages: &[Cow<str>]) -> Result<Vec<u8>> {
        let first = self.history.spans.first().context("it has no messages")?;
        let before = &self.text[..self.start + first.start];
        let after = &self.text[self.start + self.history.text.len()..];
        let size: usize = messages.iter().map(|message| message.len() + 1).sum();
        let mut body = String::with_capacity(before.len() + size + after.len());
        body.push_str(before);
        for (index, message) in messages.iter().enumerate() {
            body.extend([if index == 0 { "" } else { "," }, message]);
        }
        body.push_str(after);
        Ok(body.into_bytes())
    }
}
