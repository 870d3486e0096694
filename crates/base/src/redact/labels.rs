//! Secrets that are known by the name that they are given.
//!
//! The plainer a value looks, the more certain its label and its place must be.

use std::ops::Range;

use super::look::{
    Look, is_chosen, is_identifier, is_number, is_numbered_word, is_placeholder, is_uuid,
    names_a_secret,
};
use super::value::{Value, is_unspaced};
use super::words::{
    ABOUT, COOKIES, KEYS, LINKS, NEUTRAL, ORDINARY, PASSWORDS, PREPOSITIONS, PRIVATE_KEYS, PUBLIC,
    SHORT_PASSWORDS, TOKENS, is_constant, words_of,
};
use super::{head, range_in, tail};

const NAME_BYTES: usize = 80;
/// How far past its label a value may end.
const REACH_BYTES: usize = 8 << 10;
/// How many words of a sentence may stand between a label and its value.
const REACH_WORDS: usize = 9;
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

/// How a value is tied to its name.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// Where only a literal can stand, as in a settings file or a command.
    Setting,
    /// Where code or a remark can stand too.
    Loose,
}

struct Name<'a> {
    text: &'a str,
    before: &'a str,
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

pub(super) fn secret_after(text: &str, name: Range<usize>) -> Option<Range<usize>> {
    let (before, after) = (&text[..name.start], head(&text[name.end..], REACH_BYTES));
    let (before, name) = (tail(before, NAME_BYTES), &text[name]);
    let name = Name { text: name, before, label: label_of(before, name, after)? };
    let secret = match name.assigned(after) {
        Some((value, place)) => name.admits(value, place).then_some(value),
        None => name.told(after).or_else(|| name.told_before()),
    };
    Some(range_in(text, secret?.text))
}

fn label_of(before: &str, name: &str, after: &str) -> Option<Label> {
    let is_foreign = !name.is_ascii() || name.contains(' ');
    let mut words = if is_foreign { vec![name] } else { words_of(name) };
    while words.pop_if(|word| NEUTRAL.has(word)).is_some() {}
    let (&last, earlier) = words.split_last()?;
    let qualifier = earlier.last().copied().unwrap_or_else(|| word_before(before));
    let is_password = |word: &str| PASSWORDS.ends(word) || SHORT_PASSWORDS.has(word);
    let is_public = PUBLIC.has(qualifier)
        && (KEYS.has(last) || !earlier.is_empty() && !last.to_ascii_lowercase().contains("pass"));
    if is_public || ABOUT.has(last) {
        None
    } else if is_password(last) || qualifier.eq_ignore_ascii_case("secret") && KEYS.has(last) {
        Some(Label::Password)
    } else if TOKENS.ends(last) || KEYS.has(last) && PRIVATE_KEYS.has(qualifier) {
        Some(Label::Token)
    } else if is_constant(name) && earlier.iter().any(|word| PASSWORDS.ends(word)) {
        Some(Label::Token)
    } else {
        let is_label = |word: &&str| is_password(word) || TOKENS.ends(word) || KEYS.has(word);
        let is_cookie = COOKIES.has(last) && after.starts_with('=');
        (is_cookie || KEYS.ends(last) || words.iter().any(is_label)).then_some(Label::Key)
    }
}

