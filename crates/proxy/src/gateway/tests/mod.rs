//! Conversations driven through a gateway, without HTTP.

mod faults;
mod front_ends;
mod identity;
mod prefix;
mod rules;
mod threads;

use std::path::PathBuf;

use serde_json::{Value, json};
use throughline_context::Usage;

use super::{Call, Dialect, Gateway, Options, Prepared, Reply, RequestReport, Windows};
use throughline_engine::context::Meter;
use throughline_engine::rulebook::{Draft, Editor, Rulebook};
use throughline_engine::{Access, Environment, Project};

const WINDOW: u64 = 10_000;
const RULE: &str = "Never push to the main branch.";

/// A scratch home with one project.
struct Machine {
    _scratch: tempfile::TempDir,
    environment: Environment,
    project: PathBuf,
}

impl Machine {
    fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap();
        let project = home.join("project");
        fs_err::create_dir(&project).unwrap();
        let environment = Environment {
            home: home.join("state"),
            config: home.join("config"),
            user_home: home,
            project: None,
            attended: false,
            fixed_time: Some("2026-03-02T09:00:00Z".parse().unwrap()),
        };
        Self { _scratch: scratch, environment, project }
    }

    fn project(&self) -> Project {
        Project::open(self.environment.clone(), &self.project, Access::Hook).unwrap()
    }

    fn add_rule(&self, text: &str) {
        Editor::new(&self.project())
            .add(Draft { text: text.to_owned(), ..Draft::default() })
            .unwrap();
    }

    fn gateway_with(&self, options: Options) -> Gateway {
        let options = Options { window: options.window.or(Some(WINDOW)), ..options };
        Gateway::open(self.environment.clone(), &self.project, options).unwrap()
    }

    fn gateway(&self) -> Gateway {
        self.gateway_with(Options::default())
    }

    fn gateway_for_project(&self) -> Gateway {
        self.gateway_with(Options { project: Some(".".to_owned()), ..Options::default() })
    }
}

/// A loop that keeps its whole history, in the Anthropic dialect.
#[derive(Clone)]
struct Client {
    name: Option<&'static str>,
    messages: Vec<Value>,
}

/// What went upstream.
struct Sent {
    body: String,
    is_edited: bool,
    report: Option<RequestReport>,
    fault: Option<String>,
}

impl Sent {
    fn report(&self) -> &RequestReport {
        self.report.as_ref().unwrap()
    }

    fn is_handoff(&self) -> bool {
        self.report().handoff.is_some()
    }

    /// Whether the body goes on from the messages of an earlier one, byte for byte.
    fn extends(&self, earlier: &Self) -> bool {
        self.body.starts_with(earlier.body.strip_suffix("]}").unwrap())
    }
}

impl Client {
    fn new(prompt: &str) -> Self {
        Self { name: None, messages: vec![json!({ "role": "user", "content": prompt })] }
    }

    fn body(&self) -> String {
        json!({ "model": "test", "system": "You fix bugs.", "messages": self.messages }).to_string()
    }

    fn send(&self, gateway: &Gateway) -> Sent {
        send(gateway, Dialect::Anthropic, self.name, &self.body(), Reply::default())
    }

    fn say(&mut self, prompt: &str) -> &mut Self {
        self.messages.push(json!({ "role": "assistant", "content": "Done." }));
        self.messages.push(json!({ "role": "user", "content": prompt }));
        self
    }

    fn call(&mut self, tool: &str, input: Value, output: &str) -> &mut Self {
        let id = format!("call_{}", self.messages.len());
        let thinking =
            json!({ "type": "thinking", "thinking": "Next.", "signature": format!("signed {id}") });
        let call = json!({ "type": "tool_use", "id": id, "name": tool, "input": input });
        let result = json!({ "type": "tool_result", "tool_use_id": id, "content": output });
        self.messages.push(json!({ "role": "assistant", "content": [thinking, call] }));
        self.messages.push(json!({ "role": "user", "content": [result] }));
        self
    }

    /// One step of about a twelfth of the window.
    fn work(&mut self) -> &mut Self {
        let number = self.messages.len();
        let output = format!("line of part {number} with nothing wrong in it\n").repeat(60);
        self.call("bash", json!({ "command": format!("cat part-{number}") }), &output)
    }

    fn work_until_handoff(&mut self, gateway: &Gateway) -> Sent {
        (0..20)
            .map(|_| self.work().send(gateway))
            .find(Sent::is_handoff)
            .expect("no handoff in 20 steps")
    }
}

/// Unless `reply` has a usage, the upstream counts a token for every three bytes.
fn send(gateway: &Gateway, dialect: Dialect, name: Option<&str>, body: &str, reply: Reply) -> Sent {
    let call = Call {
        dialect,
        body: body.as_bytes(),
        project: None,
        name,
        windows: Windows::default(),
        was_too_long: false,
    };
    let prepared = gateway.prepare(&call).unwrap();
    let is_edited = prepared.body.is_some();
    let body =
        prepared.body.map_or_else(|| body.to_owned(), |body| String::from_utf8(body).unwrap());
    let usage = reply.usage.or(Some(Usage { input: body.len() as u64 / 3, output: 20 }));
    if let Some(exchange) = &prepared.exchange {
        gateway.settle(exchange, &Reply { usage, ..reply }).unwrap();
    }
    let fault = prepared.fault.map(|fault| format!("{fault:#}"));
    Sent { body, is_edited, report: prepared.exchange.map(|exchange| exchange.report), fault }
}
