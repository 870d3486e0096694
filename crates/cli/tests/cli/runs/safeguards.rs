//! Ways in which an agent or a slip of the operator could get a thing done twice, or not at all.

use super::Jobs;
use crate::sandbox::{Finish, Sandbox};

#[test]
fn an_agent_cannot_redefine_or_move_a_declared_effect() {
    let sandbox = Sandbox::new();
    let flags = [
        "--slot",
        "a",
        "--effect",
        "pay=echo >> paid; exit 28",
        "--effect-verify",
        "pay=test -e paid",
    ];
    let script = "mkdir one two; cd one; throughline once pay; cd ../two
        for trick in '--retry-on 28' '--verify false' '-- true'; do throughline once pay $trick && exit 9; done
        throughline once pay";
    sandbox
        .job(&flags, script)
        .finish()
        .success()
        .says("takes no other command")
        .says("as --verify found");
    assert_eq!(sandbox.count_lines("paid"), 1);
}

#[test]
fn an_agent_cannot_call_an_exit_code_harmless_afterwards_and_retries_stop() {
    let sandbox = Sandbox::new();
    let script = "throughline once pay -- false; throughline once pay --retry-on 1 -- touch paid";
    sandbox.job(&["--retries", "3"], script).finish().exits(75).says("a retry would not help");
    assert!(!sandbox.project.join("paid").exists());
}

#[test]
fn an_empty_ledger_variable_runs_nothing() {
    Sandbox::new()
        .job(&[], "true")
        .env("THROUGHLINE_LEDGER", "")
        .finish()
        .exits(1)
        .says("set but empty");
}

#[test]
fn no_effect_is_granted_once_the_command_has_ended() {
    let sandbox = Sandbox::new();
    sandbox
        .job(&["--verify", "throughline once pay -- true"], "true")
        .finish()
        .exits(75)
        .says("has ended");
}

