//! A store that is locked, damaged, full, too new, or written by many at once.

use std::io::Write;
use std::process::{Child, Stdio};
use std::time::Duration;

use rusqlite::Connection;
use serde_json::json;

use crate::sandbox::{BINARY, Finish, Sandbox};

const RULE: &str = "Never force-push.";

fn prompt(sandbox: &Sandbox, session: usize, text: &str) -> String {
    let (cwd, session) = (&sandbox.project, session.to_string());
    json!({ "hook_event_name": "UserPromptSubmit", "session_id": session, "cwd": cwd, "prompt": text }).to_string()
}

fn with_a_rule() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", RULE]).success();
    sandbox
}

fn store(sandbox: &Sandbox) -> Connection {
    Connection::open(sandbox.state.join("store.db")).unwrap()
}

#[track_caller]
fn assert_hook_is_silent(sandbox: &Sandbox) {
    let hook = sandbox.command(&["hook", "claude-code"]).finish_with_input(prompt(
        sandbox,
        0,
        "remember: use tabs",
    ));
    assert!(!hook.success().stdout.contains("remembered"));
}

#[test]
fn no_acknowledged_rule_is_lost_among_many_hooks_some_of_which_are_killed() {
    let sandbox = Sandbox::new();
    let text = |index| format!("ticket{index} belongs to queue{index}");
    let start = |index| {
        let mut command = sandbox.command(&["hook", "claude-code"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        (index, command.spawn().unwrap())
    };
    let mut hooks: Vec<(usize, Child)> = (0..200).map(start).collect();
    let mut random = fastrand::Rng::with_seed(18);
    for (index, hook) in &mut hooks {
        let payload = prompt(&sandbox, *index, &format!("remember: {}", text(*index)));
        // A hook that has waited too long for its input has left.
        hook.stdin.take().unwrap().write_all(payload.as_bytes()).ok();
        if *index % 4 == 1 {
            std::thread::sleep(Duration::from_micros(random.u64(0..10_000)));
            hook.kill().unwrap();
        }
    }
    let acknowledged = |(index, hook): (usize, Child)| {
        let output = hook.wait_with_output().unwrap();
        assert!(matches!(output.status.code(), None | Some(0)));
        String::from_utf8_lossy(&output.stdout).contains("remembered").then(|| text(index))
    };
    let acknowledged: Vec<String> = hooks.into_iter().filter_map(acknowledged).collect();
    assert!(!acknowledged.is_empty());
    let stored = sandbox.run(&["rules", "--all"]).success().stdout;
    assert_eq!(acknowledged.iter().find(|text| !stored.contains(&format!("{text}\n"))), None);
    let verdict: String =
        store(&sandbox).query_row("PRAGMA integrity_check", [], |row| row.get(0)).unwrap();
    assert_eq!(verdict, "ok");
}

#[test]
fn a_locked_store_can_still_be_read_and_stops_no_hook() {
    let sandbox = with_a_rule();
    let writer = store(&sandbox);
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_hook_is_silent(&sandbox);
    sandbox.run(&["recall", "push it"]).says(RULE);
}

#[test]
fn a_damaged_store_is_explained_and_left_as_it_is() {
    let sandbox = with_a_rule();
    store(&sandbox).execute_batch("PRAGMA journal_mode = DELETE").unwrap();
    let path = sandbox.state.join("store.db");
    let sound = fs_err::read(&path).unwrap();
    for intact in [0, 4096] {
        let damaged = [&sound[..intact], &vec![0x55; sound.len() - intact]].concat();
        fs_err::write(&path, &damaged).unwrap();
        assert_hook_is_silent(&sandbox);
        for arguments in [&["rules"][..], &["rule", "add", "Use tabs."]] {
            sandbox.run(arguments).exits(1).says("hint: the file is damaged");
        }
        assert!(fs_err::read(&path).unwrap() == damaged);
    }
}

#[test]
fn a_store_from_a_newer_release_is_not_touched() {
    let sandbox = with_a_rule();
    store(&sandbox).execute_batch("PRAGMA user_version = 99").unwrap();
    assert_hook_is_silent(&sandbox);
    sandbox
        .run(&["rule", "add", "Use tabs."])
        .exits(1)
        .says("a newer throughline wrote it")
        .says("hint: upgrade");
    store(&sandbox).execute_batch("PRAGMA user_version = 1").unwrap();
    assert_eq!(sandbox.rule_texts(), [RULE]);
}

#[test]
fn a_full_disk_is_explained_and_loses_nothing() {
    let sandbox = with_a_rule();
    let without_room = |arguments: &[&str]| {
        let mut command = sandbox.program("sh");
        command
            .args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$@\"", "sh", BINARY])
            .args(arguments);
        command
    };
    without_room(&["rule", "add", "Use tabs."]).finish().exits(1).says("free space");
    let hook = without_room(&["hook", "claude-code"]).finish_with_input(prompt(
        &sandbox,
        0,
        "remember: use tabs",
    ));
    assert!(!hook.success().stdout.contains("remembered"));
    assert_eq!(sandbox.rule_texts(), [RULE]);
}

#[test]
fn a_clock_that_jumps_ahead_ends_no_rule_for_good() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", RULE, "--expires", "2026-04-01"]).success();
    let mut hook = sandbox.command(&["hook", "claude-code"]);
    hook.env("THROUGHLINE_NOW", "2099-01-01T00:00:00Z")
        .finish_with_input(prompt(&sandbox, 0, "push it"))
        .success();
    assert_eq!(sandbox.rule_texts(), [RULE]);
}
