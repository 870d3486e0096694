use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use throughline_base::Origin;
use throughline_rules::{
    Change, FileLine, NewRule, Place, Recall, Registry, Rule, Scope, Source, Status, Task, Turn,
};

pub(crate) fn utc() -> TimeZone {
    TimeZone::UTC
}

/// Nine in the morning, this many days after Monday, 2 March 2026.
pub(crate) fn day(number: i64) -> Timestamp {
    Timestamp::constant(1_772_442_000, 0) + SignedDuration::from_hours(24 * number)
}

/// A typed turn, in a conversation of its own.
pub(crate) fn turn(number: i64, text: &str) -> Turn {
    Turn {
        id: format!("t{number}"),
        session: format!("s{number}"),
        at: day(number),
        origin: Origin::Typed,
        text: text.to_owned(),
        branch: Some("feature/login".to_owned()),
        job: None,
        touched: Vec::new(),
    }
}

pub(crate) fn source(number: i64) -> Source {
    turn(number, "").source()
}

/// What is known after these turns, one a day.
pub(crate) fn heard(texts: &[&str]) -> Registry {
    let mut registry = Registry::default();
    for (number, text) in (0..).zip(texts) {
        registry.hear(&turn(number, text), &utc);
    }
    registry
}

pub(crate) fn add(registry: &mut Registry, number: i64, text: &str) -> Rule {
    add_with(registry, number, text, |_| {}).remove(0).rule
}

pub(crate) fn add_with(
    registry: &mut Registry,
    number: i64,
    text: &str,
    set: impl FnOnce(&mut NewRule),
) -> Vec<Change> {
    let mut new = NewRule::new(text, source(number));
    new.branch = turn(number, "").branch;
    set(&mut new);
    registry.add(new, &utc).expect("the rule is valid")
}

/// A firm rule that no registry has verified against others.
pub(crate) fn firm(number: i64, text: &str) -> Rule {
    add(&mut Registry::default(), number, text)
}

pub(crate) fn tentative(number: i64, text: &str, likelihood: f32) -> Rule {
    Rule { firm: None, likelihood, ..firm(number, text) }
}

pub(crate) fn team_rule(line: usize, text: &str) -> Rule {
    Rule::from_file(FileLine {
        text,
        path: "AGENTS.md",
        line,
        heading: None,
        scope: Scope::default(),
        at: day(20),
    })
}

pub(crate) fn active(registry: &Registry) -> Vec<&str> {
    let rules = registry.rules().iter().filter(|rule| rule.status == Status::Active);
    rules.map(|rule| rule.text.as_str()).collect()
}

pub(crate) fn place(paths: &[&str]) -> Place {
    let paths = paths.iter().map(|path| (*path).to_owned()).collect();
    Place { paths, branch: Some("main".to_owned()), ..Place::at(day(30)) }
}

pub(crate) fn task(text: &str, paths: &[&str]) -> Task {
    Task::new(text, place(paths))
}

pub(crate) fn delivered(recall: &Recall) -> Vec<&str> {
    recall.delivered.iter().map(|delivered| delivered.rule.text.as_str()).collect()
}
