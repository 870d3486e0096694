mod audit;
mod getting_through;
mod guard;
mod holds;
mod instruction_files;
mod own_commands;
mod promotion;
mod steering;

use serde_json::{Value, json};

use crate::sandbox::{Finish, NOW, Sandbox};

/// A conversation with Claude Code, as its hooks see it.
struct Agent<'a> {
    sandbox: &'a Sandbox,
    /// Fields that every event has.
    common: Value,
    now: &'a str,
}

impl<'a> Agent<'a> {
    fn new(sandbox: &'a Sandbox) -> Self {
        let transcript = sandbox.home.join("none.jsonl");
        let common =
            json!({ "session_id": "one", "cwd": sandbox.project, "transcript_path": transcript });
        Self { sandbox, common, now: NOW }
    }

    fn with(mut self, field: &str, value: impl serde::Serialize) -> Self {
        self.common[field] = json!(value);
        self
    }

    fn at(self, now: &'a str) -> Self {
        Self { now, ..self }
    }

    fn hook(&self, event: &str, fields: Value) -> Value {
        let mut payload = self.common.clone();
        payload["hook_event_name"] = event.into();
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let mut hook = self.sandbox.command(&["hook", "claude-code"]);
        let answer = hook.env("THROUGHLINE_NOW", self.now).finish_with_input(payload.to_string());
        serde_json::from_str(&answer.success().stdout).unwrap_or_default()
    }

    fn hears(&self, prompt: &str) -> Value {
        self.hook("UserPromptSubmit", json!({ "prompt": prompt }))
    }

    /// As in a host that cannot put a question to the user.
    fn without_dialog(self) -> Self {
        self.with("permission_mode", "dontAsk")
    }

    fn says(&self, message: &str) {
        self.hook("Stop", json!({ "last_assistant_message": message }));
    }

    fn tries(&self, command: &str) -> Value {
        self.hook(
            "PreToolUse",
            json!({ "tool_name": "Bash", "tool_input": { "command": command } }),
        )
    }

    /// `deny`, `ask` or `none`.
    fn decision(&self, command: &str) -> String {
        let answer = self.tries(command);
        answer["hookSpecificOutput"]["permissionDecision"].as_str().unwrap_or("none").to_owned()
    }

    /// The reason that the model is given, if the call is denied.
    fn denial(&self, tool: &str, input: Value) -> Option<String> {
        let answer = self.hook("PreToolUse", json!({ "tool_name": tool, "tool_input": input }));
        let answer = &answer["hookSpecificOutput"];
        assert_eq!(answer.get("permissionDecision")?, "deny");
        Some(answer["permissionDecisionReason"].as_str().unwrap().to_owned())
    }

    fn may_run(&self, command: &str) -> bool {
        self.denial("Bash", json!({ "command": command })).is_none()
    }

    fn may_write(&self, path: &str, content: &str) -> bool {
        let input = json!({ "file_path": self.sandbox.project.join(path), "content": content });
        self.denial("Write", input).is_none()
    }

    /// Reports a command's end with `PostToolUse` or `PostToolUseFailure`.
    fn ran(&self, event: &str, command: &str) -> Value {
        let input = json!({ "command": command });
        self.hook(event, json!({ "tool_name": "Bash", "tool_input": input, "tool_response": {} }))
    }
}

/// What the user is shown.
fn notice(answer: &Value) -> &str {
    answer["systemMessage"].as_str().unwrap_or_default()
}

/// Adds a rule and gives its id.
fn add(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let added = sandbox.json(&[&["rule", "add", "--json"], arguments].concat());
    added["id"].as_str().unwrap().to_owned()
}
