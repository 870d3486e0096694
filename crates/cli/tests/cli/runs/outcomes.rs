use std::process::Stdio;

use serde_json::json;

use super::{Jobs, PAUSE, eventually};
use crate::sandbox::{Finish, NOW, Sandbox};

const DENIED: &str = r#"echo '{"type":"result","is_error":false,"num_turns":2,"total_cost_usd":0.25,"result":"I could not.",'\
'"permission_denials":[{"tool_name":"Bash","tool_input":{"command":"./send.sh"}}]}'"#;

#[test]
fn output_and_exit_code_pass_through_and_are_recorded() {
    let sandbox = Sandbox::new();
    let outcome =
        sandbox.job(&[], "cat; echo oops >&2; exit 3").finish_with_input("input\n").exits(3);
    assert_eq!(outcome.stdout, "input\n");
    assert_eq!(outcome.stderr, "oops\njob `nightly` failed: exit code 3\n");

    let run = sandbox.last_run();
    for (field, value) in [
        ("job", json!("nightly")),
        ("slot", json!(null)),
        ("outcome", json!("failed")),
        ("exit_code", json!(3)),
        ("started_at", json!(NOW)),
        ("ended_at", json!(NOW)),
        ("checkpoints", json!([])),
    ] {
        assert_eq!(run[field], value, "{field}");
    }
    assert!(run["output_tail"].as_str().unwrap().contains("oops"));
}

#[test]
fn the_start_and_the_output_are_in_the_ledger_before_the_end() {
    let sandbox = Sandbox::new();
    let wrapper = sandbox.paused(sandbox.job(&[], &format!("echo working; {PAUSE}")));
    assert_eq!(sandbox.outcomes(), ["running"]);
    eventually(|| sandbox.last_run()["output_tail"] == "working\n");
    wrapper.kill();
    eventually(|| sandbox.outcomes() == ["interrupted"]);
    assert_eq!(sandbox.last_run()["output_tail"], "working\n");
    assert_eq!(sandbox.last_run()["ended_at"], json!(null), "nobody saw it end");
    assert!(!sandbox.run(&["runs"]).success().stdout.contains("TOOK"));
}

#[test]
fn all_output_passes_but_only_its_tail_is_kept() {
    let sandbox = Sandbox::new();
    let outcome = sandbox.job(&[], "seq 200000").finish().success();
    assert_eq!(outcome.stdout.lines().count(), 200_000);
    let run = sandbox.last_run();
    let tail = run["output_tail"].as_str().unwrap();
    assert!(tail.len() <= 4096 && tail.starts_with("199") && tail.ends_with("200000\n"));
}

#[test]
fn a_closed_log_does_not_end_the_job() {
    let sandbox = Sandbox::new();
    let mut wrapper =
        sandbox.job(&[], "seq 200000 && touch finished").stdout(Stdio::piped()).spawn().unwrap();
    drop(wrapper.stdout.take());
    assert!(wrapper.wait().unwrap().success());
    assert!(sandbox.project.join("finished").exists());
}

#[test]
fn secrets_pass_through_but_are_not_stored() {
    let sandbox = Sandbox::new();
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let script = format!(
        r#"throughline checkpoint "used {token}"; throughline once k -- true {token}; echo "error: {token} $SHOP_TOKEN"; exit 1"#
    );
    sandbox.job(&[], &script).env("SHOP_TOKEN", "plainlowercase").finish().exits(1).says(&token);
    assert!(!sandbox.state_holds(&token) && !sandbox.state_holds("plainlowercase"));
    assert_eq!(sandbox.last_run()["output_tail"], "error: [redacted] [redacted]\n");
    sandbox.once(&[&token], "touch ran").exits(1).says("looks like a secret");
}

#[test]
fn quiet_prints_only_on_failure() {
    let sandbox = Sandbox::new();
    for _ in ["a success", "a skip"] {
        let outcome =
            sandbox.job(&["--quiet", "--slot", "a"], "echo out; echo err >&2").finish().success();
        assert_eq!(outcome.stdout + &outcome.stderr, "");
    }
    let outcome = sandbox.job(&["--quiet"], "echo out; echo err >&2; exit 2").finish().exits(2);
    assert_eq!(outcome.stdout, "out\n");
    assert!(outcome.stderr.starts_with("err\n"));
}

#[test]
fn an_agent_that_was_kept_from_its_work_is_unconfirmed_and_its_slot_stays_open() {
    let sandbox = Sandbox::new();
    sandbox
        .job(&["--slot", "a", "--retries", "2"], DENIED)
        .finish()
        .exits(75)
        .says("permission was denied for: ./send.sh");
    assert_eq!(sandbox.last_run()["cost_usd"], 0.25);
    sandbox
        .job(&["--slot", "a"], "echo 'UserPromptSubmit operation blocked by hook:'")
        .finish()
        .exits(75);
    sandbox.job(&["--slot", "a"], "true").finish().success();
    assert_eq!(sandbox.outcomes(), ["succeeded", "unconfirmed", "unconfirmed"]);
}

