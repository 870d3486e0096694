mod conversation;
mod doctor;
mod guesses;
mod hook;
mod install;
mod many_rules;
mod routes;

use std::process::Command;

use serde_json::{Value, json};

use crate::sandbox::{Finish, Sandbox};

const RULE: &str = "Never expose internal database IDs in API responses.";

/// An event of Claude Code, Codex or Gemini CLI, whose common fields have the same names.
fn event(sandbox: &Sandbox, name: &str, fields: Value) -> Value {
    let mut event = json!({ "session_id": "s1", "cwd": sandbox.project, "hook_event_name": name });
    event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    event
}

fn prompt(sandbox: &Sandbox, session: &str, text: &str) -> Value {
    event(sandbox, "UserPromptSubmit", json!({ "session_id": session, "prompt": text }))
}

fn shell(sandbox: &Sandbox, command: &str) -> Value {
    event(
        sandbox,
        "PreToolUse",
        json!({ "tool_name": "Bash", "tool_input": { "command": command } }),
    )
}

/// A hook's answer, or null if it printed nothing.
#[track_caller]
fn answer(sandbox: &Sandbox, host: &str, event: &Value) -> Value {
    answer_of(&mut sandbox.command(&["hook", host]), event)
}

#[track_caller]
fn answer_of(hook: &mut Command, event: &Value) -> Value {
    let outcome = hook.finish_with_input(event.to_string()).success();
    assert_eq!(outcome.stderr, "");
    if outcome.stdout.is_empty() { Value::Null } else { outcome.json() }
}

fn brief(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
}

fn logged(sandbox: &Sandbox) -> String {
    fs_err::read_to_string(sandbox.state.join("hooks.log")).unwrap_or_default()
}

fn rule_texts(sandbox: &Sandbox) -> Vec<String> {
    let rules = sandbox.json(&["rules", "--json"]);
    rules.as_array().unwrap().iter().map(|rule| rule["text"].as_str().unwrap().to_owned()).collect()
}
