//! JSON that is valid but does not fit a [`Value`]: half a surrogate pair, or a very long integer.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read};

use serde_json::Value;
use serde_json::value::RawValue;

use crate::limits::TRANSCRIPT_LINE_BYTES;

const ESCAPE_BYTES: usize = r"\ud83d".len();

/// The text with U+FFFD for each lone surrogate. JavaScript writes one when it shortens text in the
/// middle of an emoji.
pub fn repaired(json: &str) -> Cow<'_, str> {
    let mut json = Cow::Borrowed(json);
    for at in lone_surrogates(json.as_bytes()) {
        json.to_mut().replace_range(at..at + ESCAPE_BYTES, r"\ufffd");
    }
    json
}

/// A stream of JSON, [`repaired`] line by line.
pub fn repairing(source: impl BufRead) -> impl BufRead {
    BufReader::new(Repairing { source, line: io::Cursor::default() })
}

struct Repairing<R> {
    source: R,
    line: io::Cursor<Vec<u8>>,
}

impl<R: BufRead> Read for Repairing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.fill_buf()?.is_empty() {
            self.line.set_position(0);
            let line = self.line.get_mut();
            line.clear();
            self.source.by_ref().take(TRANSCRIPT_LINE_BYTES as u64).read_until(b'\n', line)?;
            for at in lone_surrogates(line) {
                line[at..at + ESCAPE_BYTES].copy_from_slice(br"\ufffd");
            }
        }
        self.line.read(buffer)
    }
}

fn lone_surrogates(json: &[u8]) -> Vec<usize> {
    let unit = |at: usize| {
        let digits = json.get(at..at + ESCAPE_BYTES)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut lone, mut at) = (Vec::new(), 0);
    while let Some(offset) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += offset;
        at += match unit(at) {
            Some(0xD800..=0xDBFF) if matches!(unit(at + ESCAPE_BYTES), Some(0xDC00..=0xDFFF)) => {
                2 * ESCAPE_BYTES
            }
            Some(0xD800..=0xDFFF) => {
                lone.push(at);
                ESCAPE_BYTES
            }
            _ => 2,
        };
    }
    lone
}

/// The value, for reading. An integer that a float would round becomes a string of its digits.
pub fn read(json: &str) -> serde_json::Result<Value> {
    let mut value = json.parse().or_else(|_| repaired(json).parse())?;
    restore_integers(&mut value, json);
    Ok(value)
}

fn restore_integers(value: &mut Value, json: &str) {
    if !may_be_rounded(value) {
        return;
    }
    match value {
        Value::Array(items) => {
            items.iter_mut().zip(elements(json)).for_each(|(it, json)| restore_integers(it, json));
        }
        Value::Object(own) => {
            for (name, json) in fields(json) {
                own.get_mut(&name).into_iter().for_each(|it| restore_integers(it, json.get()));
            }
        }
        _ if !json.contains(['.', 'e', 'E']) => *value = json.trim().into(),
        _ => {}
    }
}

fn may_be_rounded(value: &Value) -> bool {
    match value {
        Value::Number(number) => {
            number.is_f64() && number.as_f64().is_some_and(|it| it.abs() > 1e18)
        }
        Value::Array(items) => items.iter().any(may_be_rounded),
        Value::Object(fields) => fields.values().any(may_be_rounded),
        _ => false,
    }
}

/// `edited`, a changed copy of what [`read`] made of `json`, with each unchanged part as it was written.
pub fn rewritten<'a>(json: &'a str, edited: &Value) -> Cow<'a, str> {
    let is_same = |json: &str, value: &Value| read(json).is_ok_and(|it| it == *value);
    if is_same(json, edited) {
        return json.into();
    }
    let respelled = |json: Option<&str>, value: &Value| match json {
        Some(json) => rewritten(json, value).into_owned(),
        None => value.to_string(),
    };
    match edited {
        Value::Object(own) => {
            let before = fields(json);
            let own = own.iter().map(|(name, value)| {
                let value = respelled(before.get(name).map(|it| it.get()), value);
                format!("{}:{value}", Value::from(name.as_str()))
            });
            format!("{{{}}}", own.collect::<Vec<_>>().join(",")).into()
        }
        Value::Array(items) => {
            let before = elements(json);
            let items = items.iter().enumerate().map(|(at, item)| {
                // Where elements were taken out, the others have moved up.
                let mut places =
                    before.iter().skip(at).take(before.len().saturating_sub(items.len()) + 1);
                respelled(places.find(|it| is_same(it, item)).or(before.get(at)).copied(), item)
            });
            format!("[{}]", items.collect::<Vec<_>>().join(",")).into()
        }
        other => other.to_string().into(),
    }
}

/// The text of each element, or nothing unless `json` is an array.
pub fn elements(json: &str) -> Vec<&str> {
    let elements: Vec<&RawValue> = serde_json::from_str(json).unwrap_or_default();
    elements.into_iter().map(RawValue::get).collect()
}

/// The text of each field, or nothing unless `json` is an object.
pub fn fields(json: &str) -> HashMap<String, &RawValue> {
    serde_json::from_str(json).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let text = r#"["\ud83d", "\ud83d\ude00", "\\ud83d", "\ude00\ud83d\n"]"#;
        let expected = json!(["\u{fffd}", "😀", r"\ud83d", "\u{fffd}\u{fffd}\n"]);
        assert_eq!(read(text).unwrap(), expected);
        let stream = repairing(BufReader::with_capacity(3, text.as_bytes()));
        assert_eq!(serde_json::from_reader::<_, Value>(stream).unwrap(), expected);
    }

    #[test]
    fn what_an_edit_leaves_alone_keeps_its_spelling() {
        let text = r#"{"parts": ["gone", {"id": 25000000000000000001, "x": 1.10, "y": "\ud83d"}], "n": 1}"#;
        let mut value = read(text).unwrap();
        assert_eq!(value["parts"][1]["id"], "25000000000000000001");
        value["parts"].as_array_mut().unwrap().remove(0);
        value["n"] = 2.into();
        let expected =
            r#"{"parts":[{"id": 25000000000000000001, "x": 1.10, "y": "\ud83d"}],"n":2}"#;
        assert_eq!(rewritten(text, &value), expected);
    }
}
