//! Secrets that are known by the name that they are given.
//!
//! The plainer a value looks, the more certain its label and its place must be.

mod sentence;
mod syntax;

use std::ops::Range;

use super::look::{
    Look, is_identifier, is_number, is_numbered_word, is_placeholder, is_uuid, names_a_secret,
};
use super::value::{Value, is_unspaced};
use super::words::{
    ABOUT, COOKIES, KEYS, NEUTRAL, ORDINARY, PASSWORDS, PRIVATE_KEYS, PUBLIC, SHORT_PASSWORDS,
    TOKENS, is_constant, words_of,
};
use super::{head, range_in, tail};

const NAME_BYTES: usize = 80;
/// How far past its label a value may end.
const REACH_BYTES: usize = 8 << 10;
const SPACES: [char; 2] = [' ', '\t'];
/// What may close a name: quotes, escaped or not, a subscript, and Markdown's emphasis.
const CLOSERS: [char; 6] = ['"', '\'', '`', '\\', ']', '*'];

/// What a name says that it holds.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Label {
    Password,
    Token,
    /// Perhaps a secret, and perhaps a key of any other kind.
    Key,
}

/// How a value is tied to its name.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// Where only a literal can stand, as in a settings file or a command.
    Setting,
    /// Where code or a remark can stand too.
    Loose,
}

/// A label in its text.
pub(super) struct Name<'a> {
    text: &'a str,
    before: &'a str,
    after: &'a str,
    pub(super) label: Label,
}

/// The whole name of which a trigger is a part.
pub(super) fn name_around(text: &str, trigger: Range<usize>) -> Range<usize> {
    if !text[trigger.clone()].bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return trigger;
    }
    let is_part = |it: char| it.is_ascii_alphanumeric() || matches!(it, '_' | '-' | '.');
    let before = tail(&text[..trigger.start], NAME_BYTES);
    let after = head(&text[trigger.end..], NAME_BYTES);
    let mut start = range_in(text, before.trim_end_matches(is_part)).end;
    if start < trigger.start && text[..start].ends_with('\\') {
        // The letter belongs to an escaped line break.
        start += 1;
    }
    let end = range_in(text, after.trim_start_matches(is_part)).start;
    range_in(text, text[start..end].trim_end_matches(['.', '-']))
}

fn label_of(before: &str, name: &str, after: &str) -> Option<Label> {
    let is_foreign = !name.is_ascii() || name.contains(' ');
    let mut words = if is_foreign { vec![name] } else { words_of(name) };
    while words.pop_if(|word| NEUTRAL.has(word)).is_some() {}
    let (&last, earlier) = words.split_last()?;
    let qualifier = earlier.last().copied().unwrap_or_else(|| word_before(before));
    let is_password = |word: &str| PASSWORDS.ends(word) || SHORT_PASSWORDS.has(word);
    let is_public = PUBLIC.has(qualifier)
        && (KEYS.has(last)
            || last == "pass"
            || !earlier.is_empty() && !last.to_ascii_lowercase().contains("pass"));
    if is_public || ABOUT.has(last) || after.starts_with("://") {
        None
    } else if is_password(last) || qualifier.eq_ignore_ascii_case("secret") && KEYS.has(last) {
        Some(Label::Password)
    } else if TOKENS.ends(last)
        || KEYS.has(last) && PRIVATE_KEYS.has(qualifier)
        || is_constant(name) && earlier.iter().any(|word| PASSWORDS.ends(word))
    {
        Some(Label::Token)
    } else {
        let is_label = |word: &&str| is_password(word) || TOKENS.ends(word) || KEYS.has(word);
        let is_cookie = COOKIES.has(last) && after.starts_with('=');
        (is_cookie || KEYS.ends(last) || words.iter().any(is_label)).then_some(Label::Key)
    }
}

impl<'a> Name<'a> {
    pub(super) fn at(text: &'a str, place: Range<usize>) -> Option<Self> {
        let before = tail(&text[..place.start], NAME_BYTES);
        let (after, text) = (head(&text[place.end..], REACH_BYTES), &text[place]);
        Some(Self { text, before, after, label: label_of(before, text, after)? })
    }

