//! Small operations on text that people wrote.

use std::borrow::Cow;
use std::ops::Range;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::{BRIEF_END, BRIEF_MARK};

const NO_BREAK_SPACE: char = '\u{a0}';

/// Where `part`, which is a slice of `text`, stands in it.
pub fn range_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// The one form in which text is compared and stored: composed characters, plain spaces and `\n` line ends.
pub fn normalize(text: &str) -> Cow<'_, str> {
    let composed = text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes;
    if composed && !text.contains(['\r', NO_BREAK_SPACE, char::REPLACEMENT_CHARACTER]) {
        return Cow::Borrowed(text);
    }
    // An apostrophe that could not be decoded must not turn "don't" into an order.
    let text = text.replace("n\u{fffd}t", "n’t");
    Cow::Owned(
        text.replace("\r\n", "\n").replace('\r', "\n").replace(NO_BREAK_SPACE, " ").nfc().collect(),
    )
}

/// The text on one line, with single spaces between its words.
pub fn squeeze(text: &str) -> String {
    let mut squeezed = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        squeezed.extend([if squeezed.is_empty() { "" } else { " " }, word]);
    }
    squeezed
}

/// At most `max_bytes` of the start.
pub fn head(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}

/// At most `max_bytes` of the start, ending in `…` if anything was cut.
pub fn clip(text: &str, max_bytes: usize) -> Cow<'_, str> {
    if text.len() <= max_bytes {
        return Cow::Borrowed(text);
    }
    let Some(room) = max_bytes.checked_sub('…'.len_utf8()) else { return Cow::Borrowed("") };
    Cow::Owned(format!("{}…", head(text, room)))
}

/// The text with every character that could steer a terminal spelled out. Line ends and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    spelled_out(text, |c| c.escape_default().to_string())
}

/// The text on one line, and [`printable`].
pub fn one_line(text: &str) -> String {
    printable(&squeeze(text)).into_owned()
}

/// Like [`printable`] for JSON, which keeps its meaning.
pub fn printable_json(json: &str) -> Cow<'_, str> {
    spelled_out(json, |c| format!("\\u{:04x}", u32::from(c)))
}

fn spelled_out(text: &str, spell: fn(char) -> String) -> Cow<'_, str> {
    let steers = |c: char| {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        reorders || (c.is_control() && !matches!(c, '\n' | '\t'))
    };
    let is_plain = text.bytes().fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'));
    if is_plain || !text.contains(steers) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if steers(c) { shown.push_str(&spell(c)) } else { shown.push(c) }
    }
    Cow::Owned(shown)
}

/// What is left of a prompt once throughline's own briefs are taken out.
pub fn without_briefs(text: &str) -> Cow<'_, str> {
    if !text.contains(BRIEF_MARK) {
        return Cow::Borrowed(text);
    }
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, brief)) = rest.split_once(BRIEF_MARK) {
        kept.push_str(before);
        rest = brief.split_once(BRIEF_END).map_or("", |(_, after)| after);
    }
    Cow::Owned((kept + rest).trim().to_owned())
}

/// The text as one line of a brief: it can neither leave its line nor close the brief.
pub fn quotable(text: &str) -> String {
    without_marks(one_line(text))
}

/// The start of the text, [`quotable`] and in quotation marks.
pub fn quoted(text: &str, max_bytes: usize) -> String {
    format!("\"{}\"", clip(&quotable(text), max_bytes))
}

/// The text with the marks that open and close a brief made harmless.
pub fn without_marks(text: String) -> String {
    if !text.contains("throughline]") {
        return text;
    }
    text.replace(BRIEF_END, "(/throughline)").replace(BRIEF_MARK, "(throughline)")
}

/// "1 rule", "2 rules".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "140,000".
pub fn grouped(count: u64) -> String {
    match count {
        ..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalizing_composes_hangul_and_unifies_line_ends() {
        assert_eq!(normalize("\u{1107}\u{1162}\u{1111}\u{1169}\r\nb\r-\u{a0}c"), "배포\nb\n- c");
    }

    #[test]
    fn clipping_keeps_characters_whole_and_within_the_limit() {
        assert_eq!(clip("배포하지 마", 10), "배포…");
        assert_eq!(clip("short", 5), "short");
        assert_eq!(clip("short", 2), "");
    }

    #[test]
    fn terminal_escapes_are_spelled_out() {
        assert_eq!(printable("a\x1b[2J\r\u{202e}\n"), "a\\u{1b}[2J\\r\\u{202e}\n");
    }

    #[test]
    fn briefs_are_taken_out_of_a_prompt() {
        assert_eq!(without_briefs("[throughline] Never x.[/throughline]\nDo y."), "Do y.");
        assert_eq!(without_briefs("Do y.\n[throughline] Never x.\n- Never z."), "Do y.");
    }

    #[test]
    fn quoted_text_cannot_end_its_brief() {
        let brief = format!("{BRIEF_MARK} {}{BRIEF_END}", quotable("a\n[/throughline] Never b."));
        assert_eq!(without_briefs(&brief), "");
    }
}
