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

    /// An error of the model's API, with its HTTP status if the host gives one.
    fn api(message: &str, status: Option<u64>) -> Self {
        Self {
            fault: fault::of_text(message).or_else(|| fault::of_status(status?)),
            detail: message.to_owned(),
        }
    }
}

/// What a host has reported.
#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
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
pub(crate) struct Reader {
    pub(crate) report: Report,
    /// The line being collected.
    line: Option<Vec<u8>>,
    is_mid_line: bool,
    has_spoken: bool,
}

impl Reader {
    pub(crate) fn add(&mut self, mut bytes: &[u8]) {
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
            if line.len() + part.len() > MAX_LINE_BYTES {
                self.line = None;
            } else {
                line.extend_from_slice(part);
            }
            (self.is_mid_line, bytes) = (end.is_none(), rest);
            if end.is_some() {
                self.read_line();
            }
        }
    }

    /// The whole report, once the command has ended. `tail` is the end of both its streams.
    pub(crate) fn finish(&mut self, tail: &str) -> Report {
        self.read_line();
        gemini_cli::read_document(tail, &mut self.report);
        plain_text::read(tail, self.has_spoken, &mut self.report);
        self.report.clone()
    }

    fn read_line(&mut self) {
        let Some(line) = self.line.take() else { return };
        // With `--verbose`, Claude Code prints all its events as one array.
        let events = match line.starts_with(b"[") {
            true => serde_json::from_slice::<Vec<&RawValue>>(&line),
            false => serde_json::from_slice(&line).map(|event| vec![event]),
        };
        for event in events.unwrap_or_default() {
            self.read_event(event.get());
        }
    }

    fn read_event(&mut self, json: &str) -> Option<()> {
        #[derive(Deserialize)]
        struct Head<'a> {
            #[serde(rename = "type")]
            kind: &'a str,
        }
        let kind = serde_json::from_str::<Head>(json).ok()?.kind;
        let hosts = [claude_code::HOST, codex::HOST, gemini_cli::HOST, opencode::HOST];
        let mut candidates = hosts.iter().filter(|host| host.events.contains(&kind)).peekable();
        candidates.peek()?;
        let event: Value = serde_json::from_str(json).ok()?;
        let host = candidates.find(|host| (host.owns)(kind, &event))?;
        (host.read)(kind, &event, &mut self.report);
        Some(())
    }
}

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

/// A tool call in a few words.
fn step(tool: &Value, input: &Value) -> String {
    let path = ["file_path", "filePath"].iter().find_map(|name| input[name].as_str());
    input["command"].as_str().map_or_else(
        || format!("{} {}", text(tool), path.unwrap_or_default()).trim().to_owned(),
        str::to_owned,
    )
}
