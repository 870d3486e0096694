//! OpenCode's sessions and messages, which have one shape in its database, exports and hooks.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use throughline_base::Origin;
use throughline_context::{Block, Entry, Message, Role, ToolCall, ToolResult, Usage, user_blocks};

#[derive(Deserialize)]
pub(super) struct SessionInfo {
    pub(super) id: String,
    #[serde(rename = "parentID")]
    pub(super) parent: Option<String>,
    pub(super) directory: PathBuf,
    #[serde(default)]
    pub(super) permission: Value,
}

#[derive(Deserialize)]
pub(super) struct WithParts {
    pub(super) info: Value,
    pub(super) parts: Vec<Value>,
}

impl SessionInfo {
    pub(super) fn origin(&self) -> Origin {
        // `opencode run` forbids questions, since nobody is there to answer.
        let forbids_questions =
            |rule: &Value| rule["permission"] == "question" && rule["action"] == "deny";
        if self.parent.is_some() {
            Origin::Agent
        } else if self
            .permission
            .as_array()
            .is_some_and(|rules| rules.iter().any(forbids_questions))
        {
            Origin::Headless
        } else {
            Origin::Typed
        }
    }
}

impl WithParts {
    pub(super) fn id(&self) -> Option<String> {
        self.info["id"].as_str().map(str::to_owned)
    }

    pub(super) fn is_reply(&self) -> bool {
        self.info["role"] == "assistant"
    }

    /// What was asked, without the parts that OpenCode and plugins add.
    pub(super) fn prompt(&self, origin: Origin) -> String {
        // Our plugin notes which command a template stands for.
        if let Some(command) = self.parts.iter().find_map(|part| part["metadata"]["typed"].as_str())
        {
            return command.to_owned();
        }
        let asked =
            self.parts.iter().filter(|part| part["type"] == "text" && part["synthetic"] != true);
        let text = asked.map(|part| text(&part["text"])).collect::<Vec<_>>().join("\n\n");
        // `opencode run` puts quotes around an argument that has spaces.
        let quoted = text.trim_end().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let argument = quoted.filter(|inside| !inside.replace("\\\"", "").contains('"'));
        match argument {
            Some(inside) if origin == Origin::Headless => inside.replace("\\\"", "\""),
            _ => text,
        }
    }

    pub(super) fn emit(&self, origin: Origin, sink: &mut dyn FnMut(Entry)) {
        let created = self.info["time"]["created"].as_i64();
        let at = created.and_then(|time| Timestamp::from_millisecond(time).ok());
        let message = |role, blocks| Message { id: self.id(), at, ..Message::new(role, blocks) };
        if !self.is_reply() {
            let mut blocks = user_blocks(&self.prompt(origin), origin);
            blocks.extend(self.parts.iter().filter_map(addition));
            return sink(Entry::Message(message(Role::User, blocks)));
        }
        // On a user's message, `summary` is an object.
        if self.info["summary"] == true {
            let summary = self.parts.iter().map(|part| text(&part["text"])).collect();
            sink(Entry::Compacted);
            return sink(Entry::Message(message(Role::User, vec![Block::Summary(summary)])));
        }
        let blocks: Vec<_> = self.parts.iter().filter_map(said).collect();
        // A reply is stored before it is asked for.
        if blocks.is_empty() && self.usage().is_none() {
            return;
        }
        sink(Entry::Model { name: text(&self.info["modelID"]), window: None });
        sink(Entry::Message(Message { usage: self.usage(), ..message(Role::Assistant, blocks) }));
        let results: Vec<_> = self.parts.iter().filter_map(result).collect();
        if !results.is_empty() {
            sink(Entry::Message(Message { at, ..Message::new(Role::User, results) }));
        }
    }

    /// OpenCode counts cached input and reasoning apart from the rest.
    fn usage(&self) -> Option<Usage> {
        let tokens = &self.info["tokens"];
        let sum = |counts: &[&Value]| {
            counts.iter().filter_map(|it| it.as_u64()).fold(0, u64::saturating_add)
        };
        let input = sum(&[&tokens["input"], &tokens["cache"]["read"], &tokens["cache"]["write"]]);
        (input > 0)
            .then(|| Usage { input, output: sum(&[&tokens["output"], &tokens["reasoning"]]) })
    }
}

fn addition(part: &Value) -> Option<Block> {
    match part["type"].as_str()? {
        "text" if part["synthetic"] == true || part["metadata"]["typed"].is_string() => {
            Some(Block::injected(part["text"].as_str()?))
        }
        "file" => Some(Block::Media(part.to_string())),
        _ => None,
    }
}

fn said(part: &Value) -> Option<Block> {
    match part["type"].as_str()? {
        "text" => Some(Block::Text(text(&part["text"]))),
        "reasoning" => Some(Block::Reasoning(text(&part["text"]))),
        "tool" => {
            let (id, name) = (text(&part["callID"]), text(&part["tool"]));
            Some(Block::Call(ToolCall { id, name, input: part["state"]["input"].clone() }))
        }
        _ => None,
    }
}

fn result(part: &Value) -> Option<Block> {
    let state = &part["state"];
    let text = state["output"].as_str().or(state["error"].as_str())?.to_owned();
    let failed = state["status"] == "error" || state["metadata"]["exit"].as_i64().unwrap_or(0) != 0;
    Some(Block::Result(ToolResult { call: self::text(&part["callID"]), text, failed }))
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
