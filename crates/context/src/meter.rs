//! How many tokens are in context, and what they are.

use serde::Serialize;

use crate::{Block, Conversation, Entry, Message, Role, Session};

/// How many of the latest steps set the present rate of growth.
const RECENT_STEPS: usize = 10;
/// Below this many tokens, reported and estimated growth are too small to compare.
const LEAST_TO_CALIBRATE: u64 = 5_000;

/// The tokens in context: the last reported usage, and an estimate of what followed it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fill {
    pub session: Session,
    pub model: Option<String>,
    pub window: Option<u64>,
    /// Absent before the first reply, and from a compaction until the next reply.
    pub reported: Option<u64>,
    pub estimated: u64,
}

impl Fill {
    pub fn tokens(&self) -> u64 {
        self.reported.unwrap_or(0).saturating_add(self.estimated)
    }

    pub fn record(&mut self, entry: Entry) {
        match entry {
            Entry::Session(session) => self.session = session,
            Entry::Model { name, window } => (self.model, self.window) = (Some(name), window),
            Entry::Compacted => (self.reported, self.estimated) = (None, 0),
            Entry::Message(message) => match (message.role, message.usage) {
                (Role::Assistant, Some(usage)) => {
                    (self.reported, self.estimated) = (Some(usage.total()), 0);
                }
                _ => self.estimated += message.tokens(),
            },
            // The next reply's usage will show what the rewind removed.
            Entry::Rewound { .. } => {}
        }
    }
}

/// What fills the context, in tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Composition {
    /// The system prompt, tool definitions and whatever else the record does not show.
    pub fixed: u64,
    pub user: u64,
    /// The agent's words and tool calls.
    pub agent: u64,
    pub reasoning: u64,
    pub tool_output: u64,
    /// Our briefs and handoffs.
    pub briefs: u64,
    /// The host's reminders and summaries, attachments, and blocks of unknown types.
    pub other: u64,
}

impl Conversation {
    pub fn fill(&self) -> Fill {
        let live = self.live();
        let last =
            live.iter().enumerate().rev().find_map(|(at, message)| Some((at, message.usage?)));
        let (reported, estimated) = match last {
            Some((at, usage)) => (Some(usage.total()), estimate(&live[at + 1..])),
            None => (None, self.prefix() + estimate(without_system_prompt(live))),
        };
        let (session, model) = (self.session.clone(), self.model.clone());
        Fill { session, model, window: self.window, reported, estimated }
    }

    /// The tokens that no handoff can remove: the system prompt, tools and instruction files.
    pub fn prefix(&self) -> u64 {
        let history = without_system_prompt(&self.messages);
        let system = &self.messages[..self.messages.len() - history.len()];
        match history.iter().enumerate().find(|(_, message)| message.role == Role::Assistant) {
            Some((at, Message { usage: Some(usage), .. })) => {
                usage.input.saturating_sub(estimate(&history[..at]))
            }
            _ => self.preamble + estimate(system),
        }
    }

    /// Reported tokens for each estimated one. Vocabularies differ by a third between models.
    pub fn scale(&self) -> f64 {
        let live = self.live();
        let mut measured = live.iter().enumerate().filter_map(|(at, m)| Some((at, m.usage?.input)));
        let Some(((first, before), (last, after))) = measured.next().zip(measured.next_back())
        else {
            return 1.0;
        };
        match estimate(&live[first..last]) {
            ..LEAST_TO_CALIBRATE => 1.0,
            estimated => (after.saturating_sub(before) as f64 / estimated as f64).clamp(1.0, 1.5),
        }
    }

    /// The mean tokens that each of the latest steps added.
    pub fn growth(&self) -> Option<u64> {
        let live = self.live();
        let starts: Vec<usize> = Self::replies(live).map(|(start, _)| start).collect();
        let recent = &starts[starts.len().saturating_sub(RECENT_STEPS + 1)..];
        let (&first, &last) = recent.first().zip(recent.last())?;
        let added = match (live[first].usage, live[last].usage) {
            (Some(before), Some(after)) if after.input > before.input => after.input - before.input,
            _ => estimate(&live[first..last]),
        };
        added.checked_div(recent.len() as u64 - 1).filter(|&growth| growth > 0)
    }

    /// Estimates of each part, which add up to `tokens`.
    pub fn composition(&self, tokens: u64) -> Composition {
        let history = without_system_prompt(self.live());
        let scale = self.scale().min(tokens as f64 / estimate(history).max(1) as f64);
        let mut parts = Composition { fixed: tokens, ..Composition::default() };
        for (role, block) in history.iter().flat_map(|m| m.blocks.iter().map(|b| (m.role, b))) {
            let part = match block {
                Block::Prompt { .. } => &mut parts.user,
                Block::Text(_) | Block::Call(_) if role == Role::Assistant => &mut parts.agent,
                Block::Reasoning(_) => &mut parts.reasoning,
                Block::Result(_) => &mut parts.tool_output,
                Block::Brief(_) => &mut parts.briefs,
                _ => &mut parts.other,
            };
            let size = ((block.tokens() as f64 * scale) as u64).min(parts.fixed);
            *part += size;
            parts.fixed -= size;
        }
        parts
    }
}

pub(crate) fn estimate(messages: &[Message]) -> u64 {
    messages.iter().map(Message::tokens).sum()
}

pub(crate) fn without_system_prompt(messages: &[Message]) -> &[Message] {
    &messages[messages.iter().take_while(|message| message.role == Role::System).count()..]
}
