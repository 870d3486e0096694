//! Commits made, the last test result, and commands that failed.

use super::{list, quote};
use crate::{ToolCall, ToolResult, table};

const TEST_COMMANDS: &str = include_str!("../../../data/test-commands.txt");
const FAULTS: &str = include_str!("../../../data/faults.txt");
const LINE_BYTES: usize = 180;
/// A verdict stands near the end of the output.
const LAST_LINES: usize = 40;
/// These may name a test runner without running it.
const BYSTANDERS: [&str; 12] =
    ["cat", "grep", "rg", "sed", "ls", "nl", "find", "git", "echo", "head", "tail", "pip"];
const SEARCHES: [&str; 3] = ["grep ", "rg ", "git grep "];

#[derive(Default)]
pub(super) struct Commands {
    commits: Vec<String>,
    last_test: Option<String>,
    changed_since_test: bool,
    /// Each command whose latest run failed, and why.
    failures: Vec<(String, String)>,
}

impl Commands {
    pub(super) fn note_change(&mut self) {
        self.changed_since_test = true;
    }

    pub(super) fn follow(&mut self, call: &ToolCall, result: &ToolResult) {
        let Some(command) = call.command() else { return };
        let shown = quote::line(&command, LINE_BYTES);
        self.failures.retain(|(earlier, _)| *earlier != shown);
        if result.is_denial() {
            return self.failures.push((shown, "a rule blocked it".to_owned()));
        }
        if command.contains("git ") && command.contains("commit") {
            self.commits.extend(result.text.lines().find_map(commit));
        }
        if runs_tests(&command) {
            let outcome = if result.failed { "failed" } else { "exited 0" };
            self.last_test = Some(format!("`{shown}` {outcome}\n{}", verdict(&result.text)));
            self.changed_since_test = false;
        }
        // A search that finds nothing exits with 1.
        let found_nothing = || {
            SEARCHES.iter().any(|name| command.starts_with(name))
                && last_lines(&result.text).next().is_none()
        };
        if result.failed && !found_nothing() {
            self.failures.push((shown, reason(&result.text)));
        }
    }

    pub(super) fn write(&self, most: usize) -> String {
        let stale = if self.changed_since_test { " (files have changed since)" } else { "" };
        let test = self.last_test.as_ref().map(|test| format!("Last test run{stale}: {test}"));
        let failures = self.failures.iter().map(|(command, why)| format!("`{command}`: {why}"));
        list("Commits made", self.commits.clone(), most)
            + &test.unwrap_or_default()
            + &list("Commands that failed", failures.collect(), most.div_ceil(4))
    }
}

/// Git reports a commit as `[main 1a2b3c4] Subject`.
fn commit(line: &str) -> Option<String> {
    let (place, _) = line.strip_prefix('[')?.split_once("] ")?;
    let (_, hash) = place.rsplit_once(' ')?;
    let is_hash = hash.len() >= 7 && hash.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hash.then(|| quote::line(line, LINE_BYTES))
}

fn runs_tests(command: &str) -> bool {
    // What follows the start of a here-document or an inline script is not a command.
    let commands = command.split("<<").next().unwrap_or_default().split(" -c ").take(1);
    commands.flat_map(|line| line.split(['&', ';', '|', '\n'])).any(|simple| {
        let program = simple.split_whitespace().next().unwrap_or_default();
        !BYSTANDERS.contains(&program) && table::mentions(TEST_COMMANDS, &simple.to_lowercase())
    })
}

/// The last lines that say something, the latest first. Loops wrap output in tags.
fn last_lines(output: &str) -> impl Iterator<Item = &str> {
    let is_tag = |line: &str| line.starts_with('<') && line.ends_with('>');
    let lines = output.lines().rev().map(|line| line.trim_matches([' ', '=', '-', '_']));
    lines.filter(move |line| !line.is_empty() && !is_tag(line)).take(LAST_LINES)
}

fn verdict(output: &str) -> String {
    let tells = |line: &&str| {
        let line = line.to_lowercase();
        ["pass", "fail", "error"].iter().any(|word| line.contains(word)) || line.starts_with("ok")
    };
    let mut lines: Vec<&str> = last_lines(output).filter(tells).take(4).collect();
    if lines.is_empty() {
        lines.extend(last_lines(output).next());
    }
    lines.iter().rev().map(|line| quote::barred(&quote::line(line, LINE_BYTES))).collect()
}

fn reason(output: &str) -> String {
    let explains = |line: &&str| {
        let line = line.to_lowercase();
        table::entries(FAULTS).any(|word| line.contains(word))
    };
    let line = last_lines(output).find(explains).or_else(|| last_lines(output).next());
    quote::line(line.unwrap_or("no output"), LINE_BYTES)
}
