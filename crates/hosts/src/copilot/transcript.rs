//! Copilot CLI's transcripts: `~/.copilot/session-state/<id>/events.jsonl`.
//!
//! Subagents write to the same file, in events that bear their id.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use throughline_base::{BRIEF_END, BRIEF_MARK, Origin};
use throughline_context::{
    Block, Entry, Message, Role, Session, ToolCall, ToolResult, Usage, user_blocks,
};

use crate::stored::records;
use crate::transcript::{Detail, Fill, Transcript, lines};
use crate::unattended::text;

/// Only the system prompt, which follows the first prompt that it applies to, tells of a headless run.
const HEADLESS: &str = "You are running in non-interactive mode";
/// Comes between a tool's own result and what hooks added to it.
const GUIDANCE: &str = "Additional guidance from postToolUse hooks:\n";
/// Events reach the file only when none has come for a tenth of a second, as while a hook waits.
const WRITING_LAG: Duration = Duration::from_millis(500);

pub(super) struct Events {
    pub(super) path: PathBuf,
    /// The subagent whose part to read, instead of the main conversation.
    pub(super) agent: Option<String>,
}

impl Transcript for Events {
    fn read(&self, _detail: Detail, sink: &mut dyn FnMut(Entry)) -> Result<()> {
        let mut reader = Reader::new(self.agent.as_deref(), sink);
        lines::each(&self.path, |line| reader.read(line))?;
        reader.finish_prompt();
        Ok(())
    }

    fn fill(&self) -> Result<Fill> {
        let (agent, mut fill) = (self.agent.as_deref(), Fill::default());
        let mut record = |entry| fill.record(entry);
        let mut reader = Reader::new(agent, &mut record);
        reader.locate(&records(&self.path).next().unwrap_or_default()["data"]);
        let is_usage = |line: &str| is_event(line, "session.usage_record", agent);
        if lines::each_from_last(&self.path, is_usage, |line| reader.read(line))? {
            reader.finish_prompt();
        } else {
            fill = Fill::default();
            self.read(Detail::Full, &mut |entry| fill.record(entry))?;
        }
        Ok(fill)
    }
}

/// Waits briefly for the file to have the events up to `moment`. It may not exist before that.
pub(super) fn catch_up(path: &Path, moment: Timestamp) -> bool {
    let deadline = Instant::now() + WRITING_LAG;
    loop {
        let mut latest = None;
        let read = |line: &str| serde_json::from_str(line).map(|it: Record| latest = it.timestamp);
        if lines::each_from_last(path, |_| true, read).is_ok() && latest >= Some(moment) {
            return true;
        } else if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// What the agent said last.
pub(super) fn final_answer(path: &Path) -> Option<String> {
    let mut answer = None;
    let is_reply = |line: &str| is_event(line, "assistant.message", None);
    let read = |line: &str| {
        if answer.is_none() {
            let record: Record = serde_json::from_str(line)?;
            answer = Some(text(&record.data()?["content"]).to_owned());
        }
        Ok(())
    };
    lines::each_from_last(path, is_reply, read).ok()?;
    answer
}

/// A shell's result ends with its exit code, if the command has ended.
pub(super) fn exit_code(result: &str) -> Option<i32> {
    let report = result.lines().next_back()?.strip_prefix("<shellId: ")?.strip_suffix('>')?;
    report.split_once(" completed with exit code ")?.1.parse().ok()
}

fn is_event(line: &str, kind: &str, agent: Option<&str>) -> bool {
    line.contains(kind)
        && serde_json::from_str(line)
            .is_ok_and(|it: Record| it.kind == kind && it.agent_id.as_deref() == agent)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Record<'a> {
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    /// Most events are of no use to us, and theirs is never parsed.
    #[serde(borrow)]
    data: Option<&'a RawValue>,
    agent_id: Option<String>,
    id: Option<String>,
    timestamp: Option<Timestamp>,
}

impl Record<'_> {
    fn data(&self) -> serde_json::Result<Value> {
        self.data.map_or(Ok(Value::Null), |data| serde_json::from_str(data.get()))
    }

    fn message(&self, role: Role, blocks: Vec<Block>) -> Message {
        Message { id: self.id.clone(), at: self.timestamp, ..Message::new(role, blocks) }
    }
}

struct Reader<'a> {
    sink: &'a mut dyn FnMut(Entry),
    agent: Option<&'a str>,
    session: Session,
    origin: Origin,
    model: Option<(String, Option<u64>)>,
    /// Of the request whose reply comes next.
    usage: Option<Usage>,
    /// A prompt that waits for its origin, with its event's data.
    prompt: Option<(Message, Value)>,
}

impl<'a> Reader<'a> {
    fn new(agent: Option<&'a str>, sink: &'a mut dyn FnMut(Entry)) -> Self {
        Self {
            sink,
            agent,
            session: Session::default(),
            origin: if agent.is_some() { Origin::Agent } else { Origin::Headless },
            model: None,
            usage: None,
            prompt: None,
        }
    }

