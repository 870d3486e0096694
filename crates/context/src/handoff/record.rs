//! The record in steps, each with a reference under which it can be fetched back.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;
use throughline_base::Redactor;

use super::archive::{Archived, Dropped};
use super::{predecessor, quote};
use crate::message::strings;
use crate::user_text::is_host_message;
use crate::{Block, Conversation, Message, Role, ToolCall, ToolResult, meter};

/// A reply with the results of its calls, or a prompt.
pub(super) struct Step {
    pub range: Range<usize>,
    pub reference: String,
    /// What it did, on one short line.
    label: String,
    /// `None` if it is stored already.
    json: Option<String>,
}

/// The whole history after the system prompt, redacted. Secrets go first, because a pattern no
/// longer matches one that a later cut has split.
pub(super) struct Record {
    pub messages: Vec<Message>,
    pub steps: Vec<Step>,
    /// Where the conversation's own messages start, after any that were restored.
    pub own_from: usize,
    /// What opens the conversation in place of a prompt, such as a summary whose original is gone.
    pub inherited: Option<String>,
    pub changed_by_subagents: Vec<String>,
    attachments: Vec<Dropped>,
    /// The estimated tokens before each message, and of all.
    sums: Vec<u64>,
}

impl Record {
    /// `earlier` is what the handoff that opens the conversation stands for. See [`predecessor`].
    pub(super) fn new(
        conversation: &Conversation,
        earlier: &[Message],
        redactor: &Redactor,
    ) -> Self {
        let own = meter::without_system_prompt(&conversation.messages);
        let mut sums = vec![0];
        let mut attachments = Vec::new();
        let mut messages = Vec::with_capacity(earlier.len() + own.len());
        for message in earlier.iter().chain(own) {
            sums.push(sums[messages.len()] + message.tokens());
            messages.push(storable(message, redactor, &mut attachments));
        }
        let system_prompt = conversation.messages.len() - own.len();
        let step = |range: Range<usize>| {
            let start = (range.start + system_prompt).checked_sub(earlier.len());
            let outlined = &conversation.outlined;
            match outlined.binary_search_by_key(&start, |step| Some(step.range.start)) {
                Ok(at) => {
                    let (reference, label) =
                        (outlined[at].reference.clone(), outlined[at].label.clone());
                    Step { range, reference, label, json: None }
                }
                Err(_) => {
                    let step = &messages[range.clone()];
                    let Dropped { reference, json } = Archived::Step(step.into()).dropped();
                    Step { range, reference, label: label(step), json: Some(json) }
                }
            }
        };
        let opening = own.iter().take_while(|message| message.role != Role::Assistant);
        let inherited = opening.flat_map(|message| &message.blocks).find_map(|block| match block {
            Block::Summary(text) => Some(text),
            Block::Brief(text) => predecessor(conversation).map(|_| text),
            _ => None,
        });
        let inherited =
            if earlier.is_empty() { inherited.or_else(|| stand_in_for_prompt(own)) } else { None };
        let clean = |text: &String| redactor.redact(text).into_owned();
        Self {
            steps: steps(&messages).map(step).collect(),
            messages,
            own_from: earlier.len(),
            inherited: inherited.map(clean),
            changed_by_subagents: conversation.changed_by_subagents.iter().map(clean).collect(),
            attachments,
            sums,
        }
    }

    pub(super) fn tokens(&self, range: Range<usize>) -> u64 {
        self.sums[range.end] - self.sums[range.start]
    }

    pub(super) fn steps_before(&self, message: usize) -> &[Step] {
        &self.steps[..self.steps.partition_point(|step| step.range.start < message)]
    }

    pub(super) fn step_of(&self, message: usize) -> &Step {
        &self.steps[self.steps.partition_point(|step| step.range.end <= message)]
    }

