//! The latest steps, and where the history may be cut without parting a call from its result.

use std::collections::{HashMap, HashSet};

use super::archive::Record;
use super::quote::{self, Clip};
use super::{Cut, HandoffError, Request};
use crate::message::estimate;
use crate::{Block, Conversation, Message, Role};

/// No text is clipped to less: its start and end say what it was.
const LEAST_CLIP: usize = 600;

/// How the latest steps can be kept.
#[derive(Clone, Copy, Debug)]
pub enum Tail<'a> {
    /// As messages, from any reply on. Long output in the last step may be clipped.
    Messages,
    /// As a host's own messages, unchanged, from one of these indexes on. If there are none, or
    /// the last step is too large, the latest steps are quoted in the text.
    Host(&'a [usize]),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Messages,
    Host,
    Quoted,
}

/// The tail so far. Indexes are into the record.
pub(super) struct Choice<'a> {
    record: &'a Record,
    conversation: &'a Conversation,
    room: u64,
    form: Form,
    start: usize,
    /// The starts further back, the latest last.
    earlier_starts: Vec<usize>,
    /// The limit on each text of the last step.
    clip: Option<usize>,
}

impl<'a> Choice<'a> {
    /// The last step alone, in at most half of the room if clipping can achieve that.
    pub(super) fn shortest(
        record: &'a Record,
        request: &Request<'a>,
    ) -> Result<Self, HandoffError> {
        let (conversation, room, end) = (request.conversation, request.room, record.messages.len());
        let mut starts = safe_cuts(&record.messages);
        let mut form = Form::Messages;
        starts.retain(|&start| start > record.own_from);
        if let Tail::Host(allowed) = request.tail {
            let system = conversation.messages.len() + record.own_from - end;
            starts.retain(|start| allowed.contains(&(start + system - record.own_from)));
            form = Form::Host;
            if starts.last().is_none_or(|&start| record.tokens(start..end) > room / 2) {
                form = Form::Quoted;
                starts = Conversation::replies(&record.messages).map(|(start, _)| start).collect();
            }
        }
        // An opening prompt that is too large by itself can still lose its middle.
        let is_lone_paste = Conversation::replies(&record.messages).next().is_none()
            && record.tokens(0..end) > room;
        let start = starts.pop().or((form == Form::Quoted || is_lone_paste).then_some(end));
        let start = start.ok_or(HandoffError::NothingToDrop)?;
        let mut choice =
            Self { record, conversation, room, form, start, earlier_starts: starts, clip: None };
        // No text has more characters than four times its tokens, give or take.
        let mut limit = (room as usize).saturating_mul(4);
        while form != Form::Host && choice.step_tokens() > room / 2 && limit > LEAST_CLIP {
            limit = (limit * 2 / 3).max(LEAST_CLIP);
            choice.clip = Some(limit);
        }
        Ok(choice)
    }

    /// Takes in earlier steps while the whole stays within `tokens`.
    pub(super) fn extend(&mut self, tokens: u64) {
        let end = self.record.messages.len();
        let fits = |start: &mut usize| self.record.tokens(*start..end) <= tokens;
        while let Some(start) = self.earlier_starts.pop_if(fits).filter(|_| self.clip.is_none()) {
            self.start = start;
        }
    }

    pub(super) fn start(&self) -> usize {
        self.start
    }

    /// The first message that leaves no trace but its reference, or that is kept.
    pub(super) fn archived_to(&self) -> usize {
        if self.form == Form::Quoted { self.record.messages.len() } else { self.start }
    }

    /// From here on, the model is sure to see prompts again after the handoff.
    pub(super) fn repeats_from(&self) -> usize {
        if self.form == Form::Messages { self.start } else { self.record.messages.len() }
    }

    pub(super) fn is_clipped(&self) -> bool {
        self.clip.is_some()
    }

    pub(super) fn tokens(&self) -> u64 {
        self.step_tokens() + self.extra_tokens()
    }

    /// The part of [`Self::tokens`] that is not in the handoff's text.
    pub(super) fn message_tokens(&self) -> u64 {
        if self.form == Form::Quoted { 0 } else { self.tokens() }
    }

    fn step_tokens(&self) -> u64 {
        if self.form == Form::Quoted {
            return estimate(&self.write());
        }
        let whole = self.record.tokens(self.start..self.record.messages.len());
        let Some(clip) = self.clip() else { return whole };
        let given = self.record.messages[self.start..].iter().filter(|m| m.role != Role::Assistant);
        let saved = given.flat_map(|message| &message.blocks).map(|block| {
            let (_, text) = quote::attributed(Role::User, block);
            estimate(&text).saturating_sub(estimate(&clip.apply(&text)))
        });
        whole.saturating_sub(saved.sum())
    }

