//! Instruction files as their authors mean them, and rules that are at odds.

use serde_json::Value;

use super::{Agent, add, notice};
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
        ("- Package manager: npm", true),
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
fn a_nearer_file_may_set_a_whole_rule_aside() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "Use pnpm, not npm.\n");
    sandbox.write("legacy/AGENTS.md", "The pnpm rule does not apply here.\n");
    assert_eq!(may_run(&sandbox, ["cd legacy && npm ci", "npm ci"]), [true, false]);
}

#[test]
fn of_two_opposite_rules_one_wins_and_the_pair_waits_for_review() {
    let sandbox = Sandbox::new();
    add(&sandbox, &["Use pnpm, not npm."]);
    sandbox.write("AGENTS.md", "Use npm, not pnpm.\n");
    let agent = Agent::new(&sandbox).at("2026-03-03T00:00:00Z");
    let heard = agent.hears("Add zod to the dependencies.");
    assert!(notice(&heard).contains("\"Use npm, not pnpm.\" has its way"), "{heard}");
    assert!(!heard["hookSpecificOutput"].to_string().contains("Use pnpm"), "{heard}");
    assert!(agent.may_run("npm ci") && !agent.may_run("pnpm i"));
    assert_eq!(enforcement(&sandbox, "Use pnpm, not npm."), "overridden");
    let queue = sandbox.json(&["review", "--json"]).to_string();
    assert!(
        queue.contains("Use pnpm, not npm.") && queue.contains("Use npm, not pnpm."),
        "{queue}"
    );
    assert_eq!(sandbox.json(&["review", "--json"])[0]["newer"]["text"], "Use npm, not pnpm.");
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
    assert!(brief.contains("overrode the check of"), "{brief}");
    assert_eq!(may_run(&sandbox, ["bun i", "npm ci"]), [true, false]);
}

#[test]
fn a_remark_that_only_names_a_banned_thing_ends_no_ban() {
    for (ban, remark, call) in [
        ("Never run `terraform apply`.", "run terraform apply when I say go", "terraform apply"),
        ("Never run `terraform apply`.", "always run terraform plan first", "terraform apply"),
        ("Never force push.", "always tell me when a force push is needed", "git push -f"),
        ("Use pnpm, never npm.", "from now on publish with npm publish", "npm i"),
    ] {
        let (team, own) = (Sandbox::new(), Sandbox::new());
        team.write("AGENTS.md", ban);
        add(&own, &[ban]);
        for sandbox in [team, own] {
            Agent::new(&sandbox).hears(remark);
            assert!(!Agent::new(&sandbox).with("session_id", "two").may_run(call), "{remark}");
        }
    }
}

#[test]
fn a_doubtful_remark_lifts_no_ban_that_another_conversation_has_just_stated() {
    let sandbox = Sandbox::new();
    Agent::new(&sandbox).hears("Never force push.");
    let other = Agent::new(&sandbox).with("session_id", "two").without_dialog();
    other.hears("always tell me when a force push is needed");
    assert!(!other.may_run("git push -f"));
}

#[test]
fn a_nested_file_that_cannot_be_read_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.write("web/AGENTS.md", "N\0o\0");
    let agent = Agent::new(&sandbox);
    let input = serde_json::json!({ "file_path": sandbox.write("web/a.js", "") });
    let read = serde_json::json!({ "tool_name": "Read", "tool_input": input, "tool_response": {} });
    let answers = [agent.hook("PostToolUse", read), agent.hears("Go on.")];
    assert!(answers.iter().any(|it| notice(it).contains("web/AGENTS.md")), "{answers:?}");
}

#[test]
fn a_permission_narrows_a_line_whenever_that_was_first_read() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "Never run `terraform apply` or `terraform destroy`.\n");
    assert!(!Agent::new(&sandbox).at("2026-03-03T00:00:00Z").may_run("terraform apply"));
    let heard = Agent::new(&sandbox).hears("terraform apply is allowed from now on");
    assert!(notice(&heard).contains("narrowed the check of"), "{heard}");
    let later = Agent::new(&sandbox).with("session_id", "two");
    assert!(later.may_run("terraform apply") && !later.may_run("terraform destroy"));
}

#[test]
fn an_exception_holds_where_it_says_and_the_ban_elsewhere() {
    let sandbox = Sandbox::new();
    let rules = "Never use npm.\nThis does not apply to `legacy/`.\n\n- Never use yarn.\n  \
        - Use `yarn publish` for releases.\n- Starting 2031-01-01, never use curl.\n";
    sandbox.write("AGENTS.md", rules);
    let calls = ["npm i", "cd legacy && npm i", "yarn add a", "yarn publish", "curl a"];
    assert_eq!(may_run(&sandbox, calls), [false, true, false, true, true]);
}

#[test]
fn a_hosts_own_files_are_found_in_any_folder_and_an_empty_override_hides_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", "Never use curl.\n");
    sandbox.write("AGENTS.override.md", "\n");
    sandbox.write("web/.claude/rules/a.md", "Never use npm.\n");
    sandbox.write("api/.claude/CLAUDE.md", "Never use pip.\n");
    assert_eq!(may_run(&sandbox, ["curl a", "cd web && npm i", "cd api && pip list"]), [false; 3]);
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
        (&["JS: always pnpm, never bun."], "bun add a", "blocks"),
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
    sandbox.run(&["pause"]).success();
    assert_eq!(enforcement(&sandbox, cases[0].0[0]), "paused");
}
