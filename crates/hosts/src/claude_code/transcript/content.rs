//! A message's content: a string, or a list of Anthropic content blocks.

use std::fmt;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Result, Value};
use throughline_context::{Block, ToolCall, ToolResult};

use crate::transcript::Detail;

pub(super) enum Content<'a> {
    Text(String),
    Parts(Vec<Part<'a>>),
}

#[derive(Deserialize, Serialize)]
pub(super) struct Part<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing)]
    thinking: Option<&'a RawValue>,
    #[serde(skip_serializing)]
    id: Option<String>,
    #[serde(skip_serializing)]
    name: Option<String>,
    #[serde(skip_serializing)]
    input: Option<Value>,
    #[serde(skip_serializing)]
    tool_use_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_name: Option<String>,
    #[serde(skip_serializing)]
    is_error: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<&'a RawValue>,
}

impl Content<'_> {
    /// `from_text` says whose any plain text is.
    pub(super) fn into_blocks(
        self,
        detail: Detail,
        from_text: &dyn Fn(String) -> Vec<Block>,
    ) -> Result<Vec<Block>> {
        let parts = match self {
            Self::Text(text) => return Ok(from_text(text)),
            Self::Parts(parts) => parts,
        };
        let mut blocks = Vec::with_capacity(parts.len());
        for part in parts {
            match part.kind {
                "text" => blocks.extend(from_text(part.text.unwrap_or_default())),
                kind if kind.ends_with("tool_use") => blocks.push(Block::Call(ToolCall {
                    id: part.id.unwrap_or_default(),
                    name: part.name.unwrap_or_default(),
                    input: part.input.unwrap_or_default(),
                })),
                kind if kind.ends_with("tool_result") => blocks.extend(part.into_result(detail)?),
                _ if detail == Detail::Outline => {}
                "tool_reference" => blocks.extend(part.tool_name.map(Block::Text)),
                "thinking" | "redacted_thinking" => {
                    let text = part.thinking.map(|raw| serde_json::from_str(raw.get()));
                    blocks.push(Block::Reasoning(text.transpose()?.unwrap_or_default()));
                }
                "image" | "document" => blocks.push(Block::Media(serde_json::to_string(&part)?)),
                _ => blocks.push(Block::Unknown(serde_json::to_string(&part)?)),
            }
        }
        Ok(blocks)
    }
}

impl Part<'_> {
    /// The result, followed by any images in it.
    fn into_result(self, detail: Detail) -> Result<Vec<Block>> {
        let failed = self.is_error.unwrap_or(false);
        let inner = match self.content {
            _ if !failed && detail == Detail::Outline => Vec::new(),
            None => Vec::new(),
            Some(raw) if self.kind == "tool_result" => serde_json::from_str::<Content>(raw.get())?
                .into_blocks(detail, &|text| vec![Block::Text(text)])?,
            // Each server-side tool has a result of its own shape.
            Some(raw) if raw.get().contains(r#""type":"base64""#) => {
                vec![Block::Media(raw.get().to_owned())]
            }
            Some(raw) => vec![Block::Text(raw.get().to_owned())],
        };
        let (mut texts, mut blocks) = (Vec::new(), Vec::new());
        for block in inner {
            match block {
                Block::Text(text) => texts.push(text),
                other => blocks.push(other),
            }
        }
        let call = self.tool_use_id.unwrap_or_default();
        blocks.insert(0, Block::Result(ToolResult { call, text: texts.join("\n"), failed }));
        Ok(blocks)
    }
}

// An untagged enum would buffer the whole value, which rules out borrowing raw JSON.
impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("text or a list of content blocks")
    }

    fn visit_str<E>(self, text: &str) -> std::result::Result<Self::Value, E> {
        Ok(Content::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, parts: A) -> std::result::Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(parts)).map(Content::Parts)
    }
}
