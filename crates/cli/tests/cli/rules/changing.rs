use serde_json::json;

use super::NO_IDS;
use crate::sandbox::{Finish, Sandbox};

#[test]
fn a_rule_is_retired_and_restored_by_the_start_of_its_id() {
    let sandbox = Sandbox::new();
    let id = sandbox.json(&["rule", "add", NO_IDS, "--json"])["id"].as_str().unwrap().to_owned();
    assert_eq!(sandbox.json(&["rule", "retire", &id[..4], "--json"])["status"], "retired");
    assert!(sandbox.rule_texts().is_empty());
    sandbox.run(&["rule", "restore", &id.to_uppercase()]).success();
    assert_eq!(sandbox.rule_texts(), [NO_IDS]);
    sandbox
        .run(&["rule", "show", "uuuu"])
        .exits(1)
        .says("this project has no rule `uuuu`")
        .says("hint:");
}

#[test]
fn adding_a_rule_twice_keeps_one() {
    let sandbox = Sandbox::new();
    let add = || sandbox.json(&["rule", "add", NO_IDS, "--json"])["id"].clone();
    assert_eq!(add(), add());
    assert_eq!(sandbox.rule_texts(), [NO_IDS]);
}

#[test]
fn rules_that_differ_in_one_word_are_both_kept() {
    let sandbox = Sandbox::new();
    let rules = ["quokka", "wombat"]
        .map(|name| format!("Never log {name} values from the billing export form."));
    sandbox.learn_turns(&[&rules[0], &rules[1]]);
    assert_eq!(sandbox.rule_texts(), rules);
}

#[test]
fn the_undo_that_is_shown_takes_a_replacement_back() {
    let sandbox = Sandbox::new();
    sandbox.learn_turns(&["Always use npm."]);
    let added = sandbox
        .run(&["rule", "add", "Use pnpm from now on, not npm."])
        .says("replaced \"Always use npm.\"");
    let undo = added.stderr.split_once("(undo: ").unwrap().1.split_once(')').unwrap().0;
    sandbox.program("sh").args(["-c", undo]).finish().success();
    assert_eq!(sandbox.rule_texts(), ["Always use npm."]);
}

#[test]
fn two_rules_of_one_turn_are_undone_one_by_one() {
    let sandbox = Sandbox::new();
    let log = sandbox.chat_log("t", &[&format!("{NO_IDS} Always use npm.")]);
    let learned = sandbox.run(&["learn", log.to_str().unwrap()]);
    learned.says(&format!("undo: throughline rule undo {}", sandbox.id_of("npm")));
    sandbox.run(&["rule", "undo", "npm"]).success();
    assert_eq!(sandbox.rule_texts(), [NO_IDS]);
}

#[test]
fn a_check_that_was_set_by_hand_is_undone_like_any_change() {
    let sandbox = Sandbox::new();
    let added = sandbox.run(&["rule", "add", "Charts are generated.", "--deny", "command:helm"]);
    let added = added.says("remembered: blocks `helm`");
    assert_eq!(format!("{}{}", added.stdout, added.stderr).matches("Charts").count(), 1);
    sandbox.run(&["rule", "edit", "Charts", "--no-check"]).says("reminder only");
    sandbox.run(&["rule", "undo", "Charts"]).success();
    sandbox.run(&["check", "--command", "helm list"]).exits(1);

    sandbox
        .run(&["rule", "add", "Leave the cluster alone.", "--deny", "command:kubectl"])
        .success();
    sandbox.run(&["rule", "undo", "cluster"]).success();
    assert_eq!(sandbox.rule_texts(), ["Charts are generated."]);
}

#[test]
fn a_rules_story_and_its_absence_from_a_brief_are_told_in_words() {
    let sandbox = Sandbox::new();
    sandbox.learn_turns(&[
        "Set up CI. Always use npm.",
        "Fix the cart. Use pnpm from now on, not npm.",
    ]);
    let shown = sandbox.run(&["rule", "show", "always npm"]).says("> Set up CI.");
    let shown = shown.says("by a later prompt").says("> Fix the cart.");
    assert!(!shown.stdout.contains("t0"), "{shown:?}");
    let explained = sandbox.run(&["recall", "add zod", "--explain"]).says("Always use npm.");
    explained.says("replaced on 2026-03-01 10:01 by \"Use pnpm from now on, not npm.\"");
    sandbox.run(&["rule", "edit", "pnpm", "--path", "web/**"]).success();
    sandbox.run(&["rule", "show", "pnpm"]).says("its scope was project");
    sandbox
        .run(&["recall", "add zod", "--path", "api/a", "--explain"])
        .says("only for path web/**");
}

