//! Taking secrets out of text.
//!
//! One pass finds triggers. A secret is known by its [`shapes`], or else by how it [`look`]s, weighed
//! against its [`labels`] or the talk [`nearby`].

mod labels;
mod look;
mod nearby;
mod shapes;
mod value;
mod words;

use std::borrow::Cow;
use std::mem;
use std::ops::Range;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use daachorse::DoubleArrayAhoCorasick;
use regex_lite::Regex;
use serde_json::Value;

use crate::text::range_in;
use labels::Name;
use nearby::Talk;

/// What stands in the place of a secret.
pub const REDACTED: &str = "[redacted]";

/// What a few bytes of text may be the sign of.
struct Trigger {
    is_prefix: bool,
    is_label: bool,
    is_talk: bool,
    shapes: &'static [usize],
}

static TRIGGERS: &[Trigger] = include!(concat!(env!("OUT_DIR"), "/triggers.rs"));

/// Gives indices into [`TRIGGERS`].
static FINDER: LazyLock<DoubleArrayAhoCorasick<u16>> = LazyLock::new(|| {
    let built = include_bytes!(concat!(env!("OUT_DIR"), "/triggers.bin"));
    DoubleArrayAhoCorasick::deserialize(built).expect("the build wrote it").0
});

/// Takes secrets out of text. The default knows the built-in patterns.
#[derive(Clone, Debug, Default)]
pub struct Redactor {
    extra: Vec<Regex>,
}

impl Redactor {
    /// A redactor that also takes out whatever these regular expressions match.
    pub fn with_patterns(patterns: &[String]) -> Result<Self> {
        let compile = |pattern: &String| {
            Regex::new(pattern).with_context(|| format!("`{pattern}` is not a regular expression"))
        };
        Ok(Self { extra: patterns.iter().map(compile).collect::<Result<_>>()? })
    }

    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut secrets = self.places(text);
        if secrets.is_empty() {
            return Cow::Borrowed(text);
        }
        secrets.sort_by_key(|secret| secret.start);
        let (mut redacted, mut copied) = (String::with_capacity(text.len()), 0);
        for secret in secrets {
            if secret.start >= copied {
                redacted.extend([&text[copied..secret.start], REDACTED]);
            }
            copied = copied.max(secret.end);
        }
        Cow::Owned(redacted + &text[copied..])
    }

    /// Redacts each string of a JSON value, apart from the fields that are `kept`. Tells whether any changed.
    pub fn redact_json(&self, json: &mut Value, kept: &[&str]) -> bool {
        let redact = |changed: bool, inner: &mut Value| self.redact_json(inner, kept) || changed;
        match json {
            Value::String(text) => {
                let Cow::Owned(redacted) = self.redact(text) else { return false };
                mem::replace(text, redacted) != *text
            }
            Value::Array(items) => items.iter_mut().fold(false, redact),
            Value::Object(fields) => {
                let fields = fields.iter_mut().filter(|(name, _)| !kept.contains(&name.as_str()));
                fields.map(|(_, field)| field).fold(false, redact)
            }
            _ => false,
        }
    }

    /// What [`Self::redact`] would take out.
    pub fn secrets_in<'a>(&self, text: &'a str) -> Vec<&'a str> {
        self.places(text).into_iter().map(|place| &text[place]).collect()
    }

    /// Whether a prefix, a label or a pattern marks a secret in the text. A generated id that only
    /// looks like one does not count.
    pub fn finds_marked(&self, text: &str) -> bool {
        !self.marked(text).0.is_empty()
    }

    fn places(&self, text: &str) -> Vec<Range<usize>> {
        let (mut secrets, talks) = self.marked(text);
        secrets.extend(nearby::secrets(text, &talks));
        secrets
    }

    fn marked(&self, text: &str) -> (Vec<Range<usize>>, Vec<(usize, Talk)>) {
        let (mut secrets, talks) = follow_triggers(text);
        let extra = self.extra.iter().flat_map(|pattern| pattern.find_iter(text));
        secrets.extend(extra.filter(|found| !found.is_empty()).map(|found| found.range()));
        (secrets, talks)
    }
}

/// The secrets that are marked as such, and where there is talk of one.
fn follow_triggers(text: &str) -> (Vec<Range<usize>>, Vec<(usize, Talk)>) {
    let mut secrets: Vec<Range<usize>> = Vec::new();
    let mut talks = Vec::new();
    let mut last_name = 0..0;
    let lower = text.bytes().map(|byte| byte.to_ascii_lowercase());
    for found in FINDER.find_overlapping_iter_from_iter(lower) {
        let (trigger, start) = (&TRIGGERS[usize::from(found.value())], found.start());
        if secrets.last().is_some_and(|last| last.contains(&start)) {
            continue;
        }
        if trigger.is_prefix {
            secrets.extend(shapes::token_at(text, start..found.end()));
        }
        for &shape in trigger.shapes {
            secrets.extend(shapes::SHAPES[shape].secrets_at(text, start));
        }
        if trigger.is_talk && is_word_edge(text, start) && is_word_edge(text, found.end()) {
            talks.push((start, Talk::SigningIn));
        }
        if trigger.is_label && found.end() > last_name.end {
            last_name = labels::name_around(text, start..found.end());
            if let Some(name) = Name::at(text, last_name.clone()) {
                secrets.extend(name.secret().map(|secret| range_in(text, secret)));
                talks.extend(name.talk().map(|talk| (start, talk)));
            }
        }
    }
    talks.sort_by_key(|(start, _)| *start);
    (secrets, talks)
}

/// Whether a word, or a word of a name, may begin or end here.
fn is_word_edge(text: &str, index: usize) -> bool {
    match (&text.as_bytes()[..index], text.as_bytes().get(index)) {
        // In JSON, a line break ends in a letter.
        ([.., b'\\', _], _) => true,
        ([.., last], Some(next)) if last.is_ascii_alphabetic() && next.is_ascii_alphabetic() => {
            last.is_ascii_lowercase() && next.is_ascii_uppercase()
        }
        _ => true,
    }
}

/// Up to `bytes` from the start of the text.
fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// Up to `bytes` from the end of the text.
fn tail(text: &str, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..]
}
