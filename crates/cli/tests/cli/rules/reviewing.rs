use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::sandbox::{Finish, Outcome, Sandbox};

const TENTATIVE: &str = "fixtures go in test/data";

impl Sandbox {
    pub(crate) fn review(&self, keys: &str) -> Outcome {
        self.command(&["review"]).finish_with_input(keys).success()
    }

    fn queue_length(&self) -> usize {
        self.json(&["review", "--json"]).as_array().unwrap().len()
    }
}

#[test]
fn review_takes_one_key_for_each_question() {
    for (keys, status, firm) in [
        ("y", "active", true),
        ("n", "retired", false),
        ("s", "active", false),
        ("", "active", false),
        ("nu", "active", false),
        ("yun", "retired", false),
    ] {
        let sandbox = Sandbox::new();
        sandbox.learn_turns(&[TENTATIVE]);
        assert_eq!(sandbox.json(&["review", "--json"])[0]["rule"]["text"], TENTATIVE);
        sandbox.review(keys).says(TENTATIVE);
        let rule = sandbox.rule_with(TENTATIVE);
        assert_eq!((&rule["status"], &rule["firm"]), (&json!(status), &json!(firm)), "{keys}");
    }
}

#[test]
fn a_rule_is_shown_in_its_prompt_and_can_be_reworded_or_narrowed() {
    let sandbox = Sandbox::new();
    sandbox.learn_turns(&[&format!("The cart test is red. {TENTATIVE}")]);
    let before = sandbox.json(&["rules", "--json"]);
    sandbox.review("e\nNever use yarn.\nu").says("> The cart test is red.").says("blocks `yarn`");
    assert_eq!(sandbox.json(&["rules", "--json"]), before);

    sandbox.review("w api/** --branch main\n");
    let rule = sandbox.rule_with(TENTATIVE);
    assert_eq!(rule["scope"], json!({ "paths": ["api/**"], "branch": "main" }));
    assert_eq!(rule["firm"], true);
    sandbox.run(&["rule", "undo", "fixtures"]).success();
    assert_eq!(sandbox.json(&["rules", "--json"]), before);
}

#[test]
fn a_suggestion_says_what_it_would_do_and_returns_when_its_answer_is_undone() {
    let sandbox = Sandbox::new();
    sandbox.learn_turns(&["Always use npm."]);
    sandbox.run(&["remember", "Use pnpm, not npm."]).says("queued");
    for keys in ["nu", "yu", "e Use bun, not npm.\nu"] {
        sandbox.review(keys).says("in place of: Always use npm.").says("once firm: blocks `npm`");
        assert_eq!(
            (sandbox.queue_length(), sandbox.rule_texts()),
            (1, vec!["Always use npm.".into()])
        );
    }
    sandbox.review("yuy");
    assert_eq!(
        (sandbox.queue_length(), sandbox.rule_texts()),
        (0, vec!["Use pnpm, not npm.".into()])
    );
}

#[test]
fn a_rule_that_the_judge_ended_is_listed_for_as_long_as_its_check_asks() {
    for (key, code) in [("y", 0), ("n", 1)] {
        let sandbox = Sandbox::new();
        sandbox.learn_turns(&["Never use yarn.", "that old worry is behind us"]);
        let end = json!({ "quote": "that old worry is behind us", "rule": sandbox.id_of("yarn") });
        sandbox.write("answer", json!({ "end": [end] }).to_string());
        sandbox.run(&["review", "--with", "cat >/dev/null; cat answer"]).success();
        assert_eq!(sandbox.json(&["review", "--json"])[0]["kind"], "set-aside");
        sandbox.run(&["rule", "show", "yarn"]).says("asks before  `yarn`").says("by the judge");
        sandbox.review(key).says("ended by: that old worry is behind us");
        assert_eq!(sandbox.queue_length(), 0);
        let checked = sandbox.run(&["check", "--command", "yarn"]).exits(code);
        assert!(!checked.stdout.contains("needs your yes"));
    }
}

#[test]
fn undo_refuses_once_the_rule_has_changed_elsewhere() {
    let sandbox = Sandbox::new();
    sandbox.learn_turns(&[TENTATIVE]);
    let mut review = sandbox.command(&["review"]);
    review.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut review = review.spawn().unwrap();
    let mut keys = review.stdin.take().unwrap();
    keys.write_all(b"y").unwrap();
    let mut shown = BufReader::new(review.stdout.take().unwrap()).lines();
    assert!(shown.any(|line| line.unwrap().contains("[u] undo")));

    sandbox.run(&["rule", "edit", "fixtures", "Keep fixtures small."]).success();
    keys.write_all(b"u").unwrap();
    drop(keys);
    let said = String::from_utf8(review.wait_with_output().unwrap().stderr).unwrap();
    assert!(said.contains("has changed again"), "{said}");
    assert_eq!(sandbox.rule_texts(), ["Keep fixtures small."]);
}
