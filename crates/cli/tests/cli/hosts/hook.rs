//! The hook as a process: whatever it is given, it exits 0 and decides nothing wrong.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use super::*;

fn guarded() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", "Never force-push."]).success();
    sandbox
}

fn start(sandbox: &Sandbox) -> Child {
    let mut hook = sandbox.command(&["hook", "claude-code"]);
    hook.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
}

#[test]
fn a_denial_is_in_each_hosts_own_form_and_has_no_other_key() {
    let sandbox = guarded();
    let call = json!({ "command": "git push --force" });
    let gemini = json!({ "tool_name": "run_shell_command", "tool_input": call });
    let opencode = json!({
        "session": { "id": "s1", "directory": sandbox.project }, "root_session": "s1", "tool": "bash", "args": call,
    });
    let shared = json!({ "hookSpecificOutput": {
        "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": null,
    }});
    let reason = "/hookSpecificOutput/permissionDecisionReason";
    for (host, event, reason, form) in [
        ("claude-code", shell(&sandbox, "git push --force"), reason, &shared),
        ("codex", shell(&sandbox, "git push --force"), reason, &shared),
        (
            "gemini-cli",
            event(&sandbox, "BeforeTool", gemini),
            "/reason",
            &json!({ "decision": "deny", "reason": null }),
        ),
        (
            "opencode",
            event(&sandbox, "tool.execute.before", opencode),
            "/deny",
            &json!({ "deny": null, "brief": null, "notice": null }),
        ),
    ] {
        let mut answer = answer(&sandbox, host, &event);
        let reason = answer.pointer_mut(reason).unwrap().take();
        assert!(reason.as_str().unwrap().contains("Never force-push."), "{host}: {reason}");
        assert_eq!(answer, *form, "{host}");
    }
}

#[test]
fn a_call_that_breaks_no_rule_gets_no_decision() {
    let sandbox = guarded();
    assert_eq!(answer(&sandbox, "claude-code", &shell(&sandbox, "git push")), Value::Null);
    assert_eq!(logged(&sandbox), "");
}

#[test]
fn the_projects_rules_follow_an_agent_that_leaves_its_folder() {
    let sandbox = guarded();
    for folder in [sandbox.home.clone(), sandbox.project.join("deleted")] {
        let mut event = shell(&sandbox, "git push --force");
        event["cwd"] = json!(folder);
        let mut hook = sandbox.command(&["hook", "claude-code"]);
        let answer = answer_of(hook.env("CLAUDE_PROJECT_DIR", &sandbox.project), &event);
        assert_eq!(answer["hookSpecificOutput"]["permissionDecision"], "deny");
    }
}

