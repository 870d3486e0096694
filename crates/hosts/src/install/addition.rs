//! The kinds of thing that throughline adds to a file, and how each is found and taken out again.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::json::{self, Json};
use super::toml::{self, Field, Toml};
use super::{NAME, line_end};

/// What a JSON file that was blank is given to add to.
const EMPTY_OBJECT: &str = "{}\n";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub(crate) enum Addition {
    /// The whole of a file of our own.
    File {
        #[serde(skip)]
        text: String,
    },
    Line {
        text: String,
    },
    /// A handler in `hooks.<event>[].hooks[]`, the shape that all hosts with command hooks share.
    Hook {
        event: String,
        matcher: Option<String>,
        handler: Value,
    },
    /// An MCP server that bears our name.
    JsonObject {
        pointer: String,
        members: Value,
    },
    /// A value that the user may have set, or may change later. Theirs is left alone.
    JsonSetting {
        pointer: String,
        value: Value,
    },
    /// Like `JsonObject`.
    TomlTable {
        path: Vec<String>,
        fields: Vec<Field>,
    },
    /// A table that is ours only for as long as it has these fields.
    TomlRecord {
        path: Vec<String>,
        fields: Vec<Field>,
    },
    /// Like `JsonSetting`, outside every table.
    TomlSetting {
        field: Field,
    },
}

impl Addition {
    pub(crate) fn hook(event: &str, matcher: Option<&str>, handler: Value) -> Self {
        Self::Hook { event: event.to_owned(), matcher: matcher.map(str::to_owned), handler }
    }

    /// Whether the user could have written the same thing.
    pub(super) fn may_be_the_users(&self) -> bool {
        matches!(self, Self::JsonSetting { .. } | Self::TomlSetting { .. } | Self::Line { .. })
    }

    /// Whether adding `self` brings `older` up to date where it stands.
    pub(super) fn updates(&self, older: &Self) -> bool {
        match (self, older) {
            (Self::File { .. }, Self::File { .. }) => true,
            (
                Self::Hook { event, matcher, .. },
                Self::Hook { event: old, matcher: old_matcher, .. },
            ) => (event, matcher) == (old, old_matcher),
            (Self::JsonObject { pointer, .. }, Self::JsonObject { pointer: old, .. }) => {
                pointer == old
            }
            (Self::TomlTable { path, .. }, Self::TomlTable { path: old, .. })
            | (Self::TomlRecord { path, .. }, Self::TomlRecord { path: old, .. }) => path == old,
            _ => self == older,
        }
    }

    /// The JSON objects and arrays that lead to it, innermost first.
    fn containers(&self) -> Vec<String> {
        let pointer = match self {
            Self::Hook { event, .. } => format!("/hooks/{event}/-"),
            Self::JsonObject { pointer, .. } | Self::JsonSetting { pointer, .. } => pointer.clone(),
            _ => return Vec::new(),
        };
        pointer.rmatch_indices('/').map(|(at, _)| pointer[..at].to_owned()).collect()
    }

    /// Those of its containers that are there but empty, and so must outlast it.
    pub(super) fn empty_containers(&self, text: &str) -> Result<Vec<String>> {
        let mut containers = self.containers();
        if containers.is_empty() || json::is_blank(text)? {
            return Ok(Vec::new());
        }
        let document = json::value_of(text)?;
        containers.retain(|pointer| document.pointer(pointer).is_some_and(is_empty));
        Ok(containers)
    }