    fn read(&mut self, line: &str) -> serde_json::Result<()> {
        let record: Record = serde_json::from_str(line)?;
        let read: fn(&mut Self, &Record, Value) = match &*record.kind {
            "session.start" | "session.resume" => |reader, _, data| reader.locate(&data),
            _ if record.agent_id.as_deref() != self.agent => return Ok(()),
            "system.message" => {
                self.note_mode(&record.data()?);
                return Ok(());
            }
            "user.message" => |reader, record, data| {
                reader.prompt = Some((record.message(Role::User, Vec::new()), data));
            },
            "session.usage_record" => Self::usage,
            "assistant.message" => Self::reply,
            "tool.execution_complete" => Self::result,
            "session.compaction_complete" => Self::compaction,
            "session.snapshot_rewind" => |reader, _, data| {
                (reader.sink)(Entry::Rewound { to: text(&data["upToEventId"]).to_owned() });
            },
            _ => return Ok(()),
        };
        self.finish_prompt();
        read(self, &record, record.data()?);
        Ok(())
    }

    fn locate(&mut self, data: &Value) {
        if let Some(id) = data["sessionId"].as_str() {
            id.clone_into(&mut self.session.id);
        }
        self.session.cwd = data["context"]["cwd"].as_str().map(PathBuf::from);
        self.session.branch = data["context"]["branch"].as_str().map(str::to_owned);
        (self.sink)(Entry::Session(self.session.clone()));
    }

    fn note_mode(&mut self, data: &Value) {
        let opening = text(&data["content"]).lines().next().unwrap_or_default();
        if self.agent.is_none() && data["role"] == "system" {
            self.origin = if opening.contains(HEADLESS) { Origin::Headless } else { Origin::Typed };
        }
    }

    /// `content` is what the timeline shows: the line as typed, without any template.
    fn finish_prompt(&mut self) {
        let Some((mut message, data)) = self.prompt.take() else { return };
        let shown = text(&data["content"]);
        let is_injected = data["source"].as_str().is_some_and(|source| source != "user")
            || data["isAutopilotContinuation"] == true;
        message.blocks = match self.agent {
            None if is_injected => vec![Block::injected(shown)],
            _ => user_blocks(shown, self.origin),
        };
        let sent = text(&data["transformedContent"]);
        message.blocks.extend(brief_in(sent.rsplit_once(shown).map_or(sent, |(_, added)| added)));
        (self.sink)(Entry::Message(message));
    }

    fn usage(&mut self, _record: &Record, data: Value) {
        let usage = &data["usage"];
        let purpose = usage["interactionType"].as_str();
        if purpose.is_some_and(|it| {
            !matches!(it, "conversation-agent" | "conversation-subagent" | "conversation-user")
        }) {
            return;
        }
        let model = (text(&usage["model"]).to_owned(), usage["maxPromptTokens"].as_u64());
        if self.model.as_ref() != Some(&model) {
            (self.sink)(Entry::Model { name: model.0.clone(), window: model.1 });
            self.model = Some(model);
        }
        let output = usage["outputTokens"].as_u64().unwrap_or_default();
        self.usage = usage["inputTokens"].as_u64().map(|input| Usage { input, output });
    }

    fn reply(&mut self, record: &Record, mut data: Value) {
        let words = |key: &str| data[key].as_str().filter(|it| !it.is_empty()).map(str::to_owned);
        let mut blocks = Vec::from_iter(words("reasoningText").map(Block::Reasoning));
        blocks.extend(words("content").map(Block::Text));
        let calls = data.get_mut("toolRequests").and_then(Value::as_array_mut);
        blocks.extend(calls.into_iter().flatten().map(|call| {
            Block::Call(ToolCall {
                id: text(&call["toolCallId"]).to_owned(),
                name: text(&call["name"]).to_owned(),
                input: call.get_mut("arguments").map(Value::take).unwrap_or_default(),
            })
        }));
        let message = record.message(Role::Assistant, blocks);
        (self.sink)(Entry::Message(Message { usage: self.usage.take(), ..message }));
    }

    fn result(&mut self, record: &Record, data: Value) {
        let given = data["result"]["content"].as_str().unwrap_or(text(&data["error"]["message"]));
        let (own, added) = match given.rsplit_once(GUIDANCE) {
            Some((own, added)) => {
                (own.rsplit_once("\n\n").map_or(own, |(own, _)| own), Some(added))
            }
            None => (given, None),
        };
        let result = Block::Result(ToolResult {
            call: text(&data["toolCallId"]).to_owned(),
            text: own.to_owned(),
            failed: data["success"] == false || exit_code(own).is_some_and(|code| code != 0),
        });
        let blocks = [result].into_iter().chain(added.map(Block::injected)).collect();
        (self.sink)(Entry::Message(record.message(Role::User, blocks)));
    }

    fn compaction(&mut self, record: &Record, data: Value) {
        if data["success"] == true {
            let summary = Block::Summary(text(&data["summaryContent"]).to_owned());
            (self.sink)(Entry::Compacted);
            (self.sink)(Entry::Message(record.message(Role::User, vec![summary])));
        }
    }
}

fn brief_in(added: &str) -> Option<Block> {
    let brief = added.get(added.find(BRIEF_MARK)?..added.rfind(BRIEF_END)? + BRIEF_END.len())?;
    Some(Block::Brief(brief.to_owned()))
}
