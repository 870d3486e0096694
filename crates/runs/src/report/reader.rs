//! Finding the hosts' events and signs in a command's output.

use serde::Deserialize;
use serde_json::Value;

use super::objects::Objects;
use super::{AgentCli, Report};

#[derive(Clone, Default)]
pub struct Reader {
    hosts: Vec<&'static dyn AgentCli>,
    /// What the events have said so far.
    pub(crate) events: Report,
    in_output: Objects,
    in_errors: Objects,
    has_spoken: bool,
}

impl Reader {
    pub fn new(hosts: &[&'static dyn AgentCli]) -> Self {
        Self { hosts: hosts.to_vec(), ..Self::default() }
    }

    /// Takes the next piece of standard output.
    pub fn add_output(&mut self, bytes: &[u8]) {
        self.has_spoken = self.has_spoken || !bytes.trim_ascii().is_empty();
        self.in_output.add(bytes, &mut |json| read_event(&self.hosts, json, &mut self.events));
    }

    /// Takes the next piece of standard error.
    pub fn add_errors(&mut self, bytes: &[u8]) {
        self.in_errors.add(bytes, &mut |json| read_event(&self.hosts, json, &mut self.events));
    }

    /// All that the output has shown so far. `tail` is the end of both streams.
    pub fn report(&self, tail: &str) -> Report {
        let mut report = self.events.clone();
        for host in &self.hosts {
            host.read_tail(tail, &mut report);
            for sign in host.signs() {
                sign.read(tail, self.has_spoken, &mut report);
            }
            report.read_signs_in_speech(*host);
        }
        report
    }
}

fn read_event(hosts: &[&dyn AgentCli], json: &[u8], report: &mut Report) {
    let Some(kind) = kind_of(json) else { return };
    let mut candidates = hosts.iter().filter(|host| host.event_kinds().contains(&kind)).peekable();
    if candidates.peek().is_some()
        && let Ok(event) = serde_json::from_str::<Value>(&String::from_utf8_lossy(json))
        && let Some(host) = candidates.find(|host| host.owns_event(kind, &event))
    {
        host.read_event(kind, &event, report);
    }
}

/// An event's `type`, or else the name of its first field. No parser is needed where the type
/// comes first, as it mostly does, or is absent, as in the data that a job may print.
fn kind_of(json: &[u8]) -> Option<&str> {
    #[derive(Deserialize)]
    struct Head<'a> {
        #[serde(rename = "type")]
        kind: &'a str,
    }
    fn string_after<'a>(json: &'a [u8], opening: &[u8]) -> Option<&'a str> {
        let rest = json.strip_prefix(opening)?;
        str::from_utf8(&rest[..memchr::memchr(b'"', rest)?]).ok()
    }
    let parsed = || {
        memchr::memmem::find(json, br#""type":"#)?;
        Some(serde_json::from_slice::<Head>(json).ok()?.kind)
    };
    string_after(json, br#"{"type":""#).or_else(parsed).or_else(|| string_after(json, br#"{""#))
}
