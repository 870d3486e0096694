//! Rules among several people, branches and machines.

use serde_json::{Value, json};

use crate::sandbox::{Finish, Outcome, Sandbox};

const PNPM: &str = "Use pnpm, not npm.";
const NO_FORCE: &str = "Never force-push.";
const TUESDAY: &str = "2026-03-03T09:00:00Z";
const WEDNESDAY: &str = "2026-03-04T09:00:00Z";

impl Sandbox {
    fn with_rules(rules: &[&str]) -> Self {
        let sandbox = Self::new();
        for rule in rules {
            sandbox.run(&["rule", "add", rule]).success();
        }
        sandbox
    }

    fn commit_all(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", "work"]);
    }

    fn send_rules_to(&self, other: &Self) -> Outcome {
        let rules = self.run(&["export", "--rules"]).success().stdout;
        other.command(&["import"]).finish_with_input(rules).success()
    }

    fn blocks(&self, command: &str) -> bool {
        self.run(&["check", "--command", command]).code == Some(1)
    }

    fn ids(&self) -> Vec<Value> {
        let rules = self.json(&["rules", "--json"]);
        let mut ids: Vec<_> = rules.as_array().unwrap().iter().map(|it| it["id"].clone()).collect();
        ids.sort_by_key(Value::to_string);
        ids
    }
}

#[test]
fn several_rules_are_reworded_and_promoted_at_once_or_not_at_all() {
    let venting = "Never force-push, you absolute walnut.";
    let sandbox = Sandbox::with_rules(&[venting, PNPM]);
    sandbox.write("AGENTS.md", "");
    let promote = |last: &[&str]| {
        sandbox.run(&[&["rule", "promote", "walnut", "pnpm", "--as", NO_FORCE], last].concat())
    };
    promote(&["-y"]).exits(1).says("once for each rule");
    promote(&["--as", "Be tidy.", "--dry-run"]).success().says("loses its check");
    assert_eq!(
        (sandbox.rule_texts(), sandbox.read("AGENTS.md")),
        (vec![venting.into(), PNPM.into()], String::new())
    );

    promote(&["--as", PNPM, "-y"]).success();
    let file = sandbox.read("AGENTS.md");
    assert!(file.contains(NO_FORCE) && file.contains(PNPM) && !file.contains("walnut"), "{file}");
    assert_eq!(sandbox.rule_texts(), [NO_FORCE, PNPM]);
    sandbox.run(&["rule", "promote", "--sync"]).says("up to date");
    sandbox.run(&["rule", "demote", "pnpm", "-y"]).success();
    assert!(sandbox.read(".gitattributes").contains("merge=union"));
}

#[test]
fn a_promoted_rule_has_one_id_for_everyone_through_a_rewording() {
    let (author, teammate) = (Sandbox::with_rules(&[PNPM]), Sandbox::new());
    author.write("AGENTS.md", "");
    let ids = author.ids();
    for wording in [PNPM, "Never use npm."] {
        author.run(&["rule", "promote", "npm", "--as", wording, "-y"]).success();
        teammate.write("AGENTS.md", author.read("AGENTS.md"));
        assert_eq!((author.ids(), teammate.ids()), (ids.clone(), ids.clone()));
        teammate.run(&["check", "--command", "npm ci"]).exits(1).says(ids[0].as_str().unwrap());
    }
    // On the author's second machine, the line gives way to the rule itself.
    author.send_rules_to(&teammate);
    assert_eq!(teammate.ids(), ids);
    author.run_at(TUESDAY, &["rule", "retire", "npm"]).success();
    author.send_rules_to(&teammate);
    assert!(!teammate.blocks("npm ci"));
}

#[test]
fn an_override_and_a_waiver_follow_a_line_to_its_promoted_id() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", format!("- {PNPM}\n- {NO_FORCE}\n"));
    sandbox.run(&["rule", "replace", "pnpm", "Any package manager will do."]).success();
    sandbox.run(&["rule", "waive", "force"]).success();
    let pinned = |text, id, check| {
        format!("- {text} <!-- throughline {} -->\n", json!({ "id": id, "checks": [check] }))
    };
    let lines = pinned(PNPM, "aaaaaaaa", json!({ "deny": "command", "match": "npm" }))
        + &pinned(NO_FORCE, "bbbbbbbb", json!({ "deny": "force-push", "match": "*" }));
    sandbox.write("AGENTS.md", lines);
    assert_eq!(sandbox.rule_with(PNPM)["id"], "aaaaaaaa");
    assert_eq!(sandbox.rule_with(NO_FORCE)["enforcement"], "waived");
    assert!(!sandbox.blocks("npm ci"));
}

#[test]
fn promotions_on_two_branches_merge() {
    for (base, style) in
        [(None, "merge"), (Some("# Notes\n"), "merge"), (Some("# Notes\n"), "diff3")]
    {
        let sandbox =
            Sandbox::with_rules(&[PNPM, NO_FORCE, "Never use sudo.", "Keep replies short."]);
        base.map(|text| sandbox.write("AGENTS.md", text));
        sandbox.write(".gitattributes", "*.png binary");
        sandbox.commit_all();
        // The first round begins the block on both sides, and the second adds to it.
        for (branch, theirs, ours) in [("one", "pnpm", "force"), ("two", "sudo", "replies")] {
            let promote = |rule| {
                sandbox.run(&["rule", "promote", rule, "--file", "AGENTS.md", "-y"]).success();
                sandbox.commit_all();
            };
            sandbox.git(&["checkout", "-q", "-b", branch]);
            promote(theirs);
            sandbox.git(&["checkout", "-q", "main"]);
            promote(ours);
            sandbox.git(&[
                "-c",
                &format!("merge.conflictStyle={style}"),
                "merge",
                "--no-edit",
                branch,
            ]);
        }
        let teammate = Sandbox::new();
        teammate.write("AGENTS.md", sandbox.read("AGENTS.md"));
        assert_eq!(teammate.ids(), sandbox.ids());
        for rule in ["pnpm", "force", "sudo", "replies"] {
            sandbox.run(&["rule", "demote", rule, "-y"]).success();
        }
        assert_eq!(sandbox.read(".gitattributes"), "*.png binary");
    }
}

