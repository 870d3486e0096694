//! How rules read in a terminal.

use console::style;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use throughline_base::text::{printable, squeeze};
use throughline_rules::{Rule, Scope, Status};

/// A rule as one row of a list.
pub(super) fn line(rule: &Rule, now: Timestamp) -> String {
    let mut limits = limits(&rule.scope, rule.starts, rule.expires);
    limits.extend((rule.priority != 0).then(|| format!("priority {}", rule.priority)));
    let limits =
        if limits.is_empty() { String::new() } else { format!("  ({})", limits.join(", ")) };
    format!(
        "{}  {:<10}  {}{}",
        style(&rule.id).cyan(),
        standing(rule, now),
        quote(rule),
        style(limits).dim()
    )
}

pub(super) fn quote(rule: &Rule) -> String {
    printable(&squeeze(&rule.text)).into_owned()
}

pub(super) fn day(time: Timestamp) -> String {
    TimeZone::system().to_datetime(time).date().to_string()
}

pub(super) fn standing(rule: &Rule, now: Timestamp) -> &'static str {
    match rule.status_at(now) {
        Status::Active if rule.firm.is_some() => "firm",
        Status::Active => "tentative",
        Status::Superseded => "superseded",
        Status::Retired => "retired",
        Status::Expired => "expired",
    }
}

/// Where and when the rule holds, if not everywhere in the project and for good.
pub(super) fn limits(
    scope: &Scope,
    starts: Option<Timestamp>,
    expires: Option<Timestamp>,
) -> Vec<String> {
    let list = |label: &str, items: &[String]| {
        (!items.is_empty()).then(|| format!("{label} {}", items.join(" ")))
    };
    let one =
        |label: &str, item: &Option<String>| item.as_ref().map(|item| format!("{label} {item}"));
    let limits = [
        scope.user.then(|| "all projects".to_owned()),
        list("in", &scope.paths),
        list("for", &scope.languages),
        one("on branch", &scope.branch),
        one("in", &scope.environment),
        one("job", &scope.job),
        one("conversation", &scope.session),
        one("from", &starts.map(day)),
        one("ends", &expires.map(day)),
    ];
    limits.into_iter().flatten().map(|limit| printable(&squeeze(&limit)).into_owned()).collect()
}

/// The name that a variant has in JSON, as words.
pub(super) fn words(variant: impl serde::Serialize) -> String {
    let name = serde_json::to_value(variant).unwrap_or_default();
    name.as_str().unwrap_or_default().replace('-', " ")
}
