//! The lists that `build/wording.rs` compiles from `data/wording`.

/// The number of the longest entry that the words begin with, and the words after it.
type Finder = for<'a, 'b> fn(&'a [&'b str]) -> Option<(usize, &'a [&'b str])>;

#[derive(Clone, Copy)]
pub(crate) struct List {
    entries: &'static str,
    finder: Finder,
}

impl List {
    const fn new(entries: &'static str, finder: Finder) -> Self {
        Self { entries, finder }
    }

    pub(super) fn find<'a, 'b>(self, words: &'a [&'b str]) -> Option<(usize, &'a [&'b str])> {
        (self.finder)(words)
    }

    /// The words after the longest entry that they begin with.
    pub(super) fn after<'a, 'b>(self, words: &'a [&'b str]) -> Option<&'a [&'b str]> {
        self.find(words).map(|(_, rest)| rest)
    }

    /// Which entry this word is, counting from 0.
    pub(super) fn position(self, word: &str) -> Option<usize> {
        self.find(&[word]).map(|(number, _)| number)
    }

    pub(crate) fn has(self, word: &str) -> bool {
        self.position(word).is_some()
    }

    pub(crate) fn has_in_any_case(self, word: &str) -> bool {
        match word.contains(char::is_uppercase) {
            true => self.has(&word.to_lowercase()),
            false => self.has(word),
        }
    }

    /// Whether an entry stands anywhere among the words.
    pub(super) fn is_among(self, words: &[&str]) -> bool {
        (0..words.len()).any(|start| self.after(&words[start..]).is_some())
    }

    /// Every spelling with the number of its entry, for a list that is matched inside words.
    pub(super) fn spellings(self) -> impl Iterator<Item = (usize, &'static str)> {
        let entries = self.entries.split(',').enumerate();
        entries.flat_map(|(number, entry)| entry.split('=').map(move |spelling| (number, spelling)))
    }

    pub(crate) fn is_inside(self, text: &str) -> bool {
        self.spellings().any(|(_, part)| text.contains(part))
    }

    /// What follows the first entry that `text` begins with.
    pub(crate) fn strip_prefix(self, text: &str) -> Option<&str> {
        self.spellings().find_map(|(_, start)| text.strip_prefix(start))
    }

    /// The number of the longest entry that `text` ends with, and what comes before it.
    pub(crate) fn strip_suffix(self, text: &str) -> Option<(usize, &str)> {
        let found =
            self.spellings().filter_map(|(number, end)| Some((number, text.strip_suffix(end)?)));
        found.min_by_key(|(_, before)| before.len())
    }
}

pub(super) mod dates {
    use super::List;
    include!(concat!(env!("OUT_DIR"), "/dates.rs"));
}

pub(super) mod places {
    use super::List;
    include!(concat!(env!("OUT_DIR"), "/places.rs"));
}

pub(crate) mod grammar {
    use super::List;
    include!(concat!(env!("OUT_DIR"), "/grammar.rs"));
}
