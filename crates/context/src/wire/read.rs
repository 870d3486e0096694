//! One element of a message array, as a [`Message`].

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::Value;
use throughline_base::{Origin, json, time};

use super::{holds_media, is_media, is_signed, kind, parts};
use crate::message::strings;
use crate::{Block, Message, Role, ToolCall, ToolResult, Usage, user_blocks};

pub(super) fn message(value: &Value) -> Result<Message, &'static str> {
    let (role, blocks) = match (value, role(value)) {
        (Value::String(prompt), _) => (Role::User, user_blocks(prompt, Origin::Api)),
        _ if kind(value) == "additional_tools" => {
            (Role::System, vec![Block::Unknown(value.to_string())])
        }
        (_, Some("system" | "developer")) => (Role::System, content(value, Role::System)?),
        (_, Some("user")) => (Role::User, content(value, Role::User)?),
        (_, Some("assistant")) => (Role::Assistant, reply(value)?),
        (_, Some("tool")) => (Role::User, output(text(value, "tool_call_id"), &value["content"])),
        (_, Some("function")) => (Role::User, output(text(value, "name"), &value["content"])),
        (_, Some(_)) => (Role::User, vec![Block::Unknown(value.to_string())]),
        (_, None) => item(value)?,
    };
    // Logs of loops often keep the response's usage beside the reply.
    let reported = value.get("usage").or(value.pointer("/extra/response/usage"));
    Ok(Message {
        at: value.get("at").and_then(moment),
        usage: if role == Role::Assistant { reported.and_then(usage) } else { None },
        ..Message::new(role, blocks)
    })
}

/// A log that a person wrote may have its roles in any letter case.
pub(super) fn role(message: &Value) -> Option<&str> {
    const KNOWN: [&str; 6] = ["system", "developer", "user", "assistant", "tool", "function"];
    let given = message["role"].as_str()?.trim();
    KNOWN.into_iter().find(|role| role.eq_ignore_ascii_case(given)).or(Some(given))
}

/// A handoff gives its dates in UTC, so a time with no offset keeps its digits there.
fn moment(at: &Value) -> Option<Timestamp> {
    time::parse(at.as_str().unwrap_or(&at.to_string()).trim(), || TimeZone::UTC)
}

/// The `usage` object of any of the three APIs. `None` if it reports no input.
pub fn usage(reported: &Value) -> Option<Usage> {
    // Iterations for an advisor or a compaction have contexts of their own.
    let mut iterations = reported["iterations"].as_array().into_iter().flatten();
    let last = iterations.rfind(|usage| matches!(kind(usage), "" | "message")).unwrap_or(reported);
    let sum = |names: &[&str]| {
        names.iter().filter_map(|&name| last[name].as_u64()).fold(0, u64::saturating_add)
    };
    let input = last["prompt_tokens"].as_u64().unwrap_or_else(|| {
        sum(&["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"])
    });
    let output = last["completion_tokens"].as_u64().unwrap_or_else(|| sum(&["output_tokens"]));
    (input > 0).then_some(Usage { input, output })
}

/// An item of the Responses API that is not a message.
fn item(value: &Value) -> Result<(Role, Vec<Block>), &'static str> {
    let id = text(value, "call_id");
    Ok(match kind(value) {
        "" if value.get("id").is_none() => return Err("has neither a `role` nor a `type`"),
        "message" => return Err("has no `role`"),
        "reasoning" => {
            let summary = value["summary"].as_array().into_iter().flatten();
            let summary: Vec<_> = summary.map(|part| text(part, "text")).collect();
            (Role::Assistant, vec![Block::Reasoning(summary.join("\n"))])
        }
        "mcp_approval_request" => (Role::Assistant, vec![call(text(value, "id"), value)]),
        "mcp_approval_response" => {
            (Role::User, output(text(value, "approval_request_id"), &value["approve"]))
        }
        // A local shell's output gives its call's id as `id`.
        kind if kind.ends_with("_output") => {
            let id = if id.is_empty() { text(value, "id") } else { id };
            (Role::User, output(id, &value["output"]))
        }
        _ if !id.is_empty() => (Role::Assistant, vec![call(id, value)]),
        // Calls that the provider ran itself, and whatever else a response may hold.
        _ => (Role::Assistant, vec![opaque(value)]),
    })
}

