//! The lists under `[list NAME]` headings, in a module for each file. Their entries are numbered
//! from 0, and match as they are spelled, in lower case.

use std::ops::Range;

use crate::table::Table;

include!(concat!(env!("OUT_DIR"), "/lists.rs"));

#[derive(Clone, Copy)]
pub struct List {
    table: Table,
    /// The first spelling of each entry, with a space between them.
    names: &'static str,
    /// The bytes of its longest spelling.
    longest: usize,
}

impl List {
    /// The longest entry that the words begin with, and the words after it.
    pub fn find<'a, 'b>(self, words: &'a [&'b str]) -> Option<(usize, &'a [&'b str])> {
        let ends = || {
            words.iter().scan(0, |start, word| {
                *start += word.len() + 1;
                Some(*start - 1)
            })
        };
        let count = |length| ends().take_while(|end| *end <= length).position(|end| end == length);
        let text = words.iter().flat_map(|word| word.bytes().chain([b' ']));
        let (length, entry) = self.table.longest_prefix(text, |length| count(length).is_some())?;
        Some((entry, &words[count(length)? + 1..]))
    }

    /// The words after the longest entry that they begin with.
    pub fn after<'a, 'b>(self, words: &'a [&'b str]) -> Option<&'a [&'b str]> {
        self.find(words).map(|(_, rest)| rest)
    }

    /// Which entry this word is.
    pub fn position(self, word: &str) -> Option<usize> {
        self.table.get(word)
    }

    /// The first spelling of the entry that this word is.
    pub fn name(self, word: &str) -> Option<&'static str> {
        self.names.split(' ').nth(self.position(word)?)
    }

    pub fn has(self, word: &str) -> bool {
        self.position(word).is_some()
    }

    pub fn has_in_any_case(self, word: &str) -> bool {
        self.has(&word.to_lowercase())
    }

    /// Whether an entry stands anywhere among the words.
    pub fn is_among(self, words: &[&str]) -> bool {
        (0..words.len()).any(|start| self.after(&words[start..]).is_some())
    }

    /// Where entries stand in `text`, be it inside a word.
    pub fn spans(self, text: &str) -> impl Iterator<Item = Range<usize>> {
        text.char_indices().filter_map(move |(start, _)| {
            Some(start..text.len() - self.strip_prefix(&text[start..])?.len())
        })
    }

    pub fn is_inside(self, text: &str) -> bool {
        self.spans(text).next().is_some()
    }

    /// Whether `text` begins with an entry that does not run on into a longer word. Korean attaches
    /// its endings to words, so anything may follow a Korean entry.
    pub fn opens(self, text: &str) -> bool {
        self.table.longest_prefix(text.bytes(), |length| is_word_edge(text, length)).is_some()
    }

    /// Like [`List::opens`], from the start of any word.
    pub fn is_mentioned_in(self, text: &str) -> bool {
        text.char_indices().any(|(at, _)| is_word_edge(text, at) && self.opens(&text[at..]))
    }

    /// What follows the longest entry that `text` begins with.
    pub fn strip_prefix(self, text: &str) -> Option<&str> {
        self.table.longest_prefix(text.bytes(), |_| true).map(|(length, _)| &text[length..])
    }

    /// The longest entry that `text` ends with, and what comes before it.
    pub fn strip_suffix(self, text: &str) -> Option<(usize, &str)> {
        (text.len().saturating_sub(self.longest)..text.len()).find_map(|start| {
            let (before, end) = text.split_at_checked(start)?;
            Some((self.position(end)?, before))
        })
    }
}

fn is_word_edge(text: &str, at: usize) -> bool {
    let (before, after) = text.as_bytes().split_at(at);
    ![before.last(), after.first()].iter().all(|byte| byte.is_some_and(u8::is_ascii_alphanumeric))
}

#[cfg(test)]
mod tests {
    use super::conversation::{APPROVALS, HEDGES};

    #[test]
    fn an_entry_counts_as_whole_words_or_with_a_korean_ending() {
        assert!(APPROVALS.opens("ok, go") && APPROVALS.opens("진행해줘"));
        assert!(!APPROVALS.opens("okra") && !APPROVALS.opens("not ok"));
        assert!(HEDGES.is_mentioned_in("it is (probably) the cache"));
        assert!(!HEDGES.is_mentioned_in("an unlikely, mighty await"));
    }
}
