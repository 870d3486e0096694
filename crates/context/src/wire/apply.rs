//! Applying a handoff to a message array.

use std::borrow::Cow;

use serde_json::{Value, json};
use throughline_base::json;

use super::read::role;
use super::{Body, is_media, is_signed, is_system, kind, parts};
use crate::handoff::{Clip, Cut};

impl Body<'_> {
    /// The messages with `cut` applied, or `None` if they are fewer than it was planned for.
    ///
    /// The result depends only on the cut and the messages, and those added since it was planned
    /// pass unchanged. So while the history only grows, each result is a prefix of the next.
    ///
    /// `written` is the JSON text of each message. What the cut does not change keeps that spelling.
    pub fn shortened<'t>(self, cut: &Cut, written: &[&'t str]) -> Option<Vec<Cow<'t, str>>> {
        let mut messages = self.cut_down(cut, written)?;
        messages.extend(written[cut.planned_for..].iter().map(|&text| Cow::from(text)));
        Some(messages)
    }

    /// What takes the place of the messages that `cut` was planned for.
    pub fn cut_down<'t>(self, cut: &Cut, written: &[&'t str]) -> Option<Vec<Cow<'t, str>>> {
        let (dropped, kept) = self.messages.get(..cut.planned_for)?.split_at_checked(cut.index)?;
        let (dropped_texts, kept_texts) = written.get(..cut.planned_for)?.split_at(cut.index);
        let system_prompt = dropped.iter().take_while(|message| is_system(message)).count();
        let mut messages: Vec<Cow<str>> =
            dropped_texts[..system_prompt].iter().map(|&text| text.into()).collect();

        let task = cut.attachments_of.and_then(|index| dropped.get(index));
        let last_step = cut.images_from.and_then(|index| dropped.get(index..)).unwrap_or_default();
        messages.push(handoff_message(&cut.text, task, last_step).to_string().into());
        messages.extend(
            cut.carried.iter().filter_map(|&index| Some(Cow::from(*dropped_texts.get(index)?))),
        );
        for (message, text) in kept.iter().zip(kept_texts) {
            let mut message = message.clone();
            if let Some(clip) = &cut.clip
                && role(&message) != Some("assistant")
            {
                clip_texts(&mut message, clip);
            }
            messages.extend(without_bound_reasoning(message).map(|it| json::rewritten(text, &it)));
        }
        Some(messages)
    }
}

/// The handoff, with the images and files of the task at hand and of a last step that it quotes.
fn handoff_message(text: &str, task: Option<&Value>, last_step: &[Value]) -> Value {
    let results = last_step.iter().flat_map(parts).filter(|part| kind(part) == "tool_result");
    let parts: Vec<&Value> = task.into_iter().chain(results).flat_map(parts).collect();
    let mut content: Vec<Value> =
        parts.iter().copied().filter(|part| is_media(part)).cloned().collect();
    if content.is_empty() {
        return json!({ "role": "user", "content": text });
    }
    // A client moves its cache markers from one request to the next.
    for part in content.iter_mut().filter_map(Value::as_object_mut) {
        part.shift_remove("cache_control");
        part.shift_remove("prompt_cache_breakpoint");
    }
    let responses = parts.iter().any(|part| kind(part) == "input_text");
    content
        .insert(0, json!({ "type": if responses { "input_text" } else { "text" }, "text": text }));
    json!({ "role": "user", "content": content })
}

/// Claude's reasoning is signed together with the history before it, so it cannot follow a cut.
/// The turns that are kept are over, and the API lets those go back without it.
/// Other providers' is not, and they refuse a call that comes without it.
fn without_bound_reasoning(mut message: Value) -> Option<Value> {
    let Some(fields) = message.as_object_mut() else { return Some(message) };
    fields.shift_remove("thinking_blocks");
    if let Some(Value::Array(details)) = fields.get_mut("reasoning_details") {
        details.retain(|detail| !is_signed(detail));
    }
    let has_calls = fields.contains_key("tool_calls");
    if let Some(Value::Array(parts)) =
        fields.get_mut("content").filter(|parts| parts.get(0).is_some())
    {
        parts.retain(|part| !is_signed(part));
        if parts.is_empty() && !has_calls {
            return None;
        }
    }
    Some(message)
}

/// Cuts the middle out of long texts, leaving ids, media and unknown blocks as they are.
fn clip_texts(value: &mut Value, clip: &Clip) {
    let is_text = matches!(kind(value), "" | "message" | "text" | "input_text" | "tool_result")
        || kind(value).ends_with("_output");
    match value {
        Value::String(text) => *text = clip.apply(text).into_owned(),
        Value::Array(parts) => parts.iter_mut().for_each(|part| clip_texts(part, clip)),
        Value::Object(fields) if is_text => {
            for (name, field) in fields {
                if matches!(name.as_str(), "content" | "text" | "output" | "stdout" | "stderr") {
                    clip_texts(field, clip);
                }
            }
        }
        _ => {}
    }
}
