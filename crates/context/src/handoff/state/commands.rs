//! Commits made, the last test result, and commands that failed of late.

use std::collections::VecDeque;

use super::{list, quote};
use crate::data_file::DataFile;
use crate::handoff::output;
use crate::shell::Script;
use crate::{ToolCall, ToolKind, ToolResult};

static TEST_COMMANDS: DataFile = DataFile::new(include_str!("../../../data/test-commands.txt"));
const LINE_BYTES: usize = 180;
const VERDICT_BYTES: usize = 1_200;
/// A failure that is followed by this many other commands is no longer the state of the work.
const RECENT_COMMANDS: usize = 30;
/// These may name a test runner without running it.
const BYSTANDERS: [&str; 12] =
    ["cat", "grep", "rg", "sed", "ls", "nl", "find", "git", "echo", "head", "tail", "pip"];

#[derive(Default)]
pub(super) struct Commands<'a> {
    commits: Vec<String>,
    last_test: Option<(String, &'a ToolResult)>,
    changed_since_test: bool,
    /// The latest run of each recent command.
    recent: VecDeque<(String, &'a ToolResult)>,
}

impl<'a> Commands<'a> {
    pub(super) fn note_change(&mut self) {
        self.changed_since_test = true;
    }

    pub(super) fn follow(&mut self, call: &ToolCall, result: &'a ToolResult) {
        let Some(command) = call.command() else { return };
        let script = Script::new(&command);
        // A search that finds nothing exits with 1, and a look that fails leaves nothing undone.
        if script.kind() != ToolKind::Shell && !result.is_denial() {
            return;
        }
        // A loop without tool calling asks for a reply again if it cannot find the command.
        if result.was_refused() && call.id.is_empty() {
            return;
        }
        let shown = quote::line(&script.lines.join("; "), LINE_BYTES);
        if !result.was_refused() && !result.is_denial() {
            if command.contains("git ") && command.contains("commit") {
                self.commits.extend(result.text.lines().find_map(commit));
            }
            if runs_tests(&script) {
                (self.last_test, self.changed_since_test) = (Some((shown.clone(), result)), false);
            }
        }
        self.recent.retain(|(earlier, _)| *earlier != shown);
        self.recent.push_back((shown, result));
        self.recent.drain(..self.recent.len().saturating_sub(RECENT_COMMANDS));
    }

    pub(super) fn write(&self, most: usize) -> String {
        let stale = if self.changed_since_test { " (files have changed since)" } else { "" };
        let test = self.last_test.as_ref().map(|(command, result)| {
            let outcome = if result.failed { "failed" } else { "exited 0" };
            let verdict = output::gist(&result.text, VERDICT_BYTES.min(most * LINE_BYTES));
            format!("Last test run{stale}: `{command}` {outcome}\n{}", quote::barred(&verdict))
        });
        let failures = self.recent.iter().filter(|(_, result)| result.failed || result.is_denial());
        let failures = failures.map(|(command, result)| {
            let why =
                if result.is_denial() { "a rule blocked it" } else { output::fault(&result.text) };
            format!("`{command}`: {}", quote::line(why, LINE_BYTES))
        });
        list("Commits made", self.commits.clone(), most)
            + &test.unwrap_or_default()
            + &list("Commands that failed of late", failures.collect(), most.div_ceil(10))
    }
}

/// Git reports a commit as `[main 1a2b3c4] Subject`.
fn commit(line: &str) -> Option<String> {
    let (place, _) = line.strip_prefix('[')?.split_once("] ")?;
    let (_, hash) = place.rsplit_once(' ')?;
    let is_hash = hash.len() >= 7 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hash.then(|| quote::line(line, LINE_BYTES))
}

fn runs_tests(script: &Script) -> bool {
    script.commands().filter(|words| !BYSTANDERS.contains(&words[0].as_str())).any(|words| {
        // What follows `-c` is an inline script, not a command.
        let words = words.split(|word| word == "-c").next().unwrap_or_default();
        TEST_COMMANDS.is_mentioned_in(&words.join(" ").to_lowercase())
    })
}
