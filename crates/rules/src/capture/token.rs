//! Splits a line of prose into words, marks, code and quotations.

use std::ops::Range;

/// How far, in bytes, the end of inline code or a quotation is looked for.
const LONGEST_ENCLOSURE: usize = 2_000;

/// The search for a closing mark gives up after passing this many others, so it stays linear.
const MOST_MARKS_PASSED: usize = 12;

/// Quoted text of fewer words is a name or a value.
const FEWEST_QUOTED_WORDS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    Number,
    /// Inline code, a path, an identifier or a short quoted name.
    Code,
    /// A URL or an `@` reference, which points at one particular thing.
    Link,
    Quotation,
    Mark(char),
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub(super) kind: Kind,
    pub(super) span: Range<usize>,
}

pub(super) fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let rest = text[position..].trim_start();
        let start = text.len() - rest.len();
        let first = rest.chars().next()?;
        let follows_word = text[..start].ends_with(|c: char| c.is_ascii_alphanumeric());
        let (kind, length) = enclosure(rest, first, follows_word)
            .or_else(|| word(rest, first, follows_word))
            .unwrap_or((Kind::Mark(first), first.len_utf8()));
        position = start + length;
        Some(Token { kind, span: start..position })
    })
}

/// Inline code or quoted text at the start of `text`.
fn enclosure(text: &str, opener: char, follows_word: bool) -> Option<(Kind, usize)> {
    let closers: &[char] = match opener {
        '`' => &['`'],
        '"' | '“' if !follows_word => &['"', '”'],
        '\'' | '‘' if !follows_word => &['\'', '’'],
        '「' => &['」'],
        '«' => &['»'],
        _ => return None,
    };
    let inside = &text[opener.len_utf8()..];
    let nearby = &inside[..inside.floor_char_boundary(LONGEST_ENCLOSURE)];
    let is_apostrophe = |after: usize| {
        closers.contains(&'\'') && inside[after..].starts_with(|c: char| c.is_ascii_alphanumeric())
    };
    let mut marks =
        nearby.match_indices(|c| c == opener || closers.contains(&c)).take(MOST_MARKS_PASSED);
    let (length, closer) =
        marks.find(|(at, mark)| mark.starts_with(closers) && !is_apostrophe(at + mark.len()))?;
    let is_speech =
        opener != '`' && inside[..length].split_whitespace().nth(FEWEST_QUOTED_WORDS - 1).is_some();
    Some((
        if is_speech { Kind::Quotation } else { Kind::Code },
        opener.len_utf8() + length + closer.len(),
    ))
}

/// A run of letters in one script, with the marks inside it: "don't", "src/main.rs", but not "pnpm으로".
fn word(text: &str, first: char, follows_word: bool) -> Option<(Kind, usize)> {
    let is_prefix = |c: char| !follows_word && "@./~$#_-".contains(c);
    let prefix: usize =
        text.chars().take(3).take_while(|&c| is_prefix(c)).map(char::len_utf8).sum();
    let letter = text[prefix..].chars().next().filter(|c| c.is_alphanumeric())?;
    let spaced = is_spaced_script(letter);
    if prefix > 0 && !spaced {
        return None;
    }
    let mut end = prefix;
    for (offset, c) in text[prefix..].char_indices() {
        if (c.is_alphanumeric() || is_accent(c)) && is_spaced_script(c) == spaced {
            end = prefix + offset + c.len_utf8();
        } else if !spaced || !"'’-_./:@#=?&%+~".contains(c) {
            break;
        }
    }
    let word = &text[..end];
    let kind = if first == '@' || word.contains("://") {
        Kind::Link
    } else if first.is_ascii_digit() {
        Kind::Number
    } else if prefix > 0 || word.contains(|c: char| c.is_ascii_digit() || "_./:=@".contains(c)) {
        Kind::Code
    } else {
        Kind::Word
    };
    Some((kind, end))
}

/// Hangul and the scripts after it attach particles to foreign words without a space.
fn is_spaced_script(letter: char) -> bool {
    letter < '\u{1100}' || ('\u{1e00}'..'\u{2000}').contains(&letter)
}

fn is_accent(c: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&c)
}
