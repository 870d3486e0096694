//! A handed-off transcript as API messages. A transcript has no wire form of its own to keep.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::Dialect;
use crate::handoff::Cut;
use crate::{Block, Conversation, Message, Role};

/// The handoff and the kept messages, for the Responses API or else for Anthropic's.
pub fn written(conversation: &Conversation, cut: &Cut, dialect: Dialect) -> Vec<Value> {
    let opening = Message::new(Role::User, vec![Block::Brief(cut.text.clone())]);
    let kept = conversation.messages.get(cut.index..).unwrap_or_default();
    // An interrupted call has no result, and a server-side one is answered within its reply.
    let given = kept.iter().filter(|message| message.role == Role::User);
    let answered: HashSet<&str> =
        given.flat_map(Message::results).map(|result| &*result.call).collect();
    let under_way = kept.last().into_iter().flat_map(Message::calls).map(|call| &*call.id);
    let called = kept.iter().flat_map(Message::calls).map(|call| &*call.id);
    let paired: HashSet<&str> =
        called.filter(|id| answered.contains(id)).chain(under_way).collect();

    let mut messages: Vec<Value> = Vec::new();
    for message in [&opening].into_iter().chain(kept) {
        let role = if message.role == Role::Assistant { "assistant" } else { "user" };
        let may_be_clipped = role == "user" && !std::ptr::eq(message, &opening);
        let clip = if may_be_clipped { cut.clip.as_ref() } else { None };
        let fitted =
            |text: &str| clip.map_or_else(|| text.to_owned(), |clip| clip.apply(text).into());
        for part in message.blocks.iter().filter_map(|block| part(block, &paired, &fitted)) {
            match dialect {
                Dialect::OpenaiResponses => messages.push(item(role, part)),
                _ => append(&mut messages, role, part),
            }
        }
    }
    messages
}

/// An Anthropic content block. Reasoning is bound to the history that was cut, and is left out.
fn part(block: &Block, paired: &HashSet<&str>, fitted: &dyn Fn(&str) -> String) -> Option<Value> {
    let text = match block {
        Block::Call(call) if paired.contains(&*call.id) => {
            return Some(
                json!({"type": "tool_use", "id": call.id, "name": call.name, "input": call.input}),
            );
        }
        Block::Result(result) if paired.contains(&*result.call) => {
            return Some(json!({
                "type": "tool_result",
                "tool_use_id": result.call,
                "content": fitted(&result.text),
                "is_error": result.failed,
            }));
        }
        Block::Media(json) => return serde_json::from_str(json).ok(),
        Block::Call(_) | Block::Reasoning(_) | Block::Unknown(_) | Block::Summary(_) => {
            return None;
        }
        Block::Result(result) => &result.text,
        Block::Prompt { text, .. } | Block::Text(text) | Block::Note(text) | Block::Brief(text) => {
            text
        }
    };
    (!text.trim().is_empty()).then(|| json!({"type": "text", "text": fitted(text)}))
}

/// Roles alternate, and results come first in their message.
fn append(messages: &mut Vec<Value>, role: &str, part: Value) {
    let last = messages.last_mut().filter(|last| last["role"] == role);
    match last.and_then(|last| last["content"].as_array_mut()) {
        Some(parts) if part["type"] == "tool_result" => {
            parts.insert(parts.partition_point(|part| part["type"] == "tool_result"), part);
        }
        Some(parts) => parts.push(part),
        None => messages.push(json!({"role": role, "content": [part]})),
    }
}

fn item(role: &str, part: Value) -> Value {
    match super::kind(&part) {
        "tool_use" => {
            let arguments = part["input"].to_string();
            json!({"type": "function_call", "call_id": part["id"], "name": part["name"], "arguments": arguments})
        }
        "tool_result" => {
            json!({"type": "function_call_output", "call_id": part["tool_use_id"], "output": part["content"]})
        }
        "text" => json!({"role": role, "content": part["text"]}),
        _ => json!({"role": role, "content": [part]}),
    }
}
