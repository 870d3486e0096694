//! Reading a model's answer. An item that makes no sense is set aside, and the rest stand.

use anyhow::{Context, Result};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};
use throughline_rules::Scope;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Dismiss,
    Restore,
    Remember,
    Repeat,
    Amend,
    End,
}

/// Within one turn, items are applied in this order.
const LISTS: [(&str, Kind); 6] = [
    ("dismiss", Kind::Dismiss),
    ("restore", Kind::Restore),
    ("remember", Kind::Remember),
    ("repeat", Kind::Repeat),
    ("amend", Kind::Amend),
    ("end", Kind::End),
];

#[derive(Debug, Default)]
pub(super) struct Answer {
    pub(super) items: Vec<(Kind, Item)>,
    /// Why each of the other items could not be read.
    pub(super) unread: Vec<String>,
}

/// Rules are named by id, or by the label of another item.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Item {
    /// Only a hint, since the quotation says which turn is meant.
    pub(super) turn: Value,
    pub(super) quote: String,
    pub(super) rule: String,
    pub(super) label: Option<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub(super) replaces: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub(super) excepts: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub(super) completes: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    paths: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    languages: Vec<String>,
    branch: Option<String>,
    environment: Option<String>,
    everywhere: bool,
    pub(super) task_only: bool,
    pub(super) starts: Option<String>,
    pub(super) expires: Option<String>,
    pub(super) gloss: Option<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub(super) topics: Vec<String>,
    /// Read later, so that a faulty check does not cost its rule.
    pub(super) check: Option<Value>,
}

impl Answer {
    pub(super) fn read(text: &str) -> Result<Self> {
        let mut lists = outermost_object(text).context("the answer holds no JSON object")?;
        let is_known = |name: &String| LISTS.iter().any(|(known, _)| known == name);
        let is_an_answer = lists.is_empty() || lists.keys().any(is_known);
        anyhow::ensure!(is_an_answer, "the answer has none of the lists that were asked for");

        let mut answer = Self::default();
        for (name, kind) in LISTS {
            let items = match lists.remove(name) {
                None | Some(Value::Null) => Vec::new(),
                Some(Value::Array(items)) => items,
                Some(item) => vec![item],
            };
            for item in items {
                match Item::read(kind, item) {
                    Ok(item) => answer.items.push((kind, item)),
                    Err(error) => answer.unread.push(format!("an item of `{name}`: {error}")),
                }
            }
        }
        Ok(answer)
    }
}

impl Item {
    fn read(kind: Kind, item: Value) -> serde_json::Result<Self> {
        match item {
            Value::String(rule) if kind == Kind::Dismiss => Ok(Self { rule, ..Self::default() }),
            Value::Object(mut fields) => {
                fields.retain(|_, value| !value.is_null() && *value != "");
                serde_json::from_value(fields.into())
            }
            _ => Err(serde::de::Error::custom("it is no object")),
        }
    }

    /// `None` leaves the scope as it is.
    pub(super) fn scope(&self) -> Option<Scope> {
        let scope = Scope {
            paths: self.paths.clone(),
            languages: self.languages.iter().map(|name| name.to_lowercase()).collect(),
            branch: self.branch.clone(),
            environment: self.environment.clone(),
            ..Scope::default()
        };
        (self.everywhere || scope != Scope::default()).then_some(scope)
    }
}

/// The last JSON object that lies in no other, since models put thoughts and fences around theirs.
fn outermost_object(text: &str) -> Option<Map<String, Value>> {
    let (mut found, mut rest) = (None, text);
    while let Some(start) = rest.find('{') {
        let mut objects = serde_json::Deserializer::from_str(&rest[start..]).into_iter();
        match objects.next()? {
            Ok(object) => (found, rest) = (Some(object), &rest[start + objects.byte_offset()..]),
            // What lies in an answer that was cut short is no answer.
            Err(error) if error.is_eof() => return None,
            Err(_) => rest = &rest[start + 1..],
        }
    }
    found
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(one) => Ok(vec![one]),
        many => Vec::deserialize(many).map_err(serde::de::Error::custom),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_found_among_thoughts_and_fences() {
        let text =
            "<think>maybe {} or {this}</think>\n```json\n{\"dismiss\": [\"a1\"]}\n```\nDone.";
        assert_eq!(Answer::read(text).unwrap().items[0].1.rule, "a1");
    }

    #[test]
    fn a_refusal_an_error_or_half_an_answer_is_no_answer() {
        for text in [
            "I cannot help with that.",
            r#"{"error": {"message": "rate limit"}}"#,
            r#"{"remember": [{"quote": "a", "check": {}}, {"quote": "b"#,
        ] {
            assert!(Answer::read(text).is_err(), "{text}");
        }
    }

    #[test]
    fn an_unreadable_item_costs_only_itself() {
        let text =
            r#"{"remember": [7, {"quote": "a", "replaces": "b", "paths": null}, {"quote": 1}]}"#;
        let answer = Answer::read(text).unwrap();
        assert_eq!((answer.items.len(), answer.unread.len()), (1, 2));
        assert_eq!(answer.items[0].1.replaces, ["b"]);
    }
}
