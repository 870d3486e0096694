//! Reading a record that may be larger than memory. Early steps are stored as they are read, and
//! only what a handoff could still quote of them is held.

use std::ops::Range;

use serde_json::json;
use throughline_base::Redactor;
use throughline_base::text::clip;

use super::archive::{Archived, Dropped};
use super::record::{label, steps, storable};
use crate::files::{Touch, touched};
use crate::message::strings;
use crate::{Block, Conversation, Entry, Message, Role, ToolCall, ToolKind, ToolResult};

/// The latest steps are held whole up to this size, which is twice a context of a million tokens.
const WHOLE_BYTES: usize = 8 << 20;
/// Enough of a command's result to show a commit or the id of background work.
const RESULT_BYTES: usize = 400;

/// A step that is stored whole and held in outline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outlined {
    pub(crate) range: Range<usize>,
    pub(super) reference: String,
    pub(super) label: String,
}

/// Builds a [`Conversation`] from entries, in bounded memory but for a line or two a step.
pub struct Outliner<'a> {
    redactor: &'a Redactor,
    conversation: Conversation,
    /// Of the messages that are held whole.
    bytes: usize,
}

impl<'a> Outliner<'a> {
    pub fn new(redactor: &'a Redactor) -> Self {
        Self { redactor, conversation: Conversation::default(), bytes: 0 }
    }

    /// Returns what must now be stored, which is nearly always nothing.
    pub fn record(&mut self, entry: Entry) -> Vec<Dropped> {
        if let Entry::Message(message) = &entry {
            self.bytes += size(message);
        }
        self.conversation.record(entry);
        if self.bytes > WHOLE_BYTES + WHOLE_BYTES / 4 { self.outline() } else { Vec::new() }
    }

    pub fn session(&self) -> &str {
        &self.conversation.session.id
    }

    pub fn finish(self) -> Conversation {
        self.conversation
    }

    fn outline(&mut self) -> Vec<Dropped> {
        let Conversation { messages, outlined, .. } = &mut self.conversation;
        // The first step stays whole, as it may name an earlier handoff and it shows the prefix.
        let from = outlined.last().map_or(0, |step| step.range.end);
        let mut ranges: Vec<_> =
            steps(&messages[from..]).map(|it| from + it.start..from + it.end).collect();
        ranges.pop();
        self.bytes = messages[from..].iter().map(size).sum();

        let mut dropped = Vec::new();
        for range in ranges.into_iter().skip(usize::from(from == 0)) {
            if self.bytes <= WHOLE_BYTES {
                break;
            }
            let step = &mut messages[range.clone()];
            self.bytes -= step.iter().map(size).sum::<usize>();
            let whole: Vec<Message> =
                step.iter().map(|it| storable(it, self.redactor, &mut dropped)).collect();
            let stored = Archived::Step(whole.as_slice().into()).dropped();
            outlined.push(Outlined {
                range,
                reference: stored.reference.clone(),
                label: label(&whole),
            });
            dropped.push(stored);
            for (message, original) in step.iter_mut().zip(&whole) {
                let blocks = original.blocks.iter();
                message.blocks =
                    blocks.filter_map(|it| in_outline(it, original.role, &whole)).collect();
                message.blocks.shrink_to_fit();
            }
        }
        // One step may be larger than the limit by itself, and is not looked at again for a while.
        self.bytes = self.bytes.min(WHOLE_BYTES);
        dropped
    }
}

/// The user's words, conclusions, reports, and the calls that bear on the state of the work.
fn in_outline(block: &Block, role: Role, step: &[Message]) -> Option<Block> {
    let mut calls = step.iter().flat_map(Message::calls);
    let mut results = step.iter().flat_map(Message::results);
    let (call, result) = match block {
        Block::Text(_) if role == Role::Assistant && calls.next().is_some() => return None,
        Block::Reasoning(_) | Block::Unknown(_) => return None,
        Block::Call(call) => (call, results.find(|result| result.call == call.id)?),
        Block::Result(result) => (calls.find(|call| call.id == result.call)?, result),
        _ => return Some(block.clone()),
    };
    let changes = || touched(call, result).iter().any(|(_, touch)| *touch != Touch::Read);
    let is_notable =
        |command: &str| command.contains("commit") || result.text.contains("ackground");
    let input = match (call.kind(), call.command()) {
        _ if result.was_refused() => return Some(block.clone()),
        (ToolKind::Read | ToolKind::Search | ToolKind::List, _) => return None,
        (_, Some(command)) if !changes() && !is_notable(&command) => return None,
        (_, Some(command)) => json!({ "command": clip(&command, RESULT_BYTES) }),
        (ToolKind::Edit, _) if call.paths().len() == 1 => json!({ "path": call.paths()[0] }),
        (ToolKind::Edit | ToolKind::Wait | ToolKind::Other, _) => call.input.clone(),
        _ => return Some(block.clone()),
    };
    Some(match block {
        Block::Call(_) => {
            Block::Call(ToolCall { id: call.id.clone(), name: call.name.clone(), input })
        }
        _ => Block::Result(ToolResult {
            call: result.call.clone(),
            text: clip(&result.text, RESULT_BYTES).into_owned(),
            failed: result.failed,
        }),
    })
}

fn size(message: &Message) -> usize {
    let sizes = message.blocks.iter().map(|block| match block {
        Block::Call(call) => strings(&call.input).into_iter().map(str::len).sum(),
        other => super::quote::attributed(message.role, other).1.len(),
    });
    sizes.map(|bytes| bytes + size_of::<Block>()).sum()
}
