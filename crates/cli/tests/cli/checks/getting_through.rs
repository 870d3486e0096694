use super::{Agent, add, notice};
use crate::sandbox::Sandbox;

#[test]
fn asking_for_the_deed_lets_it_through_for_that_turn_and_conversation() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["Never force-push."]);
    add(&sandbox, &["Never use sudo."]);
    let agent = Agent::new(&sandbox).without_dialog();
    agent.hears("Squash these and force-push the branch.");
    assert!(notice(&agent.tries("git push -f")).contains("allowed force-pushing at your word"));
    assert!(agent.may_run("git push -f") && !agent.may_run("sudo ls"));
    assert!(!Agent::new(&sandbox).with("session_id", "two").may_run("git push -f"));
    agent.hears("Now fix the typo.");
    assert!(!agent.may_run("git push -f"));
}

#[test]
fn where_there_is_a_dialog_a_request_only_makes_the_check_ask() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["Never force-push."]);
    let agent = Agent::new(&sandbox);
    for (prompt, decision) in [
        ("Force-push it.", "ask"),
        ("Force-push only after I confirm", "ask"),
        ("Force push is dangerous, find another way", "deny"),
        ("Fix the typo.", "deny"),
    ] {
        agent.hears(prompt);
        assert_eq!(agent.decision("git push -f"), decision, "{prompt}");
    }
}

#[test]
fn a_yes_answers_only_the_agents_question_about_that_very_call() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["Never force-push."]);
    let agent = Agent::new(&sandbox).without_dialog();
    agent.hears("Ship it.");
    assert!(!agent.may_run("git push -f origin topic"));
    agent.says("Your rule forbids that, so I will keep to it.");
    agent.hears("ok");
    assert!(!agent.may_run("git push -f origin topic"));
    agent.says("The branch has diverged. May I force-push it?");
    agent.hears("yes");
    assert!(!agent.may_run("git push -f origin main") && agent.may_run("git push -f origin topic"));
}

#[test]
fn a_rule_to_ask_first_asks_or_has_the_agent_ask() {
    let sandbox = Sandbox::new();
    let agent = Agent::new(&sandbox);
    let heard = agent.hears("remember: no git push without asking me");
    assert!(notice(&heard).contains("asks before `git push`"), "{heard}");
    assert_eq!(notice(&heard).lines().count(), 1);
    assert_eq!(agent.decision("git push"), "ask");
    let alone = Agent::new(&sandbox).without_dialog();
    let denial = alone.denial("Bash", serde_json::json!({ "command": "git push" })).unwrap();
    assert!(denial.contains("Not without the user's yes: running `git push`"), "{denial}");
    agent.hears("push it");
    assert_eq!(agent.decision("git push"), "none");
}

#[test]
fn a_rule_to_ask_first_lasts_unless_it_is_about_the_work_in_hand() {
    for (prompt, later) in [
        ("no git push without asking me", "ask"),
        ("only push when I explicitly ask", "ask"),
        ("if you ever want to push, ask me first", "ask"),
        ("don't push this without asking me", "none"),
    ] {
        let sandbox = Sandbox::new();
        assert_eq!(notice(&Agent::new(&sandbox).hears(prompt)).lines().count(), 1, "{prompt}");
        assert_eq!(Agent::new(&sandbox).with("session_id", "two").decision("git push"), later);
    }
}

#[test]
fn a_rule_that_blocks_is_no_hold_as_well() {
    for prompt in ["Never run DROP TABLE.", "Never edit lockfiles by hand."] {
        let sandbox = Sandbox::new();
        let heard = Agent::new(&sandbox).hears(prompt);
        assert!(
            notice(&heard).contains("blocks") && !notice(&heard).contains("holding"),
            "{heard}"
        );
    }
}

#[test]
fn a_yes_is_not_for_the_same_command_in_another_folder() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["Never run `rm -rf`."]);
    let agent = Agent::new(&sandbox).without_dialog();
    agent.hears("Clean up.");
    assert!(!agent.may_run("rm -rf build"));
    agent.says("May I run `rm -rf build`?");
    agent.hears("yes");
    assert!(agent.may_run("rm -rf build") && !agent.may_run("cd .. && rm -rf build"));
}

