//! `rule forget` leaves the words in no file of the state folder.

use super::*;

impl Sandbox {
    #[track_caller]
    pub(crate) fn forget(&self, words: &str) {
        assert!(self.state_holds(words));
        let rules = self.json(&["rules", "--all", "--json"]);
        let has_words = |rule: &&Value| rule["text"].as_str().unwrap().contains(words);
        let rule = rules.as_array().unwrap().iter().find(has_words).unwrap();
        self.run(&["rule", "forget", rule["id"].as_str().unwrap(), "--yes"]).success();
        let mut grep = self.program("grep");
        assert_eq!(grep.args(["-rlaF", words]).arg(&self.state).finish().stdout, "");
    }
}

#[test]
fn no_copy_is_left_in_a_handoff_a_run_a_log_or_a_backup() {
    let sandbox = Sandbox::new();
    let rule = "Never mention \"Zebrafish\" in the 배포 notes.";
    sandbox.run(&["rule", "add", rule]).success();
    let reference = hand_off(
        &sandbox,
        &rule.replace("배", "\u{1107}\u{1162}").replace("포", "\u{1111}\u{1169}"),
    );
    let job = ["run", "--job", "j", "--slot", "1", "--", "throughline", "checkpoint", rule];
    sandbox.run(&job).success();
    answer(&sandbox, json!({ "hook_event_name": "Stop", "stop_hook_active": rule }).to_string());
    assert!(log(&sandbox).contains("Zebrafish"));
    for name in ["store", "ledger"] {
        let [file, backup] =
            ["db", "format-1.backup"].map(|it| sandbox.state.join(name).with_extension(it));
        let file = rusqlite::Connection::open(file).unwrap();
        file.execute("VACUUM INTO ?1", [backup.to_str()]).unwrap();
    }

    sandbox.forget("Zebrafish");
    sandbox.run(&["expand", &reference]).success();
    sandbox.run(&job).success().says("already");
}

#[test]
fn earlier_wordings_go_too() {
    let sandbox = Sandbox::new();
    let added = sandbox.json(&["rule", "add", "Never deploy Okapi on Fridays.", "--json"]);
    sandbox.run(&["run", "--job", "j", "--", "true"]).success();
    sandbox.run(&["rule", "edit", added["id"].as_str().unwrap(), "Never deploy Okapi."]).success();
    sandbox.forget("Okapi");
}

#[test]
fn a_rule_that_was_said_beside_it_stays_without_its_words() {
    let sandbox = Sandbox::new();
    let text = "Never mention Zebrafish in a changelog. Never force-push.";
    answer(&sandbox, prompt(&sandbox, "s", text));
    sandbox.forget("Zebrafish");
    sandbox.run(&["check", "--command", "git push -f"]).exits(1).says(RULE);
}

#[test]
fn another_rules_check_is_not_blanked() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", "Never run `terraform apply`."]).success();
    let other = sandbox.json(&["rule", "add", "terraform apply", "--job", "j", "--json"]);
    sandbox.run(&["rule", "forget", other["id"].as_str().unwrap(), "--yes"]).success();
    sandbox.run(&["check", "--command", "terraform apply"]).exits(1).says("Never run");
}

#[test]
fn a_promoted_line_is_pointed_out() {
    let sandbox = Sandbox::new();
    let added = sandbox.json(&["rule", "add", RULE, "--json"]);
    let id = added["id"].as_str().unwrap();
    sandbox.run(&["rule", "promote", id, "--yes"]).success();
    sandbox.run(&["rule", "forget", id, "--yes"]).success().says("AGENTS.md still says it");
}

const PRIVATE: &str = "my landlord Quillfeather is suing me, what do I tell him?";

#[test]
fn one_prompt_goes_with_its_copies_and_does_not_return() {
    let sandbox = with_a_rule();
    for text in ["why is the cart slow?", PRIVATE, "why is the till slow?"] {
        answer(&sandbox, prompt(&sandbox, "s", text));
    }
    hand_off(&sandbox, PRIVATE);
    sandbox.run(&["export", "../before.jsonl"]).success();
    sandbox.run(&["forget", "why is the", "--yes"]).exits(1).says("2 prompts match");
    sandbox.run(&["forget", "QUILLFEATHER", "--dry-run"]).success().says("my landlord");
    assert!(sandbox.state_holds("Quillfeather"));

    sandbox.run(&["forget", "landlord", "quillfeather", "--yes"]).success();
    assert!(!sandbox.state_holds("uillfeather"));
    sandbox.run(&["import", "../before.jsonl"]).success();
    assert!(!sandbox.state_holds("uillfeather"));
    sandbox.run(&["forget", "--last", "--yes"]).success().says("till");
    sandbox.run(&["export"]).says("cart slow").says(RULE);
    sandbox.run(&["forget", "till", "--yes"]).exits(1).says("no such prompt");
}

