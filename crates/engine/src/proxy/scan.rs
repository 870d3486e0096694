//! Parsing a request body in one pass, which skips the messages that an earlier request had and
//! notes where each one stands.

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use serde_json::{Deserializer, Map, Value};

use super::recent::{History, Recent};

const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];

pub(super) struct Scanned {
    /// All but the field with the messages.
    pub fields: Map<String, Value>,
    pub history: History,
    /// Where the history's text starts in the body, if it has the field.
    pub start: Option<usize>,
}

/// `field` holds the messages, or a lone one in their place.
pub(super) fn body(text: &str, field: &str, recent: &Recent) -> Result<Scanned> {
    let mut scanner = Scanner { text, at: 0 };
    let mut scanned = Scanned { fields: Map::new(), history: History::default(), start: None };
    scanner.expect('{')?;
    let mut is_first = true;
    while scanner.goes_on(&mut is_first, '}')? {
        let name: String = scanner.value()?;
        scanner.expect(':')?;
        if name == field {
            scanned.start = Some(scanner.skip_spaces());
            scanned.history = scanner.history(recent)?;
        } else {
            scanned.fields.insert(name, scanner.value()?);
        }
    }
    ensure!(scanner.skip_spaces() == text.len(), "more follows the object");
    Ok(scanned)
}

/// Reads the punctuation between values. `serde_json` reads the values.
struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl Scanner<'_> {
    fn history(&mut self, recent: &Recent) -> Result<History> {
        let start = self.at;
        let mut history = recent.take(&self.text[start..]);
        let mut is_first = history.messages.is_empty();
        self.at += history.text.len();
        if is_first && !self.takes('[') {
            self.message(&mut history, start)?;
            ensure!(
                history.messages[0].is_string(),
                "its messages are neither a list nor a prompt"
            );
            return Ok(history);
        }
        while self.goes_on(&mut is_first, ']')? {
            self.message(&mut history, start)?;
        }
        Ok(history)
    }

    fn message(&mut self, history: &mut History, start: usize) -> Result<()> {
        let begin = self.skip_spaces();
        history.messages.push(self.value()?);
        history.spans.push(begin - start..self.at - start);
        history.text += &self.text[start + history.text.len()..self.at];
        Ok(())
    }

    fn value<T: DeserializeOwned>(&mut self) -> Result<T> {
        let mut values = Deserializer::from_str(&self.text[self.skip_spaces()..]).into_iter();
        let value = values.next().context("it ends too soon")?;
        let value = value.map_err(|error| anyhow!("{error} of the value at byte {}", self.at))?;
        self.at += values.byte_offset();
        Ok(value)
    }

    /// Whether another member comes before `close`.
    fn goes_on(&mut self, is_first: &mut bool, close: char) -> Result<bool> {
        if self.takes(close) {
            return Ok(false);
        }
        if !std::mem::take(is_first) {
            self.expect(',')?;
        }
        Ok(true)
    }

    fn skip_spaces(&mut self) -> usize {
        self.at = self.text.len() - self.text[self.at..].trim_start_matches(SPACES).len();
        self.at
    }

    fn takes(&mut self, mark: char) -> bool {
        let is_next = self.text[self.skip_spaces()..].starts_with(mark);
        self.at += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, mark: char) -> Result<()> {
        ensure!(self.takes(mark), "`{mark}` is missing at byte {}", self.at);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BODY: &str =
        " {\"n\":1 , \"input\" :[ {\"a\": \"],\\\"é\"} ,\r\n{},{\"b\":[{}]},{},7],\"t\":true}\n";

    fn knowing(text: &str) -> Recent {
        let recent = Recent::default();
        recent.keep(body(text, "input", &recent).unwrap().history);
        recent
    }

    #[test]
    fn each_message_is_found_as_it_was_written() {
        let written = |text: &'static str| {
            let Scanned { history, start, .. } = body(text, "input", &knowing(BODY)).unwrap();
            Vec::from_iter(history.spans.into_iter().map(|span| &text[start.unwrap()..][span]))
        };
        assert_eq!(written(BODY), ["{\"a\": \"],\\\"é\"}", "{}", "{\"b\":[{}]}", "{}", "7"]);
        assert_eq!(written(r#"{"input": "hi" }"#), ["\"hi\""]);
    }

    #[test]
    fn only_a_history_that_mostly_agrees_is_taken() {
        let recent = knowing(r#"{"input":[{"a":1},{"b":1},{"c":1}]}"#);
        assert!(recent.take(r#"[{"a":1},{"b":2},{"c":1}]"#).messages.is_empty());
        assert_eq!(recent.take(r#"[{"a":1},{"b":1},{"c":2}]"#).messages.len(), 2);
    }

    #[test]
    fn the_room_of_a_message_that_was_taken_back_is_freed() {
        let recent = knowing(&format!(r#"{{"input":[{{}},{{}},"{}"]}}"#, "a".repeat(9_000)));
        assert!(recent.take("[{},{},{}]").text.capacity() < 100);
    }

    #[test]
    fn any_edit_is_read_as_a_json_parser_reads_it_whatever_came_before() {
        let marks = ["", ",", ":", "[", "]", "{", "}", "\"", "1", "70", " ", "\u{c}"];
        let edits = BODY.char_indices().flat_map(|(at, old)| {
            marks.map(|mark| [&BODY[..at], mark, &BODY[at + old.len_utf8()..]].concat())
        });
        for text in edits {
            for recent in [Recent::default(), knowing(BODY)] {
                let whole = body(&text, "input", &recent).ok().map(|mut scanned| {
                    let input = ("input".to_owned(), scanned.history.messages.into());
                    scanned.fields.extend(scanned.start.map(|_| input));
                    scanned.fields
                });
                assert_eq!(whole, serde_json::from_str(&text).ok(), "{text}");
            }
        }
    }
}
