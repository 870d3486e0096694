//! The original record of a conversation, whatever compactions it has been through.

use std::path::PathBuf;

use crate::handoff::Outlined;
use crate::{Message, Role};

/// One thing that a host's history says, in the order it happened.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    /// Where the following messages belong. Given again whenever a field changes.
    Session(Session),
    /// The model that writes the following replies, and its window if the host records it.
    Model { name: String, window: Option<u64> },
    /// A message, the first time it is recorded. Copies that a compaction makes are left out.
    Message(Message),
    /// The history so far was shortened, so earlier usage no longer describes the context.
    Compacted,
    /// The user went back to before the message with this id.
    Rewound { to: String },
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Session {
    pub id: String,
    pub cwd: Option<PathBuf>,
    pub branch: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Conversation {
    pub session: Session,
    pub model: Option<String>,
    /// The window, where the record gives it.
    pub window: Option<u64>,
    /// An estimate of what a request carries outside its messages: system prompt and tools.
    pub preamble: u64,
    pub messages: Vec<Message>,
    /// How many messages there were at each compaction.
    pub compactions: Vec<usize>,
    /// Whether the model's reasoning is signed together with the history before it, as Claude's is.
    pub signs_reasoning: bool,
    /// The files that subagents changed. Their steps are not among the messages.
    pub changed_by_subagents: Vec<String>,
    /// The early steps of a very long record, of which the messages hold only an outline.
    pub outlined: Vec<Outlined>,
}

impl Conversation {
    pub fn record(&mut self, entry: Entry) {
        match entry {
            Entry::Session(session) => self.session = session,
            Entry::Model { name, window } => {
                self.signs_reasoning |= name.contains("claude");
                (self.model, self.window) = (Some(name), window);
            }
            Entry::Message(message) => self.push(message),
            Entry::Compacted => self.compactions.push(self.messages.len()),
            Entry::Rewound { to } => self.rewind(&to),
        }
    }

    /// Hosts write a reply in parts, and may write one call's result before the next call.
    fn push(&mut self, message: Message) {
        let latest_reply =
            self.messages.iter_mut().rfind(|earlier| earlier.role == Role::Assistant);
        match latest_reply {
            Some(reply) if message.continues(reply) => {
                reply.blocks.extend(message.blocks);
                reply.usage = message.usage.or(reply.usage);
            }
            _ => self.messages.push(message),
        }
    }

    fn rewind(&mut self, id: &str) {
        if let Some(kept) = self.messages.iter().rposition(|m| m.id.as_deref() == Some(id)) {
            self.messages.truncate(kept);
            self.compactions.retain(|&at| at <= kept);
            self.outlined.retain(|step| step.range.end <= kept);
        }
    }

    /// The model's replies, each with the index at which it starts. A reply may span messages.
    pub(crate) fn replies(messages: &[Message]) -> impl Iterator<Item = (usize, &[Message])> {
        let runs =
            messages.chunk_by(|a, b| (a.role == Role::Assistant) == (b.role == Role::Assistant));
        runs.scan(0, |next, run| Some((std::mem::replace(next, *next + run.len()), run)))
            .filter(|(_, run)| run[0].role == Role::Assistant)
    }

    /// The messages since the last compaction.
    pub(crate) fn live(&self) -> &[Message] {
        &self.messages[self.compactions.last().copied().unwrap_or(0)..]
    }
}

impl FromIterator<Entry> for Conversation {
    fn from_iter<I: IntoIterator<Item = Entry>>(entries: I) -> Self {
        let mut conversation = Self::default();
        entries.into_iter().for_each(|entry| conversation.record(entry));
        conversation
    }
}
