//! Codex's transcripts: `~/.codex/sessions/<date>/rollout-<time>-<thread>.jsonl`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use throughline_base::Origin;
use throughline_base::files::entries;
use throughline_context::{
    Block, Entry, Message, Role, Session, ToolCall, ToolResult, Usage, user_blocks,
};

use crate::stored::records;
use crate::transcript::{Detail, Fill, Transcript, changed_in, lines};

pub(super) struct Rollout {
    pub(super) path: PathBuf,
}

impl Transcript for Rollout {
    fn read(&self, _detail: Detail, sink: &mut dyn FnMut(Entry)) -> Result<()> {
        let mut reader = Reader::new(sink);
        lines::each(&self.path, |line| reader.read(line))?;
        reader.finish_reply();
        Ok(())
    }

    fn fill(&self) -> Result<Fill> {
        let mut fill = Fill::default();
        let mut record = |entry| fill.record(entry);
        let mut reader = Reader::new(&mut record);
        records(&self.path).take(1).for_each(|first| reader.start(&first["payload"]));
        let starts_turn = |line: &str| line.contains(r#""type":"turn_context""#);
        let was_read = lines::each_from_last(&self.path, starts_turn, |line| reader.read(line))?;
        if !was_read || fill.reported.is_none() {
            fill = Fill::default();
            self.read(Detail::Full, &mut |entry| fill.record(entry))?;
        }
        Ok(fill)
    }

    /// A subagent's file starts by naming its parent, and its path sorts after the parent's.
    fn changed_by_subagents(&self) -> Result<Vec<String>> {
        let meta = |path: &Path| {
            records(path).next().map(|mut first| first["payload"].take()).unwrap_or_default()
        };
        let (own, mut later) = (meta(&self.path), Vec::new());
        let Some(id) = own["id"].as_str() else { return Ok(Vec::new()) };
        later.extend(
            self.path.ancestors().nth(4).filter(|it| it.ends_with("sessions")).map(Path::to_owned),
        );
        for _year_month_day_file in 0..4 {
            later = later.iter().flat_map(|folder| entries(folder)).collect();
            later.retain(|path| *path > self.path || self.path.starts_with(path));
        }
        later.retain(|path| meta(path)["source"]["subagent"].to_string().contains(id));
        Ok(changed_in(later.into_iter().map(|path| Self { path })))
    }
}

/// Who writes the prompts of the conversation that a `session_meta` record describes.
pub(super) fn origin_of(meta: &Value) -> Origin {
    if meta["thread_source"] == "subagent" || meta["source"].get("subagent").is_some() {
        Origin::Agent
    } else if meta["source"] == "exec" || meta["source"] == "mcp" {
        Origin::Headless
    } else {
        Origin::Typed
    }
}

/// The exit code in the lines that Codex puts before a tool's output.
pub(super) fn exit_code(result: &str) -> Option<i64> {
    result.lines().take_while(|line| *line != "Output:").take(8).find_map(|line| {
        let code = line.strip_prefix("Process exited with code ");
        code.or(line.strip_prefix("Exit code: "))?.parse().ok()
    })
}

/// The exit code of a command of the latest reply, if it has ended and been recorded.
pub(super) fn recorded_exit_code(path: &Path, call: &str) -> Option<i64> {
    let mut code = None;
    let ends_reply = |line: &str| line.contains(r#""type":"token_usage_record""#);
    let read = |line: &str| {
        if line.contains(r#""type":"CommandExecution""#) && line.contains(call) {
            let item = &serde_json::from_str::<Value>(line)?["payload"]["item"];
            if item["id"] == call {
                code = code.or(item["exit_code"].as_i64());
            }
        }
        Ok(())
    };
    lines::each_from_last(path, ends_reply, read).ok()?;
    code
}

#[derive(Deserialize)]
struct Record<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    timestamp: Option<Timestamp>,
    #[serde(borrow)]
    payload: Option<&'a RawValue>,
    #[serde(default)]
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
struct Metadata {
    #[serde(default)]
    compaction_output: bool,
}

struct Reader<'a> {
    sink: &'a mut dyn FnMut(Entry),
    origin: Option<Origin>,
    at: Option<Timestamp>,
    model: Option<String>,
    window: Option<u64>,
    /// Codex writes a reply as one record for each item, and then its usage.
    reply: Vec<Block>,
    replies: usize,
    awaits_usage: bool,
    prompts: Vec<String>,
}

impl<'a> Reader<'a> {
    fn new(sink: &'a mut dyn FnMut(Entry)) -> Self {
        let (reply, prompts) = (Vec::new(), Vec::new());
        let (origin, at, model, window) = (None, None, None, None);
        Self { sink, origin, at, model, window, reply, replies: 0, awaits_usage: false, prompts }
    }

