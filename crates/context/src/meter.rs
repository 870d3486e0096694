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
            Some((at, usage)) => (Some(usage.total()), tokens_in(&live[at + 1..])),
            None => (None, self.prefix() + tokens_in(without_system_prompt(live))),
        };
        let (session, model) = (self.session.clone(), self.model.clone());
        Fill { session, model, window: self.window, reported, estimated }
    }

    /// The tokens that no handoff can remove: the system prompt, tools and instruction files.
    pub fn prefix(&self) -> u64 {
        let history = without_system_prompt(&self.messages);
        let system = &self.messages[..self.messages.len() - history.len()];
        let unexplained = |messages: &[Message], at: usize| {
            Some(messages.get(at)?.usage?.input.saturating_sub(tokens_in(&messages[..at])))
        };
        let first_reply = history.iter().position(|message| message.role == Role::Assistant);
        let at_first = first_reply.and_then(|at| unexplained(history, at));
        let at_first = at_first.unwrap_or_else(|| self.preamble + tokens_in(system));
        // A conversation may have been resumed with fewer tools.
        let live = without_system_prompt(self.live());
        let since_fall = last_fall(live).and_then(|at| unexplained(live, at));
        let requests = history.iter().filter_map(|message| Some(message.usage?.input));
        requests.chain(since_fall).fold(at_first, u64::min)
    }

    /// Reported tokens for each estimated one. Vocabularies differ by a third between models.
    pub fn scale(&self) -> f64 {
        let live = &self.live()[last_fall(self.live()).unwrap_or(0)..];
        let mut measured = live.iter().enumerate().filter_map(|(at, m)| Some((at, m.usage?.input)));
        let Some(((first, before), (last, after))) = measured.next().zip(measured.next_back())
        else {
            return 1.0;
        };
        match tokens_in(&live[first..last]) {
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
            _ => tokens_in(&live[first..last]),
        };
        added.checked_div(recent.len() as u64 - 1).filter(|&growth| growth > 0)
    }

    /// Estimates of each part, which add up to `tokens`.
    pub fn composition(&self, tokens: u64) -> Composition {
        let history = without_system_prompt(self.live());
        let scale = self.scale().min(tokens as f64 / tokens_in(history).max(1) as f64);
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

/// The last reply whose request was much smaller than the one before it.
fn last_fall(messages: &[Message]) -> Option<usize> {
    let inputs =
        messages.iter().enumerate().filter_map(|(at, message)| Some((at, message.usage?.input)));
    let falls = inputs.clone().zip(inputs.skip(1));
    falls
        .filter(|((_, before), (_, after))| before.saturating_sub(*after) > LEAST_TO_CALIBRATE)
        .map(|(_, (at, _))| at)
        .last()
}

/// An estimate of their size.
pub fn tokens_in(messages: &[Message]) -> u64 {
    messages.iter().map(Message::tokens).sum()
}

pub(crate) fn without_system_prompt(messages: &[Message]) -> &[Message] {
    &messages[messages.iter().take_while(|message| message.role == Role::System).count()..]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Usage;

    /// Replies of 1,000 estimated tokens each, whose requests had these sizes.
    fn replies(inputs: &[u64]) -> Conversation {
        let turn = |&input| {
            let reply = Message::new(Role::Assistant, vec![Block::Text("word ".repeat(752))]);
            [
                Message::new(Role::User, Vec::new()),
                Message { usage: Some(Usage { input, output: 5 }), ..reply },
            ]
        };
        inputs.iter().flat_map(turn).map(Entry::Message).collect()
    }

    #[test]
    fn the_prefix_is_what_the_first_request_held_beside_its_messages() {
        assert_eq!(replies(&[20_004, 21_004, 90_000]).prefix(), 20_000);
    }

    #[test]
    fn the_prefix_follows_a_resume_with_fewer_tools() {
        assert!((9_900..10_100).contains(&replies(&[50_000, 51_000, 12_000]).prefix()));
    }

    #[test]
    fn estimates_are_scaled_to_a_model_that_counts_more() {
        let conversation =
            replies(&std::array::from_fn::<_, 11, _>(|step| 9_000 + 1_300 * step as u64));
        assert!((conversation.scale() - 1.3).abs() < 0.02, "{}", conversation.scale());
        assert_eq!(conversation.growth(), Some(1_300));
    }
}
