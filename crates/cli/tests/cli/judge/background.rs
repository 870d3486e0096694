use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::MODEL;
use crate::proxy::wire::Proxy;
use crate::sandbox::{Finish, Sandbox};

const FIVE: &str = "An issue is five stories.";

fn with_judge(command: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.set_judge(&format!("enabled = true\ncommand = '{command}'"));
    sandbox.write("answer", json!({ "remember": [{ "quote": FIVE }] }).to_string());
    sandbox
}

/// An event of Claude Code, some minutes into the day.
fn send(sandbox: &Sandbox, minute: u32, name: &str, mut event: Value) -> String {
    event["hook_event_name"] = name.into();
    event["cwd"] = json!(sandbox.project);
    event.as_object_mut().unwrap().entry("session_id").or_insert("one".into());
    let mut hook = sandbox.command(&["hook", "claude-code"]);
    hook.env("THROUGHLINE_NOW", format!("2026-03-02T09:{minute:02}:00Z"));
    hook.finish_with_input(event.to_string()).success().stdout
}

fn exchange(sandbox: &Sandbox, minute: u32, prompt: &str, reply: &str) -> String {
    send(sandbox, minute, "UserPromptSubmit", json!({ "prompt": prompt }))
        + &send(sandbox, minute, "Stop", json!({ "last_assistant_message": reply }))
}

#[track_caller]
fn eventually(is_so: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(120), "it never came about");
        std::thread::sleep(Duration::from_millis(50));
    }
}

fn await_verdicts(sandbox: &Sandbox) {
    eventually(|| sandbox.judge_status()["waiting"] == 0);
}

#[test]
fn no_hook_waits_and_a_verdict_is_shown_once_and_reaches_the_next_conversation() {
    let sandbox = with_judge(&format!("until test -e go; do sleep 0.05; done; {MODEL}"));
    let said = exchange(&sandbox, 0, FIVE, "Noted.");
    assert!(!said.contains("remember tool"), "{said}");
    sandbox.write("go", "");
    await_verdicts(&sandbox);
    let next = json!({ "session_id": "two", "prompt": "Put the issue together." });
    let answer = send(&sandbox, 1, "UserPromptSubmit", next.clone());
    assert_eq!(answer.matches(FIVE).count(), 2, "{answer}");
    assert!(answer.contains("the judge remembered") && answer.contains("undo: throughline rule"));
    assert!(!send(&sandbox, 2, "UserPromptSubmit", next).contains("the judge"));
}

#[test]
fn turns_share_a_call_until_the_conversation_ends() {
    let sandbox = with_judge(MODEL);
    exchange(&sandbox, 0, "Hello.", "Shall I always squash commits?");
    await_verdicts(&sandbox);
    exchange(&sandbox, 1, "yes, always", "I will.");
    exchange(&sandbox, 2, "Now the header.", "Done.");
    send(&sandbox, 3, "SessionEnd", json!({}));
    await_verdicts(&sandbox);
    let turns = sandbox.judge_was_shown()["turns"].take();
    assert_eq!((sandbox.calls(), turns.as_array().unwrap().len()), (2, 2));
    assert_eq!(turns[0]["agent"], "Shall I always squash commits?");
}

#[test]
fn what_a_kill_leaves_is_picked_up_after_a_wait() {
    let sandbox =
        with_judge(&format!("test -e died || {{ kill -9 $PPID; touch died; exit; }}; {MODEL}"));
    exchange(&sandbox, 0, FIVE, "Noted.");
    eventually(|| sandbox.project.join("died").exists());
    send(&sandbox, 0, "SessionEnd", json!({}));
    eventually(|| sandbox.judge_status()["stopped"] != json!([]));
    sandbox.run(&["status"]).says("stopped before the answer came");
    assert_eq!(sandbox.calls(), 0);
    send(&sandbox, 2, "SessionStart", json!({ "source": "startup" }));
    await_verdicts(&sandbox);
    assert_eq!(sandbox.rule_with(FIVE)["firm"], true);
}

