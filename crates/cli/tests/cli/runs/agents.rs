//! A run whose agent was kept from its work, and what a job finds on its `PATH`.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::Jobs;
use crate::sandbox::{BINARY, Finish, Sandbox};

const SEND: &str = "throughline once send -- touch sent";

/// Puts a stand-in for Claude Code in `bin`, which runs `script`.
fn install_agent(sandbox: &Sandbox, script: &str) -> String {
    let agent = sandbox.write("bin/claude", format!("#!/bin/sh\n{script}"));
    fs_err::set_permissions(agent, PermissionsExt::from_mode(0o755)).unwrap();
    format!("{}/bin:/usr/bin:/bin", sandbox.project.display())
}

#[test]
fn what_only_the_transcript_shows_is_not_published_or_retried() {
    let sandbox = Sandbox::new();
    let content = json!([{ "type": "text", "text": "Invalid API key" }]);
    sandbox.write("record", json!({ "type": "assistant", "isApiErrorMessage": true, "message": { "content": content } }).to_string());
    let path = install_agent(
        &sandbox,
        r#"for last; do :; done; mkdir -p ~/.claude/projects/p; cp record ~/.claude/projects/p/"${last#--session-id=}.jsonl"; exit $CODE"#,
    );
    let run = |code, script: &str| {
        sandbox.job(&["--retries", "2"], script).envs([("PATH", &*path), ("CODE", code)]).finish()
    };
    let recipe = format!("claude -p go > digest.md && {SEND}");
    run("1", &recipe).exits(1).says("exit code 1: Invalid API key; a retry would not help");
    run("0", &recipe).exits(75).says("refused `send`");
    assert!(!sandbox.project.join("sent").exists());
    assert_eq!(sandbox.outcomes(), ["unconfirmed", "failed"]);

    run("1", "claude -p go || throughline once --anyway alert -- touch alerted").exits(75);
    assert!(sandbox.project.join("alerted").exists());
}

#[test]
fn output_that_a_script_sends_to_a_file_is_read_there() {
    let sandbox = Sandbox::new();
    let path = install_agent(&sandbox, r#"cat "$2""#);
    fs_err::copy(sandbox.project.join("bin/claude"), sandbox.project.join("bin/gemini")).unwrap();
    sandbox.write("limit", "You've hit your session limit · resets 3pm (UTC)\n");
    sandbox.write("loop", json!({ "session_id": "s", "warnings": ["Loop detected"], "stats": { "models": { "m": 1 } } }).to_string());
    sandbox.write(
        "good",
        json!({ "type": "result", "is_error": false, "total_cost_usd": 0.5 }).to_string(),
    );
    let run =
        |agents: &str| sandbox.job(&[], &format!("{agents} && {SEND}")).env("PATH", &path).finish();

    run("claude -p limit > digest").exits(75).says("refused `send`");
    run("gemini -p loop > other 2>&1").exits(75).says("Loop detected");
    assert!(!sandbox.project.join("sent").exists());
    run("claude -p good >> digest").success();
    assert_eq!(sandbox.last_run()["cost_usd"], 0.5);
    run("claude -p limit > first; claude -p good > second").success();
}

#[test]
fn a_limit_in_the_output_stops_the_effect_that_follows_it() {
    let sandbox = Sandbox::new();
    let script =
        format!(r#"echo "You've hit your session limit · resets 3pm (UTC)"; {SEND}; true"#);
    sandbox.job(&["--slot", "a"], &script).finish().exits(75).says("is unconfirmed: You've hit");
    assert!(!sandbox.project.join("sent").exists());
    sandbox.job(&["--slot", "a"], SEND).finish().success();
}

#[test]
fn a_block_by_a_check_counts_against_the_run_but_leaves_the_agent_its_effects() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", "Never force-push."]).success();
    let call = json!({
        "session_id": "s", "cwd": sandbox.project, "hook_event_name": "PreToolUse",
        "tool_name": "Bash", "tool_input": { "command": "git push -f" },
    });
    sandbox.write("call.json", call.to_string());
    let blocked = "throughline hook claude-code < call.json > /dev/null";
    sandbox.job(&[], blocked).finish().exits(75).says("a hook blocked: git push -f");
    sandbox.job(&[], &format!("{blocked}; {SEND}")).finish().exits(75);
    assert!(!sandbox.project.join("sent").exists());
    sandbox
        .job(&["--effect", "send=touch sent"], &format!("{blocked}; CLAUDECODE=1 {SEND}"))
        .finish()
        .success();
}

#[test]
fn under_a_short_path_the_job_finds_throughline_and_its_agent_is_allowed_its_calls() {
    let sandbox = Sandbox::new();
    let in_cron = |path: &str, script| {
        sandbox.job(&["--effect", "send=true"], script).env("PATH", path).finish()
    };
    in_cron("/usr/bin:/bin", "throughline once send && ! command -v claude").success();

    let path = install_agent(&sandbox, r#"printf '%s\n' "$@"; command -v claude; true"#);
    let given = in_cron(&path, "claude -p go").success();
    let given = given.says("--allowedTools=Bash(throughline once send)").says("project/bin/claude");
    assert!(!given.says(&format!("Bash({BINARY} checkpoint:*)")).stdout.contains("once:*"));
    sandbox
        .run(&["run", "--job", "other", "--", "bin/claude", "-p"])
        .success()
        .says("checkpoint:*");
}
