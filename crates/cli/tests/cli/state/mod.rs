//! Projects, settings, and the store on bad days.

mod busy;
mod clock;
mod faults;
mod forgetting;
mod limits;
mod projects;
mod released;
mod settings;
mod transfer;

use std::process::Command;

use serde_json::{Value, json};

use crate::sandbox::{Finish, Sandbox};

const RULE: &str = "Never force-push.";

fn with_a_rule() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", RULE]).success();
    sandbox
}

fn hook(sandbox: &Sandbox) -> Command {
    sandbox.command(&["hook", "claude-code"])
}

fn prompt(sandbox: &Sandbox, session: &str, text: &str) -> String {
    let (name, cwd) = ("UserPromptSubmit", &sandbox.project);
    json!({ "hook_event_name": name, "session_id": session, "cwd": cwd, "prompt": text })
        .to_string()
}

fn shell(sandbox: &Sandbox, command: &str) -> String {
    let (name, cwd, input) = ("PreToolUse", &sandbox.project, json!({ "command": command }));
    json!({ "hook_event_name": name, "session_id": "s", "cwd": cwd, "tool_name": "Bash", "tool_input": input })
        .to_string()
}

/// What the hook printed.
#[track_caller]
fn answer(sandbox: &Sandbox, event: String) -> String {
    hook(sandbox).finish_with_input(event).success().stdout
}

fn log(sandbox: &Sandbox) -> String {
    fs_err::read_to_string(sandbox.state.join("hooks.log")).unwrap_or_default()
}

/// Hands off a history that opens with `task`, and gives a reference to something that it dropped.
fn hand_off(sandbox: &Sandbox, task: &str) -> String {
    let step = |number| {
        let output = format!("all is well in part {number}\n").repeat(99);
        let call = json!({ "type": "tool_use", "id": number, "name": "Bash", "input": {} });
        let result = json!({ "type": "tool_result", "tool_use_id": number, "content": output });
        [
            json!({ "role": "assistant", "content": [call] }),
            json!({ "role": "user", "content": [result] }),
        ]
    };
    let steps = ["a", "b", "c", "d", "e", "f", "g", "h"].into_iter().flat_map(step);
    let messages: Value =
        [json!({ "role": "user", "content": task })].into_iter().chain(steps).collect();
    sandbox.write("../messages.json", messages.to_string());
    let handoff =
        sandbox.run(&["handoff", "../messages.json", "--window", "9000"]).success().stdout;
    let mut words = handoff.split(|c: char| !c.is_ascii_alphanumeric());
    let is_reference =
        |word: &&str| word.len() == 8 && sandbox.run(&["expand", word]).code == Some(0);
    words.find(is_reference).unwrap_or_else(|| panic!("{handoff}")).to_owned()
}
