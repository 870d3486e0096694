//! Telling what a person typed into Gemini CLI.
//!
//! Neither its hooks nor its transcripts say. But its terminal writes each line to the project's
//! `logs.json` before it expands and sends the line, and a headless run writes nothing there.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use throughline_base::{Origin, files};

use super::transcript::project_of;
use crate::machine::ancestors_arguments;

/// What follows this in a prompt is the text of the files that it names with `@`.
const ATTACHED: &str = "\n--- Content from referenced files ---";
/// Expanding a command may wait for the user to allow the shell commands in its template.
const LONGEST_EXPANSION: SignedDuration = SignedDuration::from_mins(5);

pub(super) struct TypedLines(Vec<Line>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    session_id: String,
    message: String,
    timestamp: Timestamp,
}

impl TypedLines {
    /// `None` for a transcript that is not in Gemini CLI's own folder, where nothing can be told.
    pub(super) fn beside(transcript: &Path) -> Option<Self> {
        let folder = transcript.ancestors().nth(2)?;
        project_of(folder)?;
        let log = files::read_text(&folder.join("logs.json")).unwrap_or_default();
        Some(Self(
            serde_json::from_str(&throughline_base::json::repaired(&log)).unwrap_or_default(),
        ))
    }

    pub(super) fn has_session(&self, session: &str) -> bool {
        self.0.iter().any(|line| line.session_id == session)
    }

    pub(super) fn origin_of(&self, prompt: &str) -> Origin {
        let is_logged = self.0.iter().any(|line| line.message == prompt.trim());
        if is_logged { Origin::Typed } else { Origin::Headless }
    }

    /// What was asked, and by whom, when a hook is given `sent`.
    pub(super) fn behind(&self, sent: &str, session: &str, now: Timestamp) -> (String, Origin) {
        let asked = without_attachments(sent).trim();
        let is_recent = |line: &&Line| now.duration_since(line.timestamp) < LONGEST_EXPANSION;
        let mut recent = self.0.iter().rev().take_while(is_recent);
        if recent.clone().any(|line| line.message == asked) {
            return (asked.to_owned(), Origin::Typed);
        }
        match recent.find(|line| line.session_id == session) {
            Some(Line { message, .. }) if message.starts_with('/') || message.contains('@') => {
                (message.clone(), Origin::Typed)
            }
            _ => (command_given().unwrap_or_else(|| asked.to_owned()), Origin::Headless),
        }
    }
}

pub(super) fn without_attachments(sent: &str) -> &str {
    sent.split_once(ATTACHED).map_or(sent, |(asked, _)| asked)
}

pub(super) fn command_line() -> Option<Vec<String>> {
    let is_gemini = |word: &String| Path::new(word).file_stem().is_some_and(|it| it == "gemini");
    ancestors_arguments().find(|words| words.iter().take(4).any(is_gemini))
}

/// Whether it was started with `-p`, which may resume a conversation that was begun at the terminal.
pub(super) fn is_headless() -> bool {
    let is_flag = |word: &String| matches!(word.split('=').next(), Some("-p" | "--prompt"));
    command_line().is_some_and(|words| words.iter().any(is_flag))
}

/// The slash command that a headless run was started with. Its prompt is that command's template.
fn command_given() -> Option<String> {
    let words = command_line()?;
    let is_command = |word: &&str| {
        let name = word.strip_prefix('/').and_then(|rest| rest.split_whitespace().next());
        name.is_some_and(|name| !name.contains('/')) && !Path::new(word).exists()
    };
    let mut values = words.iter().map(|word| word.strip_prefix("--prompt=").unwrap_or(word));
    values.find(is_command).map(str::to_owned)
}
