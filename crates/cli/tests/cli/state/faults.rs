//! A store that is locked, read-only, damaged, full, too new, or written by many at once.

use std::io::Write;
use std::process::{Child, Stdio};
use std::time::Duration;

use rusqlite::Connection;

use super::*;
use crate::sandbox::BINARY;

fn store(sandbox: &Sandbox) -> Connection {
    Connection::open(sandbox.state.join("store.db")).unwrap()
}

#[track_caller]
fn assert_hook_is_silent(sandbox: &Sandbox) {
    assert_eq!(answer(sandbox, prompt(sandbox, "s", "remember: use tabs")), "");
}

#[test]
fn no_acknowledged_rule_is_lost_among_many_hooks_some_of_which_are_killed() {
    let sandbox = Sandbox::new();
    let text = |index| format!("ticket{index} belongs to queue{index}");
    let start = |index| {
        let mut command = hook(&sandbox);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        (index, command.spawn().unwrap())
    };
    let mut hooks: Vec<(usize, Child)> = (0..200).map(start).collect();
    let mut random = fastrand::Rng::with_seed(18);
    for (index, hook) in &mut hooks {
        let payload = prompt(&sandbox, &index.to_string(), &format!("remember: {}", text(*index)));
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

/// Commands that write to the store.
const WRITERS: [&[&str]; 3] =
    [&["rule", "add", "Use tabs."], &["learn"], &["project", "name", "shop"]];

/// A store with a rule of the user's, and one that has since left its instruction file.
fn with_a_stale_rule() -> Sandbox {
    let sandbox = with_a_rule();
    sandbox.write("AGENTS.md", "- Never run `terraform apply`.\n- Never run `npm`.\n");
    sandbox.run(&["check", "--command", "terraform apply"]).exits(1);
    sandbox.write("AGENTS.md", "- Never run `npm`.\n");
    sandbox
}

#[track_caller]
fn assert_hooks_decide_by_what_they_can_read(sandbox: &Sandbox, is_prompt_kept: bool) {
    let reply = answer(sandbox, prompt(sandbox, "s", "remember: use tabs"));
    assert!(reply.contains(RULE), "{reply}");
    assert_eq!(reply.contains("nothing in this prompt was saved"), !is_prompt_kept, "{reply}");
    assert!(!reply.contains("terraform") && !reply.contains("remembered"), "{reply}");
    assert!(answer(sandbox, shell(sandbox, "git push -f")).contains(RULE));
    assert!(answer(sandbox, shell(sandbox, "npm install")).contains("deny"));
    assert_eq!(answer(sandbox, shell(sandbox, "terraform apply")), "");
}

#[test]
fn a_locked_store_can_still_be_read_and_stops_no_hook() {
    let sandbox = with_a_stale_rule();
    let writer = store(&sandbox);
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_hooks_decide_by_what_they_can_read(&sandbox, true);
    assert!(
        log(&sandbox).contains("another process is writing") && !log(&sandbox).contains("gave up")
    );
    sandbox.run(&["export"]).success().says(RULE);
}

#[test]
fn a_read_only_store_is_read_explained_and_left_as_it_is() {
    /// SQLite opens a file for reading only if this byte of its header is above 2. Unlike the mode
    /// of a file, that binds root too.
    const WRITE_VERSION: usize = 18;
    let sandbox = with_a_stale_rule();
    store(&sandbox).execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    let path = sandbox.state.join("store.db");
    let mut frozen = fs_err::read(&path).unwrap();
    frozen[WRITE_VERSION] = 3;
    fs_err::write(&path, &frozen).unwrap();

    assert_hooks_decide_by_what_they_can_read(&sandbox, false);
    assert!(log(&sandbox).contains("readonly"));
    for arguments in WRITERS.into_iter().chain([&["doctor"][..]]) {
        sandbox.run(arguments).exits(1).says("readonly").says("make its folder writable");
    }
    sandbox.run(&["export"]).success().says(RULE);
    assert!(fs_err::read(&path).unwrap() == frozen && !sandbox.state_holds("tabs"));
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
        assert_eq!(answer(&sandbox, shell(&sandbox, "git push -f")), "");
        for arguments in WRITERS.into_iter().chain([&["rules"][..], &["status"], &["export"]]) {
            sandbox.run(arguments).exits(1).says("hint: the file is damaged");
        }
        sandbox.run(&["doctor"]).exits(1).says("store.db is damaged");
        assert!(fs_err::read(&path).unwrap() == damaged);
    }
}

#[test]
fn a_damaged_ledger_runs_nothing_and_is_named() {
    let sandbox = with_a_rule();
    let damaged = sandbox.write(sandbox.state.join("ledger.db"), "not a database".repeat(99));
    for arguments in [&["run", "--job", "j", "--"][..], &["once", "key", "--"]] {
        let outcome = sandbox.command(arguments).args(["touch", "ran"]).finish();
        outcome.exits(1).says("the file is damaged");
    }
    sandbox.run(&["doctor"]).exits(1).says("ledger.db is damaged");
    assert!(!sandbox.project.join("ran").exists());
    assert_eq!(sandbox.read(damaged), "not a database".repeat(99));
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
    store(&sandbox).execute_batch("PRAGMA user_version = 2").unwrap();
    assert_eq!(sandbox.rule_texts(), [RULE]);
}

#[test]
fn a_full_disk_is_explained_and_loses_nothing() {
    let sandbox = with_a_rule();
    // While a database is open elsewhere, reading it takes no room.
    sandbox.run(&["runs"]).success();
    let _readers = ["store.db", "ledger.db"].map(|name| {
        let reader = Connection::open(sandbox.state.join(name)).unwrap();
        reader.pragma_query(None, "user_version", |_| Ok(())).unwrap();
        reader
    });
    let without_room = |arguments: &[&str]| {
        let mut command = sandbox.program("sh");
        command
            .args(["-c", "trap '' XFSZ; ulimit -f 1; exec \"$@\"", "sh", BINARY])
            .args(arguments);
        command
    };
    let to_learn = sandbox.write("AGENTS.md", "- Never run `npm`.\n");
    for arguments in WRITERS.into_iter().chain([&["doctor"][..]]) {
        without_room(arguments).finish().exits(1).says("free space");
    }
    fs_err::remove_file(to_learn).unwrap();
    without_room(&["run", "--job", "j", "--", "touch", "ran"])
        .finish()
        .exits(1)
        .says("nothing was run");
    without_room(&["export", "saved"]).finish().exits(1).says("cannot export to saved");
    assert!(!sandbox.project.join("ran").exists() && !sandbox.project.join("saved").exists());

    let answer = |event| without_room(&["hook", "claude-code"]).finish_with_input(event).success();
    answer(prompt(&sandbox, "s", "remember: use tabs"))
        .says(RULE)
        .says("nothing in this prompt was saved");
    answer(shell(&sandbox, "git push -f")).says(RULE);
    assert_eq!(sandbox.rule_texts(), [RULE]);
}
