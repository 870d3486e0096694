//! Runs the files under `cases/`, each a list of `input => outcome` lines under `[headings]`.

use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use throughline_rules::{Edge, Registry, Status, Turn, index_keys, lookup_keys, parse_date};

use crate::support::{add, day, firm, task, tentative, turn, utc};

fn check(file: &str, holds: impl Fn(&str, &str, &str) -> Result<(), String>) {
    let (mut heading, mut failures) = ("", Vec::new());
    for line in file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        match line.split_once(" => ") {
            Some((input, outcome)) => {
                failures.extend(
                    holds(heading, input, outcome)
                        .err()
                        .map(|found| format!("{heading} {line}: {found}")),
                );
            }
            None => heading = line,
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

fn expect(found: String, wanted: &str) -> Result<(), String> {
    if found == wanted { Ok(()) } else { Err(found) }
}

#[test]
fn a_later_sentence_ends_a_rule_or_leaves_it() {
    check(include_str!("cases/changes.txt"), |heading, old, new| {
        let old = tentative(0, old, 0.8);
        let mut registry = Registry::new(vec![old.clone()]);
        // Rules are added outright, so that these cases do not depend on what capture finds.
        match heading {
            "[replaces]" | "[restates]" | "[doubts]" | "[missed]" | "[is another rule]" => {
                _ = add(&mut registry, 9, new);
            }
            _ => _ = registry.hear(&turn(9, new), &utc),
        }
        let after = &registry.rules()[0];
        let found = match (after.status, after.sources.len()) {
            (Status::Active, 1) if after.doubted.is_some() && heading == "[doubts]" => "doubted",
            (Status::Active, 1) => "stays",
            (Status::Active, _) => "restated",
            _ => "ends",
        };
        let wanted = match heading {
            "[replaces]" | "[withdraws]" => "ends",
            "[restates]" => "restated",
            "[doubts]" => "doubted",
            _ => "stays",
        };
        let is_found = lookup_keys(new, &[]).iter().any(|key| index_keys(&old).contains(key));
        expect(
            if is_found || found == "stays" { found } else { "not in the index" }.to_owned(),
            wanted,
        )
    });
}

/// What is known after a story. Its turns are numbered from 1.
fn told(story: &str) -> Registry {
    let mut registry = Registry::default();
    let mut said = (1_u8..).map(|number| number.to_string());
    for (week, conversation) in (0..).zip(story.replace('⏎', "\n").split(" >> ")) {
        for ((minute, text), id) in (0..).zip(conversation.split(" > ")).zip(&mut said) {
            let at = day(7 * week) + SignedDuration::from_mins(minute);
            registry.hear(&Turn { id, at, ..turn(week, text) }, &utc);
        }
    }
    registry
}

#[test]
fn doubt_ends_nothing() {
    check(include_str!("cases/doubts.txt"), |_, story, words| {
        let registry = told(story);
        let first = registry.rules().iter().find(|rule| rule.sources[0].turn == "1");
        match first.ok_or("no rule")? {
            rule if rule.status == Status::Active && rule.text.contains(words) => Ok(()),
            rule => Err(format!("{:?} {}", rule.status, rule.text)),
        }
    });
}

#[test]
fn only_the_turns_that_still_hold_are_delivered() {
    check(include_str!("cases/stories.txt"), |_, story, wanted| {
        let registry = told(story);
        let recall = registry.recall(&task(story, &["src/main.py"]));
        let sources = recall.delivered.iter().flat_map(|given| &given.rule.sources);
        let given: Vec<_> = sources.map(|source| source.turn.as_str()).collect();
        let is_met = |demand: &str| {
            let (sign, turns) = demand.split_at(1);
            turns.split('|').any(|turn| given.contains(&turn)) == (sign == "+")
        };
        if wanted.split(' ').all(is_met) { Ok(()) } else { Err(given.join(" ")) }
    });
}

#[test]
fn scope_is_read_from_the_wording() {
    check(include_str!("cases/scopes.txt"), |_, text, scope| {
        expect(firm(0, text).scope.to_string(), scope)
    });
}

#[test]
fn dates_are_read_from_the_wording_and_from_flags() {
    let date = |moment: Option<Timestamp>| {
        moment.map_or("none".to_owned(), |at| at.strftime("%F").to_string())
    };
    check(include_str!("cases/dates.txt"), |heading, text, wanted| {
        let found = match heading {
            "[expires]" => firm(0, text).expires,
            "[starts]" => firm(0, text).starts,
            _ => parse_date(text, Edge::End, day(0), &utc).ok(),
        };
        expect(date(found), wanted)
    });
}

#[test]
fn a_day_ends_at_the_users_own_midnight() {
    let seoul = || TimeZone::fixed(Offset::constant(9));
    let end = parse_date("friday", Edge::End, day(0), &seoul).unwrap();
    assert_eq!(end.to_string(), "2026-03-06T15:00:00Z");
}

#[test]
fn the_time_zone_is_not_loaded_unless_a_day_is_named() {
    let mut registry = Registry::default();
    let changes =
        registry.hear(&turn(0, "Always keep logs for 30 days."), &|| panic!("no day is named"));
    assert_eq!(changes.len(), 1);
}
