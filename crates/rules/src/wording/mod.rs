//! Reads from a rule's own words where and when it holds.

mod calendar;
mod dates;
mod english;
mod korean;
mod list;
mod scope;

pub use dates::{DateError, Edge, Zone, parse_date};
pub(crate) use dates::{date_spans, period};
pub(crate) use list::{List, grammar};
pub(crate) use scope::{Here, environments_in, names_a_session, scope};

use std::ops::Range;

use crate::words::is_hangul;

/// A word in lower case, without the punctuation around it.
struct Token {
    text: String,
    span: Range<usize>,
    /// Whether punctuation or the end of the text follows it.
    ends_clause: bool,
}

/// Splits at white space, at an opening bracket, and where Hangul follows other script.
fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    for chunk in text.split(|c: char| c.is_whitespace() || c == '(') {
        let word = chunk.trim_start_matches(['"', '\'', '`', '“', '‘']);
        let hangul = word.find(is_hangul).filter(|at| *at > 0);
        let (first, second) = word.split_at(hangul.unwrap_or(word.len()));
        for piece in [first, second].into_iter().filter(|piece| !piece.is_empty()) {
            let bare = piece
                .trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '"', '\'', '`', '”', '’']);
            let start = bare.as_ptr().addr() - text.as_ptr().addr();
            let ends_clause = piece[bare.len()..].contains(['.', ',', ';', ':', '!', '?', ')']);
            tokens.push(Token {
                text: bare.to_lowercase(),
                span: start..start + bare.len(),
                ends_clause,
            });
        }
    }
    if let Some(last) = tokens.last_mut() {
        last.ends_clause = true;
    }
    tokens
}

fn texts(tokens: &[Token]) -> Vec<&str> {
    tokens.iter().map(|token| token.text.as_str()).collect()
}

/// "Keep logs for 30 days" sets a retention, and does not end in 30 days.
fn is_about_keeping(words: &[&str]) -> bool {
    words.iter().any(|word| list::dates::KEEPING.strip_prefix(word).is_some())
}