impl<'a> Name<'a> {
    /// The value that some syntax gives this name.
    fn assigned(&self, after: &'a str) -> Option<(Value<'a>, Place)> {
        let closed = after.trim_start_matches(CLOSERS);
        let next = closed.trim_start_matches(SPACES);
        let is_spaced = next.len() < closed.len();
        if let Some(paired) = paired_value(closed) {
            return Some((Value::read(paired)?, Place::Setting));
        }
        if let Some(content) = self.element_content(after) {
            let content = content.trim_start();
            let text = match content.strip_prefix("<![CDATA[") {
                Some(data) => data.split_once("]]>")?.0,
                None => content.split_once("</")?.0.trim_end(),
            };
            let value = Value { text, is_quoted: true, rest: "" };
            return (!text.contains('<')).then_some((value, Place::Setting));
        }
        let operators = ["===", "==", "=>", ":=", "?=", "=", ":", "："];
        if let Some(rest) = operators.iter().find_map(|operator| next.strip_prefix(operator)) {
            return self.operand(rest, !is_spaced && next.starts_with('='));
        }
        let is_argument = self.before.trim_end_matches(CLOSERS).trim_end().ends_with('(');
        let (rest, place) = match next.split_at_checked(1)? {
            (",", rest) if is_argument && is_constant(self.text) => (rest, Place::Setting),
            (",", rest) if is_argument => (rest, Place::Loose),
            ("(", rest) if !is_spaced => (rest, Place::Loose),
            _ if is_spaced && self.takes_a_word() && !next.starts_with('-') => {
                return Some((Value::read(next)?, Place::Setting));
            }
            _ => return None,
        };
        let value = Value::read(rest.trim_start()).filter(|value| value.is_quoted)?;
        let is_certain = place == Place::Setting || Look::of(value.text) >= Look::Mixed;
        is_certain.then_some((value, place))
    }

