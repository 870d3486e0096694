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
fn a_mistake_is_named_with_its_file_and_line() {
    let sandbox = Sandbox::new();
    sandbox.write("throughline.toml", "[rules]\n\nbudgit = 3\n");
    sandbox.run(&["rules"]).exits(1).says("throughline.toml:3: unknown field `budgit`");
}

#[test]
fn a_clock_that_cannot_be_read_is_refused() {
    let outcome = Sandbox::new().command(&["rules"]).env("THROUGHLINE_NOW", "noon").finish();
    outcome.exits(1).says("error: THROUGHLINE_NOW is `noon`").says("hint: give an RFC 3339 time");
}
