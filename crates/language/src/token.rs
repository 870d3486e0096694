//! The tokeniser: words, numbers, names and marks.

use std::ops::Range;

/// How far, in bytes, the end of inline code or a quotation is looked for.
const LONGEST_ENCLOSURE: usize = 2_000;

/// The search for a closing mark gives up after passing this many others, so it stays linear.
const MOST_MARKS_PASSED: usize = 12;

/// Quoted text of fewer words is a name or a value.
const FEWEST_QUOTED_WORDS: usize = 3;

/// The most marks at either end of a name: `**/*.ts`, `src/**/*`.
const MOST_OUTER_MARKS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// It starts with a digit.
    Number,
    /// A path, a flag or an identifier. Among [`enclosed_tokens`], also inline code or a quoted name.
    Code,
    /// A URL or an `@` reference, which points at one particular thing.
    Link,
    /// Only among [`enclosed_tokens`].
    Quotation,
    Mark(char),
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
}

/// The tokens of `text`, with quotes and backticks as marks.
pub fn tokens(text: &str) -> impl Iterator<Item = Token> {
    split(text, |_, _| None)
}

/// The tokens of `text`, with each quotation and each piece of inline code as one.
pub fn enclosed_tokens(text: &str) -> impl Iterator<Item = Token> {
    split(text, enclosure)
}

pub fn is_hangul(c: char) -> bool {
    ('가'..='힣').contains(&c)
}

/// A token's kind and its length in bytes.
type Found = Option<(Kind, usize)>;

fn split(text: &str, enclosure: fn(&str, bool) -> Found) -> impl Iterator<Item = Token> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let rest = text[position..].trim_start();
        let start = text.len() - rest.len();
        let first = rest.chars().next()?;
        let follows_word = text[..start].ends_with(|c: char| c.is_ascii_alphanumeric());
        let (kind, length) = enclosure(rest, follows_word)
            .or_else(|| word(rest, follows_word))
            .unwrap_or((Kind::Mark(first), first.len_utf8()));
        position = start + length;
        Some(Token { kind, span: start..position })
    })
}

/// Inline code or quoted text at the start of `text`.
fn enclosure(text: &str, follows_word: bool) -> Found {
    let opener = text.chars().next()?;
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

/// A run of letters in one script, with the marks that belong to it: `don't`, `src/*.rs`, `1,000`,
/// `c++`. A particle after it is a token of its own.
fn word(text: &str, follows_word: bool) -> Found {
    let prefix = if follows_word { "" } else { opening_marks(text) };
    let script = Script::of(text[prefix.len()..].chars().next().filter(|c| c.is_alphanumeric())?);
    if script != Script::Spaced && !prefix.is_empty() {
        return None;
    }
    let mut end = prefix.len();
    for (at, c) in text.char_indices().skip(prefix.len()) {
        let is_digit = |c: char| c.is_ascii_digit();
        let parts_digits =
            || text[..at].ends_with(is_digit) && text[at + c.len_utf8()..].starts_with(is_digit);
        if (c.is_alphanumeric() || is_accent(c)) && Script::of(c) == script {
            end = at + c.len_utf8();
        } else if script != Script::Spaced
            || !("'’-_./:@#=?&%+~*".contains(c) || (matches!(c, ',' | '–') && parts_digits()))
        {
            break;
        }
    }
    if script == Script::Spaced {
        end += closing_marks(&text[..end], &text[end..]).len();
    }
    let word = &text[..end];
    let kind = if word.starts_with('@') || word.contains("://") {
        Kind::Link
    } else if word.starts_with(|c: char| c.is_ascii_digit()) {
        Kind::Number
    } else if !prefix.is_empty()
        || word.contains(|c: char| c.is_ascii_digit() || "_./:=@".contains(c))
    {
        Kind::Code
    } else {
        Kind::Word
    };
    Some((kind, end))
}

/// The marks that open a name. Stars before a letter are emphasis.
fn opening_marks(text: &str) -> &str {
    let marks = leading(text, b"@./~$#_-*");
    let is_emphasis =
        marks.ends_with('*') || (marks.starts_with("**") && !marks.starts_with("**/"));
    if is_emphasis { "" } else { marks }
}

/// The marks at the start of `rest` that close `word`.
fn closing_marks<'a>(word: &str, rest: &'a str) -> &'a str {
    match rest.as_bytes() {
        [b'/', ..] | [b'.' | b'-' | b'_', b'*', ..] => {
            &rest[..1 + leading(&rest[1..], b"/*").len()]
        }
        [b'_', ..] => leading(rest, b"_"),
        [b'%', ..] if word.ends_with(|c: char| c.is_ascii_digit()) => &rest[..1],
        [b'+' | b'#', ..] if word.eq_ignore_ascii_case("c") => leading(rest, b"+#"),
        _ => "",
    }
}

fn leading<'a>(text: &'a str, marks: &[u8]) -> &'a str {
    &text[..text.bytes().take(MOST_OUTER_MARKS).take_while(|byte| marks.contains(byte)).count()]
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Script {
    /// Latin, Cyrillic and the others that put a space before every word.
    Spaced,
    Hangul,
    Unspaced,
}

impl Script {
    fn of(letter: char) -> Self {
        match letter {
            '\u{1100}'..='\u{11ff}' | '가'..='힣' => Self::Hangul,
            ..'\u{1100}' | '\u{1e00}'..'\u{2000}' => Self::Spaced,
            _ => Self::Unspaced,
        }
    }
}

fn is_accent(c: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&c)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spaced(text: &str, tokens: impl Iterator<Item = Token>) -> String {
        tokens.map(|token| &text[token.span]).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_name_keeps_its_marks_and_a_sentence_does_not() {
        for (text, split) in [
            ("Don't edit src/main.rs, ever.", "Don't edit src/main.rs , ever ."),
            ("(**/*.ts) vendor/ release/*.", "( **/*.ts ) vendor/ release/* ."),
            ("**Never** use --force!", "* * Never * * use --force !"),
            ("1,000 or 60%, in C++: n_ _x", "1,000 or 60% , in C++ : n_ _x"),
            ("pnpm으로 해줘ㅋㅋ", "pnpm 으로 해줘 ㅋㅋ"),
        ] {
            assert_eq!(spaced(text, tokens(text)), split);
        }
    }

    #[test]
    fn an_enclosure_is_one_token_only_if_it_closes() {
        let text = "run `a b`, \"it's not so\" or 'x";
        let kinds: Vec<_> = enclosed_tokens(text).map(|token| token.kind).collect();
        use Kind::*;
        assert_eq!(kinds, [Word, Code, Mark(','), Quotation, Word, Mark('\''), Word]);
    }
}
