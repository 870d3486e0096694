use std::path::Path;

use serde_json::json;

use crate::sandbox::{Finish, Outcome, Sandbox};

const RULE: &str = "Never expose internal database IDs in API responses.";
const JOB: &[&str] =
    &["run", "--job", "publish", "--slot", "1", "--", "sh", "-c", "echo x >> \"$HOME/published\""];

/// A repository with one commit, one rule and one finished job.
fn used_project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.git(&["commit", "-q", "--allow-empty", "-m", "start"]);
    sandbox.run(&["rule", "add", RULE]).success();
    sandbox.run(JOB).success();
    sandbox
}

fn run_in(sandbox: &Sandbox, folder: impl AsRef<Path>, arguments: &[&str]) -> Outcome {
    sandbox.command(arguments).current_dir(sandbox.home.join(folder)).finish()
}

fn times_published(sandbox: &Sandbox) -> usize {
    fs_err::read_to_string(sandbox.home.join("published")).unwrap().lines().count()
}

#[test]
fn a_moved_checkout_keeps_its_rules_and_its_ledger() {
    let sandbox = used_project();
    fs_err::rename(&sandbox.project, sandbox.home.join("moved")).unwrap();
    run_in(&sandbox, "moved", &["rules"]).says(RULE);
    run_in(&sandbox, "moved", JOB).success();
    assert_eq!(times_published(&sandbox), 1);
}

#[test]
fn a_fresh_clone_runs_no_known_job_until_it_is_linked() {
    let sandbox = used_project();
    sandbox.git(&["clone", "-q", ".", "../clone"]);
    fs_err::remove_dir_all(&sandbox.project).unwrap();
    assert_ne!(run_in(&sandbox, "clone", JOB).says("throughline project link").code, Some(0));
    run_in(&sandbox, "clone", &["rule", "add", "Always write tests first."]).success();
    run_in(&sandbox, "clone", &["run", "--job", "new", "--", "true"]).success();

    assert_eq!(
        run_in(&sandbox, "clone", &["project", "link", "--json"]).json()["looks_like"],
        json!([])
    );
    run_in(&sandbox, "clone", &["rules"]).says(RULE).says("Always write tests first.");
    run_in(&sandbox, "clone", &["runs"]).says("publish").says("new");
    run_in(&sandbox, "clone", JOB).success();
    assert_eq!(times_published(&sandbox), 1);
}

#[test]
fn a_clone_that_is_set_apart_starts_afresh() {
    let sandbox = used_project();
    sandbox.git(&["clone", "-q", ".", "../clone"]);
    run_in(&sandbox, "clone", &["project", "separate"]).success();
    run_in(&sandbox, "clone", JOB).success();
    sandbox.run(JOB).success();
    assert_eq!(times_published(&sandbox), 2);
    assert_eq!(run_in(&sandbox, "clone", &["rules", "--json"]).json(), json!([]));
}

#[test]
fn a_name_in_the_environment_settles_which_project_is_meant() {
    let sandbox = used_project();
    sandbox.run(&["project", "name", "shop"]).success();
    sandbox.git(&["clone", "-q", ".", "../clone"]);
    let named = |name, arguments| {
        sandbox
            .command(arguments)
            .current_dir(sandbox.home.join("clone"))
            .env("THROUGHLINE_PROJECT", name)
            .finish()
    };
    named("shop", JOB).success();
    named("shop", &["rules"]).says(RULE);
    assert_eq!(times_published(&sandbox), 1);
    assert_eq!(named("other", &["rules", "--json"]).json(), json!([]));
}

#[test]
fn another_repository_at_the_same_path_is_another_project() {
    let sandbox = Sandbox::new();
    let recreate = |remote| {
        fs_err::remove_dir_all(sandbox.project.join(".git")).unwrap();
        sandbox.git(&["init", "-q"]);
        sandbox.git(&["remote", "add", "origin", remote]);
    };
    recreate("git@example.com:team/shop.git");
    sandbox.run(&["rule", "add", RULE]).success();
    recreate("https://example.com/team/shop");
    assert_eq!(sandbox.rule_texts(), [RULE]);
    recreate("git@example.com:team/blog.git");
    assert!(sandbox.rule_texts().is_empty());
}

#[test]
fn a_plain_folder_is_a_project_with_its_subfolders() {
    let sandbox = Sandbox::new();
    sandbox.write("../notes/drafts/a.txt", "");
    sandbox.write("../other/a.txt", "");
    run_in(&sandbox, ".", &["rule", "add", "Always write tests first."]).success();
    run_in(&sandbox, "notes", &["rule", "add", RULE]).success();
    run_in(&sandbox, "notes/drafts", &["rules"]).says(RULE);
    assert_eq!(run_in(&sandbox, "other", &["rules", "--json"]).json(), json!([]));
}

#[test]
fn a_second_clone_has_the_rules_and_checks_while_its_jobs_wait_for_the_user() {
    for remote in [None, Some("git@example.com:team/shop.git")] {
        let sandbox = used_project();
        sandbox.git(&["clone", "-q", ".", "../clone"]);
        if let Some(remote) = remote {
            sandbox.git(&["remote", "add", "origin", remote]);
            sandbox.git(&["-C", "../clone", "remote", "set-url", "origin", remote]);
        }
        sandbox.run(&["init", "--host", "claude-code", "--yes"]).success();
        sandbox.run(&["rule", "add", "Never force-push."]).success();
        let call = json!({
            "session_id": "s", "cwd": sandbox.home.join("clone"), "hook_event_name": "PreToolUse",
            "tool_name": "Bash", "tool_input": { "command": "git push -f" },
        });
        sandbox.command(&["hook", "claude-code"]).finish_with_input(call.to_string()).says("deny");
        run_in(&sandbox, "clone", &["rule", "add", "Always write tests first."]).success();
        run_in(&sandbox, "clone", &["rules"]).says(RULE);
        sandbox.run(&["rules"]).says("tests first");
        assert_ne!(run_in(&sandbox, "clone", JOB).says("throughline project link").code, Some(0));
        assert_eq!(times_published(&sandbox), 1);
    }
}

#[test]
fn a_fork_does_not_get_the_rules() {
    let sandbox = used_project();
    sandbox.git(&["remote", "add", "origin", "git@example.com:team/shop.git"]);
    sandbox.git(&["clone", "-q", ".", "../fork"]);
    sandbox.git(&[
        "-C",
        "../fork",
        "remote",
        "set-url",
        "origin",
        "git@example.com:other/shop.git",
    ]);
    sandbox.run(&["project"]).success();
    run_in(&sandbox, "fork", &["project"]).says("looks like a clone");
    assert_eq!(run_in(&sandbox, "fork", &["rules", "--json"]).json(), json!([]));
}
