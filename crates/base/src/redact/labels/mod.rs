//! Secrets that are known by the name that they are given.
//!
//! The plainer a value looks, the more certain its label and its place must be.

mod sentence;
mod syntax;

use std::ops::Range;

use super::look::{Look, is_familiar, is_identifying, is_number};
use super::nearby::Talk;
use super::value::{Value, is_unspaced};
use super::words::{
    ABOUT, COOKIES, GRAMMAR, KEYS, NEUTRAL, PASSWORDS, PRIVATE_KEYS, PUBLIC, SHORT_PASSWORDS,
    TOKENS, is_constant, is_identifier, is_label, words_of,
};
use super::{head, tail};
use crate::text::range_in;

const NAME_BYTES: usize = 80;
/// How far past its label a value may end.
const REACH_BYTES: usize = 8 << 10;
const SPACES: [char; 2] = [' ', '\t'];
/// What may close a name: quotes, escaped or not, a subscript, and Markdown's emphasis.
const CLOSERS: [char; 6] = ['"', '\'', '`', '\\', ']', '*'];

/// What a name says that it holds.
#[derive(Clone, Copy, PartialEq)]
enum Label {
    Password,
    Token,
    /// Perhaps a secret, and perhaps a key of any other kind.
    Key,
}

/// How surely a value belongs to its name and is no code or remark, from the least.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Tie {
    /// It follows an operator or a link, where anything can stand.
    Loose,
    /// A sentence or a call gives it to the name, and it stands apart from other words.
    Stated,
    /// Only a literal can stand there, as in a settings file or a command.
    Literal,
    /// The same, and the name is spelled as an environment variable is.
    Variable,
}

/// A value is a secret if, for its label, it reaches the tie, the look and the bytes of any row.
const ENOUGH: [(Label, Tie, Look, usize); 9] = [
    (Label::Password, Tie::Literal, Look::Familiar, 4),
    (Label::Password, Tie::Stated, Look::Unfamiliar, 8),
    (Label::Password, Tie::Loose, Look::Mixed, 6),
    (Label::Token, Tie::Variable, Look::Familiar, 12),
    (Label::Token, Tie::Literal, Look::Mixed, 8),
    (Label::Token, Tie::Loose, Look::Mixed, 16),
    (Label::Token, Tie::Loose, Look::Chosen, 8),
    (Label::Key, Tie::Literal, Look::Chosen, 12),
    (Label::Key, Tie::Loose, Look::Random, 16),
];

/// A label in its text.
pub(super) struct Name<'a> {
    text: &'a str,
    before: &'a str,
    after: &'a str,
    label: Label,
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
    let is_qualified = KEYS.has(last)
        || last == "pass"
        || !earlier.is_empty() && !last.to_ascii_lowercase().contains("pass");
    let is_of_a_public_key =
        earlier.windows(2).any(|pair| pair.concat().eq_ignore_ascii_case("publickey"));
    let is_public = PUBLIC.has(qualifier) && is_qualified || is_of_a_public_key;
    if is_public || ABOUT.has(last) || after.starts_with("://") {
        None
    } else if is_password(last) || qualifier.eq_ignore_ascii_case("secret") && KEYS.has(last) {
        Some(Label::Password)
    } else if TOKENS.ends(last)
        || KEYS.has(last) && PRIVATE_KEYS.has(qualifier)
        || is_constant(name) && !is_familiar(last) && earlier.iter().any(|it| PASSWORDS.ends(it))
    {
        Some(Label::Token)
    } else {
        let is_cookie = COOKIES.has(last) && after.starts_with('=');
        (is_cookie || KEYS.ends(last) || words.into_iter().any(is_label)).then_some(Label::Key)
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
            Some((value, tie)) => self.admits(self.label, value, tie).then_some(value),
            None => self.told(self.after),
        };
        Some(value?.text)
    }

    /// What it says of the words around it.
    pub(super) fn talk(&self) -> Option<Talk> {
        match self.label {
            Label::Password if self.is_everyday() => Some(Talk::SigningIn),
            Label::Password => Some(Talk::Password),
            Label::Token => Some(Talk::Token),
            Label::Key => KEYS.has(self.text).then_some(Talk::Token),
        }
    }

    /// Whether prose uses the word for other things than a password.
    fn is_everyday(&self) -> bool {
        ["pass", "secret"].iter().any(|word| self.text.eq_ignore_ascii_case(word))
    }

    fn read(&self, text: &'a str) -> Option<Value<'a>> {
        let phrase = if self.label == Label::Password { Value::phrase(text) } else { None };
        phrase.or_else(|| Value::read(text))
    }

    fn admits(&self, label: Label, value: Value, tie: Tie) -> bool {
        let text = value.text;
        let look = if is_serial_number(text) { Look::Random } else { Look::of(text) };
        let tie = if tie == Tie::Literal && is_constant(self.text) { Tie::Variable } else { tie };
        let is_enough = ENOUGH.iter().any(|least| {
            label == least.0 && tie >= least.1 && look >= least.2 && text.len() >= least.3
        });
        let is_another_key = || {
            is_identifying(text) && tie < Tie::Variable || text.trim_end_matches('=').contains('=')
        };
        let is_something_else = || {
            value.is_expression()
                || is_message(text)
                || (self.is_everyday() && tie == Tie::Loose && text.starts_with('-'))
                || (label != Label::Password && text.contains(' '))
                || (look <= Look::Unfamiliar && self.refers_to_another(value, tie))
                || (label == Label::Key && is_another_key())
        };
        is_enough && !is_something_else()
    }

    /// Whether a value of plain words is a count, or names a variable or a stored secret.
    fn refers_to_another(&self, value: Value, tie: Tie) -> bool {
        let (text, words) = (value.text, words_of(value.text));
        if is_number(text) {
            return text.len() < if tie == Tie::Variable { 5 } else { 6 };
        }
        let is_identifier = is_identifier(text) && words.len() > 1;
        if is_identifier && is_constant(text) {
            return true;
        }
        if tie == Tie::Variable && !value.is_quoted {
            return false;
        }
        match words[..] {
            // By itself, the word also stands before the name of a stored secret.
            _ if ["secret", "Secret"].contains(&self.text) && !value.is_quoted => true,
            [word] => {
                word.eq_ignore_ascii_case(self.text)
                    || is_label(word) && is_familiar(word) && word != "secret"
            }
            _ if words.iter().all(|word| is_familiar(word)) => {
                is_identifier && !value.is_quoted || words.iter().any(|word| is_label(word))
            }
            _ => is_identifier && !value.is_quoted && words.iter().any(|word| is_label(word)),
        }
    }
}

/// Text for a person to read, such as a form's label or an error, or what lies between two strings.
fn is_message(text: &str) -> bool {
    let words = || text.split([' ', ',', '.', ':']).filter(|word| !word.is_empty());
    let is_sentence = || {
        let familiar = words().filter(|word| is_familiar(word)).count();
        let opens_one = text.starts_with(char::is_uppercase) && words().any(|it| GRAMMAR.has(it));
        (familiar * 3 >= words().count() * 2 || opens_one || words().any(|it| PASSWORDS.has(it)))
            && words().all(|word| Look::of(word) < Look::Mixed || !word.contains(char::is_numeric))
    };
    text.starts_with(' ')
        || text.chars().any(is_unspaced)
        || PASSWORDS.has(text) && !text.bytes().all(|byte| byte.is_ascii_lowercase())
        || text.contains(' ') && is_sentence()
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