#[test]
fn a_conversation_goes_with_the_rules_that_only_it_stated() {
    let sandbox = Sandbox::new();
    for (session, text) in [
        ("kept-chat", "remember: Never force-push."),
        ("kept-chat", "run the tests again please"),
        ("lost-chat", "remember: Never force-push."),
        ("lost-chat", "remember: Never mention Okapi in a changelog."),
        ("lost-chat", "run the tests again please"),
        ("lost-chat", PRIVATE),
    ] {
        answer(&sandbox, prompt(&sandbox, session, text));
    }
    sandbox.run(&["export", "../before.jsonl"]).success();
    sandbox.run(&["forget", "--conversation", "lost-chat", "--yes"]).success().says("Okapi");
    for _ in 0..2 {
        assert!(!sandbox.state_holds("Okapi") && !sandbox.state_holds("Quillfeather"));
        assert_eq!(sandbox.rule_texts(), [RULE]);
        let export = sandbox.run(&["export"]).says("run the tests again please").stdout;
        assert!(!export.contains("\"session\":\"lost-chat\""), "{export}");
        sandbox.run(&["import", "../before.jsonl"]).success();
    }
}

#[test]
fn a_forgotten_rule_does_not_return_by_import_but_can_be_said_again() {
    let sandbox = Sandbox::new();
    let rule = "Never mention Zebrafish in a changelog.";
    answer(&sandbox, prompt(&sandbox, "s", &format!("remember: {rule}")));
    sandbox.run(&["run", "--job", "j", "--", "echo", rule]).success();
    sandbox.run(&["export", "../before.jsonl"]).success();
    sandbox.forget("Zebrafish");
    sandbox.run(&["export", "../after.jsonl"]).success();
    fs_err::remove_dir_all(&sandbox.state).unwrap();
    for export in ["../after.jsonl", "../before.jsonl"] {
        sandbox.run(&["import", export]).success();
        assert!(!sandbox.state_holds("Zebrafish"));
    }
    sandbox.run(&["rule", "add", rule]).success();
    assert_eq!(sandbox.rule_texts(), [rule]);
}

#[test]
fn what_is_old_leaves_every_file_although_its_project_is_no_longer_used() {
    let sandbox = Sandbox::new();
    answer(&sandbox, prompt(&sandbox, "s", PRIVATE));
    sandbox.run(&["run", "--job", "j", "--", "printf", "%s%s", "Oka", "pi"]).success();
    let backup = sandbox.write(sandbox.state.join("store.format-1.backup"), PRIVATE);
    let written = crate::sandbox::NOW.parse::<jiff::Timestamp>().unwrap();
    std::fs::File::open(backup).unwrap().set_modified(written.try_into().unwrap()).unwrap();
    for (time, is_kept) in [("2026-12-01T00:00:00Z", true), ("2026-12-02T00:00:00Z", false)] {
        let mut hook = hook(&sandbox);
        hook.envs([("THROUGHLINE_NOW", time), ("THROUGHLINE_PROJECT", "another")]);
        hook.finish_with_input(prompt(&sandbox, "t", "what now?")).success();
        assert_eq!(["Quillfeather", "Okapi"].map(|it| sandbox.state_holds(it)), [is_kept; 2]);
    }
}

#[test]
fn a_purge_deletes_only_our_files() {
    let sandbox = with_a_rule();
    sandbox.run(&["run", "--job", "j", "--", "true"]).success();
    answer(&sandbox, prompt(&sandbox, "s", "what now?"));
    let theirs = ["hooks.log.notes", "hosts.json.bak", "locks/bike.txt", "store.db.mine"];
    for name in theirs {
        sandbox.write(sandbox.state.join(name), "mine");
    }
    sandbox.run(&["uninstall", "--purge", "--yes"]).success();
    let mut find = sandbox.program("find");
    let left = find.current_dir(&sandbox.state).args([".", "!", "-type", "d"]).finish().stdout;
    let mut left: Vec<&str> = left.lines().map(|path| &path[2..]).collect();
    left.sort_unstable();
    assert_eq!(left, theirs);
}
