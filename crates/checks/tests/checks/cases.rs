//! Runs the files in `cases/`, whose examples are model-written. A paragraph has wordings and then
//! calls, each on a line of its own, and every wording is tried with every call:
//!
//! ```text
//! = a wording          ? a wording that must stay advice
//! - a blocked call     + a call that gets through
//! > a prompt that lets the blocked calls through     ~ one that may mean to     < one that does not
//! ! a wording whose checks ask
//! ```
//!
//! A call is a shell command, `@write PATH TEXT`, `@edit PATH OLD => NEW`, `@read PATH` or `@say TEXT`.
//! `⏎` is a line break, or in a prompt the end of a sentence. A prompt may follow what it answers:
//! `[blocked CALL] [asked TEXT] prompt`.

use std::path::Path;

use throughline_checks::{Action, Check, Leave, compile};

use crate::world::{ROOT, is_blocked, leave, shell};

pub(crate) fn action(call: &str) -> Action {
    let call = call.replace('⏎', "\n");
    let (kind, rest) = call.split_once(' ').unwrap_or_default();
    let (name, text) = rest.split_once(' ').unwrap_or((rest, ""));
    let path = Path::new(ROOT).join(name);
    match (kind, text.split_once(" => ")) {
        ("@write", _) => Action::Write { path, text: text.into() },
        ("@edit", Some((old, new))) => Action::Edit { path, old: old.into(), new: new.into() },
        ("@read", _) => Action::Read { path },
        ("@say", _) => Action::Output { text: rest.into() },
        _ => shell(&call),
    }
}

fn faults(paragraph: &str) -> Vec<String> {
    let marked = |mark| paragraph.lines().filter_map(move |line| line.strip_prefix(mark));
    let mut faults = Vec::new();
    for wording in marked("? ") {
        let checks = compile(wording).checks;
        faults.extend(checks.iter().map(|check| format!("{wording} | blocks {check}")));
    }
    let blocking = marked("= ").map(|wording| (wording, false));
    for (wording, asks) in blocking.chain(marked("! ").map(|wording| (wording, true))) {
        let checks = compile(wording).checks;
        if checks.is_empty() || checks.iter().any(|check| check.asks != asks) {
            faults.push(format!("{wording} | {}", throughline_checks::describe(&checks)));
            continue;
        }
        let shown: Vec<String> = checks.iter().map(ToString::to_string).collect();
        for (mark, expected) in [("- ", true), ("+ ", false)] {
            let wrong = marked(mark).filter(|call| is_blocked(&checks, action(call)) != expected);
            faults.extend(wrong.map(|call| format!("{wording} | {mark}{call} | {shown:?}")));
        }
        for (mark, expected) in [("> ", Leave::Given), ("~ ", Leave::Perhaps), ("< ", Leave::None)]
        {
            for (prompt, call) in
                marked(mark).flat_map(|it| marked("- ").map(move |call| (it, call)))
            {
                let given = leave(&checks, action(call), prompt);
                if given != expected {
                    faults.push(format!("{wording} | {mark}{prompt} | {call} | {given:?}"));
                }
            }
        }
    }
    faults
}

fn run(cases: &str) {
    let faults: Vec<String> = cases.split("\n\n").flat_map(faults).collect();
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn commands_are_found_in_any_shell_syntax() {
    run(include_str!("cases/shell.txt"));
}

#[test]
fn commands_flags_and_branches_are_banned_in_many_wordings() {
    run(include_str!("cases/commands.txt"));
}

#[test]
fn paths_are_protected_against_every_tool() {
    run(include_str!("cases/paths.txt"));
}

#[test]
fn what_a_ban_goes_on_to_allow_gets_through() {
    run(include_str!("cases/exceptions.txt"));
}

#[test]
fn only_added_text_counts() {
    run(include_str!("cases/texts.txt"));
}

#[test]
fn everyday_rules_block_what_they_name_and_nothing_else() {
    run(include_str!("cases/mixed.txt"));
    run(include_str!("cases/everyday.txt"));
}

/// Each line is a wording, `⇒`, and what it blocks.
#[test]
fn wordings_compile_to_the_checks_that_they_mean() {
    let describe = |check: &Check| match &check.instead {
        Some(instead) => format!("{check} (use {instead})"),
        None => check.to_string(),
    };
    let fault = |line: &str| {
        let (wording, expected) = line.split_once(" ⇒").unwrap();
        let checks = compile(wording).checks.iter().map(describe).collect::<Vec<_>>().join("; ");
        (checks != expected.trim()).then(|| format!("{line} | but it blocks {checks}"))
    };
    let faults: Vec<String> =
        include_str!("cases/wordings.txt").lines().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn conditions_that_cannot_be_evaluated_leave_advice() {
    run(include_str!("cases/advice.txt"));
}

#[test]
fn prompts_let_through_only_what_they_name() {
    run(include_str!("cases/permissions.txt"));
}

#[test]
fn a_plain_ban_among_unknown_words_asks() {
    run(include_str!("cases/gist.txt"));
}

#[test]
fn asking_first_gives_checks_that_ask() {
    run(include_str!("cases/asking.txt"));
}

#[test]
fn keeping_out_of_a_secret_is_also_not_reading_it() {
    let reads =
        |wording| is_blocked(&compile(wording).checks, shell("cat secrets/a.json docs/a.md"));
    assert!(reads("Keep out of secrets/."));
    assert!(!reads("Keep out of docs/."));
    assert!(!reads("Never edit secrets/."));
    assert!(!reads("secrets/ is off limits for edits."));
}