#[test]
fn showing_a_rule_gives_its_lineage_and_sources() {
    let sandbox = Sandbox::new();
    sandbox.learn_turns(&[NO_IDS]);
    sandbox
        .run(&["rule", "replace", &sandbox.id_of("IDs"), "Responses carry only public UUIDs."])
        .success();
    assert_eq!(sandbox.rule_texts(), ["Responses carry only public UUIDs."]);
    sandbox.run(&["rule", "show", &sandbox.id_of("UUIDs")]).says("replaces").says(NO_IDS);
    sandbox
        .run(&["rule", "show", &sandbox.id_of("database")])
        .says("replaced by")
        .says("2026-03-01")
        .says("UUIDs");
}

#[test]
fn an_end_is_listed_as_it_was_given_and_an_ambiguous_one_is_refused() {
    let sandbox = Sandbox::new();
    for (rule, end) in [("No deploys.", "2027-06-05"), ("Keep views thin.", "2027-05-06 17:00")] {
        sandbox.run(&["rule", "add", rule, "--expires", end]).success();
        let listed = sandbox.run(&["rules"]).success().stdout;
        assert!(listed.contains(&format!("ends {end}")), "{listed}");
    }
    let ambiguous = sandbox.run(&["rule", "add", "Sign commits.", "--expires", "5/6"]);
    ambiguous.exits(1).says("the month or the day first");
}

#[test]
fn editing_keeps_the_id_and_can_lift_limits() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&["rule", "add", "Keep handlers thin.", "--path", "api/**", "--expires", "2026-03-05"])
        .success();
    let id = sandbox.id_of("handlers");
    let later = || {
        sandbox
            .command(&["rules", "--all", "--json"])
            .env("THROUGHLINE_NOW", "2026-03-07T00:00:00Z")
            .finish()
            .json()
    };
    assert_eq!(later()[0]["status"], "expired");
    let edited = sandbox.json(&[
        "rule",
        "edit",
        &id,
        "Keep views thin.",
        "--everywhere",
        "--always",
        "--json",
    ]);
    assert_eq!(
        (&edited["id"], &edited["text"], &edited["scope"]),
        (&json!(id), &json!("Keep views thin."), &json!({}))
    );
    assert_eq!(later()[0]["status"], "active");
}

#[test]
fn what_cannot_be_a_rule_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", &"x".repeat(2001)]).exits(1).says("limited to 2000");
    sandbox.run(&["rule", "add", " "]).exits(1);
    sandbox.run(&["rule", "add", NO_IDS, "--expires", "someday"]).exits(1).says("someday");
    assert!(sandbox.rule_texts().is_empty());
}

#[test]
fn forgetting_erases_the_words_and_learning_does_not_bring_them_back() {
    let sandbox = Sandbox::new();
    let turns = ["Never mention project Nightjar in commit messages.", NO_IDS];
    sandbox.learn_turns(&turns);
    let id = sandbox.id_of("Nightjar");
    sandbox.run(&["rule", "retire", &id]).success();
    sandbox.run(&["rule", "forget", &id]).exits(1).says("--yes");
    assert!(sandbox.state_holds("Nightjar"));
    sandbox.run(&["rule", "forget", &id, "--yes"]).success();
    assert!(!sandbox.state_holds("Nightjar"));
    sandbox.learn_turns(&turns);
    assert!(!sandbox.state_holds("Nightjar"));
    assert_eq!(sandbox.rule_texts(), [NO_IDS]);
}

#[test]
fn a_new_end_date_keeps_the_check_however_it_is_written() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", "Never use yarn until Friday."]).success();
    for date in ["1 May", "the 5th of May", "May 6", "7 May 2026", "2026-05-08"] {
        let reworded = format!("Never use yarn until {date}.");
        sandbox.run(&["rule", "edit", "yarn", &reworded]).success().says("ends 2026-05-0");
        sandbox.run(&["check", "--command", "yarn add zod"]).exits(1);
    }
}
