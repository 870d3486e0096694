use serde_json::json;

use super::{Agent, notice};
use crate::sandbox::Sandbox;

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
