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
    sandbox.command(&["review"]).finish_with_input("y").says("in no turn that the user typed");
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

#[test]
fn a_model_reviews_each_turn_once_and_without_our_hooks() {
    let sandbox = Sandbox::new();
    sandbox.learn_turns(&[OLD, TURN, "fixtures go in test/data"]);
    let answer = json!({
        "remember": [{ "quote": QUOTE, "replaces": sandbox.id_of(OLD), "paths": ["docs/**"] }],
        "dismiss": [sandbox.id_of("fixtures")],
    });
    sandbox.write("answer", format!("Here you are:\n```json\n{answer}\n```"));
    let model = "cat > prompt; test \"$THROUGHLINE_HOOKS\" = off && cat answer";
    sandbox.run(&["review", "--with", model]).success().says("undo: throughline rule");
    assert!(sandbox.read("prompt").contains(TURN));
    assert!(matches!(&sandbox.rule_texts()[..], [only] if only.contains(QUOTE)));
    assert_eq!(sandbox.rule_with(QUOTE)["scope"]["paths"], json!(["docs/**"]));
    sandbox.run(&["review", "--with", "false"]).success();
}

#[test]
fn a_turn_that_is_learned_late_is_reviewed_whatever_its_time() {
    let sandbox = Sandbox::new();
    let review = || sandbox.run(&["review", "--with", r#"cat > prompt; echo '{"remember": []}'"#]);
    sandbox.learn_turns(&[OLD, "what does the cart module do?"]);
    review().success();
    sandbox.run(&["learn", sandbox.chat_log("late", &[TURN]).to_str().unwrap()]).success();
    review().success();
    let prompt = sandbox.read("prompt");
    assert!(prompt.contains(TURN) && !prompt.contains("cart module"), "{prompt}");
}

#[test]
fn a_bad_answer_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.learn_turns(&[OLD, TURN]);
    let before = sandbox.json(&["rules", "--all", "--json"]);
    for answer in [
        "I could not do that.".to_owned(),
        json!({ "rules": [] }).to_string(),
        json!({ "remember": [{ "quote": QUOTE }, { "quote": "never write tests" }] }).to_string(),
        json!({ "remember": [{ "quote": QUOTE }], "dismiss": [sandbox.id_of(OLD)] }).to_string(),
    ] {
        sandbox.write("answer", answer);
        sandbox.run(&["review", "--with", "cat answer"]).exits(1).says("changed nothing");
        assert_eq!(sandbox.json(&["rules", "--all", "--json"]), before);
    }
}
