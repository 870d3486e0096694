//! The word lists under `data/`: one entry a line, with `#` comments.
//!
//! They are scanned where they lie in the binary, so a hook pays nothing for those it never uses.

pub(crate) fn entries(table: &'static str) -> impl Iterator<Item = &'static str> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Entries of the form `key value`.
pub(crate) fn pairs(table: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    entries(table).filter_map(|line| line.split_once(' ')).map(|(key, value)| (key, value.trim()))
}

/// Whether one of the table's phrases stands in `text`, which is in lower case, as whole words.
/// Korean attaches its endings to words, so a Korean phrase may be followed by anything.
pub(crate) fn mentions(table: &'static str, text: &str) -> bool {
    // `contains` rules a phrase out several times faster than a search for its places does.
    let mut present = entries(table).filter(|phrase| text.contains(phrase));
    present.any(|phrase| text.match_indices(phrase).any(|(at, _)| stands(phrase, text, at)))
}

/// Like [`mentions`], at the start of `text` only.
pub(crate) fn opens(table: &'static str, text: &str) -> bool {
    entries(table).any(|phrase| text.starts_with(phrase) && stands(phrase, text, 0))
}

fn stands(phrase: &str, text: &str, at: usize) -> bool {
    let joins = |c: char| c.is_ascii_alphanumeric();
    !(phrase.starts_with(joins) && text[..at].ends_with(joins)
        || phrase.ends_with(joins) && text[at + phrase.len()..].starts_with(joins))
}
