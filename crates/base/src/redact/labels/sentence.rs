//! A label's value in a sentence.

use super::{CLOSERS, Label, Name, SPACES, Tie};
use crate::redact::value::{Value, is_unspaced};
use crate::redact::words::{LINKS, PREPOSITIONS};

/// How many words of a sentence may stand between a label and its value.
const REACH_WORDS: usize = 9;

impl<'a> Name<'a> {
    /// The value that comes right after this name, or after a link in the same clause.
    pub(super) fn told(&self, after: &'a str) -> Option<Value<'a>> {
        let mut rest = after.strip_prefix("'s").unwrap_or(after).trim_start_matches(CLOSERS);
        if !rest.starts_with(|first| SPACES.contains(&first) || is_unspaced(first)) {
            return None;
        }
        let label = if self.is_everyday() { Label::Token } else { self.label };
        let mut previous = "";
        for position in 0..REACH_WORDS {
            let next = rest.trim_start_matches(|it| SPACES.contains(&it) || is_unspaced(it));
            let follows_foreign = !rest[..rest.len() - next.len()].is_ascii();
            // Any words of another language would pass for a passphrase.
            let is_english = ["is", "to", ":"].contains(&previous);
            let value = if is_english { self.read(next) } else { Value::read(next) };
            let value = value.or_else(|| colon(next))?;
            let is_linked = position == 0 || LINKS.has(previous) || follows_foreign;
            let tie = if self.is_everyday() { Tie::Loose } else { tie_of(value, previous) };
            if is_linked && self.admits(label, value, tie) {
                return Some(value);
            }
            let goes_on = position > 0 || PREPOSITIONS.has(value.text) || LINKS.has(value.text);
            rest = value.rest;
            if !goes_on || !rest.starts_with([' ', ':']) {
                return None;
            }
            previous = value.text;
        }
        None
    }
}

fn tie_of(value: Value, previous: &str) -> Tie {
    // Few words of a sentence are as long as two that were run together.
    let is_apart = !value.rest.starts_with(' ') || value.text.len() >= 11;
    let stands_out = is_apart && !value.text.contains(['-', '_']);
    match previous {
        "" | "is" | ":" if value.is_quoted => Tie::Literal,
        "is" | ":" if stands_out => Tie::Stated,
        _ if value.is_quoted => Tie::Stated,
        _ => Tie::Loose,
    }
}

fn colon(text: &str) -> Option<Value<'_>> {
    let (text, rest) = text.split_at_checked(1).filter(|(first, _)| *first == ":")?;
    Some(Value { text, is_quoted: false, rest })
}