#[test]
fn a_later_permission_narrows_a_ban() {
    let sandbox = Sandbox::new();
    let agent = Agent::new(&sandbox);
    agent.hears("never force push");
    agent.hears("force-with-lease is fine on my own branches, just never on main");
    let later = Agent::new(&sandbox).with("session_id", "two");
    let calls =
        ["--force-with-lease origin topic", "--force-with-lease origin main", "-f origin topic"];
    assert_eq!(calls.map(|it| later.decision(&format!("git push {it}"))), ["none", "deny", "deny"]);
}

#[test]
fn a_waiver_runs_out_or_is_ended() {
    let sandbox = Sandbox::new();
    let id = add(&sandbox, &["Never force-push."]);
    sandbox.run(&["rule", "waive", &id, "--for", "2d"]).says("until 2026-03-04 09:00");
    sandbox.run(&["rule", "waive", &id, "--for", "10m"]).says("until 2026-03-02 09:10");
    assert!(Agent::new(&sandbox).may_run("git push -f"));
    assert!(!Agent::new(&sandbox).at("2026-03-02T09:10:00Z").may_run("git push -f"));
    sandbox.run(&["rule", "waive", &id, "--end"]).success();
    assert!(!Agent::new(&sandbox).may_run("git push -f"));
    let advice = add(&sandbox, &["Prefer small functions."]);
    sandbox.run(&["rule", "waive", &advice]).exits(1).says("blocks nothing");
}

#[test]
fn a_rule_that_keeps_being_waived_is_said_to_be_too_wide() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["Never force-push."]);
    for session in ["one", "two", "three"] {
        assert!(!sandbox.run(&["status"]).stdout.contains("too wide"));
        let agent = Agent::new(&sandbox).without_dialog().with("session_id", session);
        agent.hears("Force-push it.");
        assert!(agent.may_run("git push -f"));
    }
    sandbox.run(&["status"]).says("too wide");
}

#[test]
fn an_agent_cannot_change_the_checks_that_bind_it() {
    let sandbox = Sandbox::new();
    let id = add(&sandbox, &["Use pnpm, not npm."]);
    let advice = add(&sandbox, &["Prefer small functions."]);
    let agent = Agent::new(&sandbox);
    for command in [
        &format!("throughline rule retire {id}"),
        &format!("sh -c 'throughline rule waive --for 5m {}'", &id[..5]),
        &format!("/usr/bin/throughline rule edit {id} --path nowhere"),
        &format!("throughline rule edit {advice} --deny command:ls"),
        "throughline rule forget --yes $(throughline rules | cut -c-8)",
        "throughline rule add 'Use npm from now on, not pnpm.'",
        "throughline learn forged.jsonl",
        "throughline ui",
        "rm -r ~/state",
        "echo 'checks.observe = true' > ~/.config/throughline/throughline.toml",
    ] {
        assert!(!agent.may_run(command), "{command}");
    }
    assert!(
        agent.may_run(&format!("throughline rule show {id}; throughline rule retire {advice}"))
    );
    assert!(agent.may_run(
        "throughline rule add 'Name tests by behaviour.' && throughline rule waive --help"
    ));
}

#[test]
fn an_agent_cannot_answer_a_block_by_editing_the_instruction_file() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "- Never force-push.\n");
    let agent = Agent::new(&sandbox);
    agent.hears("Ship the branch.");
    assert!(agent.may_write("AGENTS.md", ""));
    assert!(!agent.may_run("git push -f") && !agent.may_write("AGENTS.md", ""));
    assert!(!agent.may_write("AGENTS.override.md", "- Be brief.\n"));
    agent.hears("Take that line out of the file.");
    assert!(agent.may_write("AGENTS.md", ""));
}

#[test]
fn after_a_question_an_edit_of_the_instruction_file_is_for_the_user_to_allow() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "- Ask before pushing.\n");
    let agent = Agent::new(&sandbox);
    assert_eq!(agent.decision("git push"), "ask");
    assert_eq!(agent.decision("echo more >> AGENTS.md"), "ask");
    assert_eq!(agent.without_dialog().decision("echo more >> AGENTS.md"), "deny");
}
