//! One message, in terms that every host and API shares.
//!
//! Dropped steps are stored in this form, so a field's name never changes.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_base::{Origin, tokens};

/// What an API spends on marking out a message.
const MESSAGE_FRAME: u64 = 4;
/// What an API spends on marking out a tool call and its result, their ids included.
const CALL_FRAME: u64 = 110;
/// Providers scale an image down until it costs about this much.
const IMAGE: u64 = 1_600;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    System,
    /// Everything the model is given after the system prompt, tool results included.
    User,
    Assistant,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    pub blocks: Vec<Block>,
    /// The host's id. Assistant messages that share one are parts of a single reply.
    pub id: Option<String>,
    pub at: Option<Timestamp>,
    /// What the API reported for the request that this message answers.
    pub usage: Option<Usage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Block {
    /// What the agent was asked, by a person, a script or a parent agent.
    Prompt {
        text: String,
        origin: Origin,
    },
    /// The agent's own words, or a system prompt.
    Text(String),
    Reasoning(String),
    Call(ToolCall),
    Result(ToolResult),
    /// Text that the host put in the user's role: reminders, notifications, other hooks' output.
    Note(String),
    /// A brief or handoff of ours.
    Brief(String),
    /// The host's summary of earlier history.
    Summary(String),
    /// An image or other attachment, as the JSON it came in.
    Media(String),
    /// A block of a type we do not know, as the JSON it came in.
    Unknown(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// Empty for a command written in the reply's text, as in loops without tool calling.
    pub id: String,
    /// The host's own name for the tool.
    pub name: String,
    pub input: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolResult {
    /// The id of the call that this answers.
    pub call: String,
    pub text: String,
    pub failed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Everything the model read, cached or not.
    pub input: u64,
    pub output: u64,
}

impl Usage {
    /// The tokens in context once the reply is written.
    pub fn total(self) -> u64 {
        self.input.saturating_add(self.output)
    }
}

impl Message {
    pub fn new(role: Role, blocks: Vec<Block>) -> Self {
        Self { role, blocks, id: None, at: None, usage: None }
    }

    /// An estimate of the message's size.
    pub fn tokens(&self) -> u64 {
        MESSAGE_FRAME + self.blocks.iter().map(Block::tokens).sum::<u64>()
    }

    /// Whether this is a later part of the reply that `earlier` began.
    pub(crate) fn continues(&self, earlier: &Self) -> bool {
        let same_request = self.usage.zip(earlier.usage).is_none_or(|(a, b)| a.input == b.input);
        self.role == Role::Assistant && self.id.is_some() && self.id == earlier.id && same_request
    }

    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Call(call) => Some(call),
            _ => None,
        })
    }

    pub fn results(&self) -> impl Iterator<Item = &ToolResult> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Result(result) => Some(result),
            _ => None,
        })
    }

    pub fn prompts(&self) -> impl Iterator<Item = (&str, Origin)> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Prompt { text, origin } => Some((text.as_str(), *origin)),
            _ => None,
        })
    }
}

impl Block {
    /// An estimate of the block's size.
    pub fn tokens(&self) -> u64 {
        match self {
            Self::Prompt { text, .. }
            | Self::Result(ToolResult { text, .. })
            | Self::Text(text)
            | Self::Reasoning(text)
            | Self::Note(text)
            | Self::Brief(text)
            | Self::Summary(text)
            | Self::Unknown(text) => estimate(text),
            Self::Call(call) => {
                call.frame() + strings(&call.input).into_iter().map(estimate).sum::<u64>()
            }
            Self::Media(_) => IMAGE,
        }
    }
}

impl ToolCall {
    /// The tokens that the call costs beyond its text.
    pub(crate) fn frame(&self) -> u64 {
        if self.id.is_empty() { 0 } else { CALL_FRAME }
    }
}

pub(crate) fn estimate(text: &str) -> u64 {
    tokens::estimate(text) as u64
}

/// Every string value within `value`, in order.
pub(crate) fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
