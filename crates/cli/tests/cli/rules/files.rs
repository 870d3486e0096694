use super::{NO_IDS, texts};
use crate::sandbox::Sandbox;

#[test]
fn edits_and_deletions_are_followed_without_being_asked() {
    let sandbox = Sandbox::new();
    let file =
        sandbox.write("AGENTS.md", "# Rules\n\n- Always use npm.\n- Never commit build output.\n");
    assert_eq!(sandbox.rule_texts(), ["Always use npm.", "Never commit build output."]);
    let kept = sandbox.id_of("build output");
    sandbox.write("AGENTS.md", "- Never commit build output.\n");
    assert_eq!(
        texts(&sandbox.json(&["recall", "commit with npm", "--json"])["rules"]),
        ["Never commit build output."]
    );
    assert_eq!(sandbox.id_of("build output"), kept);
    assert_eq!(sandbox.rule_with("build output")["sources"][0]["turn"], "AGENTS.md:1");
    fs_err::remove_file(file).unwrap();
    assert!(sandbox.rule_texts().is_empty());
}

#[test]
fn a_folder_and_frontmatter_give_the_scope() {
    let sandbox = Sandbox::new();
    sandbox.write("api/CLAUDE.md", format!("- {NO_IDS}\n"));
    sandbox.write(
        ".cursor/rules/web.mdc",
        "---\nglobs: web/**/*.tsx\n---\n- Never use inline styles.\n",
    );
    let recalled =
        |path| texts(&sandbox.json(&["recall", "tidy up", "--path", path, "--json"])["rules"]);
    assert_eq!(recalled("api/users.py"), [NO_IDS]);
    assert_eq!(recalled("web/ui/App.tsx"), ["Never use inline styles."]);
}

#[test]
fn imports_are_followed_but_never_out_of_the_checkout() {
    let sandbox = Sandbox::new();
    let outside = sandbox.write("../private.md", "- Always read the private notes.\n");
    std::os::unix::fs::symlink(&outside, sandbox.project.join("link.md")).unwrap();
    std::os::unix::fs::symlink(&outside, sandbox.project.join("GEMINI.md")).unwrap();
    sandbox.write("CLAUDE.md", "@docs/style.md\n@../private.md\n@link.md\n");
    sandbox.write("docs/style.md", "@../CLAUDE.md\n\n- Never use tabs.\n");
    assert_eq!(sandbox.rule_texts(), ["Never use tabs."]);
    sandbox.write("docs/style.md", "- Never use semicolons.\n");
    assert_eq!(sandbox.rule_texts(), ["Never use semicolons."]);
}

#[test]
fn a_file_never_supersedes_a_personal_rule() {
    let sandbox = Sandbox::new();
    sandbox.learn_turns(&["Always use pnpm."]);
    sandbox.write("AGENTS.md", "- Use npm from now on, not pnpm.\n");
    assert_eq!(sandbox.rule_with("Always use pnpm")["status"], "active");
}

#[test]
fn one_text_under_two_names_is_one_rule() {
    let sandbox = Sandbox::new();
    for name in ["AGENTS.md", "CLAUDE.md"] {
        sandbox.write(name, format!("\u{feff}- {NO_IDS}\r\n"));
    }
    assert_eq!(sandbox.rule_texts(), [NO_IDS]);
}

#[test]
fn a_file_rule_is_edited_in_its_file() {
    let sandbox = Sandbox::new();
    sandbox.write("AGENTS.md", format!("- {NO_IDS}\n"));
    let id = sandbox.id_of("IDs");
    sandbox.run(&["rule", "edit", &id, "Anything goes."]).exits(1).says("stands in AGENTS.md");
    sandbox.run(&["rule", "forget", &id, "--yes"]).exits(1).says("stands in AGENTS.md");
    assert_eq!(sandbox.rule_texts(), [NO_IDS]);
}

#[test]
fn a_byte_that_is_not_utf_8_stops_nothing_and_is_never_written_over() {
    let sandbox = Sandbox::new();
    let saved = b"- Never force-push.\n- Don\x92t use sudo.\n- Always write caf\xe9 in full.\n";
    sandbox.write("CLAUDE.md", saved);
    sandbox.run(&["rules"]).success().says("in full");
    sandbox.run(&["status"]).success();
    sandbox.run(&["run", "--job", "nightly", "--", "true"]).success();
    for command in ["git push -f", "sudo ls"] {
        sandbox.run(&["check", "--command", command]).exits(1).says("breaks rule");
    }
    let id = sandbox.json(&["rule", "add", "Always write tests first.", "--json"])["id"].take();
    sandbox.run(&["rule", "promote", id.as_str().unwrap(), "--yes"]).exits(1).says("CLAUDE.md:2");
    assert_eq!(fs_err::read(sandbox.project.join("CLAUDE.md")).unwrap(), saved);
}
