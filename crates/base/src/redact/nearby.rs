//! Secrets that no syntax ties to a label, but that stand near talk of one and could hardly be
//! anything else.

use std::ops::Range;

use super::labels::Label;
use super::look::{Look, is_chosen, is_numbered_word};
use super::value::{Value, is_unspaced};
use super::words::{ABOUT, PASSWORDS, SIGNING_IN, TECHNICAL, words_of};
use super::{head, range_in, tail};

/// How far after the talk, and how far before it, a secret is sought.
const AFTER_BYTES: usize = 150;
const BEFORE_BYTES: usize = 50;
const PASSWORD_BYTES: Range<usize> = 8..40;
const TOKEN_BYTES: Range<usize> = 24..100;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Talk {
    SigningIn,
    Password,
    Token,
}

impl Talk {
    pub(super) fn of(name: &str, label: Option<Label>) -> Option<Self> {
        let is_listed = |word: &str| SIGNING_IN.has(word) || PASSWORDS.has(word);
        match label {
            Some(Label::Password) => Some(Self::Password),
            _ if is_listed(name) || words_of(name).into_iter().any(is_listed) => {
                Some(Self::SigningIn)
            }
            Some(Label::Token) => Some(Self::Token),
            Some(Label::Key) if name.eq_ignore_ascii_case("key") => Some(Self::Token),
            _ => None,
        }
    }

    pub(super) fn secrets_around(self, text: &str, name: Range<usize>) -> Vec<Range<usize>> {
        let after = words_in(text, head(&text[name.end..], AFTER_BYTES));
        let mut secrets: Vec<Word> = after.filter(|word| self.admits(word)).collect();
        if self == Self::Password {
            let before = words_in(text, tail(&text[..name.start], BEFORE_BYTES));
            secrets.extend(before.filter(|word| word.may_be_password() && is_chosen(word.text)));
        }
        secrets.into_iter().map(|word| range_in(text, word.text)).collect()
    }

    fn admits(self, word: &Word) -> bool {
        let is_weak =
            || word.is_quoted() && Look::of(word.text) == Look::Mixed && word.is_made_up();
        match self {
            Self::Token => word.is_token(),
            _ if !word.may_be_password() => false,
            _ if is_chosen(word.text) => true,
            Self::Password => {
                word.ends_in_digits(4)
                    || word.is_quoted() && is_numbered_word(word.text)
                    || is_weak()
            }
            Self::SigningIn => {
                word.follows_a_value()
                    && (is_numbered_word(word.text) || word.ends_in_digits(4) || is_weak())
            }
        }
    }
}

struct Word<'a> {
    before: &'a str,
    text: &'a str,
    rest: &'a str,
}

/// The whole words of `stretch`, which is a slice of `text`.
fn words_in<'a>(text: &'a str, stretch: &'a str) -> impl Iterator<Item = Word<'a>> {
    let is_gap =
        |it: char| it.is_whitespace() || is_unspaced(it) || "\"'`\\,;:=/|()<>[]{}".contains(it);
    let is_letter = |it: char| it.is_ascii_alphanumeric();
    let long = stretch.split(is_gap).filter(|word| word.len() >= PASSWORD_BYTES.start);
    long.filter_map(move |word| {
        let word =
            word.trim_end_matches(['.', '?']).trim_start_matches("**").trim_end_matches("**");
        let place = range_in(text, word);
        let (before, rest) = (&text[..place.start], &text[place.end..]);
        let is_cut = before.ends_with(is_letter) || rest.starts_with(is_letter);
        (!is_cut).then_some(Word { before, text: word, rest })
    })
}

impl Word<'_> {
    fn may_be_password(&self) -> bool {
        let is_code = self.rest.starts_with(['(', '=', '/', '<'])
            || self.before.ends_with('\\')
            || self.text.starts_with(['.', '_', '-', '#']);
        PASSWORD_BYTES.contains(&self.text.len())
            && self.text.contains(char::is_numeric)
            && !is_code
            && !Value { text: self.text, is_quoted: false, rest: self.rest }.is_expression()
            && Look::of(self.text) > Look::Words
    }

    /// Ids, hashes and addresses are in one case, have a prefix, or are called what they are.
    fn is_token(&self) -> bool {
        let has = |class: fn(&u8) -> bool| self.text.as_bytes().iter().any(class);
        let is_id = || {
            let label = words_of(tail(self.before, 20));
            label.last().is_some_and(|word| ABOUT.has(word) || SIGNING_IN.has(word))
        };
        TOKEN_BYTES.contains(&self.text.len())
            && self.text.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && has(u8::is_ascii_uppercase)
            && has(u8::is_ascii_lowercase)
            && has(u8::is_ascii_digit)
            && !["0x", "AAAA"].iter().any(|public| self.text.starts_with(public))
            && !self.before.ends_with(['/', ':', '='])
            && !self.rest.starts_with(['/', '='])
            && Look::of(self.text) == Look::Random
            && !is_id()
    }

    fn is_quoted(&self) -> bool {
        self.before.ends_with(['"', '\'']) && self.rest.starts_with(['"', '\''])
    }

    /// As a password follows a user's name: in a pair, a row or a list of arguments.
    fn follows_a_value(&self) -> bool {
        let unquoted = self.before.trim_end_matches(['"', '\'']);
        let is_argument = self.is_quoted()
            && unquoted.trim_end().ends_with(',')
            && !self.rest[1..].starts_with(':');
        is_argument || [" / ", "| ", "\" "].iter().any(|gap| unquoted.ends_with(gap))
    }

    /// One word, and then a number of at least this length.
    fn ends_in_digits(&self, digits: usize) -> bool {
        let word = self.text.trim_end_matches(|digit: char| digit.is_ascii_digit());
        self.text.len() >= word.len() + digits
            && word.len() >= 4
            && word.bytes().skip(1).all(|letter| letter.is_ascii_lowercase())
            && !TECHNICAL.has(word)
    }

    /// Neither an id nor the name of a field or a host.
    fn is_made_up(&self) -> bool {
        let is_named = |word: &&str| {
            PASSWORDS.has(word) || SIGNING_IN.has(word) || TECHNICAL.has(word) && word.len() > 2
        };
        self.follows_a_value()
            && !self.text.contains(['.', '_'])
            && self.text.trim_end_matches(char::is_numeric).contains(['0', '1', '3', '4', '5', '7'])
            && !words_of(self.text).iter().any(is_named)
    }
}
