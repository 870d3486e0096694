//! The messages in Claude Code's context, as it gives them to a mod.

use serde::Deserialize;
use serde_json::Value;
use throughline_base::Origin;
use throughline_context::{Block, Message, Role, ToolCall, ToolResult, user_blocks};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Held {
    role: Speaker,
    text: String,
    tool_uses: Vec<ToolUse>,
    #[serde(default)]
    tool_results: Vec<ToolOutcome>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Speaker {
    User,
    Assistant,
}

#[derive(Deserialize)]
struct ToolUse {
    tool_use_id: String,
    tool: String,
    input: Value,
}

#[derive(Deserialize)]
struct ToolOutcome {
    tool_use_id: String,
    text: String,
    #[serde(default, rename = "isError")]
    is_error: bool,
}

impl Held {
    pub(super) fn into_message(self, origin: Origin) -> Message {
        match self.role {
            Speaker::User => {
                let results = self.tool_results.into_iter().map(|result| {
                    let ToolOutcome { tool_use_id: call, text, is_error: failed } = result;
                    Block::Result(ToolResult { call, text, failed })
                });
                Message::new(Role::User, results.chain(user_blocks(&self.text, origin)).collect())
            }
            // Reasoning comes as a message of its own, with its text withheld.
            Speaker::Assistant if self.text.is_empty() && self.tool_uses.is_empty() => {
                Message::new(Role::Assistant, vec![Block::Reasoning(String::new())])
            }
            Speaker::Assistant => {
                let text = (!self.text.is_empty()).then_some(Block::Text(self.text));
                let calls = self.tool_uses.into_iter().map(|call| {
                    let ToolUse { tool_use_id: id, tool: name, input } = call;
                    Block::Call(ToolCall { id, name, input })
                });
                Message::new(Role::Assistant, text.into_iter().chain(calls).collect())
            }
        }
    }
}
