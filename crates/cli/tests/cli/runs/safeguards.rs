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
