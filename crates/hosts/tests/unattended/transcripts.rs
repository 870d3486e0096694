//! What only a transcript shows, and the arguments that a run adds.

use std::ffi::OsString;

use jiff::Timestamp;
use serde_json::{Value, json};
use throughline_hosts::Host;
use throughline_runs::report::{AgentCli, ConversationId, OwnCalls, Report};

use crate::kind;

fn host(program: &str) -> &'static dyn AgentCli {
    Host::unattended().into_iter().find(|host| host.program() == program).unwrap()
}

fn read(program: &str, records: &[Value]) -> Report {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs_err::write(&file, records.iter().map(|it| format!("{it}\n")).collect::<String>()).unwrap();
    let conversation = ConversationId {
        program: program.into(),
        id: "s".into(),
        transcript: Some(file.path().into()),
    };
    host(program).read_transcript(&conversation, Timestamp::from_second(1_800_000_000).unwrap())
}

#[test]
fn a_denial_counts_unless_it_is_old_a_checkpoint_or_overcome() {
    let call = |command: &str, at: &str, denial: Option<&str>| {
        let call = json!({ "type": "tool_use", "id": "t", "name": "Bash", "input": { "command": command } });
        let result = json!({ "type": "tool_result", "tool_use_id": "t" });
        [
            json!({ "type": "assistant", "timestamp": at, "message": { "content": [call] } }),
            json!({ "type": "user", "timestamp": at, "toolDenialKind": denial, "message": { "content": [result] } }),
        ]
    };
    let (old, new, denied) =
        ("2020-01-01T00:00:00Z", "2030-01-01T00:00:00Z", Some("user-rejected"));
    for (calls, expected) in [
        (vec![call("./fetch", new, denied), call("ls", new, None)], "permission"),
        (vec![call("./fetch", old, denied)], "-"),
        (vec![call("throughline checkpoint a", new, denied)], "-"),
        (vec![call("./fetch", new, denied), call("./fetch", new, None)], "-"),
    ] {
        assert_eq!(kind(read("claude", &calls.concat()).denial), expected, "{calls:?}");
    }
}

#[test]
fn a_commands_error_is_a_denial_only_in_a_sandbox_that_could_have_caused_it() {
    let exited = |code: u8, output: &str| {
        json!(format!("Process exited with code {code}\nOutput:\n{output}"))
    };
    let in_script = |text: String| json!([{ "text": "Script completed" }, { "text": text }]);
    let (closed, open) = (json!({ "type": "read-only" }), json!({ "type": "danger-full-access" }));
    let online = json!({ "type": "workspace-write", "network_access": true });
    let (write, fetch) = ("touch: a: Read-only file system", "curl: (6) Could not resolve host: a");
    for (policy, output, expected) in [
        (&closed, exited(1, write), "permission"),
        (&closed, exited(0, "/bin/bash: line 1: a: Read-only file system\nok"), "permission"),
        (&closed, in_script(json!({ "exit_code": 1, "output": write }).to_string()), "permission"),
        (&closed, exited(6, fetch), "permission"),
        (&closed, json!("patch rejected: writing outside of the project"), "permission"),
        (
            &open,
            in_script("Script error:\nCommand blocked by PreToolUse hook: no".into()),
            "blocked",
        ),
        (&open, exited(1, write), "-"),
        (&online, exited(6, fetch), "-"),
        (&closed, exited(0, "notes.sh: the disk was a read-only file system"), "-"),
        (&closed, exited(1, "error: the checkpoint was not saved: Read-only file system"), "-"),
    ] {
        let records = [
            json!({ "type": "turn_context", "payload": { "sandbox_policy": policy } }),
            json!({ "type": "response_item", "payload": { "type": "function_call_output", "output": output } }),
        ];
        assert_eq!(kind(read("codex", &records).denial), expected, "{output}");
    }
}

#[test]
fn claude_code_is_allowed_the_runs_calls_only_when_it_runs_headless() {
    let calls = OwnCalls {
        exact: vec!["t once a".into(), "t once '*'".into()],
        prefixes: vec!["t note".into()],
    };
    let adapt = |line: &str| {
        let mut arguments: Vec<OsString> = line.split(' ').map(Into::into).collect();
        let id = host("claude").adapt(&mut arguments, &calls);
        let line = arguments.join(" ".as_ref()).into_string().unwrap();
        id.map_or(line.clone(), |id| line.replace(&id, "ID"))
    };
    let allowed = "--allowedTools=Bash(t note:*) --allowedTools=Bash(t once a)";
    assert_eq!(adapt("-p -- go"), format!("-p {allowed} --session-id=ID -- go"));
    assert_eq!(adapt("--print --resume=a"), format!("--print --resume=a {allowed}"));
    assert_eq!(adapt("-pc go"), format!("-pc go {allowed}"));
    assert_eq!(adapt("mcp add a -- b -p"), "mcp add a -- b -p");
}
