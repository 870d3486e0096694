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
