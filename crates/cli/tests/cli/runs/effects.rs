use super::{Jobs, PAUSE, eventually};
use crate::sandbox::{Finish, Sandbox};

const PAY: &str = "echo >> paid";

#[test]
fn a_second_call_is_skipped_and_says_why() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.once(&["pay"], "echo receipt").success().stdout, "receipt\n");
    let second = sandbox
        .once(&["pay"], "echo receipt")
        .success()
        .says("skipped `pay`: it was already done at 2026-03-02 09:00 UTC");
    assert_eq!(second.stdout, "");
}

#[test]
fn a_key_belongs_to_the_slot_or_else_to_the_project() {
    let sandbox = Sandbox::new();
    let script = format!("throughline once pay -- sh -c '{PAY}'");
    let flags: [&[&str]; 5] =
        [&["--slot", "a"], &["--slot", "a", "--force"], &["--slot", "b"], &[], &[]];
    for (flags, payments) in flags.into_iter().zip([1, 1, 2, 3, 3]) {
        sandbox.job(flags, &script).finish().success();
        assert_eq!(sandbox.count_lines("paid"), payments);
    }
    sandbox.once(&["pay"], PAY).success().says("skipped");
}

#[test]
fn a_run_killed_after_sending_is_told_so_and_cannot_send_again() {
    let sandbox = Sandbox::new();
    let send = "throughline once 'send the report' -- sh -c 'echo >> sent'";
    sandbox.paused(sandbox.job(&["--slot", "a"], &format!("{send}; {PAUSE}"))).kill();
    let retry =
        sandbox.job(&["--slot", "a"], &format!("throughline brief; {send}")).finish().success();
    retry
        .says(r#"Already done, so do not repeat: "send the report""#)
        .says("skipped `send the report`");
    assert_eq!(sandbox.count_lines("sent"), 1);
}

#[test]
fn an_effect_cut_off_in_a_run_stays_unknown_until_a_person_settles_it() {
    let sandbox = Sandbox::new();
    sandbox
        .paused(
            sandbox
                .job(&["--slot", "a"], &format!("throughline once pay -- sh -c '{PAY}; {PAUSE}'")),
        )
        .kill();

    let script = format!(
        "throughline brief; throughline once pay -- sh -c '{PAY}'; throughline settle pay --not-done; true"
    );
    let retry = sandbox.job(&["--slot", "a"], &script).finish().exits(75);
    retry
        .says(r#"Outcome unknown: "pay""#)
        .says("refused `pay`")
        .says("cannot settle an effect by its own word");
    assert_eq!(sandbox.json(&["effects", "--unknown", "--json"])[0]["slot"], "a");

    sandbox.run(&["settle", "pay", "--done"]).success();
    sandbox.job(&["--slot", "a"], &script).finish().success().says("as a person confirmed");
    sandbox.run(&["settle", "pay", "--not-done"]).exits(1).says("it is done");
    assert_eq!(sandbox.count_lines("paid"), 1);
}

#[test]
fn an_effect_under_way_is_refused_and_cannot_be_settled() {
    let sandbox = Sandbox::new();
    let first = sandbox.paused(sandbox.command(&["once", "pay", "--", "sh", "-c", PAUSE]));
    sandbox.once(&["pay", "--verify", "false"], PAY).exits(75).says("under way");
    sandbox.run(&["settle", "pay", "--not-done"]).exits(1).says("it is running");
    first.kill();
    eventually(|| sandbox.json(&["effects", "--json"])[0]["state"] == "unknown");
    sandbox.run(&["settle", "pay", "--not-done"]).success();
    sandbox.once(&["pay"], PAY).success();
    assert_eq!(sandbox.count_lines("paid"), 1);
}

#[test]
fn only_a_clear_answer_from_verify_settles_a_failed_attempt() {
    let sandbox = Sandbox::new();
    for key in ["happened", "did-not"] {
        sandbox.once(&[key], "exit 7").exits(7).says("outcome is unknown");
        sandbox.once(&[key], PAY).exits(75).says("exited 7 and may have had its effect");
        sandbox
            .once(&[key, "--verify", "no-such-check"], PAY)
            .exits(75)
            .says("only 0 and 1 are answers");
    }
    sandbox.once(&["happened", "--verify", "true"], PAY).success().says("as --verify found");
    assert_eq!(sandbox.count_lines("paid"), 0);
    sandbox.once(&["did-not", "--verify", "false"], PAY).success();
    assert_eq!(sandbox.count_lines("paid"), 1);
}

#[test]
fn a_listed_exit_code_or_a_failure_to_start_allows_another_try() {
    let sandbox = Sandbox::new();
    sandbox.run(&["once", "pay", "--", "no-such-program"]).exits(127).says("was not run");
    sandbox.once(&["pay", "--retry-on", "6,7"], "exit 7").exits(7).says("may be tried again");
    sandbox.once(&["pay"], "exit 6").exits(6);
    sandbox.once(&["pay", "--retry-on", "7"], PAY).exits(75);
    sandbox.once(&["pay", "--retry-on", "6"], PAY).success();
    assert_eq!(sandbox.count_lines("paid"), 1);
}

#[test]
fn an_effect_that_timed_out_is_unknown_whatever_its_exit_code() {
    let sandbox = Sandbox::new();
    sandbox
        .once(&["pay", "--timeout", "300ms"], &format!("trap 'exit 0' TERM; {PAUSE}"))
        .exits(124);
    sandbox.once(&["pay"], PAY).exits(75);
}

#[test]
fn a_declared_effect_is_in_the_brief_and_must_be_done() {
    let sandbox = Sandbox::new();
    let flags = [
        "--slot",
        "a",
        "--effect",
        "pay=echo >> paid; test -e lucky",
        "--effect-verify",
        "pay=test -e paid",
        "--effect",
        "tag=touch tagged",
    ];
    let idle =
        sandbox.job(&flags, "throughline brief").finish().exits(75).says("`pay` was not done");
    idle.says("\nthroughline once pay\nthroughline once tag -- touch tagged\n");

    let with_retry = [&flags[..], &["--retries", "1", "--retry-delay", "0"]].concat();
    sandbox.job(&with_retry, "throughline once pay; throughline once tag").finish().success();
    assert_eq!(sandbox.count_lines("paid"), 1);
    assert_eq!(sandbox.outcomes(), ["succeeded", "unconfirmed", "unconfirmed"]);
}

#[test]
fn a_run_waits_for_an_effect_that_was_left_in_the_background() {
    let sandbox = Sandbox::new();
    let script = format!(
        "throughline once pay -- sh -c 'touch began; sleep 0.5; {PAY}' & until [ -e began ]; do sleep 0.02; done"
    );
    sandbox.job(&[], &script).finish().success();
    assert_eq!(sandbox.json(&["effects", "--json"])[0]["state"], "done");
}

#[test]
fn calls_from_a_run_need_neither_the_state_folder_nor_the_ledger() {
    let sandbox = Sandbox::new();
    let script = format!(
        "export HOME=/dev/null/home THROUGHLINE_HOME=/dev/null/state THROUGHLINE_LEDGER=nonsense
         throughline checkpoint paying && throughline once pay -- sh -c '{PAY}' && throughline brief"
    );
    sandbox.job(&[], &script).finish().success();
    assert_eq!(sandbox.last_run()["checkpoints"][0]["text"], "paying");
    sandbox.once(&["pay"], PAY).success().says("skipped");
}

#[test]
fn a_process_that_outlives_its_run_has_no_effect() {
    let sandbox = Sandbox::new();
    let late = format!(
        "({PAUSE}; throughline once pay -- touch paid; echo $? > draft; mv draft code) > log 2>&1 &"
    );
    sandbox.job(&["--slot", "a"], &late).finish().success();
    sandbox.write("go", "");
    eventually(|| sandbox.project.join("code").exists());
    assert_eq!(sandbox.read("code"), "1\n");
    assert!(sandbox.read("log").contains("has ended") && !sandbox.project.join("paid").exists());
}
