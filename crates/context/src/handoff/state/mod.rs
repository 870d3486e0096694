//! Where the work stands, worked out from the tool calls and their results.

mod commands;
mod files;
mod plan;

use std::collections::HashMap;

use self::commands::Commands;
use self::files::Files;
use self::plan::Plan;
use super::quote;
use crate::message::estimate;
use crate::{Block, Message, Role};

const CHECKPOINT_BYTES: usize = 400;

#[derive(Default)]
pub(super) struct State {
    plan: Plan,
    files: Files,
    commands: Commands,
}

impl State {
    /// A call counts once its result is in, so that a refused edit changes no file.
    pub(super) fn new(messages: &[Message]) -> Self {
        let mut state = Self::default();
        let mut open = HashMap::new();
        for message in messages {
            for block in &message.blocks {
                match block {
                    Block::Text(text) if message.role == Role::Assistant => state.plan.hear(text),
                    Block::Prompt { .. } => state.plan.age(),
                    Block::Call(call) => drop(open.insert(&call.id, call)),
                    Block::Result(result) => {
                        let Some(call) = open.remove(&result.call) else { continue };
                        state.plan.follow(call, result);
                        if state.files.follow(call, result) {
                            state.commands.note_change();
                        }
                        state.commands.follow(call, result);
                    }
                    _ => {}
                }
            }
        }
        state
    }

    pub(super) fn files_changed(&self) -> usize {
        self.files.changed_count()
    }

    /// Lists grow shorter, keeping their latest entries, until the whole fits in `room`.
    pub(super) fn write(&self, checkpoints: &[String], room: u64) -> String {
        let mut text = String::new();
        for most in [48, 24, 12, 6, 3, 1] {
            let notes = checkpoints.iter().map(|note| quote::line(note, CHECKPOINT_BYTES));
            let parts = [
                self.plan.write(most),
                list("Checkpoints", notes.collect(), most),
                self.files.write(most),
                self.commands.write(most),
            ];
            text = quote::section("State of the work", &parts.concat());
            if estimate(&text) <= room {
                break;
            }
        }
        text
    }
}

/// The last `most` entries under a title, or nothing if there are none.
fn list(title: &str, entries: Vec<String>, most: usize) -> String {
    let earlier = match entries.len().saturating_sub(most) {
        _ if entries.is_empty() => return String::new(),
        0 => String::new(),
        count => format!(" ({count} earlier ones are not shown)"),
    };
    let latest = entries[entries.len().saturating_sub(most)..].iter();
    latest.fold(format!("{title}{earlier}:\n"), |text, entry| text + "- " + entry + "\n")
}
