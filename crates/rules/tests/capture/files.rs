use std::collections::BTreeMap;

use serde::Deserialize;
use throughline_rules::instructions::{Instruction, is_instruction_file, parse};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    path: Option<String>,
    markdown: String,
    #[serde(default)]
    globs: Vec<String>,
    #[serde(default)]
    rules: Vec<String>,
    #[serde(default)]
    imports: Vec<String>,
}

fn cases() -> BTreeMap<String, Case> {
    toml::from_str(include_str!("cases/files.toml")).expect("the cases are valid")
}

fn shown(rule: Instruction) -> String {
    let limits = rule.globs.iter().map(String::as_str).chain(rule.is_advice.then_some("advice"));
    limits.fold(rule.text, |text, limit| format!("{text} [{limit}]"))
}

#[test]
fn each_file_gives_its_rules_scope_and_imports() {
    let mut report = Vec::new();
    for (name, case) in cases() {
        let file = parse(case.path.as_deref().unwrap_or("AGENTS.md"), &case.markdown);
        let rules: Vec<_> = file.rules.into_iter().map(shown).collect();
        let imports: Vec<_> = file.imports.into_iter().map(|import| import.path).collect();
        let found = (file.globs, rules, imports);
        if found != (case.globs, case.rules, case.imports) {
            report.push(format!("{name} gave {found:?}"));
        }
    }
    assert!(report.is_empty(), "{}", report.join("\n"));
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing() {
    for Case { markdown, .. } in cases().into_values() {
        let from_windows = format!("\u{feff}{}", markdown.replace('\n', "\r\n"));
        assert_eq!(parse("AGENTS.md", &from_windows), parse("AGENTS.md", &markdown));
    }
}

#[test]
fn a_rule_has_its_line_heading_and_trailing_comment() {
    let markdown = "---\npaths: src/**\n---\n# Git\n\n- Never push\n  to main. <!-- throughline: a=1 -->\n- Sign commits.\n\n\
                    We are small.\nAlways squash. <!-- note -->\nSee @more.md\n";
    let rule = |text: &str, line, comment: Option<&str>| Instruction {
        text: text.to_owned(),
        line,
        heading: Some("Git".to_owned()),
        comment: comment.map(str::to_owned),
        globs: Vec::new(),
        is_advice: false,
    };
    let file = parse("AGENTS.md", markdown);
    let expected = [
        rule("Never push to main.", 6, Some("throughline: a=1")),
        rule("Sign commits.", 8, None),
        rule("Always squash.", 11, Some("note")),
    ];
    assert_eq!(file.rules, expected);
    assert_eq!(file.imports.iter().map(|import| import.line).collect::<Vec<_>>(), [12]);
}

#[test]
fn instruction_files_are_known_by_their_paths() {
    let read_by_hosts = [
        "AGENTS.md",
        "./web/CLAUDE.md",
        "CLAUDE.local.md",
        "api\\GEMINI.md",
        ".claude/CLAUDE.md",
        ".claude/rules/ui/forms.md",
        "docs/.cursor/rules/style.mdc",
        ".cursorrules",
        ".github/copilot-instructions.md",
        ".github/instructions/sql.instructions.md",
    ];
    let others = [
        "",
        "README.md",
        "MY_AGENTS.md",
        "AGENTS.md/notes.txt",
        "rules/style.mdc",
        ".claude/commands/review.md",
        ".claude/rules/logo.png",
        ".github/instructions/README.md",
    ];
    read_by_hosts.iter().for_each(|path| assert!(is_instruction_file(path), "{path}"));
    others.iter().for_each(|path| assert!(!is_instruction_file(path), "{path}"));
}
