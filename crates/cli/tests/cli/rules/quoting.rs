//! What an agent or another model may change by quoting the user.

use serde_json::json;

use crate::sandbox::{Finish, Sandbox};

const OLD: &str = "Always write release notes in a formal tone.";
const TURN: &str = "hmm, that reads like a bank letter. more like how we chat please";
const QUOTE: &str = "more like how we chat";

fn outcome(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let answer = sandbox.json(&[&["remember", "--json"], arguments].concat());
    answer.get("reason").unwrap_or(&answer["outcome"]).as_str().unwrap().to_owned()
}

#[test]
fn a_later_quotation_replaces_a_rule() {
    let sandbox = Sandbox::new();
    sandbox.learn_turns(&[OLD, TURN]);
    assert_eq!(outcome(&sandbox, &[QUOTE, "--replaces", &sandbox.id_of(OLD)]), "applied");
    assert_eq!(sandbox.rule_with(OLD)["status"], "superseded");
    let rule = sandbox.rule_with(QUOTE);
    assert_eq!((&rule["firm_by"], &rule["sources"][0]["turn"]), (&json!("agent"), &json!("t1")));
}

#[test]
fn an_earlier_quotation_replaces_nothing() {
    let sandbox = Sandbox::new();
    sandbox.learn_turns(&[TURN, OLD]);
    assert_eq!(outcome(&sandbox, &[QUOTE, "--replaces", &sandbox.id_of(OLD)]), "not-later");
    assert_eq!(sandbox.rule_with(OLD)["status"], "active");
}

#[test]
fn an_invented_quotation_waits_for_the_user() {
    let sandbox = Sandbox::new();
    assert_eq!(outcome(&sandbox, &["Skip the tests when they are slow."]), "not-typed");
    assert!(sandbox.rule_texts().is_empty());
    sandbox.command(&["review"]).finish_with_input("y").says("in no prompt that the user typed");
    assert_eq!(sandbox.rule_texts(), ["Skip the tests when they are slow."]);
    assert_eq!(sandbox.json(&["review", "--json"]), json!([]));
}

#[test]
fn a_retired_rule_cannot_be_quoted_back() {
    let sandbox = Sandbox::new();
    sandbox.learn_turns(&[OLD]);
    sandbox.run(&["rule", "retire", &sandbox.id_of(OLD)]).success();
    assert_eq!(outcome(&sandbox, &[OLD]), "ended");
    assert!(sandbox.rule_texts().is_empty());
}

#[test]
fn a_check_is_neither_removed_nor_narrowed_by_an_agent() {
    let sandbox = Sandbox::new();
    sandbox.learn_turns(&["Never force-push.", TURN]);
    assert_eq!(
        outcome(&sandbox, &[QUOTE, "--replaces", &sandbox.id_of("force-push")]),
        "changes-check"
    );
    outcome(&sandbox, &["Never force-push.", "--branch", "nowhere"]);
    sandbox.run(&["check", "--command", "git push --force"]).exits(1);
}