    /// In an entry that is there already, only the command is put right: the user may have tuned the rest.
    pub(crate) fn add(&self, text: &mut String) -> Result<()> {
        if !self.containers().is_empty() && json::is_blank(text)? {
            text.insert_str(0, EMPTY_OBJECT);
        }
        match self {
            Self::File { text: ours } => text.clone_from(ours),
            Self::Line { text: line } if text.lines().any(|other| other == line) => {}
            Self::Line { text: line } => text.insert_str(0, &format!("{line}{}", line_end(text))),
            Self::Hook { event, matcher, handler } => {
                match our_handlers(&json::value_of(text)?, event, handler).first() {
                    Some((group, index)) => {
                        let pointer = format!("/hooks/{event}/{group}/hooks/{index}/command");
                        Json(text).set(&pointer, handler["command"].clone())?;
                    }
                    None => {
                        let group = match matcher {
                            Some(matcher) => json!({ "matcher": matcher, "hooks": [handler] }),
                            None => json!({ "hooks": [handler] }),
                        };
                        Json(text).insert(&format!("/hooks/{event}/-"), group)?;
                    }
                }
            }
            Self::JsonObject { pointer, members } => {
                if json::value_of(text)?.pointer(pointer).is_none() {
                    return Json(text).insert(pointer, members.clone());
                }
                Json(text).set(&format!("{pointer}/command"), members["command"].clone())?;
            }
            Self::JsonSetting { pointer, value } => {
                if json::value_of(text)?.pointer(pointer).is_none() {
                    Json(text).insert(pointer, value.clone())?;
                }
            }
            Self::TomlTable { path, fields } => {
                let is_new = toml::item_at(toml::parse(text)?.as_item(), path).is_none();
                let fields: Vec<_> =
                    fields.iter().filter(|(key, _)| is_new || key == "command").cloned().collect();
                Toml(text).set_table(path, &fields)?;
            }
            Self::TomlRecord { path, fields } => Toml(text).set_table(path, fields)?,
            Self::TomlSetting { field } => {
                if !toml::parse(text)?.contains_key(&field.0) {
                    Toml(text).prepend(field);
                }
            }
        }
        Ok(())
    }

    /// Takes it out, with every container that this leaves empty and that is not in `kept`.
    pub(super) fn remove(&self, text: &mut String, kept: &BTreeSet<String>) -> Result<()> {
        let before = text.len();
        self.remove_alone(text)?;
        if text.len() == before {
            return Ok(());
        }
        for pointer in self.containers().iter().take_while(|pointer| !kept.contains(*pointer)) {
            if !json::value_of(text)?.pointer(pointer).is_some_and(is_empty) {
                break;
            } else if !pointer.is_empty() {
                Json(text).remove(pointer)?;
            } else if let Some(rest) = text.strip_prefix(EMPTY_OBJECT) {
                *text = rest.to_owned();
            }
        }
        Ok(())
    }

    fn remove_alone(&self, text: &mut String) -> Result<()> {
        match self {
            Self::File { .. } => text.clear(),
            Self::Line { text: line } => {
                *text = text.split_inclusive('\n').filter(|it| it.trim_end() != line).collect();
            }
            Self::Hook { event, handler, .. } => loop {
                let document = json::value_of(text)?;
                let Some((group, index)) = our_handlers(&document, event, handler).pop() else {
                    break;
                };
                let is_shared = document["hooks"][event][group]["hooks"].get(1).is_some();
                let inside = if is_shared { format!("/hooks/{index}") } else { String::new() };
                Json(text).remove(&format!("/hooks/{event}/{group}{inside}"))?;
            },
            Self::JsonObject { pointer, .. } => {
                if json::value_of(text)?.pointer(pointer).is_some() {
                    Json(text).remove(pointer)?;
                }
            }
            Self::JsonSetting { pointer, value } => {
                if json::value_of(text)?.pointer(pointer) == Some(value) {
                    Json(text).remove(pointer)?;
                }
            }
            Self::TomlTable { path, .. } => Toml(text).remove_table(path)?,
            Self::TomlRecord { path, fields } => {
                if toml::holds(text, path, fields)? {
                    Toml(text).remove_table(path)?;
                }
            }
            Self::TomlSetting { field } => Toml(text).remove_key(field)?,
        }
        Ok(())
    }
}

/// Each handler of an event, with the index of its group and its index in that group.
pub(crate) fn handlers<'a>(document: &'a Value, event: &str) -> Vec<((usize, usize), &'a Value)> {
    let list = |value: &'a Value| value.as_array().into_iter().flatten().enumerate();
    list(&document["hooks"][event])
        .flat_map(|(group, entry)| list(&entry["hooks"]).map(move |(at, it)| ((group, at), it)))
        .collect()
}

/// Where our handlers stand, whichever copy of throughline they name.
pub(crate) fn our_handlers(document: &Value, event: &str, ours: &Value) -> Vec<(usize, usize)> {
    let words = |handler: &Value| shlex::split(handler["command"].as_str()?);
    let our_words = words(ours).unwrap_or_default();
    let is_ours = |words: Vec<String>| {
        let is_named = |program: &String| Path::new(program).ends_with(NAME);
        words.get(1..3) == our_words.get(1..3)
            && (words.first() == our_words.first() || words.first().is_some_and(is_named))
    };
    let all = handlers(document, event).into_iter();
    all.filter(|(_, handler)| words(handler).is_some_and(is_ours)).map(|(at, _)| at).collect()
}

fn is_empty(value: &Value) -> bool {
    *value == json!({}) || *value == json!([])
}
