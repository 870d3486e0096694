//! Reads from a rule's own words where and when it holds.

mod calendar;
mod dates;
mod english;
mod korean;
mod scope;

pub use dates::{DateError, Edge, Zone, parse_date};
pub(crate) use dates::{date_spans, period};
pub(crate) use scope::{Here, environments_in, names_a_session, scope};

use std::ops::Range;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use throughline_language::{Kind, list};

/// When a text that was written on an unknown day says that it starts, which takes a year.
pub(crate) fn start_by_the_calendar(text: &str, now: Timestamp) -> Option<Timestamp> {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit());
    numbers.find(|number| number.len() == 4 && number.starts_with("20"))?;
    period(text, "", now, &|| TimeZone::UTC).starts
}

/// A word in lower case, without the punctuation around it.
struct Token {
    text: String,
    span: Range<usize>,
    /// Whether punctuation or the end of the text follows it.
    ends_clause: bool,
}

/// The words of `text` and the signs that stand for one. Quotes, stars and brackets are left out.
fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    for throughline_language::Token { kind, span } in throughline_language::tokens(text) {
        match (kind, tokens.last_mut()) {
            (Kind::Number, Some(last))
                if goes_on_dating(last, &text[last.span.end..span.start]) =>
            {
                last.text.extend([".", &text[span.clone()]]);
                (last.span.end, last.ends_clause) = (span.end, false);
            }
            (Kind::Mark('.' | ',' | ';' | ':' | '!' | '?' | ')'), Some(last)) => {
                last.ends_clause = true;
            }
            (Kind::Mark('"' | '\'' | '`' | '“' | '”' | '‘' | '’' | '(' | '*'), _) => {}
            _ => {
                let text = text[span.clone()].to_lowercase();
                tokens.push(Token { text, span, ends_clause: false });
            }
        }
    }
    if let Some(last) = tokens.last_mut() {
        last.ends_clause = true;
    }
    tokens
}

/// Whether a number after `gap` is the month or the day of a date written as `2026. 5. 6.`
fn goes_on_dating(start: &Token, gap: &str) -> bool {
    let year = start.text.split('.').next().unwrap_or_default();
    gap == ". "
        && year.len() == 4
        && year.parse::<u16>().is_ok()
        && start.text.len() <= "2026.12".len()
}

fn texts(tokens: &[Token]) -> Vec<&str> {
    tokens.iter().map(|token| token.text.as_str()).collect()
}

/// "Keep logs for 30 days" sets a retention, and does not end in 30 days.
fn is_about_keeping(words: &[&str]) -> bool {
    words.iter().any(|word| list::dates::KEEPING.strip_prefix(word).is_some())
}
