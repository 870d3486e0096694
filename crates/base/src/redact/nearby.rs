//! Passwords that no syntax ties to a label, but that stand soon after talk of signing in and
//! could hardly be anything else.

use std::ops::Range;

use super::look::{Look, is_chosen, is_numbered_word};
use super::range_in;
use super::value::{Value, is_unspaced};
use super::words::{PASSWORDS, SIGNING_IN, words_of};

/// How far past the talk a password may start.
pub(super) const REACH_BYTES: usize = 120;
const LENGTHS: Range<usize> = 8..40;

pub(super) fn is_about_signing_in(name: &str) -> bool {
    let is_listed = |word: &str| SIGNING_IN.has(word) || PASSWORDS.has(word);
    is_listed(name) || words_of(name).into_iter().any(is_listed)
}

/// The passwords among the words that start in `stretch`.
pub(super) fn passwords_in(text: &str, stretch: Range<usize>) -> Vec<Range<usize>> {
    let is_gap =
        |it: char| it.is_whitespace() || is_unspaced(it) || "\"'`\\,;:=/|()<>[]{}".contains(it);
    let end = text.floor_char_boundary(stretch.end + LENGTHS.end);
    let mut passwords = Vec::new();
    for word in text[stretch.start..end].split(is_gap) {
        let word =
            word.trim_end_matches(['.', '?']).trim_start_matches("**").trim_end_matches("**");
        let place = range_in(text, word);
        if !LENGTHS.contains(&word.len()) || is_cut(text, &place) || place.start > stretch.end {
            continue;
        }
        let (before, rest) = (&text[..place.start], &text[place.end..]);
        let is_set_off = before.ends_with(['"', '\'']) && rest.starts_with(['"', '\''])
            || before.ends_with("/ ")
            || before.ends_with("| ");
        let is_code = rest.starts_with(['(', '=', '/', '<']) || before.ends_with('\\');
        let value = Value { text: word, is_quoted: false, rest };
        if (is_chosen(word) || is_set_off && is_numbered_word(word))
            && !is_code
            && !value.is_expression()
            && Look::of(word) > Look::Words
        {
            passwords.push(place);
        }
    }
    passwords
}

fn is_cut(text: &str, word: &Range<usize>) -> bool {
    let is_letter = |it: char| it.is_ascii_alphanumeric();
    text[..word.start].ends_with(is_letter) || text[word.end..].starts_with(is_letter)
}
