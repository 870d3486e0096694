//! Telling what a person typed into Copilot CLI.
//!
//! Its hooks do not say. But its terminal saves each line to the history of its input box before
//! it expands and sends the line, and a headless run saves nothing there.

use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use throughline_base::Origin;

use crate::machine::{ancestors_arguments, json_settings};

const HISTORY: &str = "command-history-state.json";
/// A command that was typed longer ago is not the one that a prompt was expanded from.
const LONGEST_EXPANSION: Duration = Duration::from_secs(60);
/// Plan mode wraps each prompt, and saves it as if it had been given to `/plan`.
const PLAN_MARK: &str = "[[PLAN]]";
const SKILL_TAG: &str = "<skill-context";
const HEADLESS_FLAGS: [&str; 5] = ["-p", "--prompt", "--acp", "--headless", "--server"];

/// What was asked, and by whom, when a hook is given `sent`. `folder` is Copilot's own.
pub(super) fn behind(folder: &Path, sent: &str) -> (String, Origin) {
    let (path, sent) = (folder.join(HISTORY), sent.trim());
    let history = json_settings(&path).unwrap_or_default();
    let lines = history["commandHistory"].as_array().into_iter().flatten();
    let mut lines = lines.filter_map(Value::as_str).map(str::trim);
    let is_typed = |line: &&str| match line.strip_prefix("/plan ") {
        Some(request) => sent.starts_with(PLAN_MARK) && sent.ends_with(request),
        None => *line == sent,
    };
    if let Some(line) = lines.clone().find(is_typed) {
        return (line.strip_prefix("/plan ").unwrap_or(line).to_owned(), Origin::Typed);
    }
    let age =
        path.metadata().and_then(|file| file.modified()).ok().and_then(|at| at.elapsed().ok());
    let is_recent = age.is_some_and(|age| age < LONGEST_EXPANSION);
    match lines.next() {
        Some(line) if line.starts_with('/') && is_recent && is_at_terminal() => {
            (line.to_owned(), Origin::Typed)
        }
        _ if sent.contains(SKILL_TAG) => (sent.to_owned(), Origin::Agent),
        _ => (sent.to_owned(), Origin::Headless),
    }
}

/// Whether the Copilot CLI that started this hook was started for a person.
pub(super) fn is_at_terminal() -> bool {
    let is_copilot = |word: &String| Path::new(word).ends_with("copilot");
    let is_headless =
        |word: &String| word.split('=').next().is_some_and(|flag| HEADLESS_FLAGS.contains(&flag));
    let words = ancestors_arguments().find(|words| words.first().is_some_and(is_copilot));
    words.is_some_and(|words| !words.iter().any(is_headless))
}
