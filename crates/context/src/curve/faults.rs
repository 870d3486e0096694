//! Signs that a step went wrong, read from what the record already shows.

use std::collections::VecDeque;

use serde::Serialize;
use throughline_base::text::{head, normalize};
use throughline_language::list::conversation::CORRECTIONS;

use crate::user_text::{INTERRUPTION, REFUSAL};
use crate::{Block, Conversation, Entry, Message, Role, ToolCall, ToolKind, Usage};

/// How many steps back a call counts as repeated. Without a limit, a long conversation would
/// seem worse merely for having more to repeat.
pub(super) const LOOKBACK: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    FailedCall,
    /// The same call again, with no file changed in between.
    RepeatedCall,
    /// The same file read again, with no file changed in between.
    Reread,
    /// A call that one of our checks denied, or would have.
    BrokenRule,
    /// The user interrupted, refused a call, or answered with a correction.
    Correction,
}

impl Fault {
    pub const ALL: [Self; 5] =
        [Self::FailedCall, Self::RepeatedCall, Self::Reread, Self::BrokenRule, Self::Correction];
}

/// A set of faults. It is stored as its bits, so the order of [`Fault`] never changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Faults(pub u8);

impl Faults {
    fn insert(&mut self, fault: Fault) {
        self.0 |= 1 << fault as u8;
    }

    pub fn contains(self, fault: Fault) -> bool {
        self.0 & (1 << fault as u8) != 0
    }

    pub(super) fn count(self) -> f64 {
        f64::from(self.0.count_ones())
    }
}

/// One reply of the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    /// What was in context when it began.
    pub tokens: u64,
    pub faults: Faults,
}

/// The steps that one model took in one conversation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stretch {
    pub model: Option<String>,
    pub window: Option<u64>,
    pub steps: Vec<Step>,
}

/// Follows a conversation entry by entry, and keeps only its steps.
#[derive(Default)]
pub struct Tracker {
    stretches: Vec<Stretch>,
    model: (Option<String>, Option<u64>),
    /// The stretch whose last step is the reply under way, if its usage is known.
    current: Option<usize>,
    last: Option<Message>,
    replying: bool,
    replies: usize,
    /// The calls since the last change to a file, each with the number of its reply.
    recent: VecDeque<(usize, ToolCall)>,
}

impl Tracker {
    /// For a history without usage, estimates stand in.
    pub fn over(conversation: &Conversation) -> Self {
        let mut tracker = Self { model: (conversation.model.clone(), None), ..Self::default() };
        let mut tokens = conversation.preamble;
        for message in &conversation.messages {
            let usage = message.usage.unwrap_or(Usage { input: tokens, output: 0 });
            tokens = usage.input + message.tokens();
            tracker.record(Entry::Message(Message { usage: Some(usage), ..message.clone() }));
        }
        tracker
    }

    pub fn record(&mut self, entry: Entry) {
        match entry {
            Entry::Model { name, window } => self.model = (Some(name), window),
            Entry::Compacted => self.recent.clear(),
            Entry::Message(mut message) => {
                let blocks = std::mem::take(&mut message.blocks);
                let role = message.role;
                if role == Role::Assistant {
                    self.begin_or_continue(message);
                }
                self.replying = role == Role::Assistant;
                for block in blocks {
                    if let Some(fault) = self.fault(block) {
                        self.add_fault(fault);
                    }
                }
            }
            Entry::Session(_) | Entry::Rewound { .. } => {}
        }
    }

    /// Adds a fault that the record alone does not show to the latest step.
    pub fn add_fault(&mut self, fault: Fault) {
        if let Some(step) = self.step() {
            step.faults.insert(fault);
        }
    }

    pub fn finish(self) -> Vec<Stretch> {
        self.stretches
    }

    fn begin_or_continue(&mut self, reply: Message) {
        let continues = self.last.as_ref().is_some_and(|last| reply.continues(last))
            || (self.replying && reply.id.is_none());
        if !continues {
            self.replies += 1;
            self.current = None;
            self.recent.retain(|&(number, _)| number + LOOKBACK >= self.replies);
        }
        if let (None, Some(usage)) = (self.current, reply.usage) {
            let known = self
                .stretches
                .iter()
                .position(|s| (&s.model, s.window) == (&self.model.0, self.model.1));
            let index = known.unwrap_or_else(|| {
                let (model, window) = self.model.clone();
                self.stretches.push(Stretch { model, window, steps: Vec::new() });
                self.stretches.len() - 1
            });
            self.stretches[index]
                .steps
                .push(Step { tokens: usage.input, faults: Faults::default() });
            self.current = Some(index);
        }
        self.last = Some(reply);
    }

    fn step(&mut self) -> Option<&mut Step> {
        self.stretches[self.current?].steps.last_mut()
    }

    fn fault(&mut self, block: Block) -> Option<Fault> {
        match block {
            Block::Call(call) => self.repetition(call),
            Block::Result(result) if result.text.starts_with(REFUSAL) => Some(Fault::Correction),
            Block::Result(result) if result.is_denial() => Some(Fault::BrokenRule),
            Block::Result(result) => result.failed.then_some(Fault::FailedCall),
            Block::Note(text) => text.starts_with(INTERRUPTION).then_some(Fault::Correction),
            Block::Prompt { text, .. } => {
                let opening = normalize(head(&text, 60)).to_lowercase();
                CORRECTIONS.opens(&opening.replace('’', "'")).then_some(Fault::Correction)
            }
            _ => None,
        }
    }

    fn repetition(&mut self, call: ToolCall) -> Option<Fault> {
        let is_same = |earlier: &ToolCall| earlier.name == call.name && earlier.input == call.input;
        let is_repeat = self.recent.iter().any(|(_, earlier)| is_same(earlier));
        let kind = call.kind();
        if kind == ToolKind::Edit || call.command().is_some_and(|command| may_write(&command)) {
            self.recent.clear();
        }
        self.recent.push_back((self.replies, call));
        match kind {
            _ if !is_repeat => None,
            ToolKind::Wait => None,
            ToolKind::Read => Some(Fault::Reread),
            _ => Some(Fault::RepeatedCall),
        }
    }
}

fn may_write(command: &str) -> bool {
    ["> ", "<<", "sed -i", "tee ", "git checkout", "git apply"]
        .iter()
        .any(|sign| command.contains(sign))
}
