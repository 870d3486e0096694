//! Gemini CLI's transcripts: `~/.gemini/tmp/<project>/chats/session-<time>-<id>.jsonl`.
//!
//! Each is a log of changes to a list of messages. A handoff starts a new file under the same id.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use throughline_base::files::entries;
use throughline_base::{Origin, files};
use throughline_context::{
    Block, Entry, Message, Role, Session, ToolCall, ToolResult, Usage, user_blocks,
};

use super::typed::TypedLines;
use crate::stored::records;
use crate::transcript::{Detail, Fill, Transcript, lines};

pub(super) const SUMMARY_TAG: &str = "<state_snapshot>";

pub(super) struct Chat {
    pub(super) path: PathBuf,
}

impl Transcript for Chat {
    fn read(&self, _detail: Detail, sink: &mut dyn FnMut(Entry)) -> Result<()> {
        for earlier in self.earlier_files() {
            read_file(&earlier, sink)?;
            sink(Entry::Compacted);
        }
        read_file(&self.path, sink)
    }

    fn fill(&self) -> Result<Fill> {
        let mut fill = Fill::default();
        if !read_from_last_reply(&self.path, &mut |entry| fill.record(entry))? {
            fill = Fill::default();
            read_file(&self.path, &mut |entry| fill.record(entry))?;
        }
        Ok(fill)
    }
}

impl Chat {
    fn earlier_files(&self) -> Vec<PathBuf> {
        let began = |path: &Path| {
            let header: Record = serde_json::from_value(records(path).next()?).ok()?;
            Some((header.session_id?, header.start_time?))
        };
        // A file's name ends in the start of its conversation's id.
        let ending = |path: &Path| Some(path.to_str()?.rsplit_once('-')?.1.to_owned());
        let Some((session, start)) = began(&self.path) else { return Vec::new() };
        let siblings = self.path.parent().map(entries).unwrap_or_default().into_iter();
        let mut earlier: Vec<_> = siblings
            .filter(|path| ending(path) == ending(&self.path))
            .filter_map(|path| Some((began(&path)?, path)))
            .filter(|((id, time), _)| *id == session && *time < start)
            .collect();
        earlier.sort();
        earlier.into_iter().map(|(_, path)| path).collect()
    }
}

/// The project that a folder under `~/.gemini/tmp` belongs to.
pub(super) fn project_of(folder: &Path) -> Option<PathBuf> {
    Some(files::read_text(&folder.join(".project_root")).ok()?.trim().into())
}

/// The last reply that has usage, and what follows it.
pub(super) fn latest_step(path: &Path) -> Vec<Message> {
    let mut messages = Vec::new();
    let mut remember = |entry| {
        if let Entry::Message(message) = entry {
            messages.push(message);
        }
    };
    // Whoever reads the transcript next will report a fault in it.
    if read_from_last_reply(path, &mut remember).unwrap_or(false) { messages } else { Vec::new() }
}

/// A shell result gives an exit code, after the output, only if it is not zero.
pub(super) fn reports_failure(result: &str) -> bool {
    let is_report = |line: &str| line.starts_with("Exit Code: ") || line.starts_with("Signal: ");
    let report = result.rsplit_once("</untrusted_context>").map_or(result, |(inside, _)| inside);
    report.lines().rev().take(4).any(|line| is_report(line) && line != "Exit Code: 0")
}

fn read_file(path: &Path, sink: &mut dyn FnMut(Entry)) -> Result<()> {
    let mut reader = Reader { typed: TypedLines::beside(path), ..Reader::new(path, sink) };
    lines::each(path, |line| serde_json::from_str(line).map(|record| reader.read(record)))?;
    reader.finish_reply();
    Ok(())
}