    /// What follows the tag that this name opens, or that follows it in a property list.
    fn element_content(&self, after: &'a str) -> Option<&'a str> {
        let opening =
            self.before.trim_end_matches(|it: char| it.is_ascii_alphabetic() || it == ':');
        let tag = match after.strip_prefix("</") {
            Some(closing) => closing.split_once('>')?.1.trim_start().strip_prefix('<')?,
            None if opening.ends_with('<') => after,
            None => return None,
        };
        let (inside, content) = tag.split_once('>')?;
        let is_value = !after.starts_with("</") || ["string", "value"].contains(&inside);
        (is_value && !inside.ends_with('/')).then_some(content)
    }

    /// The value after an operator. `is_tight` is for an `=` with no space before it.
    fn operand(&self, rest: &'a str, is_tight: bool) -> Option<(Value<'a>, Place)> {
        if is_tight && rest.starts_with(char::is_whitespace) && is_constant(self.text) {
            return None;
        }
        let rest = rest.strip_prefix("**").unwrap_or(rest).trim_start_matches(SPACES);
        let is_block = rest.starts_with(['|', '>']);
        let rest = if is_block { rest.trim_start_matches(['|', '>', '-']) } else { rest };
        if rest.starts_with(['\n', '\r']) {
            let value = Value::read(rest.trim_start()).filter(|value| value.ends_line())?;
            let is_alone = !value.text.trim_end_matches('=').contains('=');
            return is_alone
                .then_some((value, if is_block { Place::Setting } else { Place::Loose }));
        }
        // A shell's default follows `:-`.
        let rest = if self.before.ends_with("${") { rest.strip_prefix('-')? } else { rest };
        let value = self.read(rest)?;
        // A type may stand between a name and its value, and a variable before its fallback.
        let mut operators = [" = ", " || ", " ?? "].into_iter();
        if let Some(later) = operators.find_map(|operator| value.rest.strip_prefix(operator))
            && !value.is_quoted
        {
            let later = Value::read(later)?;
            return later.is_quoted.then_some((later, Place::Setting));
        }
        let is_in_code = value.rest.starts_with([',', ')']) || self.before.ends_with(['(', '*']);
        let is_setting = value.is_quoted
            || is_tight && !is_in_code
            || is_constant(self.text) && self.text.contains('_') && !is_in_code
            || self.starts_field() && value.ends_line();
        Some((value, if is_setting { Place::Setting } else { Place::Loose }))
    }

    /// The value that a sentence gives this name.
    fn told(&self, after: &'a str) -> Option<Value<'a>> {
        let mut rest = after.trim_start_matches(CLOSERS);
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
    fn told_before(&self) -> Option<Value<'a>> {
        let (subject, between) = self.before.rsplit_once(" is ")?;
        let word = subject.rsplit(char::is_whitespace).next()?;
        let value = Value::read(word)?;
        let is_certain = is_chosen(value.text) || Look::of(value.text) == Look::Random;
        let is_close =
            between.split_whitespace().count() <= 3 && !between.contains([',', '.', '\n']);
        (self.label != Label::Key && is_certain && is_close && !value.is_expression())
            .then_some(value)
    }

    fn read(&self, text: &'a str) -> Option<Value<'a>> {
        let is_phrase = self.text.to_ascii_lowercase().contains("phrase");
        let phrase = (self.label == Label::Password).then(|| Value::phrase(text, is_phrase));
        phrase.flatten().or_else(|| Value::read(text))
    }

    fn admits_told(&self, value: Value, previous: &str, position: usize) -> bool {
        let is_full_word = self.label == Label::Password
            && !words_of(self.text).iter().any(|word| SHORT_PASSWORDS.has(word));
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

    fn admits(&self, value: Value, place: Place) -> bool {
        let (text, look) = (value.text, Look::of(value.text));
        if value.is_expression() || is_placeholder(text) || is_message(text) {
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
            Label::Token if place == Place::Setting => look >= Look::Mixed && text.len() >= 8,
            Label::Token => look == Look::Random || look == Look::Mixed && text.len() >= 16,
            Label::Key => {
                look == Look::Random
                    && text.len() >= 16
                    && !is_uuid(text)
                    && !text.trim_end_matches('=').contains('=')
            }
        }
    }

    /// Whether the value names a variable or a stored secret.
    fn refers_to_another(&self, value: Value) -> bool {
        let is_variable = is_constant(value.text) && value.text.contains('_');
        let is_count = is_number(value.text) && value.text.len() < 6 && !is_constant(self.text);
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

    /// A flag, or a line of a file in which a space parts a name from its value.
    fn takes_a_word(&self) -> bool {
        let is_directive = self.text.len() > 6 && SHORT_PASSWORDS.has(self.text);
        let is_in_netrc = self.text == "password"
            && self.before.contains("machine ")
            && self.before.split_whitespace().rev().nth(1) == Some("login");
        self.text.starts_with('-') && self.before.ends_with(char::is_whitespace)
            || is_directive
            || is_in_netrc
            || ["ENV", "setenv", "setx"].contains(&word_before(self.before))
    }

    /// Whether only indentation, a bullet or another field stands before it on its line.
    fn starts_field(&self) -> bool {
        let before = self.before.trim_end_matches([' ', '\t', '-', '*', '"', '`', '#', '>', '+']);
        before.is_empty() || before.ends_with(['\n', ',', '/', '|']) || before.ends_with("\\n")
    }
}

/// The value of a pair such as `name: DB_PASSWORD`, `value: …`, given what follows the name.
fn paired_value(after: &str) -> Option<&str> {
    let is_gap = |it: char| it.is_whitespace() || matches!(it, ',' | '"' | '\'' | '\\' | '{');
    let next = after.trim_start_matches(is_gap);
    let next = next.strip_prefix("n ").map_or(next, str::trim_start);
    let fields = ["value", "Value", "ParameterValue", "default"];
    let rest = fields.iter().find_map(|field| next.strip_prefix(field))?;
    let rest = rest.trim_start_matches(CLOSERS).trim_start_matches(SPACES);
    Some(rest.strip_prefix([':', '='])?.trim_start_matches(SPACES))
}

fn colon(text: &str) -> Option<Value<'_>> {
    let (text, rest) = text.split_at_checked(1).filter(|(first, _)| *first == ":")?;
    Some(Value { text, is_quoted: false, rest })
}

/// Text for a person to read, such as a form's label or an error.
fn is_message(text: &str) -> bool {
    let words: Vec<&str> = text.split([' ', ',', '.', ':']).filter(|it| !it.is_empty()).collect();
    let ordinary = words.iter().filter(|word| ORDINARY.has(word)).count();
    let is_sentence = ordinary * 3 > words.len()
        || ordinary > 0 && text.starts_with(char::is_uppercase)
        || words.iter().any(|word| PASSWORDS.has(word));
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
