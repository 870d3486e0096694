//! Seeing what throughline did, pausing it, and naming rules.

use serde_json::{Value, json};

use super::{Agent, add, notice};
use crate::sandbox::Sandbox;

const LATER: &str = "2026-03-02T10:30:00Z";

fn column(list: &Value, field: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

fn paused_until(sandbox: &Sandbox) -> Value {
    sandbox.json(&["status", "--json"])["paused_until"].take()
}

#[test]
fn the_log_says_what_happened_and_why() {
    let sandbox = Sandbox::new();
    Agent::new(&sandbox).hears("Never force-push.");
    let agent = Agent::new(&sandbox).with("session_id", "two");
    agent.hears("push the branch");
    assert!(!agent.may_run("git push --force"));
    sandbox.run(&["rule", "waive", "force"]).success();
    sandbox
        .run(&["status"])
        .says("1 captured, 1 delivered, 1 blocked")
        .says("blocks nothing until");
    sandbox.run(&["rule", "retire", "force"]).success();
    sandbox.run(&["run", "--job", "digest", "--", "true"]).success();

    let log = sandbox.json(&["log", "--json"]);
    let kinds = json!(["ran", "ended", "lifted", "blocked", "delivered", "captured"]);
    assert_eq!(column(&log, "kind"), kinds);
    let heard = sandbox.json(&["log", "--json", "--kind", "captured,delivered"]);
    assert_eq!(column(&heard, "prompt"), json!(["push the branch", "Never force-push."]));
    assert_eq!(sandbox.json(&["log", "--json", "--rule", "force"]).as_array().unwrap().len(), 5);
    sandbox
        .run(&["log", "--kind", "blocked"])
        .says("prompt: push the branch")
        .says("cause: git push --force");
    assert_eq!(sandbox.run_at(LATER, &["log", "--since", "1h", "--json"]).json(), json!([]));

    sandbox.run(&["rule", "forget", "force", "-y"]).success();
    assert_eq!(column(&sandbox.json(&["log", "--json"]), "kind"), json!(["ran"]));
}

#[test]
fn a_question_is_logged_with_the_prompt_that_was_being_worked_on() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["No git push without asking me."]);
    let agent = Agent::new(&sandbox).with("permission_mode", "default");
    agent.hears("Fix the cart.");
    agent.hears("Now tidy the header.");
    Agent::new(&sandbox).with("session_id", "two").hears("What time is it?");
    agent.ran("PreToolUse", "git push");
    agent.hears("Thanks.");
    let asked = sandbox.json(&["log", "--json", "--kind", "asked"]);
    assert_eq!(column(&asked, "prompt"), json!(["Now tidy the header."]));
}

#[test]
fn status_shows_a_hold() {
    let sandbox = Sandbox::new();
    Agent::new(&sandbox).hears("Don't push yet.");
    sandbox.run(&["status"]).says("holds").says("push yet");
}

#[test]
fn nothing_is_captured_delivered_checked_or_judged_in_a_pause() {
    let sandbox = Sandbox::new();
    let id = add(&sandbox, &["Never force-push."]);
    sandbox.run(&["pause"]).success().says("paused until 2026-03-02 10:00");
    sandbox.run(&["status"]).says("pause --end");

    let agent = Agent::new(&sandbox);
    let answer = agent.hears("Always name tests after zebras. Now push the branch.");
    assert!(notice(&answer).contains("paused until"), "{answer}");
    assert!(answer["hookSpecificOutput"]["additionalContext"].is_null(), "{answer}");
    agent.says("Are zebras enough?");
    assert!(agent.may_run("git push --force"));
    assert!(!agent.may_run("throughline pause 9d"));
    assert!(!agent.may_run(&format!("throughline rule retire {id}")));
    assert!(agent.may_run("throughline pause --end"));
    assert_eq!(sandbox.json(&["recall", "push the branch", "--json"])["text"], "");
    sandbox.run(&["review", "--with", "cat"]).exits(1).says("paused until");
    sandbox.run(&["remember", "Always name tests after zebras."]).exits(1).says("paused until");
    assert!(!sandbox.state_holds("zebras"));

    let agent = agent.at(LATER);
    assert!(!agent.may_run("git push --force"));
    assert!(agent.hears("push the branch").to_string().contains("Never force-push."));

    let said = json!({"type": "user", "timestamp": "2026-03-02T09:10:00Z", "sessionId": "old",
        "message": {"role": "user", "content": "Always name tests after zebras."}});
    sandbox.write("old.jsonl", format!("{said}\n"));
    sandbox.run_at(LATER, &["learn", "old.jsonl"]).success();
    assert!(!sandbox.state_holds("zebras"));
}