#[test]
fn annotations_stay_on_their_line_whatever_the_file_is_called() {
    let sandbox = Sandbox::new();
    sandbox.commit_all();
    let check = || sandbox.run(&["check", "--diff", "HEAD~..HEAD", "--github"]);
    sandbox.write("AGENTS.md", "- Never use `console.log`.\n");
    sandbox.commit_all();
    check().success().says("::warning title=throughline::NOTHING WAS CHECKED");

    sandbox.write("a,b: 5%\n::stop.js", "\nconsole.log('100%0A')\n");
    sandbox.commit_all();
    let id = sandbox.id_of("console");
    let expected = format!(
        "::error file=a%2Cb%3A 5%25%0A%3A%3Astop.js,line=2,title=throughline rule {id}::\
         using `console.log` breaks rule {id}: Never use `console.log`.%0Aconsole.log('100%250A')\n"
    );
    assert_eq!(check().exits(1).stdout, expected);
}

#[test]
fn rules_alone_travel_without_prompts_and_hold_at_once() {
    let (desk, laptop) = (Sandbox::new(), Sandbox::new());
    desk.learn_turns(&["The Nightjar deal is off. Use pnpm from now on, not npm."]);
    desk.run(&["rule", "add", "Charts are generated.", "--deny", "command:helm"]).success();
    desk.run(&["rule", "add", "Answer in Korean.", "--user"]).success();
    desk.write("AGENTS.md", "- Never use sudo.\n");
    let elsewhere = desk.write("../other/file", "").with_file_name("");
    desk.command(&["rule", "add", NO_FORCE]).current_dir(elsewhere).finish().success();

    desk.send_rules_to(&laptop).says("2 added");
    assert_eq!(laptop.rule_texts(), ["Use pnpm from now on, not npm.", "Charts are generated."]);
    assert!(laptop.blocks("npm ci") && laptop.blocks("helm list"));
    desk.run(&["export", "--rules", "../rules.jsonl"]).success();
    assert!(!desk.read("../rules.jsonl").contains("Nightjar"));
    desk.send_rules_to(&laptop).says("nothing new");
    laptop.send_rules_to(&desk).says("nothing new");
}

#[test]
fn the_later_change_wins_in_either_direction_and_a_forgotten_rule_stays_away() {
    let (desk, laptop) =
        (Sandbox::with_rules(&[PNPM, NO_FORCE, "Never use sudo."]), Sandbox::new());
    desk.send_rules_to(&laptop);
    desk.run_at(TUESDAY, &["rule", "retire", "pnpm"]).success();
    laptop.run_at(TUESDAY, &["rule", "edit", "force", "--no-check"]).success();
    laptop.run(&["rule", "forget", "sudo", "-y"]).success();

    laptop.send_rules_to(&desk).says("1 changed, 1 kept");
    desk.send_rules_to(&laptop).says("1 ended, 1 left out");
    assert_eq!(laptop.rule_texts(), [NO_FORCE]);
    assert!(!laptop.state_holds("sudo") && !laptop.blocks("npm ci") && !desk.blocks("git push -f"));

    laptop.run_at(WEDNESDAY, &["rule", "undo", "pnpm"]).success();
    laptop.send_rules_to(&desk);
    assert!(desk.blocks("npm ci"));
}

#[test]
fn a_rule_that_was_said_on_both_machines_is_one_rule_and_opposite_ones_wait_for_review() {
    let (desk, laptop) =
        (Sandbox::with_rules(&[PNPM]), Sandbox::with_rules(&["Use npm, not pnpm."]));
    desk.run(&["rule", "add", NO_FORCE]).success();
    laptop.run_at(TUESDAY, &["rule", "add", NO_FORCE]).success();
    desk.send_rules_to(&laptop);
    assert_eq!(laptop.rule_texts().len(), 3);
    assert_eq!(laptop.json(&["review", "--json"])[0]["kind"], "conflict");
    desk.run_at(WEDNESDAY, &["rule", "retire", "force"]).success();
    desk.send_rules_to(&laptop);
    assert!(!laptop.blocks("git push -f"));
}

#[test]
fn a_damaged_export_of_rules_changes_nothing() {
    let rules = Sandbox::with_rules(&[PNPM, NO_FORCE]).run(&["export", "--rules"]).stdout;
    let laptop = Sandbox::new();
    for (from, to, fault) in [
        ("{\"kind\":\"end\"}", "", "cut short"),
        ("\"format\":1", "\"format\":2", "a newer throughline"),
        (NO_FORCE, " ", "rules.jsonl:3"),
        ("\"scope\":{}", "\"scope\":{\"user\":true}", "no rule of one project"),
    ] {
        laptop.write("rules.jsonl", rules.replace(from, to));
        laptop.run(&["import", "rules.jsonl"]).exits(1).says(fault);
        assert!(laptop.rule_texts().is_empty());
    }
}
