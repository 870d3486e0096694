//! Where a value ends, and whether it is text or code.

use super::head;
use super::look::{Look, is_familiar, is_number};
use super::words::{GRAMMAR, is_identifier};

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
        let text = text.strip_prefix(['b', 'r', 'u', 'N', '@', '[']).unwrap_or(text);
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
        let word = text[..end].trim_end_matches(['.', ',', ';', ':']);
        let is_stray = |close: char| {
            let pairs = [('(', ')'), ('{', '}'), ('[', ']'), ('<', '>')];
            pairs.iter().any(|pair| pair.1 == close && !text[..end].contains(pair.0))
        };
        let word = word.trim_end_matches(is_stray);
        Self { text: word, is_quoted: false, rest: &text[word.len()..] }
    }

    /// The passphrase that `text` starts with: a run of words that no sentence about code would have,
    /// or the four groups of four letters that services issue.
    pub(super) fn phrase(text: &'a str) -> Option<Self> {
        let rest = text.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || it == ' ');
        let run = text[..text.len() - rest.len()].split(' ');
        let is_part =
            |word: &&str| is_number(word) || word.len() > 2 && !word.contains(char::is_numeric);
        let words: Vec<&str> = run
            .take_while(|word| !word.is_empty() && is_part(word) && !GRAMMAR.has(word))
            .collect();
        let unfamiliar = words.iter().filter(|word| !is_number(word) && !is_familiar(word)).count();
        let length = words.iter().map(|word| word.len() + 1).sum::<usize>().checked_sub(1)?;
        let (text, rest) = text.split_at(length);
        let is_numbered = words.len() > 3 && words.iter().any(|word| is_number(word));
        let is_whole = !rest.starts_with(char::is_alphanumeric);
        (is_whole
            && (unfamiliar >= 3 || unfamiliar == 2 && is_numbered)
            && unfamiliar * 2 >= words.len())
        .then_some(Self { text, is_quoted: true, rest })
    }

    /// The value that fills the rest of a string or of a connection string's field.
    pub(super) fn up_to(text: &'a str, end: char) -> Option<Self> {
        let braced = if end == ';' { text.strip_prefix('{') } else { None };
        let braced = braced.and_then(|inside| inside.split_once('}'));
        let (value, rest) = braced.or_else(|| text.split_once(end))?;
        let is_one = braced.is_some() || !value.contains(['=', '\n', '\\', '"', '\'']);
        (is_one && !value.is_empty()).then_some(Self { text: value, is_quoted: false, rest })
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
            |name: &&str| is_number(name) || is_identifier(name) && Look::of(name) < Look::Chosen;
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
