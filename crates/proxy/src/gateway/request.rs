//! A request body, as values to read and as the bytes to send on.

use std::borrow::Cow;
use std::collections::HashMap;

use anyhow::{Context, Result, bail};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use throughline_base::json;
use throughline_base::text::range_in;
use throughline_context::wire::{Body, Dialect};

pub(super) struct Request<'a> {
    pub dialect: Dialect,
    text: &'a str,
    /// Each message as it stands in `text`.
    written: Vec<&'a RawValue>,
    messages: Vec<Value>,
    /// All but the one with the messages.
    fields: Value,
}

impl<'a> Request<'a> {
    pub(super) fn parse(dialect: Dialect, bytes: &'a [u8]) -> Result<Self> {
        let text = str::from_utf8(bytes).context("its body is not UTF-8 text")?;
        Self::from_json(dialect, text).context("its body is not JSON of the API's shape")
    }

    fn from_json(dialect: Dialect, text: &'a str) -> Result<Self> {
        let mut raw: HashMap<String, &RawValue> = serde_json::from_str(text)?;
        let is_responses = dialect == Dialect::OpenaiResponses;
        let written = match raw.remove(if is_responses { "input" } else { "messages" }) {
            Some(list) if list.get().starts_with('[') => serde_json::from_str(list.get())?,
            // A request that builds on stored history need not add to it, and may be a lone prompt.
            Some(prompt) if is_responses && prompt.get().starts_with('"') => vec![prompt],
            None if is_responses => Vec::new(),
            _ => bail!("it has no list of messages"),
        };
        let messages = written.iter().map(|message| json::read(message.get()));
        let messages = messages.collect::<Result<_, _>>()?;
        let fields = raw.into_iter().map(|(name, value)| Ok((name, json::read(value.get())?)));
        let fields = fields.collect::<Result<Map<_, _>>>()?.into();
        Ok(Self { dialect, text, written, messages, fields })
    }

    pub(super) fn body(&self) -> Body<'_> {
        Body::from_parts(&self.fields, &self.messages)
    }

    pub(super) fn messages(&self) -> &[Value] {
        &self.messages
    }

    pub(super) fn field(&self, name: &str) -> &Value {
        &self.fields[name]
    }

    /// The text of each message, as the client wrote it.
    pub(super) fn written(&self) -> Vec<&'a str> {
        self.written.iter().map(|message| message.get()).collect()
    }

    /// The body with `messages` in the place of its own. Every other byte stays as it is.
    pub(super) fn with_messages(&self, messages: &[Cow<str>]) -> Result<Vec<u8>> {
        let (first, last) =
            self.written.first().zip(self.written.last()).context("it has no messages")?;
        let before = &self.text[..range_in(self.text, first.get()).start];
        let after = &self.text[range_in(self.text, last.get()).end..];
        Ok([before, &messages.join(","), after].concat().into_bytes())
    }
}
