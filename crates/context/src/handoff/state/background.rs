//! Commands, subagents and schedules that were started and have not been seen to end.

use throughline_base::text::head;

use super::{list, quote};
use crate::data_file::DataFile;
use crate::user_text::element;
use crate::{ToolCall, ToolKind, ToolResult};

static STARTS: DataFile = DataFile::new(include_str!("../../../data/background.txt"));
const PURPOSE_BYTES: usize = 200;
/// A host announces background work at the start or the end of a result.
const NOTICE_BYTES: usize = 600;
const OUTPUT_FILE: &str = "Output is being written to: ";
/// What the answer to a poll says of work that is over, in lower case.
const ENDINGS: [&str; 6] = [
    "<status>completed",
    "<status>failed",
    "<status>killed",
    "process exited",
    "\"completed\"",
    "\"errored\"",
];

#[derive(Default)]
pub(super) struct Background {
    /// The id and a description of each.
    running: Vec<(String, String)>,
}

impl Background {
    pub(super) fn follow(&mut self, call: &ToolCall, result: &ToolResult) {
        let notice = head(&result.text, NOTICE_BYTES);
        let has_ended = || ENDINGS.iter().any(|it| notice.to_ascii_lowercase().contains(it));
        match call.kind() {
            ToolKind::Stop if !result.failed => self.end_named_in(&call.input.to_string()),
            ToolKind::Wait if has_ended() => self.end_named_in(&call.input.to_string()),
            ToolKind::Shell | ToolKind::Delegate | ToolKind::Other if !result.failed => {
                self.running.extend(started(call, &result.text));
            }
            _ => {}
        }
        if let Some(command) = call.command().filter(|command| command.contains("kill ")) {
            self.end_named_in(&command);
        }
    }

    /// Follows a host's notifications. One without a status reports progress.
    pub(super) fn hear(&mut self, note: &str) {
        for notification in note.split("<task-notification>").skip(1) {
            let id = element(notification, "task-id");
            if element(notification, "status").is_some_and(|status| status != "running") {
                self.running.retain(|(running, _)| Some(running.as_str()) != id);
            }
        }
    }

    fn end_named_in(&mut self, text: &str) {
        self.running.retain(|(id, _)| !text.split(is_outside_id).any(|word| word == id));
    }

    pub(super) fn write(&self, most: usize) -> String {
        let title = "Running in the background, as no end has been reported (do not start again)";
        list(title, self.running.iter().map(|(_, it)| it.clone()).collect(), most * 4)
    }
}

fn started(call: &ToolCall, output: &str) -> Option<(String, String)> {
    let opening = head(output, NOTICE_BYTES);
    let last_lines = output.lines().rev().take(2);
    // Words that are only quoted, as in a file, stand elsewhere than at the start of a line.
    let mut lines = opening
        .lines()
        .take(4)
        .chain(last_lines)
        .filter(|line| line.starts_with(|c: char| c.is_ascii_uppercase() || c == '{'));
    let (kind, rest) = lines.find_map(|line| {
        STARTS.pairs().find_map(|(kind, words)| Some((kind, line.split_once(words)?.1)))
    })?;
    let rest = opening.split_once("\nagentId:").map_or(rest, |(_, rest)| rest);
    let id = rest.split(is_outside_id).find(|word| !word.is_empty())?;

    let purpose = call.command().map(|command| format!("`{command}`"));
    let purpose = purpose.or_else(|| {
        call.any_field(&["description", "prompt", "message", "command"]).map(str::to_owned)
    });
    let mut description =
        format!("{kind} {id}: {}", quote::line(&purpose.unwrap_or_default(), PURPOSE_BYTES));
    if let Some((_, file)) = opening.split_once(OUTPUT_FILE) {
        let file = file.split(". ").next().and_then(|file| file.lines().next()).unwrap_or_default();
        description += &format!(", with its output in {}", quote::line(file, NOTICE_BYTES));
    }
    Some((id.to_owned(), description))
}

fn is_outside_id(c: char) -> bool {
    !(c.is_ascii_alphanumeric() || matches!(c, '-' | '_'))
}