#[test]
fn verify_decides_whether_the_job_is_done() {
    let sandbox = Sandbox::new();
    let verify = ["--verify", "test -e report"];
    sandbox.job(&verify, "true").finish().exits(75).says("--verify ended with 1");
    sandbox.job(&verify, &format!("touch report; {DENIED}")).finish().success();
    sandbox.job(&verify, "exit 4").finish().exits(4);
    sandbox.job(&["--verify", ""], "true").finish().exits(2).says("the command is empty");
}

#[test]
fn a_passing_fault_is_retried_and_the_retry_resumes() {
    let sandbox = Sandbox::new();
    let prompt = fs_err::File::open(sandbox.write("prompt", "Do it.\n")).unwrap().into_file();
    let script = r#"cat >> prompts; cp "$THROUGHLINE_BRIEF_FILE" brief
        [ "$THROUGHLINE_ATTEMPT" = 3 ] && exit
        throughline checkpoint "part $THROUGHLINE_ATTEMPT"; echo "API Error: 529 Overloaded"; exit 1"#;
    let output = sandbox
        .job(&["--retries", "5", "--retry-delay", "10ms"], script)
        .stdin(prompt)
        .output()
        .unwrap();
    assert!(output.status.success());
    assert_eq!(sandbox.outcomes(), ["succeeded", "failed", "failed"]);
    assert_eq!(sandbox.count_lines("prompts"), 3);
    let brief = sandbox.read("brief");
    assert!(
        brief.contains("Do not start over") && brief.contains(r#""part 1", "part 2""#),
        "{brief}"
    );
}

#[test]
fn a_lasting_fault_is_not_retried() {
    let sandbox = Sandbox::new();
    sandbox
        .job(&["--retries", "3"], "echo 'Invalid API key'; exit 1")
        .finish()
        .exits(1)
        .says("a retry would not help");
    sandbox
        .run(&["run", "--job", "nightly", "--retries", "3", "--", "no-such-agent"])
        .exits(127)
        .says("set PATH");
    assert_eq!(sandbox.outcomes(), ["failed", "failed"]);
}

#[test]
fn on_failure_is_told_once_and_only_of_failures() {
    let sandbox = Sandbox::new();
    let notify =
        r#"echo "$THROUGHLINE_JOB $THROUGHLINE_OUTCOME $THROUGHLINE_EXIT_CODE" >> told; exit 9"#;
    let flags = ["--on-failure", notify, "--retries", "1", "--retry-delay", "0"];
    sandbox.job(&flags, "true").finish().success();
    sandbox.job(&flags, "exit 3").finish().exits(3).says("--on-failure ended with 9");
    sandbox.job(&flags, "true").env("THROUGHLINE_LEDGER", "nonsense").finish().exits(1);
    assert_eq!(sandbox.read("told"), "nightly failed 3\nnightly not-started 1\n");
}

#[test]
fn nothing_runs_if_the_ledger_cannot_be_written() {
    let sandbox = Sandbox::new();
    sandbox.job(&[], "true").finish().success();
    let ledger = rusqlite::Connection::open(sandbox.state.join("ledger.db")).unwrap();
    for table in ["runs", "effects"] {
        let refuse = format!(
            "CREATE TRIGGER full_{table} BEFORE INSERT ON {table} BEGIN SELECT RAISE(FAIL, 'disk is full'); END"
        );
        ledger.execute_batch(&refuse).unwrap();
    }
    sandbox.job(&[], "touch ran").finish().exits(1).says("nothing was run").says("disk is full");
    sandbox.once(&["pay"], "touch ran").exits(1).says("nothing was run");
    assert!(!sandbox.project.join("ran").exists());
}

#[test]
fn a_running_wrapper_finishes_its_record_after_a_migration() {
    let sandbox = Sandbox::new();
    let wrapper = sandbox.paused(sandbox.job(
        &[],
        &format!("{PAUSE}; throughline checkpoint after && throughline once pay -- true"),
    ));
    let ledger = rusqlite::Connection::open(sandbox.state.join("ledger.db")).unwrap();
    ledger.execute_batch("ALTER TABLE runs ADD COLUMN later TEXT; ALTER TABLE effects ADD COLUMN later TEXT; PRAGMA user_version = 3").unwrap();
    sandbox.run(&["runs"]).exits(1).says("a newer throughline");

    sandbox.write("go", "");
    assert_eq!(wrapper.code(), Some(0));
    ledger.execute_batch("PRAGMA user_version = 2").unwrap();
    assert_eq!(sandbox.outcomes(), ["succeeded"]);
}
