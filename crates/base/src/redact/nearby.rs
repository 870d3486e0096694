//! Secrets that no syntax ties to a label. The more a word looks like one, the less talk of secrets it
//! needs around it.

use std::ops::Range;

use super::look::{Look, is_familiar, is_hex, is_identifying};
use super::value::{Value, is_unspaced};
use super::words::{ABOUT, ACCOUNTS, LINKS, PREPOSITIONS, PUBLIC, words_of};
use super::{head, tail};
use crate::text::range_in;

/// How far after the talk, and how far before it, a secret is sought.
const AFTER_BYTES: usize = 150;
const BEFORE_BYTES: usize = 60;
/// The same for a word that could well be something else.
const CLOSE_BYTES: usize = 60;
const PASSWORD_BYTES: Range<usize> = 8..40;
const TOKEN_BYTES: Range<usize> = 20..200;
/// With no talk near it. Shorter ones are mostly ids, and longer ones data.
const LONE_TOKEN_BYTES: Range<usize> = 22..100;
/// Services give ids no more than this many generated characters after a prefix.
const ID_BYTES: usize = 31;
const COMMIT_BYTES: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Talk {
    SigningIn,
    Password,
    Token,
}

/// `talks` says where each begins, in order.
pub(super) fn secrets(text: &str, talks: &[(usize, Talk)]) -> Vec<Range<usize>> {
    let is_gap = |it: char| {
        matches!(it, '"' | '\'' | '`' | '\\' | ',' | ';' | ':' | '=' | '|')
            || matches!(it, '(' | ')' | '<' | '>' | '[' | ']' | '{' | '}')
            || it.is_whitespace()
            || is_unspaced(it)
    };
    let words = text.split(is_gap).filter_map(|word| Word::read(text, word, talks));
    let secrets =
        words.filter(|word| (word.is_password() || word.is_token()) && !word.is_in_an_address());
    secrets.map(|word| range_in(text, word.text)).collect()
}

struct Word<'a> {
    before: &'a str,
    text: &'a str,
    rest: &'a str,
    talks: &'a [(usize, Talk)],
}

