//! Request bodies and message arrays of the Anthropic Messages, OpenAI Chat and Responses APIs.
//!
//! The three differ in their blocks and items but never use one name for two things, so a single
//! reader serves them all. Message `n` of the conversation is always element `n` of the array.

mod apply;
mod read;
mod text_loop;
mod write;

use serde::Serialize;
use serde_json::Value;

pub use self::read::usage;
pub use self::write::written;
use crate::message::estimate;
use crate::{Conversation, Message, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dialect {
    Anthropic,
    OpenaiChat,
    OpenaiResponses,
}

impl Dialect {
    pub const ALL: [Self; 3] = [Self::Anthropic, Self::OpenaiChat, Self::OpenaiResponses];

    pub fn name(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::OpenaiChat => "openai-chat",
            Self::OpenaiResponses => "openai-responses",
        }
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum WireError {
    #[error("expected an array of messages, or an object with `messages` or `input`")]
    NoMessages,
    #[error("message {number} {fault}")]
    BadMessage { number: usize, fault: &'static str },
}

/// The messages of a request body, or a bare array of them.
#[derive(Clone, Copy, Debug)]
pub struct Body<'a> {
    root: &'a Value,
    messages: &'a [Value],
}

impl<'a> Body<'a> {
    pub fn new(root: &'a Value) -> Result<Self, WireError> {
        let messages = match root.get("messages").or(root.get("input")).unwrap_or(root) {
            Value::Array(messages) => messages.as_slice(),
            // The Responses API takes a lone prompt as a string.
            prompt @ Value::String(_) if root.get("input").is_some() => {
                std::slice::from_ref(prompt)
            }
            _ => return Err(WireError::NoMessages),
        };
        Ok(Self { root, messages })
    }

    /// A body whose messages were parsed apart from its other fields.
    pub fn from_parts(root: &'a Value, messages: &'a [Value]) -> Self {
        Self { root, messages }
    }

    pub fn messages(self) -> &'a [Value] {
        self.messages
    }

    /// Plain text messages are valid in every dialect, and count as OpenAI Chat.
    pub fn dialect(self) -> Dialect {
        let mut parts = self.messages.iter().flat_map(parts).map(kind);
        let is_item = |message: &Value| !matches!(kind(message), "" | "message");
        if self.root.get("input").is_some()
            || self.messages.iter().any(is_item)
            || parts.clone().any(|kind| kind.starts_with("input_") || kind == "output_text")
        {
            Dialect::OpenaiResponses
        } else if self.root.get("system").is_some()
            || parts.any(|kind| matches!(kind, "tool_use" | "tool_result" | "thinking" | "image"))
        {
            Dialect::Anthropic
        } else {
            Dialect::OpenaiChat
        }
    }

    pub fn conversation(self) -> Result<Conversation, WireError> {
        self.conversation_from(0)
    }

    /// The conversation, perhaps with blanks for the messages between the system prompt and `start`,
    /// whose reading would take longer than all else that the proxy does.
    pub fn conversation_from(self, start: usize) -> Result<Conversation, WireError> {
        let system_prompt = self.messages.iter().take_while(|message| is_system(message)).count();
        let read = |(index, message)| {
            if (system_prompt..start).contains(&index) {
                return Ok(Message::new(Role::User, Vec::new()));
            }
            read::message(message)
                .map_err(|fault| WireError::BadMessage { number: index + 1, fault })
        };
        let mut messages =
            self.messages.iter().enumerate().map(read).collect::<Result<Vec<_>, _>>()?;
        // Without tool calls, only the whole history shows whether the user's role holds output.
        if start > system_prompt && messages.iter().all(|message| message.calls().next().is_none())
        {
            return self.conversation();
        }
        text_loop::recognise(&mut messages);
        let fixed = ["system", "instructions", "tools", "functions"];
        let preamble =
            fixed.iter().filter_map(|name| self.root.get(name)).map(|value| match value {
                Value::String(text) => estimate(text),
                other => estimate(&other.to_string()),
            });
        let logged = || {
            self.messages
                .iter()
                .rev()
                .find_map(|m| m.get("model").or(m.pointer("/extra/response/model")))
        };
        Ok(Conversation {
            model: self
                .root
                .get("model")
                .or_else(logged)
                .and_then(Value::as_str)
                .map(str::to_owned),
            preamble: preamble.sum(),
            messages,
            signs_reasoning: self.messages.iter().flat_map(read::reasoning_parts).any(is_signed),
            ..Conversation::default()
        })
    }
}

pub fn is_system(message: &Value) -> bool {
    matches!(read::role(message), Some("system" | "developer"))
        || kind(message) == "additional_tools"
}

/// The `type` of a block or item.
fn kind(value: &Value) -> &str {
    value["type"].as_str().unwrap_or_default()
}

fn parts(message: &Value) -> &[Value] {
    message["content"].as_array().map_or(&[], Vec::as_slice)
}

/// Whether a block or detail is Claude's reasoning, in Anthropic's dialect or a gateway's.
fn is_signed(part: &Value) -> bool {
    matches!(kind(part), "thinking" | "redacted_thinking")
        || part["format"].as_str().is_some_and(|format| format.starts_with("anthropic"))
}

/// Whether a block or item holds an encoded image or file, which is not read as text.
fn holds_media(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(holds_media),
        Value::Object(fields) => {
            let is_data_url = |text: &str| text.starts_with("data:") && text.contains(";base64,");
            matches!(kind(value), "base64" | "image_generation_call" | "computer_screenshot")
                || ["url", "image_url", "file_data"]
                    .iter()
                    .any(|it| value[it].as_str().is_some_and(is_data_url))
                || fields.values().any(holds_media)
        }
        _ => false,
    }
}

fn is_media(part: &Value) -> bool {
    matches!(
        kind(part),
        "image" | "document" | "image_url" | "file" | "input_audio" | "input_image" | "input_file"
    )
}