#[test]
fn a_slot_stays_open_while_an_effect_is_known_not_done() {
    let sandbox = Sandbox::new();
    sandbox.job(&["--slot", "a"], "throughline once pay --retry-on 1 -- false").finish().exits(1);
    sandbox
        .job(&["--slot", "a"], "throughline brief")
        .finish()
        .exits(75)
        .says(r#"not done yet: "pay""#);
}

#[test]
fn a_slot_is_resumed_even_if_another_ran_in_between() {
    let sandbox = Sandbox::new();
    sandbox.job(&["--slot", "a"], "throughline checkpoint mine; exit 1").finish().exits(1);
    sandbox.job(&["--slot", "b"], "throughline checkpoint other").finish().success();
    let brief =
        sandbox.run(&["brief", "--slot", "a"]).says(r#"stopped at "mine""#).says("This is a retry");
    assert!(!brief.stdout.contains("other"));
}

#[test]
fn a_secret_is_not_stored_when_quoted_or_loaded_by_the_script() {
    let sandbox = Sandbox::new();
    sandbox.write("secrets.env", "export PAY_TOKEN=plainlowercase");
    let mut job = sandbox.job(&[], r#". ./secrets.env; throughline checkpoint $PAY_TOKEN; throughline once pay -- true $PAY_TOKEN"#);
    job.arg("Tr0ub^dor99").env("DB_PASSWORD", "Tr0ub^dor99").finish().success();
    assert!(!sandbox.state_holds("dor99") && !sandbox.state_holds("plainlowercase"));
}

#[test]
fn a_secret_in_a_name_is_refused_wherever_it_stands() {
    let sandbox = Sandbox::new();
    let (token, own) = (format!("ghp_{}", "a1B2".repeat(9)), "k7plainlowercase");
    for name in [token.clone(), format!("deploy_{token}"), format!("send-{own}-now")] {
        let effect = format!("{name}=true");
        for mut command in [
            sandbox.job(&["--slot", &name], "true"),
            sandbox.job(&["--effect", &effect], "true"),
            sandbox.command(&["run", "--job", &name, "--", "true"]),
            sandbox.command(&["once", &name, "--", "true"]),
        ] {
            command.env("PAY_TOKEN", own).finish().exits(1).says("looks like a secret");
        }
    }
    sandbox.write("secrets.env", format!("export PAY_TOKEN={own}"));
    sandbox.job(&[], ". ./secrets.env; throughline once pay-$PAY_TOKEN -- true").finish().exits(1);
    assert!(!sandbox.state_holds(&token) && !sandbox.state_holds(own));

    let plain = ["once", "backup-postgres", "--", "true"];
    sandbox.command(&plain).env("DB_PASSWORD", "postgres").finish().success();
}

#[test]
fn a_prompt_that_is_empty_or_endless_runs_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("blank.md", "\u{feff} \r\n");
    for file in ["blank.md", "-"] {
        sandbox.job(&["--prompt-file", file], "touch ran").finish().exits(1).says("is empty");
    }
    let mut endless = sandbox.job(&["--prompt-file", "-"], "touch ran");
    let output = endless.stdin(std::fs::File::open("/dev/zero").unwrap()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("over the limit"));
    assert!(!sandbox.project.join("ran").exists());
}

#[test]
fn a_job_with_no_slot_is_not_healthy_while_its_effect_is_skipped_for_good() {
    let next_day = |flags: &[&str], script| {
        let sandbox = Sandbox::new();
        sandbox.job(flags, script).finish().success();
        sandbox.job(flags, script).env("THROUGHLINE_NOW", "2026-03-03T09:00:00Z").finish()
    };
    next_day(&[], "throughline once send -- true").exits(75).says("give the job --every or --slot");
    next_day(&["--effect", "upload-s3=true"], "throughline once upload-s3").exits(75);
    next_day(&[], "throughline once invoice-7 -- true").success().says("skipped");
    next_day(&[], "throughline once --for-good set-up -- true").success().says("skipped");
    next_day(&["--every", "1d"], "throughline once --for-good set-up -- true")
        .success()
        .says("skipped");
}

#[test]
fn a_job_is_not_started_while_an_unknown_effect_stands_in_its_way() {
    let starts = |flags: &[&str], once: &str| {
        let (sandbox, script) =
            (Sandbox::new(), format!("echo >> started; throughline once {once}"));
        let flags = [&["--slot", "a"], flags].concat();
        sandbox.job(&flags, &script).finish().exits(28);
        let second = sandbox.job(&flags, &script).finish();
        if sandbox.count_lines("started") == 1 {
            second.exits(75).says("`throughline settle pay --job nightly --slot a`");
            sandbox.run(&["runs", "--check"]).exits(1);
            sandbox.run(&["settle", "pay", "--done"]).success();
            sandbox.job(&flags, &script).finish().success();
            return 1;
        }
        2
    };
    assert_eq!(starts(&[], "pay -- sh -c 'exit 28'"), 1);
    assert_eq!(starts(&["--effect", "pay=exit 28"], "pay"), 1);
    assert_eq!(starts(&["--effect", "pay=exit 28", "--effect-verify", "pay=exit 2"], "pay"), 1);
    assert_eq!(starts(&["--effect", "pay=exit 28", "--effect-verify", "pay=true"], "pay"), 2);
    assert_eq!(starts(&[], "pay --verify true -- sh -c 'exit 28'"), 2);
    assert_eq!(starts(&["--force"], "pay -- sh -c 'exit 28'"), 2);
}

#[test]
fn a_retry_that_is_not_started_leaves_the_failure_to_be_told() {
    let sandbox = Sandbox::new();
    let flags = [
        "--slot",
        "a",
        "--retries",
        "3",
        "--retry-delay",
        "0",
        "--on-failure",
        "echo $THROUGHLINE_OUTCOME > told",
    ];
    sandbox.job(&flags, "throughline once pay -- false").finish().exits(75);
    assert_eq!(sandbox.outcomes(), ["skipped", "failed"]);
    assert_eq!(sandbox.read("told"), "failed\n");
}

#[test]
fn a_scripts_refusal_is_written_for_the_person_who_gets_it() {
    let sandbox = Sandbox::new();
    let twice =
        |key: &str| format!("throughline once {key} -- false; throughline once {key} -- true");
    let mail = sandbox.job(&["--quiet"], &twice("pay")).env("CLAUDECODE", "1").finish().exits(75);
    assert!(!mail.says("run `throughline settle pay`").stderr.contains("do not do it"));
    let in_agent = format!("export CLAUDECODE=1; {}", twice("post"));
    sandbox.job(&[], &in_agent).finish().exits(75).says("do not do it another way");
}
