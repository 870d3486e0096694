//! What the proxy changes in a history.

use std::borrow::Cow;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use throughline_base::json;
use throughline_context::handoff::Cut;
use throughline_context::wire::Dialect;

use super::request::Request;

/// The result depends only on the edits and the messages, so while a history only grows, each
/// forwarded request is a prefix of the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Edits {
    pub cut: Option<Arc<Cut>>,
    /// Those given since the cut.
    pub briefs: Vec<Brief>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Brief {
    /// The index of the message that it goes with.
    pub message: usize,
    pub text: String,
}

impl Edits {
    pub(super) fn is_empty(&self) -> bool {
        self.cut.is_none() && self.briefs.is_empty()
    }

    /// The edits of a request that leaves out the first `held` messages, which the provider holds.
    pub(super) fn after(&self, held: usize) -> Self {
        let moved = |brief: &Brief| {
            Some(Brief { message: brief.message.checked_sub(held)?, text: brief.text.clone() })
        };
        Self {
            cut: if held == 0 { self.cut.clone() } else { None },
            briefs: self.briefs.iter().filter_map(moved).collect(),
        }
    }

    /// The edited body, or `None` if there is nothing to change.
    pub(super) fn apply(&self, request: &Request) -> Result<Option<Vec<u8>>> {
        if self.is_empty() {
            return Ok(None);
        }
        let planned_for = self.cut.as_ref().map_or(0, |cut| cut.planned_for);
        let written = request.written();
        let mut messages: Vec<Cow<str>> = Vec::new();
        if let Some(cut) = &self.cut {
            messages = request
                .body()
                .cut_down(cut, &written)
                .context("its history is shorter than its cut")?;
        }
        for (index, (message, as_written)) in
            request.messages().iter().zip(written).enumerate().skip(planned_for)
        {
            match self.briefs.iter().find(|brief| brief.message == index) {
                None => messages.push(as_written.into()),
                Some(brief) => match brief.within(message, request.dialect) {
                    Some(briefed) => messages.push(json::rewritten(as_written, &briefed)),
                    None => {
                        let own = json!({ "role": "user", "content": brief.text });
                        messages.extend([as_written.into(), own.to_string().into()]);
                    }
                },
            }
        }
        request.with_messages(&messages).map(Some)
    }
}

impl Brief {
    /// A user's message with the brief first in its text. Some servers refuse two user messages in
    /// a row, and a text reads the same whether the client sends it as a string or as a block.
    fn within(&self, message: &Value, dialect: Dialect) -> Option<Value> {
        let mut message = message.clone();
        let content = match &mut message {
            prompt @ Value::String(_) => prompt,
            other if other["role"] == "user" => other.get_mut("content")?,
            _ => return None,
        };
        let is_text = |part: &Value| part["text"].is_string();
        let text = match content {
            Value::Array(parts) if !parts.iter().any(is_text) => {
                let kind = if dialect == Dialect::OpenaiResponses { "input_text" } else { "text" };
                parts.push(json!({ "type": kind, "text": self.text }));
                return Some(message);
            }
            Value::Array(parts) => parts.iter_mut().find(|part| is_text(part))?.get_mut("text")?,
            text => text,
        };
        *text = format!("{}\n\n{}", self.text, text.as_str()?).into();
        Some(message)
    }
}
