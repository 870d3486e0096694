//! The handoff, from a message array to a shorter one.

#![allow(clippy::unwrap_used, reason = "the helpers of tests may panic too")]

mod account;
mod content;
mod cuts;
mod dialects;
mod hosts;
mod outline;
mod state;

use serde_json::{Value, json};
use throughline_base::Redactor;
use throughline_context::Conversation;
use throughline_context::handoff::{self, Archived, HandoffError, Plan, Request, Tail};
use throughline_context::wire::Body;

/// A history in the Anthropic dialect, built up message by message.
#[derive(Clone, Default)]
struct Chat(Vec<Value>);

impl Chat {
    fn user(mut self, text: &str) -> Self {
        self.0.push(json!({"role": "user", "content": text}));
        self
    }

    fn agent(mut self, text: &str) -> Self {
        self.0.push(json!({"role": "assistant", "content": text}));
        self
    }

    fn answered(mut self, name: &str, input: Value, output: &str, failed: bool) -> Self {
        let id = format!("call_{}", self.0.len());
        let call = json!({"type": "tool_use", "id": id, "name": name, "input": input});
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed});
        self.0.push(json!({"role": "assistant", "content": [call]}));
        self.0.push(json!({"role": "user", "content": [result]}));
        self
    }

    fn call(self, name: &str, input: Value, output: &str) -> Self {
        self.answered(name, input, output, false)
    }

    fn shell(self, command: &str, output: &str) -> Self {
        self.call("Bash", json!({"command": command}), output)
    }

    /// Steps of about 700 tokens each that matter to nobody.
    fn busy(self, steps: usize) -> Self {
        (0..steps).fold(self, |chat, step| chat.shell(&format!("look {step}"), &filler(100)))
    }

    fn json(&self) -> Value {
        self.0.clone().into()
    }

    fn plan(&self, room: u64) -> Plan {
        plan(&self.json(), room).unwrap()
    }

    fn text(&self) -> String {
        self.plan(4_000).cut.text
    }
}

fn filler(lines: usize) -> String {
    "nothing to see here\n".repeat(lines)
}

fn conversation(body: &Value) -> Conversation {
    Body::new(body).unwrap().conversation().unwrap()
}

fn request<'a>(conversation: &'a Conversation, room: u64) -> Request<'a> {
    static REDACTOR: std::sync::LazyLock<Redactor> = std::sync::LazyLock::new(Redactor::default);
    Request {
        conversation,
        earlier: &[],
        room,
        tail: Tail::Messages,
        rules: "",
        past_rules: &[],
        checkpoints: &[],
        redactor: &REDACTOR,
        resumes: false,
    }
}

fn plan(body: &Value, room: u64) -> Result<Plan, HandoffError> {
    handoff::plan(&request(&conversation(body), room))
}

fn shortened(body: &Value, plan: &Plan) -> Vec<Value> {
    try_to_shorten(body, plan).unwrap()
}

fn try_to_shorten(body: &Value, plan: &Plan) -> Option<Vec<Value>> {
    let text = body.to_string();
    let written = throughline_base::json::elements(&text);
    let messages = Body::new(body).unwrap().shortened(&plan.cut, &written)?;
    Some(messages.iter().map(|message| message.parse().unwrap()).collect())
}

/// What `expand` prints for the reference that follows `after` in `text`.
fn expand(plan: &Plan, text: &str, after: &str) -> String {
    let reference = &text.split_once(after).unwrap().1[..8];
    let dropped = plan.dropped.iter().find(|dropped| dropped.reference == reference).unwrap();
    serde_json::from_str::<Archived>(&dropped.json).unwrap().to_string()
}

/// The body of the section whose title starts with `title`.
fn section<'a>(text: &'a str, title: &str) -> &'a str {
    let found = text.split("\n## ").find(|section| section.starts_with(title));
    found.and_then(|section| section.split_once('\n')).map_or("", |(_, body)| body)
}
