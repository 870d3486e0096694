use std::os::unix::fs::PermissionsExt;

use super::*;
use crate::sandbox::{Finish, Sandbox};

fn store(sandbox: &Sandbox, transcript: &mut Transcript) {
    transcript.records[0]["cwd"] = json!(sandbox.project);
    let path = format!(".claude/projects/p/{}.jsonl", transcript.session);
    sandbox.write(sandbox.home.join(path), transcript.lines());
}

fn interrupted() -> Sandbox {
    let sandbox = Sandbox::new();
    let mut transcript = Transcript::new("s1");
    transcript.user("Port the parser.").work(10_000, 5).step(16_000, "3 tests failed", true);
    store(&sandbox, &mut transcript);
    sandbox
}

#[test]
fn without_a_terminal_the_prompt_is_printed() {
    Sandbox::new().run(&["resume"]).exits(1).says("no conversation to resume");
    let sandbox = interrupted();
    // Looking up the usage limit leaves a later conversation with no task in it.
    store(
        &sandbox,
        Transcript::new("s2").user("<local-command-stdout>Limit</local-command-stdout>"),
    );
    sandbox.run(&["resume"]).success().says("Port the parser.").says("| 3 tests failed");
    let resumed = sandbox.json(&["resume", "--json"]);
    assert_eq!((&resumed["conversation"], &resumed["host"]), (&json!("s1"), &json!("claude-code")));
}

#[test]
fn another_host_is_started_with_the_users_arguments_and_then_the_prompt() {
    let sandbox = interrupted();
    let program = sandbox.write(
        sandbox.home.join("bin/codex"),
        "#!/bin/sh\nprintf '%s\\n' \"$@\" input:\n/bin/cat\nexit 3\n",
    );
    fs_err::set_permissions(&program, PermissionsExt::from_mode(0o755)).unwrap();
    let resume = |host, argument| {
        let mut command = sandbox.command(&["resume", "--host", host, "--", argument]);
        command.env("PATH", sandbox.home.join("bin")).finish()
    };
    resume("codex", "--search").exits(3).says("--search\n--\n[throughline] Handoff.");
    // Where a host can read its input, the prompt stays out of the list of processes.
    resume("codex", "exec").says("exec\ninput:\n[throughline] Handoff.").says("Port the parser.");
    resume("opencode", "run").exits(1).says("cannot start `opencode`").says("--print");
}

#[test]
fn a_resumed_conversation_is_later_handed_off_from_the_original_steps() {
    let sandbox = interrupted();
    let prompt = sandbox.json(&["resume", "--json"])["prompt"].take();
    let mut second = Transcript::new("s2");
    sandbox.write("t.jsonl", second.user(prompt.as_str().unwrap()).work(10_000, 30).lines());
    let text = sandbox.run(&["handoff", "t.jsonl"]).success().stdout;
    assert!(
        text.contains("Z\">\nPort the parser.\n</user>") && !text.contains("fresh conversation"),
        "{text}"
    );
}
