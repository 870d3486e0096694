use serde_json::json;

use super::{Agent, add, notice};
use crate::sandbox::Sandbox;

#[test]
fn a_call_is_denied_from_a_subfolder_a_link_and_a_subagent_alike() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["Never edit anything in db/migrations/."]);
    sandbox.write("db/migrations/1.sql", "");
    let link = sandbox.home.join("link");
    std::os::unix::fs::symlink(&sandbox.project, &link).unwrap();
    let agent = || Agent::new(&sandbox);
    assert!(!agent().may_run("rm db/migrations/1.sql"));
    assert!(!agent().with("cwd", sandbox.project.join("db")).may_run("rm migrations/1.sql"));
    assert!(!agent().with("cwd", &link).may_run("rm db/migrations/1.sql"));
    assert!(!agent().may_write("../link/db/migrations/2.sql", ""));
    assert!(!agent().with("agent_id", "helper").may_run("rm db/migrations/1.sql"));
    assert!(agent().may_run("cat db/migrations/1.sql"));
}

#[test]
fn a_denial_gives_the_rule_its_date_and_what_to_do_instead() {
    let sandbox = Sandbox::new();
    let id = add(&sandbox, &["Use pnpm, not npm."]);
    let denial = Agent::new(&sandbox).denial("Bash", json!({ "command": "npm ci" })).unwrap();
    for part in ["\"Use pnpm, not npm.\"", "2026-03-02", "Use `pnpm` instead", &id] {
        assert!(denial.contains(part), "{denial}");
    }
}

#[test]
fn a_protected_path_holds_against_every_way_of_writing() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["Never touch vendor/."]);
    let agent = Agent::new(&sandbox);
    let file = sandbox.write("vendor/a.c", "old");
    let edit = json!({ "file_path": file, "old_string": "old", "new_string": "new" });
    assert!(agent.denial("Edit", edit).is_some());
    let patch = "*** Begin Patch\n*** Add File: b.c\n+b\n*** Update File: vendor/a.c\n-old\n+new\n*** End Patch";
    assert!(!agent.may_run(&format!("apply_patch <<'EOF'\n{patch}\nEOF")));
    assert!(!agent.may_run("sed -i s/old/new/ vendor/a.c"));
    assert!(!agent.may_run("echo new > vendor/a.c"));
}

#[test]
fn rewriting_a_file_may_keep_banned_text_but_not_add_any() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["Never use `console.log` in src/."]);
    sandbox.write("src/a.ts", "console.log(1);\r\n");
    let agent = Agent::new(&sandbox);
    assert!(agent.may_write("src/a.ts", "run();\nconsole.log(1);\n"));
    assert!(!agent.may_write("src/a.ts", "console.log(1);\nconsole.log(2);\n"));
}

#[test]
fn scope_expiry_and_replacement_apply() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["Never use sudo.", "--until", "2026-03-03"]);
    add(&sandbox, &["Never run `make deploy`.", "--branch", "release"]);
    add(&sandbox, &["Never use yarn.", "--path", "web/**"]);
    let retired = add(&sandbox, &["Never force-push."]);
    sandbox.run(&["rule", "retire", &retired]).success();
    let agent = Agent::new(&sandbox);
    assert!(!agent.may_run("sudo ls") && !agent.may_run("cd web && yarn"));
    assert!(agent.may_run("make deploy; yarn; git push -f"));
    sandbox.git(&["switch", "-qc", "release"]);
    assert!(!agent.may_run("make deploy"));
    assert!(agent.at("2026-03-05T00:00:00Z").may_run("sudo ls"));
}

#[test]
fn a_required_command_must_have_passed_since_the_last_edit() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["Run the tests before committing."]);
    let agent = Agent::new(&sandbox);
    agent.ran("PostToolUseFailure", "cargo test");
    assert!(!agent.may_run("git commit -m x"));
    agent.ran("PostToolUse", "cargo test");
    agent.ran("PostToolUse", "git add . && echo note > /tmp/note");
    assert!(agent.may_run("git commit -m x"));
    agent.ran("PostToolUse", "echo x >> main.rs");
    assert!(!agent.may_run("git commit -m x"));
}

#[test]
fn adding_everything_is_denied_only_while_it_would_stage_a_banned_file() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["Never commit .env."]);
    sandbox.write("api/.env", "A=1");
    assert!(!Agent::new(&sandbox).may_run("git add -A"));
    sandbox.write(".gitignore", ".env");
    assert!(Agent::new(&sandbox).may_run("git add -A"));
}

#[test]
fn an_instruction_file_binds_its_own_folder_while_it_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("web/AGENTS.md", "- Never edit files in gen/.\n- Use pnpm, not npm.\n");
    let agent = Agent::new(&sandbox);
    assert!(!agent.may_write("web/gen/a.ts", "") && !agent.may_run("cd web && npm ci"));
    assert!(agent.may_write("gen/a.ts", "") && agent.may_run("npm ci"));
    sandbox.write("web/AGENTS.md", "");
    assert!(agent.may_write("web/gen/a.ts", ""));
}

