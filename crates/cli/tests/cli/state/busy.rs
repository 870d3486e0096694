//! A prompt is never lost to a busy store.

use std::io::Write;
use std::process::Stdio;

use rusqlite::Connection;

use super::*;

fn lock(sandbox: &Sandbox) -> Connection {
    let writer = Connection::open(sandbox.state.join("store.db")).unwrap();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    writer
}

#[test]
fn prompts_wait_redacted_and_are_heard_in_order_as_of_their_time() {
    let sandbox = with_a_rule();
    let writer = lock(&sandbox);
    for text in ["Always use npm.", "DB_PASS=letmein fails", "Use pnpm from now on, not npm."] {
        let reply = answer(&sandbox, prompt(&sandbox, "s", text));
        assert!(reply.contains(RULE) && !reply.contains("saved"), "{reply}");
    }
    assert!(sandbox.state_holds("DB_PASS") && !sandbox.state_holds("letmein"));
    drop(writer);

    let mut later = hook(&sandbox);
    later.env("THROUGHLINE_NOW", "2026-03-02T10:00:00Z");
    later.finish_with_input(prompt(&sandbox, "s", "what now?")).success();
    assert_eq!(sandbox.rule_with("Always use npm")["status"], "superseded");
    sandbox.run(&["check", "--command", "npm install"]).exits(1).says("pnpm");
    let export = sandbox.run(&["export"]).stdout;
    let times = export.lines().filter(|line| line.contains("\"table\":\"turns\"")).map(|line| {
        serde_json::from_str::<Value>(line).unwrap()["row"]["at"].as_i64().unwrap() / 3_600_000_000
            % 24
    });
    assert_eq!(Vec::from_iter(times), [9, 9, 9, 10]);
}

#[test]
fn a_waiting_rule_blocks_the_next_call_and_the_user_is_told_of_it() {
    let sandbox = with_a_rule();
    let writer = lock(&sandbox);
    answer(&sandbox, prompt(&sandbox, "s", "remember: Never run `terraform apply`."));
    drop(writer);
    assert!(answer(&sandbox, shell(&sandbox, "terraform apply")).contains("deny"));
    assert!(answer(&sandbox, prompt(&sandbox, "s", "what now?")).contains("remembered"));
}

#[test]
fn forty_hooks_at_once_on_a_new_store_lose_no_prompt() {
    let sandbox = Sandbox::new();
    let start = |_| hook(&sandbox).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut hooks: Vec<_> = (0..40).map(start).collect();
    for (index, hook) in hooks.iter_mut().enumerate() {
        let text = format!("remember: ticket{index} belongs to queue{index}");
        let payload = prompt(&sandbox, &index.to_string(), &text);
        hook.stdin.take().unwrap().write_all(payload.as_bytes()).unwrap();
    }
    for hook in hooks {
        let reply = hook.wait_with_output().unwrap().stdout;
        assert!(!String::from_utf8_lossy(&reply).contains("saved"));
    }
    assert_eq!(sandbox.run(&["export"]).stdout.matches("\"table\":\"turns\"").count(), 40);
    assert_eq!(sandbox.json(&["rules", "--all", "--json"]).as_array().unwrap().len(), 40);
}

#[test]
fn a_pause_goes_by_when_a_waiting_prompt_was_said() {
    let sandbox = with_a_rule();
    let say_at = |time: &str, text| {
        let mut hook = hook(&sandbox);
        hook.env("THROUGHLINE_NOW", format!("2026-03-02T{time}:00Z"));
        hook.finish_with_input(prompt(&sandbox, "s", text)).success();
    };
    let writer = lock(&sandbox);
    say_at("09:01", "remember: name tests after okapis");
    say_at("09:02", "pause throughline");
    say_at("09:03", "remember: name tests after zebras");
    drop(writer);
    say_at("11:00", "what now?");
    assert_eq!(sandbox.rule_with("okapis")["status"], "active");
    assert!(!sandbox.state_holds("zebras"));
}