#[test]
fn a_turn_that_the_model_will_not_read_holds_up_no_other() {
    let sandbox = with_judge("grep -q poison && echo No. || cat answer");
    for (minute, prompt) in [(0, "a poison pill"), (1, FIVE)] {
        send(&sandbox, minute, "UserPromptSubmit", json!({ "prompt": prompt }));
    }
    for day in 3..8 {
        sandbox
            .run_at(&format!("2026-03-{day:02}T09:00:00Z"), &["review", "--background"])
            .success();
    }
    assert_eq!(sandbox.rule_with(FIVE)["firm"], true);
    assert_eq!(sandbox.judge_status()["waiting"], 1);
}

#[test]
fn history_and_what_no_person_typed_are_not_read_unasked() {
    let sandbox = with_judge(MODEL);
    sandbox.learn_turns(&["an old prompt"]);
    send(&sandbox, 0, "Stop", json!({ "session_crons": [{ "prompt": "Never use yarn." }] }));
    send(&sandbox, 1, "UserPromptSubmit", json!({ "prompt": "Never use yarn." }));
    send(&sandbox, 2, "UserPromptSubmit", json!({ "prompt": "a task", "agent_id": "helper" }));
    send(&sandbox, 3, "UserPromptSubmit", json!({ "prompt": FIVE }));
    sandbox.run(&["review", "--background"]).success();
    assert_eq!(sandbox.judge_was_shown()["turns"].as_array().unwrap().len(), 1);
    assert_eq!(sandbox.rule_texts(), [FIVE]);
}

#[test]
fn the_judge_rests_in_a_pause_and_never_sees_what_was_said_in_it() {
    let sandbox = with_judge(MODEL);
    send(&sandbox, 0, "UserPromptSubmit", json!({ "prompt": FIVE }));
    sandbox.run_at("2026-03-02T09:01:00Z", &["pause", "10m"]).success();
    exchange(&sandbox, 2, "Name the tests after zebras.", "Zebras it is, zebras.");
    send(&sandbox, 3, "SessionEnd", json!({}));
    sandbox.run_at("2026-03-02T09:04:00Z", &["review", "--background"]).success();
    assert_eq!((sandbox.calls(), sandbox.judge_status()["waiting"].take()), (0, json!(1)));

    exchange(&sandbox, 20, "Now the header.", "Done.");
    send(&sandbox, 21, "SessionEnd", json!({}));
    await_verdicts(&sandbox);
    assert_eq!(sandbox.rule_texts(), [FIVE]);
    assert!(!sandbox.read("prompt").contains("zebras") && !sandbox.state_holds("zebras"));
}

#[test]
fn an_attended_proxy_starts_it() {
    let sandbox = with_judge(MODEL);
    let mut command = sandbox.command(&["proxy", "--project", "."]);
    let proxy = Proxy::launch(command.env("THROUGHLINE_ATTENDED", "1"));
    let request = json!({ "model": "test", "messages": [{ "role": "user", "content": FIVE }] });
    proxy.exchange(&[], &request);
    await_verdicts(&sandbox);
    assert_eq!((sandbox.calls(), &sandbox.rule_with(FIVE)["firm"]), (1, &json!(true)));
}

#[test]
fn only_someone_who_has_upgraded_is_told_of_it_and_only_once() {
    let is_told = |sandbox: &Sandbox, minute| {
        exchange(sandbox, minute, "Hi.", "Hello.").contains("own model")
    };
    assert!(!is_told(&Sandbox::new(), 0));

    let upgraded = Sandbox::new();
    let store = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1/store.db");
    upgraded.write(upgraded.state.join("store.db"), fs_err::read(store).unwrap());
    assert_eq!([is_told(&upgraded, 0), is_told(&upgraded, 1)], [true, false]);
}
