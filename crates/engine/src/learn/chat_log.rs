//! Chat logs: JSON Lines or a JSON array of `{"role", "content"}`, with an optional id, time and session.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Deserialize;

use serde_json::Value;
use throughline_base::lines::{Lines, limit_lines};
use throughline_base::text::normalize;
use throughline_base::{Digest, Origin, files, json, time};
use throughline_context::Session;
use throughline_hosts::transcript::PastPrompt;

/// The names under which logs give a message's words and its time, the usual one first.
const CONTENT_KEYS: [&str; 3] = ["content", "text", "parts"];
const TIME_KEYS: [&str; 6] = ["at", "timestamp", "createdat", "createtime", "created", "time"];

#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Message {
    /// `None` unless the user sent words.
    said: Option<String>,
    /// `None` unless the assistant did.
    replied: Option<String>,
    id: Option<String>,
    session: Option<String>,
    at: Option<Timestamp>,
}

impl TryFrom<Value> for Message {
    type Error = String;

    fn try_from(message: Value) -> Result<Self, String> {
        let Value::Object(fields) = message else {
            return Err("expected an object with `role` and `content`".to_owned());
        };
        let plain = |key: String| key.to_lowercase().replace('_', "");
        let fields: HashMap<_, _> = fields.into_iter().map(|(key, it)| (plain(key), it)).collect();
        let first =
            |keys: &[&str]| keys.iter().filter_map(|key| fields.get(*key)).find(|it| !it.is_null());
        let role = first(&["role"]).and_then(Value::as_str).ok_or("missing field `role`")?;
        let role = role.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        let said = match first(&CONTENT_KEYS) {
            _ if role != "user" && role != "human" => None,
            Some(content) => words(content)?,
            None if CONTENT_KEYS.iter().any(|key| fields.contains_key(*key)) => None,
            None => return Err("the user's message has no `content`, `text` or `parts`".to_owned()),
        };
        let replied = match first(&CONTENT_KEYS) {
            Some(content) if role == "assistant" => words(content).unwrap_or_default(),
            _ => None,
        };
        let named = |keys| first(keys).map_or(Ok(None), name);
        let at = named(&TIME_KEYS)?.as_deref().map(time).transpose()?;
        Ok(Self { said, replied, id: named(&["id"])?, session: named(&["session"])?, at })
    }
}

/// The body of an API request, or an agent loop's dump of one.
#[derive(Deserialize)]
struct Request {
    messages: Vec<Message>,
}

/// The user's messages in a log. `name` is what errors call it.
pub(super) fn read(name: &str, input: impl BufRead) -> Result<Vec<PastPrompt>> {
    let (mut log, mut lines) = (Log::default(), Lines::new(name, json::repairing(input)));
    while let Some((number, line)) = lines.next_line()? {
        if line.trim_ascii().is_empty() {
            continue;
        }
        let located = |error: serde_json::Error| locate(name, number, &error);
        match serde_json::from_slice::<Message>(line) {
            _ if log.is_empty() && line.trim_ascii().starts_with(b"[") => {
                let messages = serde_json::from_reader(rest(lines)).map_err(located)?;
                return Ok(log.with(messages, Origin::Typed));
            }
            Ok(message) => log.push(message, Origin::Typed),
            Err(_) if log.is_empty() && opens_request(line) => {
                let request: Request = serde_json::from_reader(rest(lines)).map_err(located)?;
                return Ok(log.with(request.messages, Origin::Api));
            }
            // The writer is still at this line.
            Err(error) if error.is_eof() && !line.ends_with(b"\n") && !log.is_empty() => break,
            Err(error) if error.is_eof() => {
                bail!("{name}:{number}: the line ends in the middle of its JSON")
            }
            Err(error) => return Err(located(error)),
        }
    }
    Ok(log.said)
}

/// A log that is one JSON document, from its first line on.
fn rest(lines: Lines<impl BufRead>) -> impl Read {
    BufReader::new(limit_lines(lines.into_rest()))
}

/// Whether a file starts as a chat log does.
pub(super) fn opens_like_one(path: &Path) -> Result<bool> {
    let mut start = Vec::new();
    files::stream_text(fs_err::File::open(path)?).take(4096).read_to_end(&mut start)?;
    let roles = ["user", "system", "assistant"].map(|role| format!("\"role\":\"{role}\""));
    let start = String::from_utf8_lossy(&start).to_lowercase().replace(' ', "");
    Ok(roles.iter().any(|role| start.contains(role))
        && CONTENT_KEYS.iter().any(|key| start.contains(&format!("\"{key}\""))))
}

fn opens_request(line: &[u8]) -> bool {
    line.trim_ascii() == b"{" || memchr::memmem::find(line, b"\"messages\"").is_some()
}

/// `error` counts its lines from `first_line` of the file.
fn locate(name: &str, first_line: usize, error: &serde_json::Error) -> anyhow::Error {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    anyhow!("{name}:{}: {cause}", first_line + error.line().saturating_sub(1))
}

#[derive(Default)]
struct Log {
    said: Vec<PastPrompt>,
    /// Names the log by its first message, so that it keeps its name as it grows or is copied.
    own_session: Option<String>,
    lengths: HashMap<String, usize>,
    /// What the assistant has said since the user last spoke.
    reply: String,
}

impl Log {
    fn is_empty(&self) -> bool {
        self.lengths.is_empty()
    }