#[test]
fn complete_json_on_an_open_pipe_is_answered() {
    let sandbox = guarded();
    let mut hook = start(&sandbox);
    let mut input = hook.stdin.take().unwrap();
    write!(input, "\u{feff}{}", shell(&sandbox, "git push --force")).unwrap();
    let answer = BufReader::new(hook.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(answer.contains("deny"), "{answer}");
    assert!(hook.wait().unwrap().success());
}

#[test]
fn input_that_never_ends_is_given_up_on() {
    let sandbox = Sandbox::new();
    let mut hook = start(&sandbox);
    let mut input = hook.stdin.take().unwrap();
    write!(input, "{{\"hook_event_name\":").unwrap();
    assert!(hook.wait().unwrap().success());
    assert!(logged(&sandbox).contains("gave up"));
}

#[test]
#[cfg(target_os = "linux")]
fn it_is_given_up_on_even_if_the_host_has_blocked_signals() {
    let sandbox = Sandbox::new();
    let mut hook = sandbox.program("env");
    hook.args(["--block-signal", crate::sandbox::BINARY, "hook", "claude-code"]);
    let mut hook = hook.stdin(Stdio::piped()).spawn().unwrap();
    let _open = hook.stdin.take();
    assert!(hook.wait().unwrap().success() && logged(&sandbox).contains("gave up"));
}

#[test]
fn bad_input_is_logged_and_decides_nothing() {
    let sandbox = guarded();
    let deep = format!(r#"{{"tool_input": {}{}}}"#, "[".repeat(200), "]".repeat(200));
    for (input, cause) in [
        (&b""[..], "not JSON"),
        (b"\xff\xff\xff", "not JSON"),
        (b"{}", "hook_event_name"),
        (deep.as_bytes(), "nested more than 128"),
    ] {
        for host in ["claude-code", "codex", "gemini-cli", "opencode"] {
            let outcome = sandbox.command(&["hook", host]).finish_with_input(input).success();
            assert_eq!((&*outcome.stdout, &*outcome.stderr), ("", ""));
        }
        assert!(
            logged(&sandbox).lines().rev().nth(3).unwrap().contains(cause),
            "{}",
            logged(&sandbox)
        );
    }
}

#[test]
fn bad_arguments_exit_zero() {
    let sandbox = Sandbox::new();
    for arguments in [&["hook"][..], &["hook", "emacs"], &["hook", "--what"], &["hook", "cursor"]] {
        assert_eq!(sandbox.command(arguments).finish_with_input("{}").success().stdout, "");
    }
    assert!(logged(&sandbox).contains("`emacs` is not a host"));
    sandbox.command(&["hook", "codex"]).env("THROUGHLINE_NOW", "noon").finish().success();
}

#[test]
fn an_event_that_we_do_not_know_opens_nothing() {
    let sandbox = Sandbox::new();
    assert_eq!(answer(&sandbox, "claude-code", &event(&sandbox, "Novel", json!({}))), Value::Null);
    assert!(!sandbox.state.exists());
}

#[test]
fn our_own_children_trigger_nothing() {
    let sandbox = Sandbox::new();
    let mut hook = sandbox.command(&["hook", "claude-code"]);
    answer_of(hook.env("THROUGHLINE_HOOKS", "off"), &prompt(&sandbox, "s1", RULE));
    assert!(!sandbox.state.exists());
}

#[test]
fn a_locked_store_takes_the_prompt_later_and_a_damaged_one_is_left_alone() {
    let sandbox = guarded();
    let path = sandbox.state.join("store.db");
    let store = rusqlite::Connection::open(&path).unwrap();
    store.execute_batch("BEGIN IMMEDIATE").unwrap();
    let reply = answer(&sandbox, "claude-code", &prompt(&sandbox, "s1", RULE)).to_string();
    assert!(!reply.contains(RULE), "{reply}");
    drop(store);
    assert!(rule_texts(&sandbox).contains(&RULE.to_owned()));

    fs_err::write(&path, "not a database".repeat(99)).unwrap();
    assert_eq!(answer(&sandbox, "claude-code", &shell(&sandbox, "git push --force")), Value::Null);
    assert!(logged(&sandbox).contains("damaged"));
    assert_eq!(fs_err::read_to_string(&path).unwrap(), "not a database".repeat(99));
}

#[test]
fn a_turn_that_was_paused_goes_on_even_without_the_store() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.state.join("store.db"), "not a database".repeat(99));
    let paused = json!({ "prompt_response": "(throughline hands off here)" });
    let answer = answer(&sandbox, "gemini-cli", &event(&sandbox, "AfterAgent", paused));
    assert!(answer["reason"].as_str().unwrap().contains("Carry on"));
    assert_eq!(answer["hookSpecificOutput"], Value::Null);
}

#[test]
fn the_log_holds_no_secret_and_stays_small() {
    let sandbox = Sandbox::new();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    for _ in 0..2 {
        sandbox.write(sandbox.state.join("hooks.log"), "{}\n".repeat(30_000));
        answer(
            &sandbox,
            "claude-code",
            &event(&sandbox, "Stop", json!({ "stop_hook_active": token })),
        );
        assert_eq!(logged(&sandbox).lines().count(), 1);
    }
    assert!(logged(&sandbox).contains("[redacted]") && !sandbox.state_holds(&token));
    assert_eq!(fs_err::read_dir(&sandbox.state).unwrap().count(), 2);
}
