//! The fixtures were written by the first release, and are never changed.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::Connection;
use serde_json::Value;
use throughline_store::review::Doubt;
use throughline_store::rules::View;
use throughline_store::sessions::{Compaction, PendingHandoff};
use throughline_store::transfer::Staging;
use throughline_store::upkeep::Firing;
use throughline_store::{Access, ProjectId, Store, is_busy};

const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/format-1");

fn home() -> tempfile::TempDir {
    let home = tempfile::tempdir().unwrap();
    fs_err::copy(format!("{FORMAT_1}/store.db"), home.path().join("store.db")).unwrap();
    home
}

fn raw(home: &Path) -> Connection {
    Connection::open(home.join("store.db")).unwrap()
}

fn shop(store: &Store) -> ProjectId {
    store.project_called("shop").unwrap().unwrap().id
}

fn at(time: &str) -> Timestamp {
    time.parse().unwrap()
}

fn assert_whole(store: &Store) {
    let (project, then) = (&shop(store), at("2026-03-02T08:30:00.125Z"));
    let view = View { project, worktree: Path::new("/tmp/shop/work") };
    let waived = "8e4wscs3".to_owned().into();
    assert_eq!(store.rules(view).unwrap().len(), 7);
    assert_eq!(store.waivers(project, then).unwrap()[&waived], at("2026-03-04T08:30:00.125Z"));
    let block = &store.blocks(project, "s 1").unwrap()[0];
    assert_eq!((&block.rule, block.turn), (&waived, 2));
    assert_eq!(store.passed_commands(view).unwrap(), ["cargo test".to_owned()].into());

    let suggestions = store.suggestions(project).unwrap();
    let [later, earlier] = &suggestions[..] else { panic!("{suggestions:?}") };
    assert_eq!(
        (&later.proposal.replaces, later.reason, later.at),
        (&Some(waived), Doubt::NotTyped, then)
    );
    assert_eq!(earlier.proposal.quote, "Skip the slow tests.");
    assert_eq!(earlier.proposal.scope.as_ref().unwrap().paths, ["api/**"]);
    assert_eq!(earlier.proposal.expires, Some(at("2026-06-06T00:00:00Z")));

    let promotions = store.promotions(project).unwrap();
    let promoted: Vec<_> =
        promotions.iter().map(|it| (it.rule.as_str(), &*it.files[0], it.user, it.at)).collect();
    assert_eq!(
        promoted,
        [
            ("w85fypt1", Path::new("AGENTS.md"), false, then),
            ("b0g66m4w", Path::new("NOTES.md"), true, then)
        ]
    );
    assert_eq!(store.job_file(project, "digest").unwrap(), Some(PathBuf::from("digest.md")));
    assert!(store.followed_files(view).unwrap().files.contains_key("AGENTS.md"));

    assert_eq!(store.memory(project, "s 1").unwrap().paths, ["digest.md"]);
    assert_eq!(store.memory(project, "s 1/a7").unwrap().shown.len(), 4);
    let checkpoints = store.checkpoints(project, "").unwrap().into_iter().map(|it| it.text);
    assert_eq!(Vec::from_iter(checkpoints), ["the cart is done", "the till is done"]);
    assert!(store.dropped("p32wfmnm").unwrap().unwrap().contains("all is well in part a"));

    assert_eq!(store.unjudged_turn_count(project).unwrap(), 1);
    assert_eq!(store.brief_tokens(project).unwrap(), 183);
    assert_eq!(store.last_firing(project, "claude-code", Firing::Prompt).unwrap(), Some(then));
}

#[test]
fn a_store_of_format_1_opens_whole() {
    let home = home();
    assert!(Store::seems_outdated(home.path()));
    let store = Store::open(home.path(), Access::Hook).unwrap();
    assert_whole(&store);
    assert_eq!(
        store.take_notices(&shop(&store)).unwrap()[0].undo,
        "throughline rule retire bb6rdtsg"
    );
    drop(store);
    assert!(!Store::seems_outdated(home.path()));
}

#[test]
fn an_export_of_format_1_imports_whole_and_once() {
    let store = Store::in_memory().unwrap();
    for _ in 0..2 {
        let staging = Staging::new(1).unwrap();
        for line in fs_err::read_to_string(format!("{FORMAT_1}/export.jsonl")).unwrap().lines() {
            let line: Value = serde_json::from_str(line).unwrap();
            if let Some((table, row)) = line["table"].as_str().zip(line["row"].as_object()) {
                staging.add(table, row).unwrap();
            }
        }
        store.import(staging, &Default::default()).unwrap();
        assert_whole(&store);
    }
}

/// These take a host that is in mid-handoff, or a shared ledger, so the rows are spelled out.
#[test]
fn rarer_state_of_format_1_is_kept() {
    let home = home();
    for (name, value) in [
        ("conversation s/a hooks", r#"{"owes_brief":true,"handed_off":false,"summary":"m1"}"#),
        ("conversation s/a handoff", r#"{"text":"so far","through":"m2"}"#),
        ("job rules in db.example:5432/ops name:shop", r#"{"r1":[-9007199254740993,7]}"#),
    ] {
        let sql = "INSERT INTO facts SELECT id, ?1, 0, ?2 FROM projects";
        raw(home.path()).execute(sql, [name, value]).unwrap();
    }
    let store = Store::open(home.path(), Access::Command).unwrap();
    let project = &shop(&store);
    let owed = Compaction { owes_brief: true, handed_off: false, summary: Some("m1".to_owned()) };
    assert_eq!(store.compaction(project, "s/a").unwrap(), owed);
    let pending = PendingHandoff { text: "so far".to_owned(), through: Some("m2".to_owned()) };
    assert_eq!(store.pending_handoff(project, "s/a").unwrap(), Some(pending));
    let agreed = store.shared_rules(project, "db.example:5432/ops name:shop").unwrap();
    assert_eq!(agreed["r1"], (-9_007_199_254_740_993, 7));
}

#[test]
fn a_store_that_is_too_busy_to_migrate_is_read_and_left_as_it_is() {
    let home = home();
    let writer = raw(home.path());
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    let store = Store::open(home.path(), Access::Hook).unwrap();
    assert_whole(&store);
    assert!(is_busy(&store.take_notices(&shop(&store)).unwrap_err()));
    assert_eq!(writer.pragma_query_value(None, "user_version", |row| row.get(0)), Ok(1));
}
