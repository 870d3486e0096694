//! Finding the hosts' events in a stream of output.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{AgentCli, Report};

/// A longer line passes through unread, which bounds the wrapper's memory.
const MAX_LINE_BYTES: usize = 2 << 20;

/// Picks the lines of JSON out of standard output as it streams by.
#[derive(Default)]
pub struct Reader {
    hosts: Vec<&'static dyn AgentCli>,
    pub(crate) report: Report,
    /// The line being collected.
    line: Option<Vec<u8>>,
    is_mid_line: bool,
    has_spoken: bool,
}

impl Reader {
    pub fn new(hosts: &[&'static dyn AgentCli]) -> Self {
        Self { hosts: hosts.to_vec(), ..Self::default() }
    }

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
        for host in &self.hosts {
            host.read_tail(tail, &mut self.report);
        }
        for sign in self.hosts.iter().flat_map(|host| host.signs()) {
            sign.read(tail, self.has_spoken, &mut self.report);
        }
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
        let mut candidates =
            self.hosts.iter().filter(|host| host.event_kinds().contains(&kind)).peekable();
        candidates.peek()?;
        let event: Value = serde_json::from_str(str::from_utf8(json).ok()?).ok()?;
        let host = candidates.find(|host| host.owns_event(kind, &event))?;
        host.read_event(kind, &event, &mut self.report);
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
