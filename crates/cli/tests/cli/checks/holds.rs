use serde_json::json;

use super::{Agent, notice};
use crate::sandbox::{Finish, Sandbox};

#[test]
fn a_hold_asks_in_its_conversation_and_subagents_until_it_is_lifted() {
    let sandbox = Sandbox::new();
    let agent = Agent::new(&sandbox);
    assert_eq!(
        notice(&agent.hears("Fix the total. Don't commit yet.")),
        "throughline: holding \"Don't commit yet.\" in this conversation: asks before `git commit`"
    );
    let brief = agent.hook("SessionStart", json!({ "source": "compact" })).to_string();
    assert!(brief.contains("Don't commit yet."), "{brief}");
    assert_eq!(notice(&agent.hears("Also handle refunds.")), "");
    let commit = |agent: Agent| agent.decision("git commit -m x");
    let new = || Agent::new(&sandbox);
    let agents = [
        new(),
        new().with("agent_id", "helper"),
        new().without_dialog(),
        new().with("session_id", "two"),
    ];
    assert_eq!(agents.map(commit), ["ask", "ask", "deny", "none"]);
    assert!(notice(&agent.hears("ok, commit it")).contains("lifted the hold"));
    assert_eq!(commit(agent), "none");
}

#[test]
fn the_prompt_that_sets_a_hold_does_not_lift_it() {
    let sandbox = Sandbox::new();
    let agent = Agent::new(&sandbox).without_dialog();
    agent.hears("Commit the rename. Then fix the parser, but don't commit that yet.");
    assert!(!agent.may_run("git commit -m x"));
    agent.says("The rename is ready. Shall I commit it?");
    agent.hears("yes");
    assert!(agent.may_run("git commit -m x"));
}

#[test]
fn only_a_person_sets_or_lifts_a_hold() {
    let sandbox = Sandbox::new();
    let (agent, helper) = (Agent::new(&sandbox), Agent::new(&sandbox).with("agent_id", "helper"));
    agent.hears("don't push until I review");
    helper.hears("Push it. Don't commit yet.");
    assert_eq!(["git push", "git commit -m x"].map(|it| agent.decision(it)), ["ask", "none"]);
}

#[test]
fn a_headless_prompt_sets_a_hold_unless_its_end_cannot_be_told() {
    let sandbox = Sandbox::new();
    let agent = Agent::new(&sandbox).without_dialog();
    let mut payload = agent.common.clone();
    payload["hook_event_name"] = "UserPromptSubmit".into();
    payload["prompt"] =
        "Don't commit yet. Don't push until the build is green on the server.".into();
    let mut hook = sandbox.command(&["hook", "claude-code"]);
    hook.env("CLAUDE_CODE_ENTRYPOINT", "sdk-cli").env("CLAUDE_CODE_SESSION_ATTENDED", "0");
    hook.finish_with_input(payload.to_string()).success();
    assert!(!agent.may_run("git commit -m x") && agent.may_run("git push"));
}
