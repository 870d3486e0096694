//! Edits to a JSON settings file that leave every other byte alone.
//!
//! [`Json::remove`] takes out exactly what [`Json::insert`] put in, which no formatter promises.

use std::ops::Range;

use anyhow::{Context, Result, bail};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, ast};
use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Value, json};

use super::{Malformed, line_end};

/// The last step of a pointer that means "after the last element", as in JSON Patch.
const APPEND: &str = "-";

/// JSON with comments, addressed by JSON pointers.
pub(crate) struct Json<'a>(pub(crate) &'a mut String);

/// The value that a settings file holds. A blank file holds an empty object.
pub(crate) fn value_of(text: &str) -> Result<Value> {
    Ok(parse(text)?.0.map_or_else(|| json!({}), Value::from))
}

/// Whether the text has only white space and comments.
pub(super) fn is_blank(text: &str) -> Result<bool> {
    Ok(parse(text)?.0.is_none())
}

impl Json<'_> {
    /// Adds a value, and whichever objects and arrays lead to it.
    pub(crate) fn insert(&mut self, pointer: &str, value: Value) -> Result<()> {
        let document = value_of(self.0)?;
        let (mut parent, mut key) = split(pointer)?;
        let mut value = value;
        while document.pointer(parent).is_none() {
            value = if key == APPEND { json!([value]) } else { json!({ key: value }) };
            (parent, key) = split(parent)?;
        }
        let container = Container::at(self.0, parent)?;
        if container.is_array != (key == APPEND) {
            let kind = if key == APPEND { "an array" } else { "an object" };
            return Err(Malformed::at(self.0, container.open, expected(parent, kind)).into());
        }
        let label = if key == APPEND { String::new() } else { format!("{}: ", json!(key)) };
        for (at, addition) in container.additions(self.0, &label, &value)? {
            self.0.insert_str(at, &addition);
        }
        Ok(())
    }

    /// Gives a member of an existing object this value.
    pub(crate) fn set(&mut self, pointer: &str, value: Value) -> Result<()> {
        let (root, _) = parse(self.0)?;
        let Some(old) = root.as_ref().and_then(|root| find(root, pointer)) else {
            return self.insert(pointer, value);
        };
        if Value::from(old.clone()) != value {
            let range = old.start()..old.end();
            self.0.replace_range(range, &value.to_string());
        }
        Ok(())
    }

    pub(crate) fn remove(&mut self, pointer: &str) -> Result<()> {
        let (parent, key) = split(pointer)?;
        let container = Container::at(self.0, parent)?;
        for range in container.removals(self.0, key) {
            self.0.replace_range(range, "");
        }
        Ok(())
    }
}

/// Where an object or array and its parts stand in the text.
struct Container {
    is_array: bool,
    /// Just after the opening bracket.
    open: usize,
    /// Each member with its key, or element with its index.
    items: Vec<(String, Range<usize>)>,
    /// The commas and comments between the items.
    fillers: Vec<(Filler, Range<usize>)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Filler {
    Comma,
    LineComment,
    BlockComment,
}

impl Container {
    fn at(text: &str, pointer: &str) -> Result<Self> {
        let (root, tokens) = parse(text)?;
        let node = root.as_ref().and_then(|root| find(root, pointer));
        let node = node.with_context(|| format!("there is nothing at {pointer}"))?;
        let items: Vec<_> = match node {
            ast::Value::Object(object) => (object.properties.iter())
                .map(|member| (member.name.as_str().to_owned(), member.start()..member.end()))
                .collect(),
            ast::Value::Array(array) => (array.elements.iter().enumerate())
                .map(|(index, element)| (index.to_string(), element.start()..element.end()))
                .collect(),
            _ => bail!(Malformed::at(text, node.start(), expected(pointer, "an object or array"))),
        };
        let fillers = tokens
            .iter()
            .filter(|token| (node.start()..node.end()).contains(&token.start()))
            .filter(|token| !items.iter().any(|(_, item)| item.contains(&token.start())))
            .filter_map(|token| {
                let filler = match token.token {
                    Token::Comma => Filler::Comma,
                    Token::CommentLine(_) => Filler::LineComment,
                    Token::CommentBlock(_) => Filler::BlockComment,
                    _ => return None,
                };
                Some((filler, token.start()..text[..token.end()].trim_end().len()))
            })
            .collect();
        Ok(Self { is_array: node.as_array().is_some(), open: node.start() + 1, items, fillers })
    }

