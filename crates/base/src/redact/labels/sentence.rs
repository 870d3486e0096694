//! A label's value in a sentence.

use super::{CLOSERS, Label, Name, Place, SPACES};
use crate::redact::look::{Look, is_chosen, names_a_secret};
use crate::redact::value::{Value, is_unspaced};
use crate::redact::words::{LINKS, PREPOSITIONS, is_constant, words_of};

/// How many words of a sentence may stand between a label and its value.
const REACH_WORDS: usize = 9;

impl<'a> Name<'a> {
    /// The value that a sentence gives this name.
    pub(super) fn told(&self, after: &'a str) -> Option<Value<'a>> {
        let mut rest = after.strip_prefix("'s").unwrap_or(after).trim_start_matches(CLOSERS);
        if !rest.starts_with(|first| SPACES.contains(&first) || is_unspaced(first)) {
            return None;
        }
        let mut previous = "";
        for position in 0..REACH_WORDS {
            let foreign = rest.trim_start_matches(|it| SPACES.contains(&it) || is_unspaced(it));
            let follows_foreign = !rest[..rest.len() - foreign.len()].is_ascii();
            let value = Value::read(foreign).or_else(|| colon(foreign))?;
            let value =
                if LINKS.has(previous) { self.read(foreign).unwrap_or(value) } else { value };
            let is_linked = LINKS.has(previous) || follows_foreign;
            if (position == 0 || is_linked) && self.admits_told(value, previous, position) {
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

    /// The value that a sentence begins with, and then says that this is.
    pub(super) fn told_before(&self) -> Option<Value<'a>> {
        let (subject, between) = self.before.rsplit_once(" is ")?;
        let word = subject.rsplit(char::is_whitespace).next()?;
        let value = Value::read(word)?;
        let is_certain = is_chosen(value.text) || Look::of(value.text) == Look::Random;
        let is_close =
            between.split_whitespace().count() <= 3 && !between.contains([',', '.', '\n']);
        (self.label != Label::Key && is_certain && is_close && !value.is_expression())
            .then_some(value)
    }

    fn admits_told(&self, value: Value, previous: &str, position: usize) -> bool {
        let is_full_word = self.label == Label::Password
            && !words_of(self.text).iter().any(|word| word.eq_ignore_ascii_case("pass"));
        let is_stated = ["is", ":"].contains(&previous)
            && !value.rest.starts_with(' ')
            && value.text.len() >= 8
            && !value.text.contains(['-', '_'])
            && self.text.to_ascii_lowercase().starts_with("pass");
        let is_literal = value.is_quoted && (position == 0 || previous != "to");
        if (is_full_word || is_constant(self.text))
            && (is_stated || is_literal)
            && !names_a_secret(value.text)
        {
            return self.admits(value, Place::Setting);
        }
        let is_certain = match Look::of(value.text) {
            Look::Random => true,
            Look::Mixed => is_full_word || position > 0,
            _ => is_full_word && previous == "is",
        };
        is_certain && self.admits(value, Place::Loose)
    }
}

fn colon(text: &str) -> Option<Value<'_>> {
    let (text, rest) = text.split_at_checked(1).filter(|(first, _)| *first == ":")?;
    Some(Value { text, is_quoted: false, rest })
}
