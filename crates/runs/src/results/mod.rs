//! Reading a command's output for what its exit code does not say.
//!
//! A host is recognised by the shape of its output, not by its name, so a script around it changes
//! nothing.

mod claude_code;
mod codex;
mod fault;
mod gemini_cli;
mod opencode;
mod plain_text;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use throughline_ledger::Fault;

pub(crate) use fault::{diagnose, is_lasting, phrase};

/// A longer line passes through unread, which bounds the wrapper's memory.
const MAX_LINE_BYTES: usize = 2 << 20;
const MAX_SPEECH_BYTES: usize = 256 * 1024;

/// What kept an agent from its work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Obstacle {
    pub(crate) fault: Option<Fault>,
    /// Not yet redacted.
    pub(crate) detail: String,
}

impl Obstacle {
    pub(crate) fn new(fault: Fault, detail: impl Into<String>) -> Self {
        Self { fault: Some(fault), detail: detail.into() }
    }

    fn blocked_prompt() -> Self {
        Self::new(Fault::Blocked, "the prompt was blocked before it reached the model")
    }

    /// An error of the model's API, with its HTTP status if the host gives one.
    fn api(message: &str, status: Option<u64>) -> Self {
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
    pub(crate) stopped_by: Option<Obstacle>,
    /// A tool call that was refused, after which the agent went on.
    pub(crate) denial: Option<Obstacle>,
    pub(crate) cost_usd: Option<f64>,
    pub(crate) last_step: Option<String>,
    /// The agent's own words, where the format tells them from the rest.
    pub(crate) speech: String,
}

impl Report {
    fn add_cost(&mut self, dollars: Option<f64>) {
        if let Some(dollars) = dollars {
            *self.cost_usd.get_or_insert(0.0) += dollars;
        }
    }

    fn add_speech(&mut self, words: &str) {
        self.speech.push_str(words);
        if self.speech.len() > MAX_SPEECH_BYTES {
            self.speech
                .drain(..self.speech.ceil_char_boundary(self.speech.len() - MAX_SPEECH_BYTES / 2));
        }
    }
}

/// Picks the lines of JSON out of standard output as it streams by.
#[derive(Default)]
pub struct Reader {
    pub(crate) report: Report,
    /// The line being collected.
    line: Option<Vec<u8>>,
    is_mid_line: bool,
    has_spoken: bool,
}

impl Reader {
    pub fn add(&mut self, mut bytes: &[u8]) {
        self.has_spoken = self.has_spoken || !bytes.trim_ascii().is_empty();
        while let Some(last) = bytes.last() {
            let Some(line) = &mut self.line else {
                let starts_line = |at: &usize| {
                    at.checked_sub(1).map_or(!self.is_mid_line, |before| bytes[before] == b'\n')
                };
                let Some(start) = memchr::memchr2_iter(b'{', b'[', bytes).find(starts_line) else {
                    self.is_mid_line = *last != b'\n';
                    return;
                };
                (self.line, bytes) = (Some(Vec::new()), &bytes[start..]);
                continue;
            };
            let end = memchr::memchr(b'\n', bytes);
            let (part, rest) = bytes.split_at(end.map_or(bytes.len(), |end| end + 1));
            (self.is_mid_line, bytes) = (end.is_none(), rest);
            if line.len() + part.len() > MAX_LINE_BYTES {
                self.line = None;
            } else if self.is_mid_line {
                line.extend_from_slice(part);
            } else {
                self.end_line(part);
            }
        }
    }

    /// The whole report, once the command has ended. `tail` is the end of both its streams.
    pub fn finish(&mut self, tail: &str) -> Report {
        self.end_line(b"");
        gemini_cli::read_document(tail, &mut self.report);
        plain_text::read(tail, self.has_spoken, &mut self.report);
        self.report.clone()
    }

    /// Most lines come in one piece, and are read where they are.
    fn end_line(&mut self, rest: &[u8]) {
        match self.line.take() {
            Some(start) if start.is_empty() => self.read_line(rest),
            Some(start) => self.read_line(&[&start, rest].concat()),
            None => {}
        }
    }

    fn read_line(&mut self, line: &[u8]) {
        if !line.starts_with(b"[") {
            self.read_event(line);
            return;
        }
        // With `--verbose`, Claude Code prints all its events as one array.
        for event in serde_json::from_slice::<Vec<&RawValue>>(line).unwrap_or_default() {
            self.read_event(event.get().as_bytes());
        }
    }

    fn read_event(&mut self, json: &[u8]) -> Option<()> {
        let kind = kind_of(json)?;
        let mut candidates = HOSTS.iter().filter(|host| host.events.contains(&kind)).peekable();
        candidates.peek()?;
        let event: Value = serde_json::from_str(str::from_utf8(json).ok()?).ok()?;
        let host = candidates.find(|host| (host.owns)(kind, &event))?;
        (host.read)(kind, &event, &mut self.report);
        Some(())
    }
}

/// An event's `type`. No parser is needed where that comes first, as it mostly does, or is absent,
/// as in the data that a job may print.
fn kind_of(json: &[u8]) -> Option<&str> {
    #[derive(Deserialize)]
    struct Head<'a> {
        #[serde(rename = "type")]
        kind: &'a str,
    }
    static FIELD: LazyLock<Finder> = LazyLock::new(|| Finder::new(br#""type""#));

    if let Some(rest) = json.strip_prefix(br#"{"type":""#) {
        return str::from_utf8(&rest[..memchr::memchr(b'"', rest)?]).ok();
    }
    FIELD.find(json)?;
    Some(serde_json::from_slice::<Head>(json).ok()?.kind)
}

const HOSTS: [Host; 4] = [claude_code::HOST, codex::HOST, gemini_cli::HOST, opencode::HOST];

/// One host's stream of JSON events.
struct Host {
    /// The values of `type` that are worth reading.
    events: &'static [&'static str],
    /// Tells its events from others' of the same type.
    owns: fn(&str, &Value) -> bool,
    read: fn(&str, &Value, &mut Report),
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Whether a shell command does nothing but leave a checkpoint.
pub(crate) fn is_checkpoint(command: &str) -> bool {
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

/// A tool call in a few words.
fn step(tool: &Value, input: &Value) -> String {
    let path = ["file_path", "filePath"].iter().find_map(|name| input[name].as_str());
    input["command"].as_str().map_or_else(
        || format!("{} {}", text(tool), path.unwrap_or_default()).trim().to_owned(),
        str::to_owned,
    )
}