    /// What to insert where for a new last item, from the end of the text backwards.
    fn additions(&self, text: &str, label: &str, value: &Value) -> Result<Vec<(usize, String)>> {
        let (newline, unit) = (line_end(text), indent_unit(text));
        let Some((_, last)) = self.items.last() else {
            let outer = format!("{newline}{}", indent_at(text, self.open));
            let inner = format!("{outer}{unit}");
            let item = pretty(value, unit, &inner)?;
            return Ok(vec![(self.open, format!("{inner}{label}{item}{outer}"))]);
        };
        let comma = self.commas().find(|comma| *comma >= last.end);
        let mut at = comma.map_or(last.end, |comma| comma + 1);
        let mut item = format!(" {label}{value}");
        if space_before(text, last.start).contains('\n') {
            let lead = format!("{newline}{}", indent_at(text, last.start));
            item = format!("{lead}{label}{}", pretty(value, unit, &lead)?);
            // A comment on the last item's line stays with that item.
            for (_, filler) in &self.fillers {
                if text.get(at..filler.start).is_some_and(|gap| !gap.contains('\n')) {
                    at = filler.end;
                }
            }
        }
        Ok(match comma {
            Some(_) => vec![(at, item + ",")],
            None => vec![(at, item), (last.end, ",".to_owned())],
        })
    }

    /// What to delete to take an item out, from the end of the text backwards.
    fn removals(&self, text: &str, key: &str) -> Vec<Range<usize>> {
        let Some((_, item)) = self.items.iter().rfind(|(name, _)| name == key) else {
            return Vec::new();
        };
        let mut cut = item.start - space_before(text, item.start).len()..item.end;
        let mut comma = None;
        if text[cut.end..].starts_with(',') {
            cut.end += 1;
        } else {
            let before = self.commas().filter(|comma| *comma < item.start).last();
            comma = before.or_else(|| self.commas().next());
        }
        let closing = format!("{}{}", line_end(text), indent_at(text, self.open));
        if self.items.len() == 1 && cut.start == self.open && text[cut.end..].starts_with(&closing)
        {
            cut.end += closing.len();
        }
        let follows_comment = (self.fillers.iter())
            .any(|(filler, range)| *filler == Filler::LineComment && range.end == cut.start);
        let rest_of_line = text[cut.end..].lines().next().unwrap_or_default();
        if follows_comment && !rest_of_line.trim().is_empty() {
            cut.start = item.start;
        }
        let mut cuts: Vec<_> = comma.map(|at| at..at + 1).into_iter().chain([cut]).collect();
        cuts.sort_by_key(|cut| std::cmp::Reverse(cut.start));
        cuts
    }

    fn commas(&self) -> impl Iterator<Item = usize> {
        let commas = self.fillers.iter().filter(|(filler, _)| *filler == Filler::Comma);
        commas.map(|(_, range)| range.start)
    }
}

fn parse(text: &str) -> Result<(Option<ast::Value<'_>>, Vec<TokenAndRange<'_>>), Malformed> {
    let collect = CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    match jsonc_parser::parse_to_ast(text, &collect, &options) {
        Ok(parsed) => Ok((parsed.value, parsed.tokens.unwrap_or_default())),
        Err(error) => Err(Malformed::at(text, error.range().start, error.kind().to_string())),
    }
}

/// Of two members with one name, the later counts, as it does for the hosts.
fn find<'a, 'b>(root: &'b ast::Value<'a>, pointer: &str) -> Option<&'b ast::Value<'a>> {
    pointer.split('/').skip(1).try_fold(root, |node, key| match node {
        ast::Value::Object(object) => {
            let member = object.properties.iter().rfind(|member| member.name.as_str() == key);
            member.map(|member| &member.value)
        }
        ast::Value::Array(array) => array.elements.get(key.parse::<usize>().ok()?),
        _ => None,
    })
}

fn split(pointer: &str) -> Result<(&str, &str)> {
    pointer.rsplit_once('/').with_context(|| format!("`{pointer}` has no parent"))
}

fn expected(pointer: &str, kind: &str) -> String {
    match pointer.rsplit_once('/') {
        Some((_, key)) => format!("`{key}` should be {kind}"),
        None => "the settings should be an object".to_owned(),
    }
}

fn pretty(value: &Value, unit: &str, line_start: &str) -> Result<String> {
    let mut bytes = Vec::new();
    let formatter = PrettyFormatter::with_indent(unit.as_bytes());
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter))?;
    Ok(String::from_utf8(bytes)?.replace('\n', line_start))
}

