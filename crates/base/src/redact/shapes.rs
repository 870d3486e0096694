//! The rows of `data/secrets/shapes.tsv`, which explains their kinds.

use std::ops::Range;
use std::sync::OnceLock;

use regex_lite::Regex;

use super::look::{Look, is_numbered_word, is_placeholder};
use super::words::{ORDINARY, PASSWORDS, SHORT_PASSWORDS, TOKENS, is_constant, words_of};
use super::{head, range_in, tail};

/// Enough for the longest private key, and a bound on the work that one trigger causes.
const REACH_BYTES: usize = 16 << 10;
/// The same for a command or an address.
const COMMAND_BYTES: usize = 600;
/// How far to each side a shape is sought that does not start at its trigger.
const AROUND_BYTES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Token,
    Random,
    Mixed,
    Any,
    Around,
}

pub(super) struct Shape {
    kind: Kind,
    source: &'static str,
    /// Most texts trigger no shape, and compiling them all would take longer than a hook may run.
    compiled: OnceLock<Regex>,
}

include!(concat!(env!("OUT_DIR"), "/shapes.rs"));

impl Shape {
    const fn new(kind: Kind, source: &'static str) -> Self {
        Self { kind, source, compiled: OnceLock::new() }
    }

    pub(super) fn secrets_at(&self, text: &str, trigger: usize) -> Vec<Range<usize>> {
        let (before, rest) = text.split_at(trigger);
        let searched = match self.kind {
            Kind::Token if ends_in_word(before) => return Vec::new(),
            Kind::Around => {
                let start = trigger - tail(before, AROUND_BYTES).len();
                &text[start..trigger + head(rest, AROUND_BYTES).len()]
            }
            Kind::Any => head(rest, COMMAND_BYTES),
            _ => head(rest, REACH_BYTES),
        };
        let expression =
            self.compiled.get_or_init(|| Regex::new(self.source).expect("every shape is tested"));
        let mut matches = expression.captures_iter(searched);
        let Some(found) = matches.find(|it| range_in(text, &it[0]).end > trigger) else {
            return Vec::new();
        };
        let groups = found.iter().skip(usize::from(found.len() > 1)).flatten();
        let secrets = groups.map(|group| group.as_str()).filter(|value| self.admits(value));
        secrets.map(|secret| range_in(text, secret)).collect()
    }

    fn admits(&self, value: &str) -> bool {
        match self.kind {
            Kind::Token => Look::of(value) >= Look::Mixed,
            Kind::Mixed => Look::of(value) >= Look::Mixed || is_numbered_word(value),
            Kind::Random => Look::of(value) == Look::Random,
            Kind::Any | Kind::Around => {
                !is_placeholder(value) && !is_label(value) && !ORDINARY.has(value)
            }
        }
    }
}

/// In JSON, a line break before a token ends in a letter.
fn ends_in_word(text: &str) -> bool {
    match text.as_bytes() {
        [.., b'\\', _] => false,
        [.., last] => last.is_ascii_alphabetic(),
        [] => false,
    }
}

/// Manuals write the word for a password where one goes.
fn is_label(value: &str) -> bool {
    let last = if is_constant(value) { words_of(value).pop().unwrap_or(value) } else { value };
    let is_word = PASSWORDS.has(last) || SHORT_PASSWORDS.has(last) || TOKENS.has(last);
    is_word && value.ends_with(last) && value != "secret"
}