fn opaque(value: &Value) -> Block {
    if is_media(value) || holds_media(value) {
        Block::Media(value.to_string())
    } else {
        Block::Unknown(value.to_string())
    }
}

/// The blocks of a message that may be reasoning. Gateways put Claude's beside the content.
pub(super) fn reasoning_parts(message: &Value) -> impl Iterator<Item = &Value> {
    beside_content(message).chain(parts(message))
}

fn beside_content(message: &Value) -> impl Iterator<Item = &Value> {
    ["thinking_blocks", "reasoning_details"]
        .into_iter()
        .filter_map(|it| message[it].as_array())
        .flatten()
}

fn reply(value: &Value) -> Result<Vec<Block>, &'static str> {
    let reasoning = value["reasoning_content"]
        .as_str()
        .or_else(|| beside_content(value).any(is_signed).then_some(""));
    let reasoning = reasoning.map(|text| Block::Reasoning(text.into()));
    let mut blocks: Vec<Block> =
        reasoning.into_iter().chain(content(value, Role::Assistant)?).collect();
    for given in value["tool_calls"].as_array().into_iter().flatten() {
        let details = given.get("function").or(given.get("custom")).unwrap_or(given);
        blocks.push(call(text(given, "id"), details));
    }
    let legacy = value.get("function_call").filter(|details| details.is_object());
    blocks.extend(legacy.map(|details| call(text(details, "name"), details)));
    Ok(blocks)
}

fn content(message: &Value, role: Role) -> Result<Vec<Block>, &'static str> {
    match &message["content"] {
        Value::Null => Ok(Vec::new()),
        Value::String(words) => Ok(spoken(words, role)),
        Value::Array(parts) => Ok(parts.iter().flat_map(|part| blocks(part, role)).collect()),
        _ => Err("has `content` that is neither text nor a list of blocks"),
    }
}

fn blocks(part: &Value, role: Role) -> Vec<Block> {
    match kind(part) {
        "text" | "input_text" | "output_text" => spoken(&text(part, "text"), role),
        "thinking" | "redacted_thinking" => vec![Block::Reasoning(text(part, "thinking"))],
        kind if kind.ends_with("tool_use") => vec![call(text(part, "id"), part)],
        kind if kind.ends_with("tool_result") => {
            let mut blocks = output(text(part, "tool_use_id"), &part["content"]);
            if let (Some(Block::Result(result)), Some(failed)) =
                (blocks.first_mut(), part["is_error"].as_bool())
            {
                result.failed = failed;
            }
            blocks
        }
        _ => vec![opaque(part)],
    }
}

fn spoken(words: &str, role: Role) -> Vec<Block> {
    match (role, Block::injected(words)) {
        (Role::User, _) => user_blocks(words, Origin::Api),
        (Role::System, brief @ Block::Brief(_)) => vec![brief],
        _ => vec![Block::Text(words.to_owned())],
    }
}

fn call(id: String, details: &Value) -> Block {
    let given =
        ["arguments", "input", "action", "operation"].iter().find_map(|&key| details.get(key));
    let input = match given {
        Some(Value::String(text)) => json::read(text).unwrap_or_else(|_| text.as_str().into()),
        other => other.cloned().unwrap_or_default(),
    };
    // Built-in tools have no name but their type, such as `local_shell_call`.
    let name = details["name"].as_str().unwrap_or(kind(details).trim_end_matches("_call"));
    Block::Call(ToolCall { id, name: name.to_owned(), input })
}

/// A result, followed by any images in it.
fn output(call: String, given: &Value) -> Vec<Block> {
    let parts = given.as_array().map_or(std::slice::from_ref(given), Vec::as_slice);
    let (media, rest): (Vec<_>, Vec<_>) =
        parts.iter().partition(|part| is_media(part) || holds_media(part));
    let texts =
        rest.into_iter().map(|part| part.get("text").or(part.get("tool_name")).unwrap_or(part));
    let texts: Vec<&str> = texts.flat_map(strings).collect();
    let result = Block::Result(ToolResult::from_output(call, texts.join("\n")));
    [result].into_iter().chain(media.iter().map(|part| Block::Media(part.to_string()))).collect()
}

fn text(value: &Value, field: &str) -> String {
    value[field].as_str().unwrap_or_default().to_owned()
}
