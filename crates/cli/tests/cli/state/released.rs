//! State that earlier releases wrote. The fixtures are never changed.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use crate::sandbox::{Finish, Sandbox};

const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1");

fn assert_whole(sandbox: &Sandbox) {
    let run =
        |arguments: &[&str]| sandbox.command(arguments).env("THROUGHLINE_PROJECT", "shop").finish();
    let rules = run(&["rules", "--all", "--json"]).json();
    let standing: Vec<_> = rules
        .as_array()
        .unwrap()
        .iter()
        .map(|rule| json!([rule["text"], rule["status"], rule["firm"]]))
        .collect();
    assert_eq!(
        json!(standing),
        json!([
            ["Always use npm.", "superseded", true],
            ["Use pnpm from now on, not npm.", "active", true],
            ["fixtures go in test/data", "active", false],
            ["Never force-push.", "active", true],
            ["배포 전에 항상 테스트를 돌려.", "expired", true],
            ["The tone is too stiff.", "active", true],
        ])
    );
    run(&["rule", "show", rules[1]["id"].as_str().unwrap()])
        .says("replaces")
        .says("Always use npm.");
    run(&["recall", "add a dependency"]).says("Use pnpm");
    run(&["check", "--command", "git push -f"]).exits(1).says("Never force-push.");
    run(&["remember", "more like how we chat"]).says("remembered");
    run(&["review", "--json"]).says("Skip the slow tests.");

    let runs = run(&["runs", "--json"]).json();
    assert_eq!((&runs[0]["outcome"], &runs[1]["outcome"]), (&json!("failed"), &json!("succeeded")));
    run(&["brief", "--job", "digest"]).says("page 1 is done").says("too stiff");
    run(&["run", "--job", "digest", "--slot", "monday", "--", "false"]).success();
    run(&["once", "paid", "--", "false"]).success();
    run(&["once", "unsure", "--", "true"]).exits(75);
}

#[test]
fn the_files_of_format_1_open_whole() {
    let sandbox = Sandbox::new();
    for name in ["store.db", "ledger.db"] {
        sandbox
            .write(sandbox.state.join(name), fs_err::read(Path::new(FORMAT_1).join(name)).unwrap());
    }
    assert_whole(&sandbox);
}

#[test]
fn an_export_of_format_1_imports_whole() {
    let sandbox = Sandbox::new();
    sandbox.run(&["import", &format!("{FORMAT_1}/export.jsonl")]).success();
    assert_whole(&sandbox);
}

#[test]
fn a_migration_that_is_killed_at_any_moment_loses_nothing() {
    let sandbox = Sandbox::new();
    for name in ["store.db", "ledger.db"] {
        sandbox
            .write(sandbox.state.join(name), fs_err::read(Path::new(FORMAT_1).join(name)).unwrap());
    }
    let query = |sql: &str| -> i64 {
        let store = rusqlite::Connection::open(sandbox.state.join("store.db")).unwrap();
        store.query_row(sql, [], |row| row.get(0)).unwrap()
    };
    // Enough turns for the migration to outlast the first kills.
    query(
        "WITH RECURSIVE many (n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM many WHERE n < 20000)
         INSERT INTO turns SELECT NULL, 'other', n, n, 1772440200000000, 'typed', 'go on' FROM many RETURNING 1",
    );
    let mut delay = Duration::from_millis(1);
    while query("PRAGMA user_version") == 1 {
        assert_eq!(query("SELECT count(*) FROM facts"), 4);
        let mut child = sandbox.command(&["rules"]).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(delay);
        child.kill().unwrap();
        child.wait().unwrap();
        delay = delay.mul_f32(1.3);
    }
    assert_eq!(query("SELECT count(*) FROM unjudged_turns"), 20_004);
    assert_whole(&sandbox);
}

#[test]
fn what_only_the_wide_grammar_made_firm_becomes_tentative_and_the_user_is_told() {
    let (sandbox, limit) = (Sandbox::new(), "Do not touch anything else.");
    let export = fs_err::read_to_string(format!("{FORMAT_1}/export.jsonl")).unwrap();
    let export =
        sandbox.write("../old.jsonl", export.replace("Use pnpm from now on, not npm.", limit));
    sandbox.run(&["import", export.to_str().unwrap()]).success();
    let run = |arguments: &[&str], input: String| {
        sandbox.command(arguments).env("THROUGHLINE_PROJECT", "shop").finish_with_input(input)
    };
    let prompt = json!({
        "session_id": "s1", "cwd": sandbox.project, "hook_event_name": "UserPromptSubmit", "prompt": "go on",
    });
    let answer = run(&["hook", "claude-code"], prompt.to_string()).says("1 earlier rule");
    assert!(!answer.stdout.contains(limit));
    run(&["review", "--json"], String::new()).says(limit);
}

/// One day's use, with every kind of state that commands and Claude Code's hooks make, in each format.
const ONE_DAY: [&str; 2] = [
    concat!(env!("CARGO_MANIFEST_DIR"), "/../store/tests/fixtures/format-1"),
    concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-2"),
];

fn assert_one_day_is_whole(sandbox: &Sandbox) {
    let run =
        |arguments: &[&str]| sandbox.command(arguments).env("THROUGHLINE_PROJECT", "shop").finish();
    run(&["check", "--command", "rm vendor/a"]).exits(1).says("Never edit anything in vendor/.");
    run(&["check", "--command", "git push -f"]).success();
    let rules = run(&["rules", "--json"]).json();
    let id_of = |text: &str| {
        let rule = rules.as_array().unwrap().iter().find(|rule| rule["text"] == text).unwrap();
        rule["id"].as_str().unwrap()
    };
    run(&["rule", "waive", id_of("Never force-push."), "--end"]).success();
    run(&["check", "--command", "git push -f"]).exits(1);
    run(&["rule", "show", id_of("Answer in plain words.")]).says("NOTES.md");
    run(&["review", "--json"]).says("Skip the slow tests.").says("Push whenever you like.");
    run(&["search", "well", "part"]).success().says("all is well in part");
    run(&["runs", "--json"]).says("digest");
    run(&["export"]).says("the till is done").says("what does the cart module do?");
}

#[test]
fn a_days_state_opens_and_imports_whole_in_every_format() {
    for folder in ONE_DAY.map(Path::new) {
        let (opened, imported) = (Sandbox::new(), Sandbox::new());
        for name in ["store.db", "ledger.db"] {
            opened.write(opened.state.join(name), fs_err::read(folder.join(name)).unwrap());
        }
        assert_one_day_is_whole(&opened);
        imported.run(&["import", folder.join("export.jsonl").to_str().unwrap()]).success();
        assert_one_day_is_whole(&imported);
    }
}
