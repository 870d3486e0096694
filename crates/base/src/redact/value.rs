//! Where a value ends, and whether it is text or code.

use super::head;
use super::look::{Look, is_chosen, is_identifier};
use super::words::ORDINARY;

const QUOTES: [(char, char); 6] =
    [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’'), ('「', '」')];

#[derive(Clone, Copy)]
pub(super) struct Value<'a> {
    pub text: &'a str,
    pub is_quoted: bool,
    /// What follows it, past a closing quote.
    pub rest: &'a str,
}

impl<'a> Value<'a> {
    /// The value that `text` starts with.
    pub(super) fn read(text: &'a str) -> Option<Self> {
        let value = Self::quoted(text).unwrap_or_else(|| Self::bare(text));
        (!value.text.is_empty()).then_some(value)
    }

    /// In JSON within JSON, both quotes have the same backslashes before them.
    fn quoted(text: &'a str) -> Option<Self> {
        let text = text.strip_prefix(['b', 'r', 'u', 'N', '@']).unwrap_or(text);
        let text =
            if text.starts_with("\"\"\"") || text.starts_with("'''") { &text[2..] } else { text };
        let unescaped = text.trim_start_matches('\\');
        let escapes = text.len() - unescaped.len();
        let (inside, close) = QUOTES
            .iter()
            .find_map(|&(open, close)| Some((unescaped.strip_prefix(open)?, close)))?;
        let line = inside.lines().next()?;
        let (end, quote) = line
            .match_indices(close)
            .find(|&(end, _)| end - line[..end].trim_end_matches('\\').len() == escapes)?;
        Some(Self {
            text: &inside[..end - escapes],
            is_quoted: true,
            rest: &inside[end + quote.len()..],
        })
    }

    fn bare(text: &'a str) -> Self {
        let ends_it = |&(index, letter): &(usize, char)| {
            let after = &text[index + letter.len_utf8()..];
            match letter {
                '"' | '\'' | '`' => index == 0 || !after.starts_with(char::is_alphanumeric),
                '\\' => after.starts_with(['n', 'r', 't', '"', '\\']),
                '&' if index == 0 => false,
                '%' => after.starts_with("26") && head(after, 40).contains("%3D"),
                '&' | ';' | ',' => starts_with_field(after) || after.starts_with('"'),
                ')' => after.starts_with(']'),
                '<' => after.starts_with('/'),
                _ => letter.is_whitespace() || is_unspaced(letter),
            }
        };
        let end = text.char_indices().find(ends_it).map_or(text.len(), |(index, _)| index);
        let mut word = text[..end].trim_end_matches(['.', ',', ';', ':']);
        for (open, close) in [('(', ')'), ('{', '}'), ('[', ']')] {
            if !word.contains(open) {
                word = word.trim_end_matches(close);
            }
        }
        Self { text: word, is_quoted: false, rest: &text[word.len()..] }
    }

    /// The run of small words that `text` starts with, if that is a passphrase and not a sentence.
    /// Services issue four groups of four letters, and people choose words of `any_length`.
    pub(super) fn phrase(text: &'a str, any_length: bool) -> Option<Self> {
        let rest = text.trim_start_matches(|it: char| it.is_ascii_lowercase() || it == ' ');
        let run = text[..text.len() - rest.len()].trim_end();
        let most = if any_length { usize::MAX } else { 4 };
        let words: Vec<&str> = run.split(' ').take(most).collect();
        let ordinary = words.iter().filter(|word| ORDINARY.has(word)).count();
        let fits = match any_length {
            true => words.len() >= 3 && ordinary * 3 <= words.len(),
            false => words.iter().map(|word| word.len()).eq([4; 4]) && ordinary == 0,
        };
        let (text, rest) =
            text.split_at(words.iter().map(|word| word.len() + 1).sum::<usize>() - 1);
        fits.then_some(Self { text, is_quoted: true, rest })
    }

    /// Whether it is a call, a member, a generic type or the like.
    pub(super) fn is_expression(self) -> bool {
        let text =
            self.text.trim_start_matches(['&', '*', '!', '@', ':', '$', '(', '[', ']', '{', '<']);
        let end = text.find(['(', '[', '<']).unwrap_or(text.len());
        let names: Vec<&str> = text[..end]
            .split(['.', ':', '?', '!', '-', '>', '|'])
            .filter(|name| !name.is_empty())
            .collect();
        let is_plain =
            |name: &&str| is_identifier(name) && !is_chosen(name) && Look::of(name) < Look::Random;
        let has_operator = end < text.len()
            || ["::", "->", "."].iter().any(|operator| text.contains(operator))
            || text.len() < self.text.len();
        let ends_as_code = end < text.len() || !text.ends_with(|last: char| last.is_ascii_digit());
        let opens_a_string =
            ["=\"", "='", "(\"", "('"].iter().any(|opening| text.contains(opening));
        !self.is_quoted
            && (opens_a_string || has_operator && ends_as_code && names.iter().all(is_plain))
    }

    /// Whether nothing but a comment follows it on its line.
    pub(super) fn ends_line(self) -> bool {
        let rest = self.rest.trim_start_matches([' ', '\t']);
        rest.is_empty()
            || rest.starts_with(['\n', '\r', '#', '"', '\'', '`', '|', '\\'])
            || rest.starts_with("</")
    }
}

/// A letter of a script in which the next word follows with no space.
pub(super) fn is_unspaced(letter: char) -> bool {
    letter >= '\u{2000}'
}

/// As in a query or a connection string.
fn starts_with_field(text: &str) -> bool {
    let rest = text
        .trim_start_matches(|it: char| it.is_ascii_alphabetic() || matches!(it, '_' | ' ' | '.'));
    rest.starts_with('=') && rest.len() < text.len()
}
