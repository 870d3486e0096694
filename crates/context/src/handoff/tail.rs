//! The latest steps, and where the history may be cut without parting a call from its result.

use std::collections::{HashMap, HashSet};

use super::quote::{self, Clip};
use super::record::{Record, Step};
use super::{Cut, HandoffError, Request, output};
use crate::message::estimate;
use crate::{Block, Conversation, Message, Role, ToolCall};

/// No text is clipped to less: its start and end say what it was.
const LEAST_CLIP: usize = 600;

/// How the latest steps can be kept. Within a turn that has signed reasoning they are always
/// quoted: the API takes such a turn back only intact, and its reasoning only after the old history.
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
    /// Whether the handoff is applied to a request, which no host adds its own context to.
    is_request: bool,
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
        let is_request = matches!(request.tail, Tail::Messages);
        if let Tail::Host(allowed) = request.tail {
            let system = conversation.messages.len() + record.own_from - end;
            starts.retain(|start| allowed.contains(&(start + system - record.own_from)));
            form = Form::Host;
            if starts.last().is_none_or(|&start| record.tokens(start..end) > room / 2) {
                form = Form::Quoted;
            }
        }
        if conversation.signs_reasoning && reasons_in_open_turn(&conversation.messages) {
            if is_request && awaits_results(&conversation.messages) {
                return Err(HandoffError::Unanswered);
            }
            form = Form::Quoted;
        }
        if form == Form::Quoted {
            starts = Conversation::replies(&record.messages).map(|(start, _)| start).collect();
        }
        // An opening prompt that is too large by itself can still lose its middle.
        let is_lone_paste = Conversation::replies(&record.messages).next().is_none()
            && record.tokens(0..end) > room;
        let start = starts.pop().or((form == Form::Quoted || is_lone_paste).then_some(end));
        let start = start.ok_or(HandoffError::NothingToDrop)?;
        let mut choice = Self {
            record,
            conversation,
            room,
            form,
            is_request,
            start,
            earlier_starts: starts,
            clip: None,
        };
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
        while self.clip.is_none()
            && let Some(start) = self.earlier_starts.pop_if(fits)
        {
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

    pub(super) fn tokens(&self) -> u64 {
        self.step_tokens() + self.extra_tokens()
    }

    /// The tokens of the steps, without what an API spends on framing calls.
    pub(super) fn text_tokens(&self) -> u64 {
        let calls = self.record.messages[self.start..].iter().flat_map(Message::calls);
        let frames = if self.form == Form::Quoted { 0 } else { calls.map(ToolCall::frame).sum() };
        self.step_tokens().saturating_sub(frames)
    }

    /// The part of [`Self::tokens`] that is not in the handoff's text.
    pub(super) fn message_tokens(&self) -> u64 {
        if self.form == Form::Quoted { self.extra_tokens() } else { self.tokens() }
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
        carried.chain(self.attachments().into_iter().chain(self.images()).map(|(_, it)| it)).sum()
    }

    /// One clip serves every text of the last step, so it names the step that is largest.
    fn clip(&self) -> Option<Clip> {
        let largest =
            self.steps().iter().max_by_key(|step| self.record.tokens(step.range.clone()))?;
        Some(Clip::new(self.clip?, &largest.reference))
    }

    fn steps(&self) -> &'a [Step] {
        &self.record.steps[self.record.steps_before(self.start).len()..]
    }

    /// The section that stands for the latest steps, if they cannot be kept as messages.
    pub(super) fn write(&self) -> String {
        match self.form {
            Form::Quoted => quote::section("The latest steps", &self.quoted()),
            Form::Messages | Form::Host => String::new(),
        }
    }

    /// The latest steps as text. Prompts are quoted elsewhere.
    pub(super) fn quoted(&self) -> String {
        let mut text = String::new();
        for step in self.steps() {
            let clip = Clip::new(self.clip.unwrap_or(usize::MAX), &step.reference);
            for (role, block) in self.record.blocks(step) {
                let (speaker, words) = quote::attributed(role, block);
                let words = match block {
                    Block::Result(_) => output::without_stale_notes(&words).into(),
                    Block::Prompt { .. } => quote::line(&words, 60).into(),
                    Block::Text(_) | Block::Call(_) | Block::Note(_)
                        if !words.trim().is_empty() =>
                    {
                        words
                    }
                    _ => continue,
                };
                text += &format!("{speaker}:\n{}", quote::barred(&clip.apply(&words)));
            }
        }
        text
    }

    /// The conversation's messages before the tail.
    fn dropped(&self) -> &'a [Message] {
        let messages = &self.conversation.messages;
        &messages[..messages.len() - (self.record.messages.len() - self.archived_to())]
    }

    /// The system messages after the system prompt that add or remove tools, and the latest
    /// distinct ones of the rest.
    fn carried(&self) -> Vec<usize> {
        let dropped = if self.is_request { self.dropped() } else { &[] };
        let system_prompt = dropped.iter().take_while(|m| m.role == Role::System).count();
        let (mut seen, mut left) = (HashSet::new(), self.room / 10);
        let mut carried: Vec<usize> = (system_prompt..dropped.len())
            .rev()
            .filter(|&index| {
                let message = &dropped[index];
                if message.role == Role::System
                    && message.blocks.iter().any(|it| matches!(it, Block::Unknown(_)))
                {
                    return true;
                }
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
        let tokens = media_tokens(&messages[task..=task]);
        let stays = self.is_request && task < self.dropped().len();
        (stays && (1..=self.room / 4).contains(&tokens)).then_some((task, tokens))
    }

    /// Where the last step starts, and the size of its images, if quoting it would lose them.
    fn images(&self) -> Option<(usize, u64)> {
        let messages = &self.conversation.messages;
        let (start, _) = Conversation::replies(messages).last()?;
        let tokens = media_tokens(&messages[start..]);
        let stays = self.is_request && self.form == Form::Quoted;
        (stays && (1..=self.room / 4).contains(&tokens)).then_some((start, tokens))
    }

    pub(super) fn into_cut(self, text: String) -> Cut {
        Cut {
            index: self.dropped().len(),
            planned_for: self.conversation.messages.len(),
            text,
            carried: self.carried(),
            attachments_of: self.attachments().map(|(index, _)| index),
            images_from: self.images().map(|(index, _)| index),
            clip: if self.form == Form::Messages { self.clip() } else { None },
        }
    }
}

fn media_tokens(messages: &[Message]) -> u64 {
    let blocks = messages.iter().flat_map(|message| &message.blocks);
    blocks.filter(|block| matches!(block, Block::Media(_))).map(Block::tokens).sum()
}

/// Whether the model is in the middle of a turn in which it has reasoned.
fn reasons_in_open_turn(messages: &[Message]) -> bool {
    let replies: Vec<_> = Conversation::replies(messages).map(|(_, reply)| reply).collect();
    let has =
        |reply: &[Message], is: fn(&Block) -> bool| reply.iter().flat_map(|it| &it.blocks).any(is);
    // A reply without a call ends a turn. A prompt typed in between does not.
    let mut turn =
        replies.iter().rev().take_while(|it| has(it, |block| matches!(block, Block::Call(_))));
    turn.any(|reply| has(reply, |block| matches!(block, Block::Reasoning(_))))
}

/// Whether a call since the last prompt still waits for its result. A server's may take several replies.
fn awaits_results(messages: &[Message]) -> bool {
    let is_prompt = |message: &Message| message.prompts().next().is_some();
    let turn = &messages[messages.iter().rposition(is_prompt).map_or(0, |at| at + 1)..];
    let answered: HashSet<&str> =
        turn.iter().flat_map(Message::results).map(|it| &*it.call).collect();
    turn.iter().flat_map(Message::calls).any(|call| !answered.contains(&*call.id))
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