    fn extra_tokens(&self) -> u64 {
        let messages = &self.conversation.messages;
        let carried = self.carried().into_iter().map(|index| messages[index].tokens());
        carried.chain(self.attachments().map(|(_, tokens)| tokens)).sum()
    }

    /// One clip serves every text of the last step, so it names the step that is largest.
    fn clip(&self) -> Option<Clip> {
        let steps = &self.record.steps[self.record.steps_before(self.start).len()..];
        let largest = steps.iter().max_by_key(|step| self.record.tokens(step.range.clone()))?;
        Some(Clip::new(self.clip?, self.record.reference(largest)))
    }

    /// The latest steps as text, if they cannot be kept as messages. Prompts have their own section.
    pub(super) fn write(&self) -> String {
        if self.form != Form::Quoted {
            return String::new();
        }
        let mut text = String::new();
        for step in &self.record.steps[self.record.steps_before(self.start).len()..] {
            let clip = Clip::new(self.clip.unwrap_or(usize::MAX), self.record.reference(step));
            for (role, block) in self.record.blocks(step) {
                if matches!(
                    block,
                    Block::Text(_) | Block::Call(_) | Block::Result(_) | Block::Note(_)
                ) {
                    let (speaker, words) = quote::attributed(role, block);
                    text += &format!("{speaker}:\n{}", quote::barred(&clip.apply(&words)));
                }
            }
        }
        quote::section("The latest steps", &text)
    }

    /// The conversation's messages before the tail.
    fn dropped(&self) -> &'a [Message] {
        let messages = &self.conversation.messages;
        &messages[..messages.len() - (self.record.messages.len() - self.archived_to())]
    }

    /// The latest distinct system messages that came after the system prompt.
    fn carried(&self) -> Vec<usize> {
        let dropped = if self.form == Form::Messages { self.dropped() } else { &[] };
        let system_prompt = dropped.iter().take_while(|m| m.role == Role::System).count();
        let (mut seen, mut left) = (HashSet::new(), self.room / 10);
        let mut carried: Vec<usize> = (system_prompt..dropped.len())
            .rev()
            .filter(|&index| {
                let message = &dropped[index];
                let is_kept = message.role == Role::System
                    && !message.blocks.iter().any(|block| matches!(block, Block::Brief(_)))
                    && seen.insert(format!("{:?}", message.blocks))
                    && message.tokens() <= left;
                left -= if is_kept { message.tokens() } else { 0 };
                is_kept
            })
            .collect();
        carried.reverse();
        carried
    }

    /// The dropped message that gave the task at hand, and the size of its attachments.
    fn attachments(&self) -> Option<(usize, u64)> {
        let messages = &self.conversation.messages;
        let task = messages.iter().rposition(|message| message.prompts().next().is_some())?;
        let media = messages[task].blocks.iter().filter(|block| matches!(block, Block::Media(_)));
        let tokens = media.map(Block::tokens).sum();
        let stays = self.form == Form::Messages && task < self.dropped().len();
        (stays && (1..=self.room / 4).contains(&tokens)).then_some((task, tokens))
    }

    pub(super) fn into_cut(self, text: String) -> Cut {
        Cut {
            index: self.dropped().len(),
            planned_for: self.conversation.messages.len(),
            text,
            carried: self.carried(),
            attachments_of: self.attachments().map(|(index, _)| index),
            clip: self.clip().filter(|_| self.form == Form::Messages),
        }
    }
}

/// The replies before which no call is waiting for its result.
///
/// A server-side call can be answered several replies later, or not have been answered yet. Only
/// a new prompt shows that a call without a result was abandoned.
fn safe_cuts(messages: &[Message]) -> Vec<usize> {
    let mut waits_until: Vec<usize> = (0..messages.len()).collect();
    let mut open = HashMap::new();
    for (index, block) in
        messages.iter().enumerate().flat_map(|(i, m)| m.blocks.iter().map(move |b| (i, b)))
    {
        match block {
            Block::Call(call) => drop(open.insert(&call.id, index)),
            Block::Result(result) => {
                if let Some(asked) = open.remove(&result.call) {
                    waits_until[asked] = index;
                }
            }
            _ => {}
        }
    }
    let last_prompt = messages.iter().rposition(|message| message.prompts().next().is_some());
    for asked in open.into_values().filter(|&asked| Some(asked) > last_prompt) {
        waits_until[asked] = messages.len();
    }
    for index in 1..waits_until.len() {
        waits_until[index] = waits_until[index].max(waits_until[index - 1]);
    }
    let starts = Conversation::replies(messages).map(|(start, _)| start);
    starts.filter(|&start| start > 0 && waits_until[start - 1] < start).collect()
}
