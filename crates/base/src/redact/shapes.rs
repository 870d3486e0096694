//! Secrets that are known by a service's prefix, or by a row of `data/secrets/shapes.tsv`.

use std::ops::Range;
use std::sync::OnceLock;

use regex_lite::Regex;

use super::look::{Look, is_placeholder};
use super::words::{ORDINARY, PASSWORDS, SHORT_PASSWORDS, TOKENS, is_constant, words_of};
use super::{head, is_word_edge, tail};
use crate::text::range_in;

/// Enough for the longest private key, and a bound on the work that one trigger causes.
const REACH_BYTES: usize = 16 << 10;
/// The same for a command or an address.
const COMMAND_BYTES: usize = 600;
/// How far to each side a shape is sought that does not start at its trigger.
const AROUND_BYTES: usize = 200;
/// What must follow a service's prefix.
const TOKEN_BYTES: Range<usize> = 16..2048;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Random,
    Mixed,
    Any,
    Around,
}

pub(super) struct Shape {
    kind: Kind,
    /// One of these stands in every match, so without one the expression need not be compiled.
    signs: &'static [&'static str],
    source: &'static str,
    /// Most texts trigger no shape, and compiling them all would take longer than a hook may run.
    compiled: OnceLock<Regex>,
}

include!(concat!(env!("OUT_DIR"), "/shapes.rs"));

impl Shape {
    const fn new(kind: Kind, signs: &'static [&'static str], source: &'static str) -> Self {
        Self { kind, signs, source, compiled: OnceLock::new() }
    }

    pub(super) fn secrets_at(&self, text: &str, trigger: usize) -> Vec<Range<usize>> {
        let (before, rest) = text.split_at(trigger);
        let searched = match self.kind {
            Kind::Around => {
                let start = trigger - tail(before, AROUND_BYTES).len();
                &text[start..trigger + head(rest, AROUND_BYTES).len()]
            }
            Kind::Any => head(rest, COMMAND_BYTES),
            _ => head(rest, REACH_BYTES),
        };
        let opening = head(searched, COMMAND_BYTES);
        if !self.signs.iter().any(|sign| opening.contains(sign)) {
            return Vec::new();
        }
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
            Kind::Mixed => Look::of(value) >= Look::Mixed,
            Kind::Random => Look::of(value) == Look::Random,
            Kind::Any | Kind::Around => {
                !is_placeholder(value) && !stands_for_one(value) && !ORDINARY.has(value)
            }
        }
    }
}

/// The token that starts with the prefix at this place, if what follows was generated.
pub(super) fn token_at(text: &str, prefix: Range<usize>) -> Option<Range<usize>> {
    if !is_word_edge(text, prefix.start) {
        return None;
    }
    let rest = head(&text[prefix.end..], TOKEN_BYTES.end);
    let is_part = |it: char| it.is_ascii_alphanumeric() || "_-.+/=".contains(it);
    let run = &rest[..rest.len() - rest.trim_start_matches(is_part).len()];
    // A slash is a part of base64, and otherwise goes on with a path.
    let is_base64 = run.contains('+') || run.ends_with('=');
    let body = if is_base64 { run } else { run.split('/').next()? }.trim_end_matches('.');
    let is_issued = body.len() >= TOKEN_BYTES.start && Look::of(body) == Look::Random;
    is_issued.then_some(prefix.start..prefix.end + body.len())
}

/// Manuals write the word for a password where one goes.
fn stands_for_one(value: &str) -> bool {
    let last = if is_constant(value) { words_of(value).pop().unwrap_or(value) } else { value };
    let is_word = PASSWORDS.has(last) || SHORT_PASSWORDS.has(last) || TOKENS.has(last);
    is_word && value.ends_with(last) && value != "secret"
}