    fn read(&mut self, line: &str) -> serde_json::Result<()> {
        let record: Record = serde_json::from_str(line)?;
        let payload =
            || serde_json::from_str::<Value>(record.payload.map_or("null", RawValue::get));
        self.at = record.timestamp;
        match record.kind {
            "session_meta" if self.origin.is_none() => self.start(&payload()?),
            "turn_context" => self.use_model(payload()?["model"].as_str(), self.window),
            "response_item" if !record.metadata.compaction_output => self.item(&payload()?),
            "event_msg" => self.event(&payload()?),
            "token_usage_record" => self.usage(&payload()?["usage"]),
            "compacted" => {
                self.finish_reply();
                (self.sink)(Entry::Compacted);
                self.say(vec![Block::Summary(text(&payload()?["message"]))]);
            }
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, meta: &Value) {
        self.origin = Some(origin_of(meta));
        let (id, cwd) = (text(&meta["id"]), meta["cwd"].as_str().map(PathBuf::from));
        let branch = meta["git"]["branch"].as_str().map(str::to_owned);
        (self.sink)(Entry::Session(Session { id, cwd, branch }));
    }

    fn use_model(&mut self, model: Option<&str>, window: Option<u64>) {
        let model = model.map(str::to_owned).or(self.model.clone());
        if (&model, window) != (&self.model, self.window) {
            (self.model, self.window) = (model.clone(), window);
            model.into_iter().for_each(|name| (self.sink)(Entry::Model { name, window }));
        }
    }

    fn item(&mut self, item: &Value) {
        let call = |input| {
            Block::Call(ToolCall { id: text(&item["call_id"]), name: text(&item["name"]), input })
        };
        match item["type"].as_str().unwrap_or_default() {
            "message" if item["role"] == "assistant" => {
                self.add(Block::Text(text(&item["content"])));
            }
            "message" => self.message(item),
            "reasoning" => self.add(Block::Reasoning(text(&item["summary"]))),
            "function_call" => {
                let arguments = text(&item["arguments"]);
                self.add(call(
                    throughline_base::json::read(&arguments).unwrap_or(arguments.into()),
                ));
            }
            "custom_tool_call" => self.add(call(json!({ "input": item["input"] }))),
            "function_call_output" | "custom_tool_call_output" => {
                let text = text(&item["output"]);
                let failed = exit_code(&text).is_some_and(|code| code != 0)
                    || ["Script failed", "Command blocked"].iter().any(|it| text.starts_with(it));
                let call = self::text(&item["call_id"]);
                self.say(vec![Block::Result(ToolResult { call, text, failed })]);
            }
            _ => {}
        }
    }

    /// Instruction files, the environment and hooks all speak in the user's role too.
    fn message(&mut self, item: &Value) {
        let kinds = &item["internal_chat_message_metadata_passthrough"]["content_item_kinds"];
        let parts = item["content"].as_array().into_iter().flatten().enumerate();
        let blocks = parts.flat_map(|(index, part)| match part["text"].as_str() {
            Some(text) if kinds[index] == "user.text" => self.prompt(text),
            Some(text) => vec![Block::injected(text)],
            None => vec![Block::Media(part.to_string())],
        });
        self.say_as(item["id"].as_str(), blocks.collect());
    }

    fn prompt(&self, text: &str) -> Vec<Block> {
        user_blocks(text, self.origin.unwrap_or(Origin::Typed))
    }

    fn event(&mut self, event: &Value) {
        let window = |value: &Value| value["model_context_window"].as_u64();
        match event["type"].as_str().unwrap_or_default() {
            "task_started" => self.use_model(None, window(event).or(self.window)),
            "token_count" => {
                self.use_model(None, window(&event["info"]).or(self.window));
                self.usage(&event["info"]["last_token_usage"]);
            }
            // Earlier releases mark a prompt only this way.
            "user_message" => self.say(self.prompt(&text(&event["message"]))),
            "item_completed" => self.scripted_call(&event["item"]),
            "thread_rolled_back" => {
                let turns = event["num_turns"].as_u64().unwrap_or_default() as usize;
                let undone = self.prompts.split_off(self.prompts.len().saturating_sub(turns));
                undone.into_iter().take(1).for_each(|to| (self.sink)(Entry::Rewound { to }));
            }
            _ => {}
        }
    }

    /// The default model calls tools from a script, and only these events say what the script did.
    fn scripted_call(&mut self, item: &Value) {
        let Some(id) = item["id"].as_str().filter(|id| id.starts_with("exec-")) else { return };
        let failed = item["status"] != "completed" || item["exit_code"].as_i64().unwrap_or(0) != 0;
        let calls: Vec<_> = match item["type"].as_str() {
            Some("CommandExecution") => {
                let script = item["command"].as_array().and_then(|words| words.last());
                vec![("exec_command", json!({ "cmd": script }))]
            }
            Some("FileChange") => (item["changes"].as_object().into_iter().flatten())
                .map(|(path, _)| ("edit", json!({ "file_path": path })))
                .collect(),
            _ => return,
        };
        for (index, (name, input)) in calls.into_iter().enumerate() {
            let id = format!("{id}-{index}");
            self.reply.push(Block::Call(ToolCall { id: id.clone(), name: name.into(), input }));
            let text = text(&item["aggregated_output"]);
            self.say(vec![Block::Result(ToolResult { call: id, text, failed })]);
        }
    }

    fn add(&mut self, block: Block) {
        self.replies += usize::from(!self.awaits_usage);
        self.awaits_usage = true;
        self.reply.push(block);
    }

    /// Usage is given twice, and also for summary requests. Only the first after a reply counts.
    fn usage(&mut self, usage: &Value) {
        let counts = usage["input_tokens"].as_u64().zip(usage["output_tokens"].as_u64());
        if self.awaits_usage
            && let Some((input, output)) = counts
        {
            self.awaits_usage = false;
            self.emit_reply(Some(Usage { input, output }));
        }
    }

    fn finish_reply(&mut self) {
        if !self.reply.is_empty() {
            self.emit_reply(None);
        }
    }

    fn emit_reply(&mut self, usage: Option<Usage>) {
        let (id, blocks) =
            (Some(format!("reply-{}", self.replies)), std::mem::take(&mut self.reply));
        (self.sink)(Entry::Message(Message {
            role: Role::Assistant,
            blocks,
            id,
            at: self.at,
            usage,
        }));
    }

    fn say(&mut self, blocks: Vec<Block>) {
        self.say_as(None, blocks);
    }

    fn say_as(&mut self, id: Option<&str>, blocks: Vec<Block>) {
        self.finish_reply();
        let mut message = Message { at: self.at, ..Message::new(Role::User, blocks) };
        if message.prompts().next().is_some() {
            let id = id.map_or_else(|| format!("prompt-{}", self.prompts.len()), str::to_owned);
            self.prompts.push(id.clone());
            (message.id, self.awaits_usage) = (Some(id), false);
        }
        (self.sink)(Entry::Message(message));
    }
}

/// A string, or the text of a list of parts.
fn text(value: &Value) -> String {
    match value {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    }
}
