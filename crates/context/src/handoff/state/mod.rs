//! Where the work stands, worked out from the tool calls and their results.

mod background;
mod commands;
mod files;
mod todo;

use std::collections::HashMap;

use self::background::Background;
use self::commands::Commands;
use self::files::Files;
use self::todo::Todo;
use super::record::Record;
use super::root::Root;
use super::{loaded, quote};
use crate::files::{Touch, touched};
use crate::message::estimate;
use crate::{Block, Role, ToolCall, ToolResult};

const CHECKPOINT_BYTES: usize = 400;

#[derive(Default)]
pub(super) struct State<'a> {
    todo: Todo,
    background: Background,
    files: Files,
    commands: Commands<'a>,
    tools: String,
}

impl<'a> State<'a> {
    /// A call counts once its result is in, so that a refused edit changes no file.
    pub(super) fn new(record: &'a Record) -> Self {
        let mut state = Self { tools: loaded::tools(record), ..Self::default() };
        for path in &record.changed_by_subagents {
            state.files.touch(path, Touch::Changed, true);
        }
        let mut open = HashMap::new();
        for message in &record.messages {
            for block in &message.blocks {
                match block {
                    Block::Text(text) if message.role == Role::Assistant => state.todo.hear(text),
                    Block::Text(text) | Block::Note(text) => {
                        state.background.hear(text);
                        state.todo.hear_host(text);
                    }
                    Block::Prompt { .. } => state.todo.age(),
                    Block::Call(call) => drop(open.insert(&call.id, call)),
                    Block::Result(result) => {
                        if let Some(call) = open.remove(&result.call) {
                            state.follow(call, result);
                        }
                    }
                    _ => {}
                }
            }
        }
        state
    }

    fn follow(&mut self, call: &ToolCall, result: &'a ToolResult) {
        self.todo.follow(call, result);
        self.background.follow(call, result);
        for (path, touch) in touched(call, result) {
            self.files.touch(&path, touch, false);
            if matches!(touch, Touch::Changed | Touch::Removed) {
                self.commands.note_change();
            }
        }
        self.commands.follow(call, result);
    }

    pub(super) fn files_changed(&self) -> usize {
        self.files.changed_count()
    }

    /// Lists grow shorter, keeping their latest entries, until the whole fits in `room`.
    pub(super) fn write(
        &self,
        root: &Root,
        place: &str,
        checkpoints: &[String],
        room: u64,
    ) -> String {
        let mut text = String::new();
        for most in [48, 24, 12, 6, 3, 1] {
            let notes = checkpoints.iter().map(|note| quote::line(note, CHECKPOINT_BYTES));
            let parts = [
                place.to_owned(),
                root.explanation(),
                self.background.write(most),
                self.todo.write(most),
                list("Checkpoints", notes.collect(), most),
                self.files.write(root, most),
                root.strip(&self.commands.write(most)).into_owned(),
                self.tools.clone(),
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
        _ if entries.is_empty() || most == 0 => return String::new(),
        0 => String::new(),
        count => format!(" ({count} earlier ones are not shown)"),
    };
    let latest = entries[entries.len().saturating_sub(most)..].iter();
    latest.fold(format!("{title}{earlier}:\n"), |text, entry| text + "- " + entry + "\n")
}
