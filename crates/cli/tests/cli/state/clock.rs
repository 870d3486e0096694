//! A clock that jumps, and comes back.

use super::*;
use crate::sandbox::NOW;

const FUTURE: &str = "2099-01-01T00:00:00Z";
const PAST: &str = "2001-01-01T00:00:00Z";

fn say_at(sandbox: &Sandbox, time: &str, text: &str) {
    let event = prompt(sandbox, time, text);
    hook(sandbox).env("THROUGHLINE_NOW", time).finish_with_input(event).success();
}

#[test]
fn a_jump_ahead_ends_no_rule_for_good() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", RULE, "--expires", "2026-04-01"]).success();
    say_at(&sandbox, FUTURE, "push it");
    assert_eq!(sandbox.rule_texts(), [RULE]);
}

#[test]
fn a_rule_holds_before_the_day_on_which_it_was_said() {
    let sandbox = with_a_rule();
    sandbox.run_at(PAST, &["check", "--command", "git push -f"]).exits(1).says(RULE);
}

#[test]
fn what_is_said_last_stands_whatever_the_clock_says() {
    for (first, second) in [(FUTURE, NOW), (NOW, PAST)] {
        let sandbox = Sandbox::new();
        for rule in ["Always use npm.", "Never use yarn.", "Always indent with tabs."] {
            say_at(&sandbox, first, rule);
        }
        say_at(&sandbox, second, "Use pnpm from now on, not npm.");
        say_at(&sandbox, second, "Actually yarn is fine.");
        sandbox.run_at(second, &["rule", "add", "Indent with spaces, not tabs."]).success();
        let mut standing = sandbox.rule_texts();
        standing.sort();
        assert_eq!(standing, ["Indent with spaces, not tabs.", "Use pnpm from now on, not npm."]);
    }
}

#[test]
fn a_jump_repeats_no_slot_and_prunes_no_output() {
    let sandbox = Sandbox::new();
    let job = ["run", "--job", "j", "--every", "1d", "--", "echo", "ran"];
    for (time, output) in [(NOW, "ran\n"), (FUTURE, "ran\n"), (PAST, "ran\n"), (NOW, "")] {
        assert_eq!(sandbox.run_at(time, &job).success().stdout, output, "{time}");
    }
    let runs = sandbox.json(&["runs", "--json"]);
    assert_eq!(runs.as_array().unwrap().last().unwrap()["output_tail"], "ran\n");
}

#[test]
fn what_a_handoff_dropped_outlasts_a_jump_but_not_its_time() {
    let sandbox = Sandbox::new();
    let reference = hand_off(&sandbox, "Read every part.");
    sandbox.write("../other.json", sandbox.read("../messages.json").replace("part", "piece"));
    for (time, is_kept) in [
        (FUTURE, true),
        (FUTURE, true),
        (NOW, true),
        ("2026-09-01T00:00:00Z", true),
        ("2026-09-02T00:00:00Z", false),
    ] {
        sandbox.run_at(time, &["handoff", "../other.json", "--window", "9000"]).success();
        assert_eq!(sandbox.run(&["expand", &reference]).code == Some(0), is_kept, "{time}");
        let found = sandbox.json(&["search", "part", "--json"]);
        assert_eq!(found[0].is_object(), is_kept, "{time}");
    }
}
