//! Quoting and escapes.

use super::UNKNOWN;

/// A variable that doubles itself would otherwise fill the memory.
const EXPANSION_BYTES: usize = 1 << 18;

/// The text, or an unknown one if it has grown too long to follow.
pub(super) fn bounded(text: String) -> String {
    if text.len() > EXPANSION_BYTES { UNKNOWN.to_string() } else { text }
}

/// Drops the backslash before each character that `is_special` accepts, and joins continued lines.
pub(super) fn unescape(text: &str, is_special: impl Fn(char) -> bool) -> String {
    translate(text, |escaped, plain| match escaped {
        '\n' => {}
        special if is_special(special) => plain.push(special),
        other => plain.extend(['\\', other]),
    })
}

/// Reads the escapes of `$'…'`, `printf` and `echo -e`.
pub(crate) fn unescape_c(text: &str) -> String {
    translate(text, |escaped, plain| match escaped {
        'n' => plain.push('\n'),
        't' => plain.push('\t'),
        '\\' | '\'' | '"' => plain.push(escaped),
        other => plain.extend(['\\', other]),
    })
}

fn translate(text: &str, escape: impl Fn(char, &mut String)) -> String {
    let (mut plain, mut characters) = (String::with_capacity(text.len()), text.chars());
    while let Some(character) = characters.next() {
        match (character == '\\').then(|| characters.next()).flatten() {
            Some(escaped) => escape(escaped, &mut plain),
            None => plain.push(character),
        }
    }
    plain
}

/// The words that `a{b,c}` stands for. Only the first pair of braces is opened.
pub(crate) fn open_braces(word: String) -> Vec<String> {
    let parts = word.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
    match parts {
        Some((head, (choices, tail))) if choices.contains(',') && word.len() < 1024 => {
            choices.split(',').map(|choice| format!("{head}{choice}{tail}")).collect()
        }
        _ => vec![word],
    }
}