fn read_from_last_reply(path: &Path, sink: &mut dyn FnMut(Entry)) -> Result<bool> {
    let mut reader = Reader::new(path, sink);
    let header = records(path).next().and_then(|first| serde_json::from_value(first).ok());
    header.into_iter().for_each(|header| reader.read(header));
    let has_usage = |line: &str| {
        line.contains("\"tokens\"")
            && serde_json::from_str(line).is_ok_and(|record: Record| record.tokens.is_some())
    };
    let read = |line: &str| serde_json::from_str(line).map(|record| reader.read(record));
    let was_read = lines::each_from_last(path, has_usage, read)?;
    reader.finish_reply();
    Ok(was_read)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Record {
    session_id: Option<String>,
    start_time: Option<Timestamp>,
    kind: Option<String>,
    id: Option<String>,
    #[serde(rename = "type")]
    speaker: Option<String>,
    timestamp: Option<Timestamp>,
    content: Value,
    display_content: Value,
    model: Option<String>,
    tokens: Option<Tokens>,
    tool_calls: Vec<Value>,
    #[serde(rename = "$patch")]
    patch: Option<Patch>,
    #[serde(rename = "$rewindTo")]
    rewind_to: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Tokens {
    input: u64,
    output: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Patch {
    #[serde(default)]
    remove_ids: Vec<String>,
}

struct Reader<'a> {
    sink: &'a mut dyn FnMut(Entry),
    cwd: Option<PathBuf>,
    origin: Origin,
    typed: Option<TypedLines>,
    model: Option<String>,
    /// A reply is written again each time that one of its calls makes progress.
    reply: Option<Record>,
    seen: HashSet<String>,
    /// After a summary the kept messages are written again under new ids, and the old ids removed.
    is_copying: bool,
}

impl<'a> Reader<'a> {
    fn new(path: &Path, sink: &'a mut dyn FnMut(Entry)) -> Self {
        let (cwd, seen) = (path.ancestors().nth(2).and_then(project_of), HashSet::new());
        Self {
            sink,
            cwd,
            origin: Origin::Typed,
            typed: None,
            model: None,
            reply: None,
            seen,
            is_copying: false,
        }
    }

    fn read(&mut self, record: Record) {
        if let Some(id) = record.session_id {
            if record.kind.as_deref() == Some("subagent") {
                self.origin = Origin::Agent;
            }
            return (self.sink)(Entry::Session(Session {
                id,
                cwd: self.cwd.clone(),
                branch: None,
            }));
        }
        if let Some(to) = record.rewind_to {
            self.finish_reply();
            return (self.sink)(Entry::Rewound { to });
        }
        let is_removal = record.patch.as_ref().is_some_and(|patch| !patch.remove_ids.is_empty());
        self.is_copying &= !is_removal && record.tokens.is_none();
        if self.is_copying {
            return;
        }
        let Some(id) = record.id.clone() else { return };
        if self.reply.as_ref().is_some_and(|reply| reply.id == record.id) {
            self.reply = Some(record);
        } else if self.seen.insert(id) {
            self.finish_reply();
            match record.speaker.as_deref() {
                Some("gemini") => self.reply = Some(record),
                Some("user") => self.user_message(record),
                _ => {}
            }
        }
    }

    /// Tool results are here too, but they are taken from their reply, which has them sooner.
    fn user_message(&mut self, record: Record) {
        let (sent, shown) = (texts(&record.content), texts(&record.display_content));
        let mut blocks = Vec::new();
        if let Some(summary) = sent.first().filter(|text| text.starts_with(SUMMARY_TAG)) {
            self.is_copying = true;
            (self.sink)(Entry::Compacted);
            blocks.push(Block::Summary((*summary).to_owned()));
        } else if shown.is_empty() {
            blocks.extend(sent.iter().flat_map(|text| match text.starts_with("System: ") {
                true => vec![Block::injected(text)],
                false => user_blocks(text, self.origin_of(text)),
            }));
        } else {
            let asked = shown.join("\n");
            blocks = user_blocks(&asked, self.origin_of(&asked));
            let added = sent.iter().filter(|text| !shown.iter().any(|it| text.ends_with(it)));
            blocks.extend(added.map(|text| Block::injected(text)));
        }
        if !blocks.is_empty() {
            let message = Message::new(Role::User, blocks);
            (self.sink)(Entry::Message(Message { id: record.id, at: record.timestamp, ..message }));
        }
    }

    fn origin_of(&self, prompt: &str) -> Origin {
        match &self.typed {
            Some(typed) if self.origin == Origin::Typed => typed.origin_of(prompt),
            _ => self.origin,
        }
    }

    fn finish_reply(&mut self) {
        let Some(mut reply) = self.reply.take() else { return };
        if let Some(name) = reply.model.filter(|name| self.model.as_ref() != Some(name)) {
            self.model = Some(name.clone());
            (self.sink)(Entry::Model { name, window: None });
        }
        let text = Some(texts(&reply.content).concat()).filter(|text| !text.is_empty());
        let (mut blocks, mut results) = (Vec::from_iter(text.map(Block::Text)), Vec::new());
        for call in &mut reply.tool_calls {
            let field = |key: &str| call[key].as_str().unwrap_or_default().to_owned();
            let (id, name) = (field("id"), field("name"));
            let response = &call["result"][0]["functionResponse"]["response"];
            if let Some(text) = response["output"].as_str().or(response["error"].as_str()) {
                let failed = call["status"] != "success" || reports_failure(text);
                results.push(Block::Result(ToolResult {
                    call: id.clone(),
                    text: text.into(),
                    failed,
                }));
            }
            let input = call.get_mut("args").map(Value::take).unwrap_or_default();
            blocks.push(Block::Call(ToolCall { id, name, input }));
        }
        let tokens = reply.tokens.filter(|tokens| tokens.input > 0);
        let usage = tokens.map(|Tokens { input, output }| Usage { input, output });
        let (id, at) = (reply.id, reply.timestamp);
        (self.sink)(Entry::Message(Message { role: Role::Assistant, blocks, id, at, usage }));
        if !results.is_empty() {
            (self.sink)(Entry::Message(Message { at, ..Message::new(Role::User, results) }));
        }
    }
}

/// Content is a string or a list of parts.
fn texts(content: &Value) -> Vec<&str> {
    match content {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        other => other.as_str().into_iter().collect(),
    }
}