#[test]
fn a_nested_file_protects_a_path_that_begins_like_its_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("web/AGENTS.md", "- Never edit webpack/base.js.\n");
    assert!(!Agent::new(&sandbox).may_write("web/webpack/base.js", ""));
}

#[test]
fn a_commit_in_a_repository_that_is_yet_to_be_made_is_not_on_main() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["Never commit to main."]);
    let agent = Agent::new(&sandbox);
    assert!(!agent.may_run("git commit -m x"));
    assert!(agent.may_run("git worktree add .trees/a && cd .trees/a && git commit -m x"));
}

#[test]
fn the_tests_can_be_protected_by_hand() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["The specs are the contract.", "--deny", "write:<tests>"]);
    let agent = Agent::new(&sandbox);
    assert!(!agent.may_write("src/a.test.ts", "") && agent.may_write("src/a.ts", ""));
}

#[test]
fn an_unreadable_instruction_file_switches_no_check_off() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["Never force-push."]);
    sandbox.write("AGENTS.md", b"caf\xe9");
    assert!(!Agent::new(&sandbox).may_run("git push -f"));
}

#[test]
fn a_check_set_by_hand_outlasts_the_wording_until_it_is_handed_back() {
    let sandbox = Sandbox::new();
    let id = add(
        &sandbox,
        &[
            "Leave the cluster to the operators.",
            "--deny",
            "command:kubectl",
            "--except",
            "kubectl get",
        ],
    );
    let agent = Agent::new(&sandbox);
    sandbox.run(&["rule", "edit", &id, "Never use sudo."]).success();
    assert!(!agent.may_run("kubectl apply -f a") && agent.may_run("sudo kubectl get pods"));
    sandbox.run(&["rule", "edit", &id, "--auto-check"]).success();
    assert!(agent.may_run("kubectl apply -f a") && !agent.may_run("sudo ls"));
    sandbox.run(&["rule", "edit", &id, "--no-check"]).success();
    assert!(agent.may_run("sudo ls"));
    sandbox.run(&["rule", "add", "x", "--deny", "nonsense:y"]).exits(2).says("expected one of");
}

#[test]
fn observing_records_a_breach_without_its_secrets_and_blocks_nothing() {
    let sandbox = Sandbox::new();
    let id = add(&sandbox, &["Never use curl."]);
    sandbox.write("throughline.toml", "[checks]\nobserve = true\n");
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    let command = format!("curl -u me:{token} localhost");
    assert!(!Agent::new(&sandbox).may_run(&command), "a project cannot switch checks off");
    sandbox.write("../.config/throughline/throughline.toml", "[checks]\nobserve = true\n");
    assert!(Agent::new(&sandbox).may_run(&command));
    sandbox.run(&["rule", "show", &id]).says("broken  1 time").says("blocked  1 time");
    assert!(!sandbox.state_holds(&token));
}

#[test]
fn banned_wording_in_a_reply_is_recorded() {
    let sandbox = Sandbox::new();
    let id = add(&sandbox, &["Never say \"delve\"."]);
    Agent::new(&sandbox).hook("Stop", json!({ "last_assistant_message": "Let us delve in." }));
    sandbox.run(&["rule", "show", &id]).says("broken  1 time").says("Let us delve in.");
}

#[test]
fn an_upgrade_compiles_checks_again_and_leaves_those_set_by_hand() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", "Never force-push."]).success();
    sandbox.run(&["rule", "add", "Never run `make`.", "--deny", "command:just"]).success();
    let store = rusqlite::Connection::open(sandbox.state.join("store.db")).unwrap();
    let as_an_older_release = "DELETE FROM checks WHERE source = 'wording';
        UPDATE rebuilds SET version = 0 WHERE derived = 'checks'";
    store.execute_batch(as_an_older_release).unwrap();
    let agent = Agent::new(&sandbox);
    assert_eq!(["git push -f", "just", "make"].map(|it| agent.may_run(it)), [false, false, true]);
}

#[test]
fn what_is_not_known_to_have_passed_has_not() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["Run the tests before committing."]);
    let agent = Agent::new(&sandbox);
    for hidden in ["pytest 2>&1 | tail", "pytest || true", "pytest; echo $?", "pytest &"] {
        agent.ran("PostToolUse", hidden);
    }
    for (input, response) in [
        (json!({ "command": "pytest", "run_in_background": true }), json!({})),
        (json!({ "command": "pytest" }), json!({ "backgroundTaskId": "b1" })),
    ] {
        agent.hook(
            "PostToolUse",
            json!({ "tool_name": "Bash", "tool_input": input, "tool_response": response }),
        );
    }
    assert!(!agent.may_run("git commit -m x"));
    agent.ran("PostToolUse", "set -o pipefail; pytest 2>&1 | tail");
    assert!(agent.may_run("git commit -m x"));
}