fn indent_unit(text: &str) -> &str {
    let keyed = text.lines().filter(|line| line.trim_start().starts_with('"'));
    keyed.map(indent_of).find(|indent| !indent.is_empty()).unwrap_or("  ")
}

fn indent_at(text: &str, position: usize) -> &str {
    indent_of(text[..position].rsplit('\n').next().unwrap_or_default())
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn space_before(text: &str, position: usize) -> &str {
    &text[text[..position].trim_end().len()..position]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_new_member_follows_the_layout_and_leaves_a_comment_with_its_line() {
        let mut text = "{\r\n\t\"a\": 1 // why\r\n}".to_owned();
        Json(&mut text).insert("/b/-", json!(2)).unwrap();
        assert_eq!(text, "{\r\n\t\"a\": 1, // why\r\n\t\"b\": [\r\n\t\t2\r\n\t]\r\n}");
    }

    #[test]
    fn removing_an_item_never_pulls_its_neighbour_into_a_comment() {
        let mut text = "{\"a\": 1, // why\n\"b\": 2, \"c\": 3}".to_owned();
        Json(&mut text).remove("/b").unwrap();
        assert_eq!(value_of(&text).unwrap(), json!({"a": 1, "c": 3}));
    }

    #[test]
    fn a_value_of_the_wrong_kind_is_named_with_its_line() {
        let error = Json(&mut "{\n\"hooks\": []}".to_owned()).insert("/hooks/Stop/-", json!(1));
        assert_eq!(error.unwrap_err().to_string(), "2: `hooks` should be an object");
    }

    /// An object with any mix of spacing, comments and a trailing comma.
    fn layouts() -> impl Strategy<Value = String> {
        let gap = || {
            let pieces = [" ", "\n", "\n  ", "\n\t", "/* , */", "// }, \n", "/*\n*/"];
            prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..3)
                .prop_map(|pieces| pieces.concat())
        };
        let members = prop::collection::vec((gap(), gap()), 0..3);
        (members, gap(), any::<[bool; 2]>()).prop_map(|(members, end, [trailing, crlf])| {
            let members = members.iter().enumerate();
            let members: Vec<_> =
                members.map(|(n, (a, b))| format!("{a}\"k{n}\": []{b}")).collect();
            let comma = if trailing && !members.is_empty() { "," } else { "" };
            let text = format!("{{{}{comma}{end}}}", members.join(","));
            if crlf { text.replace('\n', "\r\n") } else { text }
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn removing_undoes_inserting_in_any_layout(original in layouts(), swap: bool) {
            let mut text = original.clone();
            let mut expected = value_of(&text).unwrap();
            for key in ["x", "y"] {
                Json(&mut text).insert(&format!("/{key}/-"), json!({"z": 1})).unwrap();
                expected[key] = json!([{"z": 1}]);
            }
            prop_assert_eq!(value_of(&text).unwrap(), expected);
            for pointer in if swap { ["/x", "/y"] } else { ["/y", "/x"] } {
                Json(&mut text).remove(pointer).unwrap();
            }
            prop_assert_eq!(text, original);
        }
    }
}
