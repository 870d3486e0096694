//! What an agent's exit code does not say, as its output and its transcript show it.
//!
//! Output is recognised by its shape, not by the command's name, so a script around a host changes
//! nothing.

mod fault;
mod objects;
mod reader;
mod sign;

use std::ffi::OsString;
use std::fmt::Debug;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use self::fault::{diagnose, is_lasting, phrase};
pub use self::reader::Reader;
pub use self::sign::{Place, Sign};
use crate::ledger::Fault;

const MAX_SPEECH_BYTES: usize = 256 * 1024;

/// What the wrapper needs to know of an agent CLI that a job may start.
pub trait AgentCli: Debug + Sync {
    fn program(&self) -> &'static str;

    /// A variable that it sets for the commands that the agent runs.
    fn tool_variable(&self) -> &'static str;

    /// The JSON objects that are worth reading, by their `type` or else by their first field.
    fn event_kinds(&self) -> &'static [&'static str];

    /// Tells its events from others' of the same kind.
    fn owns_event(&self, kind: &str, event: &Value) -> bool;

    fn read_event(&self, kind: &str, event: &Value, report: &mut Report);

    /// Reads what is no event at the end of both streams.
    fn read_tail(&self, _tail: &str, _report: &mut Report) {}

    /// What it prints in plain text when it was kept from its work.
    fn signs(&self) -> &'static [Sign];

    /// What its transcript shows of a conversation from `since` on.
    fn read_transcript(&self, _conversation: &ConversationId, _since: Timestamp) -> Report {
        Report::default()
    }

    /// Changes its arguments so that the agent can make the run's `calls`. Returns the id that the
    /// conversation will have, where that can be chosen.
    fn adapt(&self, _arguments: &mut Vec<OsString>, _calls: &OwnCalls) -> Option<String> {
        None
    }
}

/// The shell commands that a run's brief asks of the agent. None runs anything that the agent chose.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct OwnCalls {
    pub exact: Vec<String>,
    /// These are followed by text.
    pub prefixes: Vec<String>,
}

/// One that a run has started.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ConversationId {
    /// The host's [`AgentCli::program`].
    pub program: String,
    pub id: String,
    /// Without it, the host looks where it usually keeps them.
    pub transcript: Option<PathBuf>,
}

/// What kept an agent from its work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub fault: Option<Fault>,
    /// Not yet redacted.
    pub detail: String,
}

impl Obstacle {
    pub fn new(fault: Fault, detail: impl Into<String>) -> Self {
        Self { fault: Some(fault), detail: detail.into() }
    }

    pub fn blocked_prompt() -> Self {
        Self::new(Fault::Blocked, "the prompt was blocked before it reached the model")
    }

    pub fn denied(call: &str) -> Self {
        Self::new(Fault::Permission, format!("permission was denied for: {call}"))
    }

    pub fn blocked(call: &str) -> Self {
        Self::new(Fault::Blocked, format!("a hook blocked: {call}"))
    }

    /// An error of the model's API, with its HTTP status if the host gives one.
    pub fn api(message: &str, status: Option<u64>) -> Self {
        Self {
            fault: fault::of_text(message).or_else(|| fault::of_status(status?)),
            detail: message.to_owned(),
        }
    }
}

/// What a host has reported.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    /// What ended the agent's work early.
    pub stopped_by: Option<Obstacle>,
    /// A tool call that was refused, after which the agent went on.
    pub denial: Option<Obstacle>,
    pub cost_usd: Option<f64>,
    pub last_step: Option<String>,
    /// The agent's own words, where the format tells them from the rest.
    pub speech: String,
    pub conversations: Vec<ConversationId>,
}

impl Report {
    /// A host may pass its own error off as the agent's answer.
    pub(crate) fn read_signs_in_speech(&mut self, host: &dyn AgentCli) {
        let speech = std::mem::take(&mut self.speech);
        host.signs().iter().for_each(|sign| sign.read(&speech, true, self));
        self.speech = speech;
    }

    pub fn add_cost(&mut self, dollars: Option<f64>) {
        if let Some(dollars) = dollars {
            *self.cost_usd.get_or_insert(0.0) += dollars;
        }
    }

    pub fn add_speech(&mut self, words: &str) {
        self.speech.push_str(words);
        if self.speech.len() > MAX_SPEECH_BYTES {
            self.speech
                .drain(..self.speech.ceil_char_boundary(self.speech.len() - MAX_SPEECH_BYTES / 2));
        }
    }
}

/// Whether a shell command does nothing but leave a checkpoint.
pub fn is_checkpoint(command: &str) -> bool {
    const OPERATORS: [char; 8] = [';', '&', '|', '\n', '<', '>', '`', '$'];
    let Some((program, note)) = command.trim().split_once(" checkpoint ") else { return false };
    let is_quoted = |quote: char, active: &[char]| {
        let inner = note.strip_prefix(quote).and_then(|note| note.strip_suffix(quote));
        inner.is_some_and(|inner| !inner.contains(quote) && !inner.contains(active))
    };
    let is_ours =
        matches!(shlex::split(program).as_deref(), Some([path]) if path.ends_with("throughline"));
    is_ours
        && !program.contains(OPERATORS)
        && (!note.contains(OPERATORS) || is_quoted('\'', &[]) || is_quoted('"', &['`', '$']))
}