    pub(super) fn secret(&self) -> Option<&'a str> {
        let value = match self.assigned(self.after) {
            Some((value, place)) => self.admits(value, place).then_some(value),
            None => self.told(self.after).or_else(|| self.told_before()),
        };
        Some(value?.text)
    }

    fn read(&self, text: &'a str) -> Option<Value<'a>> {
        let is_phrase = self.text.to_ascii_lowercase().contains("phrase");
        let phrase = (self.label == Label::Password).then(|| Value::phrase(text, is_phrase));
        phrase.flatten().or_else(|| Value::read(text))
    }

    fn admits(&self, value: Value, place: Place) -> bool {
        let (text, look) = (value.text, Look::of(value.text));
        if value.is_expression() || is_placeholder(text) || is_pattern(text) || is_message(text) {
            return false;
        }
        // By itself, the word also stands before the name of a stored secret.
        let is_vague = ["secret", "Secret"].contains(&self.text) && !value.is_quoted;
        match if is_vague { Label::Token } else { self.label } {
            Label::Password if look == Look::Random => true,
            Label::Password if place == Place::Setting => {
                text.len() >= 4
                    && (look > Look::Ordinary || Value::phrase(text, true).is_some())
                    && !self.refers_to_another(value)
            }
            Label::Password if look == Look::Words => {
                text.split('-').filter(|word| !ORDINARY.has(word)).count() >= 3
                    && !names_a_secret(text)
            }
            Label::Password => {
                text.len() >= 6
                    && look > Look::Words
                    && (look > Look::Name || !is_identifier(text) || is_numbered_word(text))
            }
            Label::Token if is_serial_number(text) => true,
            Label::Token if place == Place::Setting && look == Look::Name => {
                is_constant(self.text) && text.len() >= 12
            }
            Label::Token if place == Place::Setting && look == Look::Words => {
                is_constant(self.text)
                    && !value.is_quoted
                    && text.len() >= 12
                    && words_of(text).len() == 1
            }
            Label::Token if place == Place::Setting => look >= Look::Mixed && text.len() >= 8,
            Label::Token => look == Look::Random || look == Look::Mixed && text.len() >= 12,
            Label::Key => {
                look == Look::Random
                    && text.len() >= 16
                    && !is_identifying(text)
                    && !text.trim_end_matches('=').contains('=')
            }
        }
    }

    /// Whether the value names a variable or a stored secret.
    fn refers_to_another(&self, value: Value) -> bool {
        let is_variable = is_constant(value.text) && value.text.contains('_');
        let is_count =
            is_number(value.text) && value.text.len() < if is_constant(self.text) { 5 } else { 6 };
        let is_in_environment = is_constant(self.text) && !value.is_quoted;
        let words = words_of(value.text);
        let is_camel_case = is_identifier(value.text)
            && !value.is_quoted
            && value.text.starts_with(char::is_lowercase)
            && words.len() > 1
            && words.iter().all(|word| word.len() > 2)
            && words.iter().any(|word| ORDINARY.has(word));
        is_variable && Look::of(value.text) <= Look::Name
            || is_count
            || is_camel_case && !is_in_environment
            || names_a_secret(value.text)
                && !is_in_environment
                && !is_one_plain_word(value.text, self.text)
    }
}

/// A template or a regular expression, or what lies between two strings.
fn is_pattern(text: &str) -> bool {
    ["${", "{{", "=%s", "[^", "[a-z", "[A-Z", "[0-9", "\\d+", "\\w+"]
        .iter()
        .any(|sign| text.contains(sign))
        || text.starts_with(' ')
}

/// Text for a person to read, such as a form's label or an error.
fn is_message(text: &str) -> bool {
    let words: Vec<&str> = text.split([' ', ',', '.', ':']).filter(|it| !it.is_empty()).collect();
    let ordinary = words.iter().filter(|word| ORDINARY.has(word)).count();
    let is_sentence = ordinary * 3 > words.len()
        || ordinary > 0 && text.starts_with(char::is_uppercase)
        || words.iter().any(|word| PASSWORDS.has(word) || is_placeholder(word))
        || PASSWORDS.has(text);
    let has_plain_words =
        words.iter().all(|word| Look::of(word) < Look::Mixed || !word.contains(char::is_numeric));
    text.contains(' ') && is_sentence && has_plain_words || text.chars().any(is_unspaced)
}

/// A word in small letters, other than the name itself, is more likely chosen than a variable.
fn is_one_plain_word(value: &str, name: &str) -> bool {
    value.bytes().all(|byte| byte.is_ascii_lowercase())
        && !name.to_ascii_lowercase().ends_with(value)
        && !SHORT_PASSWORDS.has(value)
}

fn word_before(before: &str) -> &str {
    let before = before.strip_suffix(' ').unwrap_or_default();
    before.rsplit(|it: char| !it.is_ascii_alphabetic()).next().unwrap_or_default()
}

/// Groups of capitals and digits, as in a licence key.
fn is_serial_number(text: &str) -> bool {
    let is_group = |group: &str| {
        (4..=6).contains(&group.len())
            && group.bytes().all(|it| matches!(it, b'A'..=b'Z' | b'0'..=b'9'))
    };
    text.split('-').count() >= 4 && text.split('-').all(is_group) && text.contains(char::is_numeric)
}

/// Whether a generated value is that of an id, a fingerprint or a name with a hash in it.
fn is_identifying(text: &str) -> bool {
    let is_fingerprint = [16, 40].contains(&text.len())
        && text.bytes().all(|it| matches!(it, b'A'..=b'F' | b'0'..=b'9'));
    let hash = text.rsplit(['-', '_', ':', '/']).next().and_then(|last| last.split('.').next());
    let is_named = hash.is_some_and(|hash| {
        hash.len() < text.len() && hash.bytes().all(|it| it.is_ascii_hexdigit())
    });
    is_uuid(text) || is_fingerprint || is_named
}
