use super::Agent;
use crate::sandbox::Sandbox;

#[test]
fn an_agent_may_run_only_the_commands_that_are_known_to_be_harmless() {
    let sandbox = Sandbox::new();
    let agent = Agent::new(&sandbox);
    for arguments in [
        "pause 1h",
        "resume",
        "a-later-command",
        "rule a-later-change abc",
        "rule add 'Name tests well.' --a-later-flag",
        "$COMMAND",
        "settle send --done",
        "init --yes",
        "run --job x -- throughline uninstall --purge --yes",
    ] {
        assert!(!agent.may_run(&format!("throughline {arguments}")), "{arguments}");
    }
    for arguments in [
        "search retry limit",
        "log --since 2d",
        "project --json",
        "once send -- echo sent",
        "rule add 'Name tests well.' --priority -1 --path=tests",
        "pause --help",
    ] {
        assert!(agent.may_run(&format!("throughline {arguments}")), "{arguments}");
    }
}
