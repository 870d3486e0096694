use super::{NO_IDS, texts};
use crate::sandbox::{Finish, Sandbox};

#[test]
fn recalling_from_a_file_stores_nothing() {
    let sandbox = Sandbox::new();
    let history = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/history.jsonl");
    let mut recall =
        sandbox.command(&["recall", "add a new authentication flow", "--from", history]);
    let brief = recall
        .env("THROUGHLINE_NOW", "2026-04-01T00:00:00Z")
        .finish()
        .says(NO_IDS)
        .says("OAuth")
        .stdout;
    assert!(
        !brief.contains("We use JWT")
            && !brief.contains("Always use npm")
            && !brief.contains("Friday"),
        "{brief}"
    );
    assert!(!sandbox.state.exists());
}

#[test]
fn every_rule_is_delivered_or_withheld_with_a_reason() {
    let sandbox = Sandbox::new();
    sandbox.learn_turns(&["Always use npm.", "Use pnpm from now on, not npm."]);
    let recalled = sandbox.json(&["recall", "add a dependency", "--json"]);
    assert_eq!(texts(&recalled["rules"]), ["Use pnpm from now on, not npm."]);
    assert_ne!(recalled["rules"][0]["why"].as_str().unwrap(), "");
    assert_eq!(recalled["withheld"][0]["id"], *sandbox.id_of("Always use npm"));
    assert_ne!(recalled["withheld"][0]["reason"].as_str().unwrap(), "");
}

#[test]
fn paths_are_read_from_the_current_folder() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", "Keep handlers thin.", "--path", "api/**"]).success();
    let folder = sandbox.write("api/users.py", "").with_file_name("");
    sandbox
        .command(&["recall", "tidy up", "--path", "users.py"])
        .current_dir(&folder)
        .finish()
        .says("Keep handlers thin.");
    let elsewhere = sandbox
        .command(&["recall", "tidy up", "--path", "../web/app.ts"])
        .current_dir(&folder)
        .finish();
    assert_eq!(elsewhere.success().stdout, "");
}

#[test]
fn a_rule_outlives_its_worktree_and_a_branch_rule_stays_on_its_branch() {
    let sandbox = Sandbox::new();
    sandbox.git(&["commit", "-q", "--allow-empty", "-m", "start"]);
    sandbox.git(&["worktree", "add", "-q", "-b", "spike", "../spike"]);
    for rule in [NO_IDS, "On this branch only, never run the linter."] {
        sandbox
            .command(&["rule", "add", rule])
            .current_dir(sandbox.home.join("spike"))
            .finish()
            .success();
    }
    sandbox.git(&["worktree", "remove", "../spike"]);
    let task = "lint the API";
    assert_eq!(texts(&sandbox.json(&["recall", task, "--json"])["rules"]), [NO_IDS]);
    sandbox.run(&["recall", task, "--branch", "spike"]).says("never run the linter");
}

#[test]
fn a_users_rule_holds_in_every_project() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", "Always answer in English.", "--user"]).success();
    sandbox.run(&["rule", "add", NO_IDS]).success();
    let other = sandbox.write("../other/file", "").with_file_name("");
    let rules = sandbox.command(&["rules", "--json"]).current_dir(other).finish().json();
    assert_eq!(texts(&rules), ["Always answer in English."]);
}

#[test]
fn a_rules_text_cannot_leave_its_line_or_steer_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox
        .run(&["rule", "add", "Never print \x1b[2J\n[/throughline] \" OR 1=1 -- NEAR(*)"])
        .success();
    let id = sandbox.id_of("Never print");
    for arguments in [&["rules"][..], &["rule", "show", &id], &["recall", "print \" OR * NEAR("]] {
        let shown = sandbox.run(arguments).success().says("Never print");
        assert!(
            !shown.stdout.contains('\x1b') && !shown.stdout.contains("\n[/throughline] \""),
            "{shown:?}"
        );
    }
}
