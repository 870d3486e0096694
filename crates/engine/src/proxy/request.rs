//! A request body, as values to read and as the bytes to send on.

use std::borrow::Cow;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use throughline_context::wire::{Body, Dialect};

pub(super) struct Request<'a> {
    pub dialect: Dialect,
    text: &'a str,
    root: Value,
}

impl<'a> Request<'a> {
    pub(super) fn parse(dialect: Dialect, bytes: &'a [u8]) -> Result<Self> {
        let text = str::from_utf8(bytes).context("its body is not UTF-8 text")?;
        let mut root: Value = serde_json::from_str(text).context("its body is not JSON")?;
        let fields = root.as_object_mut().context("its body is not a JSON object")?;
        if dialect == Dialect::OpenaiResponses {
            // A request that builds on stored history need not add to it.
            fields.entry("input").or_insert(Value::Array(Vec::new()));
        }
        Body::new(&root)?;
        Ok(Self { dialect, text, root })
    }

    pub(super) fn body(&self) -> Body<'_> {
        Body::new(&self.root).expect("it was checked on parsing")
    }

    pub(super) fn messages(&self) -> &[Value] {
        self.body().messages()
    }

    pub(super) fn field(&self, name: &str) -> &Value {
        &self.root[name]
    }

    /// The text of each message, as the client wrote it.
    pub(super) fn written_messages(&self) -> Result<Vec<&'a str>> {
        #[derive(Deserialize)]
        struct Fields<T> {
            #[serde(alias = "input")]
            messages: T,
        }
        let written = if self.field("input").is_string() {
            vec![serde_json::from_str::<Fields<&RawValue>>(self.text)?.messages]
        } else {
            serde_json::from_str::<Fields<Vec<&RawValue>>>(self.text)?.messages
        };
        Ok(written.into_iter().map(RawValue::get).collect())
    }

    /// The body with `messages` in the place of `written`. Every other byte stays as it is.
    pub(super) fn with_messages(&self, written: &[&str], messages: &[Cow<str>]) -> Result<Vec<u8>> {
        let offset = |part: &str| part.as_ptr().addr() - self.text.as_ptr().addr();
        let (first, last) = written.first().zip(written.last()).context("it has no messages")?;
        let (before, after) =
            (&self.text[..offset(first)], &self.text[offset(last) + last.len()..]);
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
