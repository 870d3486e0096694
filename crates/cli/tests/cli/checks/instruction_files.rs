//! Instruction files as their authors mean them, and rules that are at odds.

use serde_json::Value;

use super::{Agent, add};
use crate::sandbox::Sandbox;

fn may_run<const N: usize>(sandbox: &Sandbox, commands: [&str; N]) -> [bool; N] {
    commands.map(|command| Agent::new(sandbox).may_run(command))
}

fn enforcement(sandbox: &Sandbox, text: &str) -> Value {
    let rules = sandbox.json(&["rules", "--json"]);
    rules.as_array().unwrap().iter().find(|rule| rule["text"] == text).unwrap()["enforcement"]
        .clone()
}

#[test]
fn the_nearer_file_wins() {
    for (nearer, pnpm) in [
        ("Use npm, not pnpm.", false),
        ("npm is fine here.", true),
        ("This package uses npm.", true),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("AGENTS.md", "Use pnpm, not npm or yarn.\n");
        sandbox.write("legacy/AGENTS.md", nearer);
        let calls =
            ["cd legacy && npm ci", "cd legacy && pnpm i", "cd legacy && yarn", "npm ci", "pnpm i"];
        assert_eq!(may_run(&sandbox, calls), [true, pnpm, false, false, true], "{nearer}");
    }
}

#[test]
fn of_two_opposite_rules_one_wins_and_the_pair_waits_for_review() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["Use pnpm, not npm."]);
    sandbox.write("AGENTS.md", "Use npm, not pnpm.\n");
    let agent = Agent::new(&sandbox).at("2026-03-03T00:00:00Z");
    assert!(agent.may_run("npm ci") && !agent.may_run("pnpm i"));
    assert_eq!(enforcement(&sandbox, "Use pnpm, not npm."), "overridden");
    let queue = sandbox.json(&["review", "--json"]).to_string();
    assert!(
        queue.contains("Use pnpm, not npm.") && queue.contains("Use npm, not pnpm."),
        "{queue}"
    );
}

#[test]
fn a_check_whose_way_through_is_forbidden_asks() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "- Run `npm test` before committing.\n- Never use npm.\n");
    assert_eq!(Agent::new(&sandbox).decision("git commit -m x"), "ask");
}

#[test]
fn a_remark_lifts_only_what_it_speaks_for() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "- Use pnpm, never npm or bun.\n");
    let brief = Agent::new(&sandbox).hears("From now on use bun instead of pnpm.").to_string();
    assert!(
        brief.contains("The rest of each still does") && !brief.contains("Stop following"),
        "{brief}"
    );
    assert_eq!(may_run(&sandbox, ["bun i", "npm ci"]), [true, false]);
}

#[test]
fn sections_frontmatter_and_overrides_say_where_a_line_holds() {
    let sandbox = Sandbox::new();
    let sections = "# Shop\n\n## Frontend (`web/`)\n\n- Never use npm.\n- Never edit src/gen/.\n\n## On Windows\n\n- Never use sudo.\n";
    sandbox.write("AGENTS.override.md", sections);
    sandbox.write("AGENTS.md", "Never use curl.\n");
    sandbox.write(
        ".cursor/rules/a.mdc",
        "---\nglobs: src/**,!src/old/**\n---\nNever use `console.log`.\n",
    );
    let calls =
        ["cd web && npm ci", "rm web/src/gen/a", "npm ci", "rm src/gen/a", "sudo ls", "curl a"];
    assert_eq!(may_run(&sandbox, calls), [false, false, true, true, true, true]);
    let may_log = |path| Agent::new(&sandbox).may_write(path, "console.log(1)");
    assert_eq!(["src/a.ts", "src/old/a.ts"].map(may_log), [false, true]);
}

#[test]
fn a_local_file_for_claude_code_does_not_hide_the_teams_rules() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "- Never force-push.\n");
    sandbox.write("CLAUDE.local.md", "My sandbox is on port 4000.\n");
    assert!(
        Agent::new(&sandbox).hears("Push the branch.").to_string().contains("Never force-push.")
    );
}

#[test]
fn what_is_called_enforced_blocks_now() {
    let sandbox = Sandbox::new();
    let cases = [
        (&["Python: use `uv run`, never bare pip."][..], "pip install a", "blocks"),
        (&["Never run `terraform apply`, it takes down production."], "terraform apply", "blocks"),
        (&["Never use sudo.", "--starts", "2026-04-01"], "sudo ls", "not-started"),
        (&["Never use yarn.", "--branch", "release"], "yarn", "elsewhere"),
        (&["Never use curl.", "--env", "staging"], "curl a", "reminds"),
    ];
    for (rule, command, state) in cases {
        add(&sandbox, rule);
        assert_eq!(enforcement(&sandbox, rule[0]), state, "{rule:?}");
        assert_eq!(may_run(&sandbox, [command]), [state != "blocks"], "{rule:?}");
    }
    let id = add(&sandbox, &["Never force-push."]);
    sandbox.run(&["rule", "waive", &id]).success();
    sandbox.run(&["rules"]).says("waived         Never force-push.");
}
