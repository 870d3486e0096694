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
