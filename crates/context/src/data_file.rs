//! What is known of tools, their output and models, under `data/`: one entry a line, with `#` comments.

use std::sync::OnceLock;

/// A file is split into entries when it is first used, so a hook pays nothing for the others.
pub(crate) struct DataFile {
    text: &'static str,
    entries: OnceLock<Vec<&'static str>>,
}

impl DataFile {
    pub(crate) const fn new(text: &'static str) -> Self {
        Self { text, entries: OnceLock::new() }
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &'static str> {
        let is_entry = |line: &&str| !line.is_empty() && !line.starts_with('#');
        self.entries.get_or_init(|| self.text.lines().filter(is_entry).collect()).iter().copied()
    }

    /// Entries of the form `key value`.
    pub(crate) fn pairs(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let pairs = self.entries().filter_map(|line| line.split_once(' '));
        pairs.map(|(key, value)| (key, value.trim()))
    }

    /// Whether an entry is anywhere in `text`, even within a word.
    pub(crate) fn occurs_in(&self, text: &str) -> bool {
        self.entries().any(|phrase| text.contains(phrase))
    }

    /// Whether an entry stands in `text`, which is in lower case, as whole words.
    pub(crate) fn is_mentioned_in(&self, text: &str) -> bool {
        // `contains` rules a phrase out several times faster than a search for its places does.
        let mut present = self.entries().filter(|phrase| text.contains(phrase));
        present.any(|phrase| text.match_indices(phrase).any(|(at, _)| stands(phrase, text, at)))
    }

    /// Like [`Self::is_mentioned_in`], at the start of `text` only.
    pub(crate) fn opens(&self, text: &str) -> bool {
        self.entries().any(|phrase| text.starts_with(phrase) && stands(phrase, text, 0))
    }
}

fn stands(phrase: &str, text: &str, at: usize) -> bool {
    let joins = |c: char| c.is_ascii_alphanumeric();
    !(phrase.starts_with(joins) && text[..at].ends_with(joins)
        || phrase.ends_with(joins) && text[at + phrase.len()..].starts_with(joins))
}
