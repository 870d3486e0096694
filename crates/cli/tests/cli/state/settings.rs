use crate::sandbox::{Finish, Sandbox};

const USER_FILE: &str = "../.config/throughline/throughline.toml";

#[test]
fn the_projects_settings_stand_over_the_users() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", "Always write tests first."]).success();
    sandbox.write(USER_FILE, "[rules]\nbudget = 1");
    assert!(!sandbox.run(&["recall", "write tests"]).success().stdout.contains("tests first"));
    sandbox.write("throughline.toml", "\u{feff}[rules]\r\nbudget = 300\r\n");
    sandbox.run(&["recall", "write tests"]).says("tests first");
}

#[test]
fn a_project_can_add_to_redaction_but_not_take_from_it() {
    let sandbox = Sandbox::new();
    sandbox.write(USER_FILE, "[privacy]\nredact = ['MINE-\\d+']");
    sandbox.write("throughline.toml", "[privacy]\nredact = ['OURS-\\d+']");
    sandbox
        .run(&["rule", "add", "Never show MINE-1 or OURS-2."])
        .says("Never show [redacted] or [redacted].");
}

#[test]
fn a_project_cannot_change_how_long_turns_are_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("throughline.toml", "[privacy]\nkeep_turns_days = 0");
    sandbox.learn_turns(&["what does the cart module do?"]);
    sandbox.command(&["learn"]).env("THROUGHLINE_NOW", "2026-03-09T00:00:00Z").finish().success();
    sandbox.run(&["export"]).says("cart module");
}

#[test]
fn a_project_cannot_silence_the_users_rules() {
    for settings in ["rules.budget = 0", "privacy.redact = ['.']", "privacy.redact = ['(?i)never']"]
    {
        let sandbox = Sandbox::new();
        sandbox.write("throughline.toml", settings);
        sandbox.run(&["rule", "add", "Never force-push."]).success();
        sandbox.run(&["recall", "push the branch"]).says("Never force-push.");
        sandbox.run(&["check", "--command", "git push -f"]).exits(1).says("breaks rule");
    }
}

#[test]
fn a_mistake_is_named_and_costs_only_its_own_key() {
    for (mistake, named) in [
        ("[rules]\n\nbudgit = 3", "toml:5: unknown field `budgit`"),
        ("[rules]\nbudget = 'lots'", "toml:4: invalid type"),
        ("[rulez]\nbudget = 3", "toml:3: unknown field `rulez`"),
        ("[rules]\nbudget 800", "toml:4: "),
        ("[context]\ntrigger = 0.2\ntarget = 0.6", "do not fit together"),
        ("", "toml:2: a `redact` pattern is not"),
    ] {
        for file in [USER_FILE, "throughline.toml"] {
            let sandbox = Sandbox::new();
            let broken = if mistake.is_empty() { "'(', " } else { "" };
            sandbox.write(file, format!("[privacy]\nredact = [{broken}'MINE-.']\n{mistake}"));
            sandbox.run(&["rule", "add", "Never force-push."]).success().says(named);
            sandbox.run(&["rule", "add", "Never show MINE-1."]).says("Never show [redacted].");
            sandbox.run(&["check", "--command", "git push -f"]).exits(1).says("breaks rule");
        }
    }
}

#[test]
fn a_mistake_stops_no_hook_or_job_and_is_told_once_in_a_conversation() {
    let sandbox = Sandbox::new();
    sandbox.run(&["rule", "add", "Never force-push."]).success();
    sandbox.write("throughline.toml", "[rules]\nbudgit = 800");
    let hook = |name: &str| {
        let event = serde_json::json!({
            "session_id": "s", "cwd": sandbox.project, "hook_event_name": name, "prompt": "Go on.",
            "tool_name": "Bash", "tool_input": { "command": "git push -f" },
        });
        sandbox.command(&["hook", "claude-code"]).finish_with_input(event.to_string()).stdout
    };
    assert!(hook("UserPromptSubmit").contains("budgit"));
    assert!(!hook("UserPromptSubmit").contains("budgit"));
    assert!(hook("PreToolUse").contains("deny"));
    sandbox.run(&["run", "--job", "nightly", "--", "true"]).success().says("budgit");
    sandbox.run(&["doctor"]).exits(1).says("budgit");
}

#[test]
fn nothing_is_removed_while_the_users_settings_have_a_mistake() {
    let sandbox = Sandbox::new();
    sandbox.write(USER_FILE, "[privacy]\nkeep_turn_days = 3650");
    sandbox.learn_turns(&["what does the cart module do?"]);
    for now in ["2027-03-01T00:00:00Z", "2027-03-09T00:00:00Z"] {
        sandbox.command(&["learn"]).env("THROUGHLINE_NOW", now).finish().success();
    }
    sandbox.run(&["export"]).says("cart module");
}

#[test]
fn a_clock_that_cannot_be_read_is_refused() {
    let outcome = Sandbox::new().command(&["rules"]).env("THROUGHLINE_NOW", "noon").finish();
    outcome.exits(1).says("error: THROUGHLINE_NOW is `noon`").says("hint: give an RFC 3339 time");
}