    pub(super) fn blocks(&self, step: &Step) -> impl Iterator<Item = (Role, &Block)> + use<'_> {
        blocks(&self.messages[step.range.clone()])
    }

    /// What the agent itself wrote in a step: its words, and the texts in its calls.
    pub(super) fn agent_texts(&self, step: &Step) -> impl Iterator<Item = &str> + use<'_> {
        self.blocks(step).flat_map(|(role, block)| match block {
            Block::Text(text) if role == Role::Assistant => vec![text.as_str()],
            Block::Call(call) => strings(&call.input),
            _ => Vec::new(),
        })
    }

    /// A step's calls, each with its result if that came within the step.
    pub(super) fn exchanges(
        &self,
        step: &Step,
    ) -> impl Iterator<Item = (&ToolCall, Option<&ToolResult>)> + use<'_> {
        let messages = &self.messages[step.range.clone()];
        let results = move || messages.iter().flat_map(Message::results);
        let calls = messages.iter().flat_map(Message::calls);
        calls.map(move |call| (call, results().find(|result| result.call == call.id)))
    }

    /// The list of the steps before message `end`.
    pub(super) fn index(&self, end: usize) -> Dropped {
        let listed = self.steps_before(end).iter();
        Archived::Index(listed.map(|it| (it.reference.clone(), it.label.clone())).collect())
            .dropped()
    }

    /// The steps and attachments that are not stored yet. Kept steps may be referred to as well.
    pub(super) fn into_dropped(self) -> impl Iterator<Item = Dropped> {
        let dropped = |step: Step| Some(Dropped { reference: step.reference, json: step.json? });
        self.steps.into_iter().filter_map(dropped).chain(self.attachments)
    }
}

/// Work can also start from a team's lead, a built-in command, a skill or a notification.
fn stand_in_for_prompt(messages: &[Message]) -> Option<&String> {
    if messages.iter().any(|message| message.prompts().next().is_some()) {
        return None;
    }
    blocks(messages).find_map(|(_, block)| match block {
        Block::Note(text) if is_host_message(text) || text.starts_with("<command-") => Some(text),
        _ => None,
    })
}

fn blocks(messages: &[Message]) -> impl Iterator<Item = (Role, &Block)> {
    messages.iter().flat_map(|message| message.blocks.iter().map(|block| (message.role, block)))
}

pub(super) fn steps(messages: &[Message]) -> impl Iterator<Item = Range<usize>> {
    let goes_on = |before: &Message, next: &Message| match next.role {
        Role::Assistant => before.role == Role::Assistant,
        _ => next.prompts().next().is_none() || next.results().next().is_some(),
    };
    messages.chunk_by(goes_on).scan(0, |end, step| {
        *end += step.len();
        Some(*end - step.len()..*end)
    })
}

pub(super) fn label(step: &[Message]) -> String {
    let call = blocks(step).find(|(_, block)| matches!(block, Block::Call(_)));
    let spoken = || blocks(step).find(|(_, block)| !matches!(block, Block::Reasoning(_)));
    call.or_else(spoken).map_or_else(String::new, |(role, block)| quote::label(role, block))
}

/// The message without secrets or briefs, and with a reference in place of each attachment.
pub(super) fn storable(
    message: &Message,
    redactor: &Redactor,
    attachments: &mut Vec<Dropped>,
) -> Message {
    let mut blocks = message.blocks.clone();
    blocks.retain(|block| !matches!(block, Block::Brief(_)));
    for block in &mut blocks {
        match block {
            Block::Call(call) => redact_value(&mut call.input, "", redactor),
            Block::Media(json) => {
                let attachment = Archived::Text(redactor.redact(json).into_owned()).dropped();
                *block = Block::Note(format!("[attachment {}]", attachment.reference));
                attachments.push(attachment);
            }
            Block::Result(ToolResult { text, .. })
            | Block::Prompt { text, .. }
            | Block::Text(text)
            | Block::Reasoning(text)
            | Block::Note(text)
            | Block::Brief(text)
            | Block::Summary(text)
            | Block::Unknown(text) => {
                if let Cow::Owned(clean) = redactor.redact(text) {
                    *text = clean;
                }
            }
        }
    }
    Message { at: message.at, ..Message::new(message.role, blocks) }
}

/// Some secrets are known only by the name of their field, so a value is judged beside its `key`.
fn redact_value(value: &mut Value, key: &str, redactor: &Redactor) {
    match value {
        Value::String(text) => {
            let (named, name) = (format!("{key}={text}"), format!("{key}="));
            if let Cow::Owned(clean) = redactor.redact(&named) {
                *text = clean.strip_prefix(&name).unwrap_or(&clean).to_owned();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| redact_value(item, key, redactor)),
        Value::Object(fields) => {
            fields.iter_mut().for_each(|(key, field)| redact_value(field, key, redactor));
        }
        _ => {}
    }
}