#[test]
fn a_search_whose_filter_names_a_protected_file_is_a_read() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["Never read .env files."]);
    let is_denied = |glob| {
        Agent::new(&sandbox).denial("Grep", json!({ "pattern": "KEY", "glob": glob })).is_some()
    };
    assert_eq!(["**/.env*", "*.{ts,env}", "*.ts"].map(is_denied), [true, true, false]);
}

#[test]
fn the_agent_may_edit_the_migration_that_it_has_just_created() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["never edit an existing migration"]);
    sandbox.write("migrations/1.sql", "a");
    let agent = Agent::new(&sandbox);
    assert!(agent.may_write("migrations/2.sql", "a"));
    sandbox.write("migrations/2.sql", "a");
    assert!(agent.may_write("migrations/2.sql", "b") && !agent.may_write("migrations/1.sql", "b"));
    sandbox.git(&["add", "."]);
    sandbox.git(&["commit", "-qm", "Migrate"]);
    sandbox.write("migrations/3.sql", "from a generator");
    let later = Agent::new(&sandbox).with("session_id", "two");
    assert!(later.may_write("migrations/3.sql", "b") && !later.may_write("migrations/2.sql", "b"));
}

#[test]
fn a_ban_on_committed_code_stops_the_commit_and_not_the_edit() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["No console.log in committed code."]);
    let agent = Agent::new(&sandbox);
    assert!(agent.may_write("a.js", "console.log(1);\n"));
    sandbox.write("a.js", "console.log(1);\n");
    assert!(agent.may_run("git commit -m x") && !agent.may_run("git add -A && git commit -m x"));
    sandbox.git(&["add", "a.js"]);
    sandbox.run(&["check", "--staged"]).exits(1).says("a.js:1: committing code with `console.log`");
    sandbox.write("a.js", "run();\n");
    assert!(!agent.may_run("git commit -m x") && agent.may_run("git commit -am x"));
}

#[test]
fn going_back_to_a_protected_branch_is_followed() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["Never commit to main."]);
    sandbox.git(&["commit", "-q", "--allow-empty", "-m", "Start"]);
    sandbox.git(&["switch", "-qc", "topic"]);
    assert!(!Agent::new(&sandbox).may_run("git checkout - && git commit -m x"));
}

#[test]
fn the_agent_and_the_user_hear_of_what_a_script_did_to_a_protected_file() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["Never touch vendor/."]);
    sandbox.write("vendor/a.c", "old");
    sandbox.write("vendor/mine.c", "the user's own edit");
    std::thread::sleep(std::time::Duration::from_millis(20));
    let agent = Agent::new(&sandbox);
    assert!(agent.may_run("python fix.py"));
    sandbox.write("vendor/a.c", "new");
    let after = agent.ran("PostToolUse", "python fix.py");
    assert!(notice(&after).contains("a command changed vendor/a.c. You said"), "{after}");
    assert!(after["hookSpecificOutput"]["additionalContext"].to_string().contains("undo it"));
    std::thread::sleep(std::time::Duration::from_millis(20));
    assert!(agent.may_run("make"));
    assert_eq!(notice(&agent.ran("PostToolUse", "make")), "");
}

#[test]
fn a_script_is_reported_for_generated_and_ignored_files_but_their_tool_is_not() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "AGENTS.md",
        "- Never edit files under sdk/; run make sdk\n- Never touch dist/ or vendor/.\n",
    );
    sandbox.write(".gitignore", "dist/\n");
    let agent = Agent::new(&sandbox);
    for (command, file, is_told) in [
        ("python fix.py", "sdk/a.ts", true),
        ("make sdk", "sdk/a.ts", false),
        ("git apply *.patch", "vendor/a.c", true),
        ("node -e 'fix()'", "dist/deep/a.js", true),
    ] {
        sandbox.write(file, "old");
        assert!(agent.may_run(command));
        sandbox.write(file, command);
        let after = agent.ran("PostToolUse", command);
        assert_eq!(notice(&after).contains("a command changed"), is_told, "{command}: {after}");
    }
}

#[test]
fn a_line_may_take_the_banned_text_out_before_it_commits() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["No console.log in committed code."]);
    sandbox.write("a.js", "console.log(1);\n");
    sandbox.git(&["add", "a.js"]);
    for (first, passes) in [
        ("sed -i '/console\\.log/d' a.js && git add a.js", true),
        ("git restore --staged a.js", true),
        ("sed -i '/console.log/d' a.js", false),
        ("sed -i s/1/2/ a.js && git add a.js", false),
    ] {
        let line = format!("{first} && git commit -m x");
        assert_eq!(Agent::new(&sandbox).may_run(&line), passes, "{line}");
    }
}