impl<'a> Word<'a> {
    /// `word` is a slice of `text`. Without a digit, a secret cannot be told from a name.
    fn read(text: &'a str, word: &'a str, talks: &'a [(usize, Talk)]) -> Option<Self> {
        if word.len() < PASSWORD_BYTES.start || !word.bytes().any(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let word =
            word.trim_end_matches(['.', '?']).trim_start_matches("**").trim_end_matches("**");
        let word = match word.split_once('/') {
            Some((user, password)) if !user.is_empty() && word.len() < ID_BYTES => password,
            _ => word,
        };
        let place = range_in(text, word);
        let (before, rest) = (&text[..place.start], &text[place.end..]);
        let is_code = rest.starts_with('(')
            || rest.starts_with('=')
                && rest[1..].starts_with(|it: char| it != '=' && !it.is_whitespace())
            || before.ends_with(['\\', '<'])
            || !word.starts_with(|first: char| first.is_ascii_alphanumeric());
        (!is_code).then_some(Self { before, text: word, rest, talks })
    }

    fn is_password(&self) -> bool {
        if !PASSWORD_BYTES.contains(&self.text.len()) || self.text.contains('/') {
            return false;
        }
        let is_talked_of = self.is_near(Talk::Password)
            || self.is_near(Talk::SigningIn)
            || self.follows(Talk::Token, CLOSE_BYTES / 2);
        let value = Value { text: self.text, is_quoted: false, rest: self.rest };
        if !is_talked_of && !self.meets_every_policy() || value.is_expression() {
            return false;
        }
        let is_possible = match Look::of(self.text) {
            Look::Chosen => return true,
            Look::Random if self.text.contains(['!', '#', '$', '^', '&', '*']) => return true,
            Look::Random => self.has_both_cases() && !self.has_prefix(),
            // Hosts, files and packages are named in small letters, with dots and hyphens.
            Look::Mixed => {
                self.text.matches(char::is_numeric).count() >= 2
                    && (self.is_one_word() || self.has_both_cases())
            }
            _ => false,
        };
        is_talked_of
            && is_possible
            && !is_hex(self.text)
            && !self.text.contains(['@', '%'])
            && self.stands_where_a_password_would()
    }

    fn stands_where_a_password_would(&self) -> bool {
        let is_spoken_of = self.is_spoken_of_as(Talk::Password);
        let is_argument = self.before.ends_with("('") || self.before.ends_with("(\"");
        self.follows_a_value()
            || is_spoken_of && is_argument
            || (is_spoken_of || self.is_composed()) && !self.is_called_otherwise()
    }

    fn is_token(&self) -> bool {
        let is_encoded = |byte: u8| byte.is_ascii_alphanumeric() || b"+/_-.~".contains(&byte);
        TOKEN_BYTES.contains(&self.text.len())
            && self.text.bytes().all(is_encoded)
            && self.has_talk_enough_for_a_token()
            && !self.has_readable_part()
            && Look::of(self.text) == Look::Random
            && !self.is_called_otherwise()
            && !self.is_in_a_block()
    }

    /// Any hash looks like a hexadecimal token, so these need the most.
    fn has_talk_enough_for_a_token(&self) -> bool {
        let length = self.text.len();
        if let Some(number) = self.text.strip_prefix("0x") {
            return number.len() == 64 && self.is_near(Talk::Token);
        }
        if is_hex(self.text) {
            return match length {
                COMMIT_BYTES => self.follows(Talk::Token, CLOSE_BYTES / 2),
                _ => length >= 32 && self.is_spoken_of_as(Talk::Token),
            };
        }
        let is_id = self.has_prefix()
            && self.text.split(['_', '-', '.']).all(|part| part.len() <= ID_BYTES);
        let talks = [Talk::Token, Talk::Password, Talk::SigningIn];
        self.has_both_cases()
            && !is_id
            && !is_identifying(self.text)
            && (LONE_TOKEN_BYTES.contains(&length)
                || talks.into_iter().any(|talk| self.is_near(talk)))
    }

    fn has_talk(&self, talk: Talk, within: Range<usize>) -> bool {
        let talks = &self.talks[self.talks.partition_point(|(at, _)| *at < within.start)..];
        talks.iter().take_while(|(at, _)| *at < within.end).any(|(_, found)| *found == talk)
    }

    fn follows(&self, talk: Talk, bytes: usize) -> bool {
        self.has_talk(talk, self.before.len().saturating_sub(bytes)..self.before.len())
    }

    fn precedes(&self, talk: Talk, bytes: usize) -> bool {
        let end = self.before.len() + self.text.len();
        self.has_talk(talk, end..end + bytes)
    }

    fn is_near(&self, talk: Talk) -> bool {
        self.follows(talk, AFTER_BYTES) || self.precedes(talk, BEFORE_BYTES)
    }

    /// Whether it closely follows the talk, or is linked to talk that comes next.
    fn is_spoken_of_as(&self, talk: Talk) -> bool {
        let next = head(self.rest, CLOSE_BYTES).split_whitespace().next().unwrap_or_default();
        self.follows(talk, CLOSE_BYTES) || LINKS.has(next) && self.precedes(talk, CLOSE_BYTES / 2)
    }

    /// Whether the last words before it, links apart, call it an id, an account or a place.
    fn is_called_otherwise(&self) -> bool {
        let line = tail(self.before, 40).rsplit('\n').next().unwrap_or_default();
        let mut words = line
            .split(|it: char| !it.is_alphabetic())
            .flat_map(|word| if word.is_ascii() { words_of(word) } else { vec![word] });
        let mut latest = words.by_ref().rev().filter(|word| !LINKS.has(word));
        let (last, earlier) =
            (latest.next().unwrap_or_default(), latest.next().unwrap_or_default());
        [&ABOUT, &ACCOUNTS, &PREPOSITIONS].iter().any(|list| list.has(last))
            || ["base64", "decode"].iter().any(|verb| head(self.rest, 30).contains(verb))
            || [last, earlier].iter().any(|word| PUBLIC.has(word) || ABOUT.starts(word))
    }

    /// In these, only a label marks a secret.
    fn is_in_an_address(&self) -> bool {
        let opening = tail(self.before, 200).rsplit([' ', '\n', '"', '\'']).next();
        opening.is_some_and(|opening| opening.contains("://") || opening.contains("arn:"))
    }

    /// Whether it is one line of encoded data, such as a certificate.
    fn is_in_a_block(&self) -> bool {
        let is_long = |line: &str| line.len() >= 60 && !line.contains(' ');
        let above = tail(self.before, 80).trim_end().rsplit('\n').next();
        let below = head(self.rest, 80).trim_start().lines().next();
        above.into_iter().chain(below).any(is_long)
    }

    /// As a password follows a user's name: in a pair, a row or a list of arguments.
    fn follows_a_value(&self) -> bool {
        let unquoted = self.before.trim_end_matches(['"', '\'']);
        let is_quoted = unquoted.len() < self.before.len();
        let is_argument = is_quoted && unquoted.trim_end().ends_with(',');
        let is_in_row = [" / ", "| ", "\" ", "\t", ","].iter().any(|gap| unquoted.ends_with(gap));
        let is_last = !self.rest.trim_start_matches(['"', '\'']).starts_with([':', '.']);
        (is_argument || is_in_row) && is_last
    }

    fn meets_every_policy(&self) -> bool {
        let symbols = self.text.matches(['!', '#', '$', '&', '@', '*']).count();
        self.has_both_cases()
            && (1..=2).contains(&symbols)
            && !self.text.contains(['.', '_'])
            && self.before.ends_with([' ', '"', '\'', '`', ':'])
            && self.text.bytes().filter(u8::is_ascii_lowercase).count() >= 4
    }

    /// Whether it joins a capitalised word that code seldom uses to more, and is no version.
    fn is_composed(&self) -> bool {
        !self.is_one_word()
            && self.text.starts_with(char::is_uppercase)
            && self.text.matches('.').count() <= 1
            && words_of(self.text).iter().any(|word| word.len() >= 4 && !is_familiar(word))
    }

    /// Whether a part after its prefix is a word, as in a path or a name with a hash in it.
    fn has_readable_part(&self) -> bool {
        let least = if self.text.contains(['/', '.']) { 3 } else { 5 };
        let is_readable = |part: &str| {
            part.len() >= least
                && !part.contains(char::is_numeric)
                && words_of(part).iter().all(|word| word.len() >= 3 && is_familiar(word))
        };
        let skipped = usize::from(self.has_prefix());
        self.text.split(['_', '-', '.', '/']).skip(skipped).any(is_readable)
    }

    fn is_one_word(&self) -> bool {
        self.text.bytes().all(|byte| byte.is_ascii_alphanumeric())
    }

    fn has_both_cases(&self) -> bool {
        self.text.contains(char::is_uppercase) && self.text.contains(char::is_lowercase)
    }

    /// Whether it starts with a few letters of one case that say what kind of thing it is.
    fn has_prefix(&self) -> bool {
        self.text.split_once(['_', '-']).is_some_and(|(prefix, _)| {
            let is_all = |class: fn(&u8) -> bool| prefix.as_bytes().iter().all(class);
            prefix.len() >= 2 && (is_all(u8::is_ascii_lowercase) || is_all(u8::is_ascii_uppercase))
        })
    }
}
