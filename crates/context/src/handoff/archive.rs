//! The record in steps, each with a reference under which it can be fetched back.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use throughline_base::{Digest, Redactor};

use super::{predecessor, quote};
use crate::{Block, Conversation, Message, Role, meter};

const REFERENCE_LENGTH: usize = 8;

/// Something to store. Equal content has an equal reference, so each step is stored once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dropped {
    pub reference: String,
    /// An [`Archived`], redacted.
    pub json: Arc<str>,
}

/// What a reference stands for.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Archived<'a> {
    Step(Cow<'a, [Message]>),
    /// The reference and a label of each dropped step, in order.
    Index(Vec<(String, String)>),
    /// A handoff's own text, or an attachment as the JSON it came in.
    Text(String),
}

impl Archived<'_> {
    pub fn dropped(&self) -> Dropped {
        let json = serde_json::to_string(self).expect("messages have no keys but strings");
        Dropped { reference: Digest::of([&json]).id(REFERENCE_LENGTH), json: json.into() }
    }
}

impl fmt::Display for Archived<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => writeln!(out, "{text}"),
            Self::Index(steps) => {
                steps.iter().try_for_each(|(reference, label)| writeln!(out, "{reference} {label}"))
            }
            Self::Step(messages) => messages.iter().try_for_each(|message| {
                message.blocks.iter().try_for_each(|block| {
                    let (speaker, text) = quote::attributed(message.role, block);
                    writeln!(out, "[{speaker}]\n{text}")
                })
            }),
        }
    }
}

/// A reply with the results of its calls, or a prompt.
pub(super) struct Step {
    pub range: Range<usize>,
    /// Filled on demand, so that most are made while another thread reads the steps.
    stored: OnceLock<Dropped>,
}

/// The whole history after the system prompt, redacted. Secrets go first, because a pattern no
/// longer matches one that a later cut has split.
pub struct Record {
    pub(super) messages: Vec<Message>,
    pub(super) steps: Vec<Step>,
    /// Where the conversation's own messages start, after any that were restored.
    pub(super) own_from: usize,
    /// A summary or handoff that opens the conversation and whose original is gone.
    pub(super) inherited: Option<String>,
    attachments: Vec<Dropped>,
    /// The estimated tokens before each message, and of all.
    sums: Vec<u64>,
}

impl Record {
    /// `earlier` is what the handoff that opens the conversation stands for. See [`predecessor`].
    pub fn new(conversation: &Conversation, earlier: &[Message], redactor: &Redactor) -> Self {
        let own = meter::without_system_prompt(&conversation.messages);
        let mut sums = vec![0];
        let mut attachments = Vec::new();
        let mut messages = Vec::with_capacity(earlier.len() + own.len());
        for message in earlier.iter().chain(own) {
            sums.push(sums[messages.len()] + message.tokens());
            let blocks = message.blocks.iter().filter(|block| !matches!(block, Block::Brief(_)));
            let blocks = blocks.map(|block| match redacted(block, redactor) {
                Block::Media(json) => {
                    let attachment = Archived::Text(json).dropped();
                    let note = format!("[attachment {}]", attachment.reference);
                    attachments.push(attachment);
                    Block::Note(note)
                }
                other => other,
            });
            messages
                .push(Message { at: message.at, ..Message::new(message.role, blocks.collect()) });
        }
        let opening = own.iter().take_while(|message| message.role != Role::Assistant);
        let inherited = opening.flat_map(|message| &message.blocks).find_map(|block| match block {
            _ if !earlier.is_empty() => None,
            Block::Summary(text) => Some(text),
            Block::Brief(text) => predecessor(conversation).map(|_| text),
            _ => None,
        });
        Self {
            steps: steps(&messages),
            messages,
            own_from: earlier.len(),
            inherited: inherited.map(|text| redactor.redact(text).into_owned()),
            attachments,
            sums,
        }
    }

    pub(super) fn reference<'a>(&self, step: &'a Step) -> &'a str {
        &self.stored(step).reference
    }

    fn stored<'a>(&self, step: &'a Step) -> &'a Dropped {
        step.stored
            .get_or_init(|| Archived::Step(self.messages[step.range.clone()].into()).dropped())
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

    pub(super) fn blocks(&self, step: &Step) -> impl Iterator<Item = (Role, &Block)> {
        let messages = self.messages[step.range.clone()].iter();
        messages.flat_map(|message| message.blocks.iter().map(|block| (message.role, block)))
    }

    /// What a step did, on one short line.
    pub(super) fn label(&self, step: &Step) -> String {
        let call = self.blocks(step).find(|(_, block)| matches!(block, Block::Call(_)));
        let spoken = || self.blocks(step).find(|(_, block)| !matches!(block, Block::Reasoning(_)));
        call.or_else(spoken).map_or_else(String::new, |(role, block)| quote::label(role, block))
    }

    /// The reference of the list of steps before `end`, and all that there is to store. Prompts
    /// and clipped output may be quoted from later steps too.
    pub(super) fn archive(&self, end: usize, clipped: bool) -> (String, Vec<Dropped>) {
        let listed = self.steps_before(end).iter();
        let index =
            listed.map(|step| (self.reference(step).to_owned(), self.label(step))).collect();
        let index = Archived::Index(index).dropped();
        let is_quoted = |step: &&Step| {
            let has_prompt = || self.blocks(step).any(|(_, b)| matches!(b, Block::Prompt { .. }));
            step.range.start < end || clipped || has_prompt()
        };
        let steps = self.steps.iter().filter(is_quoted).map(|step| self.stored(step));
        let all = steps.chain(&self.attachments).chain([&index]).cloned().collect();
        (index.reference, all)
    }
}

fn steps(messages: &[Message]) -> Vec<Step> {
    let goes_on = |before: &Message, next: &Message| match next.role {
        Role::Assistant => before.role == Role::Assistant,
        _ => next.prompts().next().is_none() || next.results().next().is_some(),
    };
    let mut end = 0;
    let steps = messages.chunk_by(goes_on).map(|step| {
        end += step.len();
        Step { range: end - step.len()..end, stored: OnceLock::new() }
    });
    steps.collect()
}

fn redacted(block: &Block, redactor: &Redactor) -> Block {
    let mut block = block.clone();
    match &mut block {
        Block::Call(call) => redact_value(&mut call.input, "", redactor),
        Block::Result(result) => redact(&mut result.text, redactor),
        Block::Prompt { text, .. }
        | Block::Text(text)
        | Block::Reasoning(text)
        | Block::Note(text)
        | Block::Brief(text)
        | Block::Summary(text)
        | Block::Media(text)
        | Block::Unknown(text) => redact(text, redactor),
    }
    block
}

fn redact(text: &mut String, redactor: &Redactor) {
    if let Cow::Owned(clean) = redactor.redact(text) {
        *text = clean;
    }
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
