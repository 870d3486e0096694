//! Lines of a host's notes, against rules that have ended.

use throughline_rules::Registry;

use crate::support::{add, add_with, day};

fn changed(old: &str, new: Option<&str>) -> Registry {
    let mut registry = Registry::default();
    let old = add(&mut registry, 0, old).id;
    match new {
        Some(new) => drop(add_with(&mut registry, 1, new, |rule| rule.replaces = Some(old))),
        None => drop(registry.retire(&old, day(1)).unwrap()),
    }
    registry
}

#[test]
fn a_line_is_an_echo_only_if_it_takes_the_ended_rules_side() {
    let cases: [(_, _, &[_], &[_]); 6] = [
        (
            "Always use npm for this project.",
            Some("Use pnpm from now on, not npm."),
            &["- User prefers npm for installing packages", "Run `npm install` before building."],
            &["The project moved from npm to pnpm.", "Never use npm.", "Use pnpm.", "Likes tea."],
        ),
        (
            "Keep lines under 80 characters.",
            Some("Keep lines under 120 characters."),
            &["Line length: at most 80 characters"],
            &["Lines may have 120 characters.", "Keep lines short.", "The server is on port 80."],
        ),
        (
            "Indent with tabs.",
            Some("Indent with spaces."),
            &["- The user wants tabs for indentation."],
            &["The user wants spaces, not tabs."],
        ),
        (
            "Write commit messages in French.",
            Some("Write commit messages in English."),
            &["Commit messages should be in French."],
            &["Commit messages are in English.", "Keep commit messages short."],
        ),
        (
            "Never deploy on Fridays.",
            None,
            &["- Do not deploy on Fridays"],
            &["Deploying on Fridays is fine.", "Never deploy without a review."],
        ),
        (
            "Send the weekly report to Helen.",
            Some("Send the weekly report to Omar."),
            &["Weekly report goes to Helen."],
            &["Weekly report goes to Omar.", "Helen owns the billing service."],
        ),
    ];
    let mut wrong: Vec<&str> = Vec::new();
    for (old, new, echoes, others) in cases {
        let registry = changed(old, new);
        wrong.extend(echoes.iter().filter(|line| registry.echoes(line).is_empty()));
        wrong.extend(others.iter().filter(|line| !registry.echoes(line).is_empty()));
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn an_echo_names_its_line_and_the_rule_that_holds() {
    let registry = changed("Always use npm.", Some("Use pnpm from now on."));
    let [echo] = registry.echoes("# Notes\n\nUses npm.\n")[..] else { panic!("not one echo") };
    assert_eq!((echo.line, &*echo.successor.unwrap().text), (3, "Use pnpm from now on."));
}