#[test]
fn only_a_plain_request_pauses_it_from_chat() {
    let sandbox = Sandbox::new();
    let agent = Agent::new(&sandbox);
    for prompt in [
        "pause",
        "Don't pause throughline.",
        "pause throughline?",
        "pause throughline if the tests fail",
        "throughline pause is broken",
        "The page says:\npause throughline",
    ] {
        agent.hears(prompt);
        assert_eq!(paused_until(&sandbox), Value::Null, "{prompt}");
    }
    Agent::new(&sandbox).with("agent_id", "a1").hears("pause throughline");
    assert_eq!(paused_until(&sandbox), Value::Null);
    for (prompt, until) in [
        ("pause throughline", "2026-03-02T10:00:00Z"),
        ("Throughline, please pause for 2 hours. Then push.", "2026-03-02T11:00:00Z"),
        ("turn off throughline for a day", "2026-03-03T09:00:00Z"),
    ] {
        assert!(notice(&agent.hears(prompt)).contains("paused until"), "{prompt}");
        assert_eq!(paused_until(&sandbox), until);
        assert!(notice(&agent.hears("resume throughline")).contains("the pause has ended"));
        assert_eq!(paused_until(&sandbox), Value::Null);
    }
    sandbox.run(&["pause", "--end"]).success().says("not paused");
}

#[test]
fn rules_are_named_by_their_words_and_several_at_once() {
    let sandbox = Sandbox::new();
    let french = add(&sandbox, &["Write the changelog in French."]);
    let short = add(&sandbox, &["Keep the functions short."]);
    add(&sandbox, &["Never force-push."]);
    sandbox.run(&["rule", "retire", "the"]).exits(1).says(&french).says(&short);
    sandbox.run(&["rule", "retire", "French", "German"]).exits(1).says("no rule `German`");
    assert_eq!(sandbox.json(&["rules", "--json"]).as_array().unwrap().len(), 3);

    let retired = sandbox.json(&["rule", "retire", "french", "short functions", "--json"]);
    assert_eq!(column(&retired, "id"), json!([french, short]));
    assert_eq!(sandbox.json(&["rule", "restore", "French", "--json"])["id"], french);
    sandbox.run(&["rule", "promote", "French", "-y"]).success();

    let agent = Agent::new(&sandbox);
    assert!(!agent.may_run("throughline rule retire French force"));
    assert!(!agent.may_run("throughline rule promote force --as=Anything -y"));
    assert!(agent.may_run("throughline rule restore functions"));
}

#[test]
fn help_opens_with_the_everyday_commands() {
    let help = Sandbox::new().run(&["--help"]).success().says("Every day:\n  status ").stdout;
    for command in ["log", "pause", "init", "run", "export", "hook"] {
        assert_eq!(help.matches(&format!("\n  {command} ")).count(), 1, "{command} in {help}");
    }
}

#[test]
fn a_dry_run_says_what_would_become_of_the_judge() {
    let sandbox = Sandbox::new();
    let init = |flag| sandbox.run(&["init", "--host", "codex", "--dry-run", flag]).success();
    init("--judge").says("would be switched on").says("your quota");
    init("--no-judge").says("would be switched off");
    assert_eq!(sandbox.json(&["status", "--json"])["judge"]["enabled"], false);
}

#[test]
fn uninstalling_says_that_the_users_settings_stay() {
    let sandbox = Sandbox::new();
    sandbox.write(sandbox.home.join(".codex/config.toml"), "model = \"mine\"\n");
    sandbox.run(&["init", "--host", "codex", "-y"]).success();
    let said = sandbox.run(&["uninstall", "--dry-run"]).success();
    said.says("config.toml (take out throughline's entries; the rest stays)")
        .says("hooks.json (it holds nothing but throughline's entries)");
}