    fn with(mut self, messages: Vec<Message>, origin: Origin) -> Vec<PastPrompt> {
        messages.into_iter().for_each(|message| self.push(message, origin));
        self.said
    }

    fn push(&mut self, message: Message, origin: Origin) {
        let text = message.said;
        if let Some(reply) = message.replied {
            self.reply = reply;
        }
        if let (None, Some(text)) = (&self.own_session, &text) {
            let at = message.at.map(|at| at.to_string()).unwrap_or_default();
            self.own_session = Some(format!("log-{}", Digest::of([&at, &*normalize(text)]).id(8)));
        }
        let session = message.session.or(self.own_session.clone()).unwrap_or_default();
        let length = self.lengths.entry(session.clone()).or_default();
        *length += 1;
        let id = message.id.or_else(|| Some(length.to_string()));
        let session = Session { id: session, ..Session::default() };
        self.said.extend(text.map(|text| PastPrompt {
            id,
            session,
            at: message.at,
            origin,
            text,
            paths: Vec::new(),
            preceding: std::mem::take(&mut self.reply),
        }));
    }
}

/// A string, or the text blocks of an API message. Tool results are blocks with no text of their own.
fn words(content: &Value) -> Result<Option<String>, String> {
    match content {
        Value::String(text) => Ok(Some(text.clone())),
        Value::Array(blocks) => {
            let texts = blocks.iter().filter_map(|it| it.get("text").unwrap_or(it).as_str());
            Ok(texts.map(str::to_owned).reduce(|all, text| format!("{all}\n\n{text}")))
        }
        _ => match CONTENT_KEYS.iter().find_map(|key| content.get(key)) {
            Some(inner) => words(inner),
            None => Err("`content` is neither text nor a list of blocks".to_owned()),
        },
    }
}

fn name(value: &Value) -> Result<Option<String>, String> {
    match value {
        Value::String(name) => Ok(Some(name.clone()).filter(|name| !name.is_empty())),
        Value::Number(number) => Ok(Some(number.to_string())),
        other => Err(format!("{other} is neither text nor a number")),
    }
}

fn time(text: &str) -> Result<Timestamp, String> {
    time::parse(text.trim(), TimeZone::system)
        .ok_or_else(|| format!("the time is \"{text}\"; give one such as 2026-03-02T09:14:00Z"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(log: &str) -> Vec<String> {
        read("log", log.as_bytes()).unwrap().into_iter().map(|said| said.text).collect()
    }

    fn refusal(log: &str) -> String {
        read("log", log.as_bytes()).unwrap_err().to_string()
    }

    #[test]
    fn lines_and_arrays_read_alike() {
        let (user, reply) =
            (r#"{"role":"User:","content":"a"}"#, r#"{"role":"assistant","content":"b"}"#);
        let lines = read("log", format!("\r\n{user}\r\n\r\n{reply}\r\n{user}").as_bytes()).unwrap();
        assert_eq!(
            lines.iter().map(|said| said.id.as_deref().unwrap()).collect::<Vec<_>>(),
            ["1", "3"]
        );
        assert_eq!(read("log", format!("[\n{user},\n{reply},{user}]").as_bytes()).unwrap(), lines);
    }

    #[test]
    fn the_usual_names_of_words_and_times_are_read() {
        for message in [
            r#""text":"a","timestamp":"2026-03-02T09:14:00Z""#,
            r#""parts":[{"text":"a"}],"created_at":1772442840"#,
            r#""content":{"parts":["a"]},"create_time":1772442840.0"#,
            r#""Content":null,"Text":"a","createdAt":1772442840000,"at":null"#,
        ] {
            let said = read("log", format!(r#"{{"role":"user",{message}}}"#).as_bytes()).unwrap();
            assert_eq!((&*said[0].text, said[0].at), ("a", "2026-03-02T09:14:00Z".parse().ok()));
        }
        assert!(refusal(r#"{"role":"user","body":"a"}"#).contains("has no `content`"));
    }

    #[test]
    fn tool_results_are_not_the_users_words() {
        let blocks =
            r#"[{"type":"tool_result","content":"never x"},{"type":"text","text":"go on"}]"#;
        assert_eq!(texts(&format!(r#"{{"role":"user","content":{blocks}}}"#)), ["go on"]);
    }

    #[test]
    fn a_request_body_is_not_typed() {
        let said =
            read("log", &b"{\n\"messages\": [{\"role\":\"user\",\"content\":\"a\"}]}"[..]).unwrap();
        assert_eq!(said[0].origin, Origin::Api);
    }

    #[test]
    fn half_a_last_line_is_left_for_later() {
        assert_eq!(texts("{\"role\":\"user\",\"content\":\"a\"}\n{\"role\":\"us"), ["a"]);
    }

    #[test]
    fn a_refusal_names_the_line_and_the_cause() {
        let good = r#"{"role":"user","content":"a"}"#;
        assert_eq!(
            refusal(&format!("{good}\n{{\"content\":\"a\"}}\n")),
            "log:2: missing field `role`"
        );
        assert_eq!(
            refusal(&format!("{good}\n{{\"role\":\n{good}")),
            "log:2: the line ends in the middle of its JSON"
        );
        assert_eq!(
            refusal(&format!("\n[{good},\n\n7]")),
            "log:4: expected an object with `role` and `content`"
        );
        assert!(
            refusal(r#"{"role":"user","content":"a","at":"01/02/2026"}"#)
                .starts_with("log:1: the time is \"01/02/2026\"")
        );
    }
}
