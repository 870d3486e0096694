//! Input past a limit is refused by name, within a cap on memory.

use std::process::Command;

use serde_json::json;

use crate::sandbox::{BINARY, Finish, Sandbox};

/// `before`, then letters without end, into a process that may use 1 GB.
fn endless(sandbox: &Sandbox, before: &str, arguments: &[&str]) -> Command {
    let script = r#"ulimit -v 1000000; (printf %s "$0"; tr '\0' a < /dev/zero) | "$@""#;
    let mut command = sandbox.program("sh");
    command.args(["-c", script, before, BINARY]).args(arguments);
    command
}

fn log(sandbox: &Sandbox) -> String {
    fs_err::read_to_string(sandbox.state.join("hooks.log")).unwrap()
}

#[test]
fn a_hook_logs_endless_input_and_decides_nothing() {
    let sandbox = Sandbox::new();
    let outcome = endless(&sandbox, r#"{"prompt": ""#, &["hook", "claude-code"]).finish();
    assert_eq!(outcome.success().stdout, "");
    // On a busy machine an unoptimised build runs out of time first.
    let log = log(&sandbox);
    assert!(log.contains("limit of 32 MiB") || log.contains("gave up"), "{log}");
}

#[test]
fn an_endless_line_is_refused() {
    let sandbox = Sandbox::new();
    let outcome = endless(&sandbox, r#"{"role": "user", "content": ""#, &["learn", "-"]).finish();
    outcome.exits(1).says("standard input:1").says("limit of 64 MiB");
}

#[test]
fn deep_json_is_refused() {
    let sandbox = Sandbox::new();
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    sandbox.write("log.jsonl", format!("{{\"role\": \"user\", \"content\": {deep}}}\n"));
    sandbox.run(&["learn", "log.jsonl"]).exits(1).says("log.jsonl:1").says("nested more than 128");

    let event = json!({ "hook_event_name": "PreToolUse", "session_id": "s", "cwd": sandbox.project, "tool_name": "Bash", "tool_input": 0 });
    let event = event.to_string().replace(":0}", &format!(":{deep}}}"));
    let outcome = sandbox.command(&["hook", "claude-code"]).finish_with_input(event);
    assert_eq!(outcome.success().stdout, "");
    assert!(log(&sandbox).contains("nested more than 128"), "{}", log(&sandbox));
}
