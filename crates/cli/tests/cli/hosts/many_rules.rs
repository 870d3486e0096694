//! A project with so many rules that a hook loads only a working set of them.

use serde_json::json;

use super::*;
use crate::sandbox::NOW;

const ORDER: &str = "Invoices are numbered without gaps.";

fn crowded() -> Sandbox {
    let sandbox = Sandbox::new();
    let turn = |index| json!({ "role": "user", "content": format!("remember: ticket{index} goes to queue{index}") });
    sandbox.write("log.json", json!(Vec::from_iter((0..130).map(turn))).to_string());
    sandbox.run(&["learn", "log.json"]).success();
    sandbox
}

/// Adds a rule that only a prompt on invoices brings up, and gives its id.
fn add_order(sandbox: &Sandbox, flags: &[&str]) -> String {
    sandbox.run(&[&["rule", "add", ORDER, "--priority=-9"], flags].concat()).success();
    let rules = sandbox.json(&["rules", "--json"]);
    let order = rules.as_array().unwrap().iter().find(|rule| rule["text"] == ORDER).unwrap();
    order["id"].as_str().unwrap().to_owned()
}

fn told(sandbox: &Sandbox, now: &str, text: &str) -> String {
    let mut hook = sandbox.command(&["hook", "claude-code"]);
    brief(&answer_of(hook.env("THROUGHLINE_NOW", now), &prompt(sandbox, "s1", text))).to_owned()
}

fn lapses_in(brief: &str) -> bool {
    brief.split_once("no longer hold").is_some_and(|(_, lapsed)| lapsed.contains(ORDER))
}

fn with_order_in_context(flags: &[&str]) -> (Sandbox, String) {
    let sandbox = crowded();
    sandbox.write("throughline.toml", "[rules]\nbudget = 1500");
    let id = add_order(&sandbox, flags);
    let briefs =
        ["Renumber the invoices.", "And the invoices?"].map(|text| told(&sandbox, NOW, text));
    assert!(briefs.concat().contains(ORDER));
    assert!(!told(&sandbox, NOW, "Thanks.").contains(ORDER));
    (sandbox, id)
}

#[test]
fn a_rule_in_context_that_is_retired_is_called_off_on_any_subject() {
    let (sandbox, id) = with_order_in_context(&[]);
    sandbox.run(&["rule", "retire", &id]).success();
    assert!(lapses_in(&told(&sandbox, NOW, "Go on.")));
}

#[test]
fn so_is_one_that_expires() {
    let (sandbox, _) = with_order_in_context(&["--expires", "2030-01-01"]);
    assert!(lapses_in(&told(&sandbox, "2030-02-01T00:00:00Z", "Go on.")));
}

#[test]
fn a_rule_that_was_just_said_can_be_taken_back_without_its_name() {
    let sandbox = crowded();
    told(&sandbox, NOW, "From now on, never use leftpad.");
    sandbox.run(&["rules"]).says("leftpad");
    told(&sandbox, NOW, "scratch that");
    assert!(!sandbox.run(&["rules"]).stdout.contains("leftpad"));
}

#[test]
fn a_paths_rule_is_found_by_a_pattern_that_names_no_folder() {
    let sandbox = crowded();
    add_order(&sandbox, &["--path", "*.{ts,tsx}"]);
    let call = json!({ "tool_name": "Read", "tool_input": { "file_path": "app/page.tsx" } });
    let reply = answer(&sandbox, "claude-code", &event(&sandbox, "PostToolUse", call));
    assert!(brief(&reply).contains(ORDER));
}

#[test]
fn a_huge_instruction_file_is_taken_in_over_several_hooks_and_stops_no_check() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", "Never force-push."]).success();
    let is_denied = |command| {
        super::answer(&sandbox, "claude-code", &super::shell(&sandbox, command))
            .to_string()
            .contains("deny")
    };
    let lines =
        |count| String::from_iter((0..count).map(|it| format!("- Never run `tool{it}`.\n")));
    sandbox.write("CLAUDE.md", lines(600));
    assert!(is_denied("git push -f") && is_denied("tool0"));
    assert!((0..600).any(|_| is_denied("tool599")));
    assert!(is_denied("tool300"));

    sandbox.write("CLAUDE.md", lines(60_000));
    assert!(is_denied("git push -f"));
    let answer = super::answer(&sandbox, "claude-code", &super::prompt(&sandbox, "s1", "Go on."));
    assert!(answer["systemMessage"].to_string().contains("too large for a hook"), "{answer}");
}
