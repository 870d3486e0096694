//! What a project's settings may change. They come with the repository, so a key has no effect
//! there unless it is listed here.

use throughline_base::Redactor;
use throughline_rules::DEFAULT_BUDGET;
use toml::{Table, Value};

const ORDINARY_RULES: &str = include_str!("../../data/ordinary-rules.txt");

/// Lays a project's settings over the user's.
pub(super) fn apply(user: &mut Table, project: Table) {
    for (name, section) in project {
        let own = user.entry(&name).or_insert_with(|| Table::new().into());
        let (Value::Table(own), Value::Table(section)) = (own, section) else { continue };
        for (key, value) in section {
            let is_allowed = match (name.as_str(), key.as_str()) {
                ("context", _) | ("rules", "topics") | ("privacy", "redact") => true,
                ("checks", "observe") | ("promotion", "automatic") => value == false.into(),
                ("rules", "budget") => {
                    let budget = own.get(&key).and_then(Value::as_integer);
                    value.as_integer() >= budget.or(DEFAULT_BUDGET.try_into().ok())
                }
                _ => false,
            };
            if is_allowed {
                merge(own, key, value);
            }
        }
    }
}

/// A pattern that takes out ordinary words would silence the user's rules.
pub(super) fn objection(redactor: &Redactor) -> Option<&'static str> {
    let mut rules = ORDINARY_RULES.lines().filter(|line| !line.starts_with('#'));
    let is_too_wide = rules.any(|rule| redactor.redact(rule) != Redactor::default().redact(rule));
    is_too_wide.then_some("a project's `redact` pattern may not match ordinary words")
}

/// Tables and lists are added to.
fn merge(table: &mut Table, key: String, value: Value) {
    match (table.get_mut(&key), value) {
        (Some(Value::Table(table)), Value::Table(more)) => {
            more.into_iter().for_each(|(key, value)| merge(table, key, value));
        }
        (Some(Value::Array(list)), Value::Array(more)) => list.extend(more),
        (_, value) => drop(table.insert(key, value)),
    }
}
