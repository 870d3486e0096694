//! The lists of `data/secrets/words.txt`, and how a name is split into words.

/// Sorted, and in lower case.
pub(super) struct Words(&'static [&'static str]);

impl Words {
    pub(super) fn has(&self, word: &str) -> bool {
        let lower = || word.bytes().map(|byte| byte.to_ascii_lowercase());
        self.0.binary_search_by(|listed| listed.bytes().cmp(lower())).is_ok()
    }

    /// Whether it is a listed word of a script that joins particles to its words.
    pub(super) fn starts(&self, word: &str) -> bool {
        self.has(word)
            || !word.is_ascii() && word.char_indices().any(|(end, _)| self.has(&word[..end]))
    }

    /// Whether the word ends in a listed one, as `PGPASSWORD` does.
    pub(super) fn ends(&self, word: &str) -> bool {
        word.char_indices().any(|(start, _)| self.has(&word[start..]))
    }
}

include!(concat!(env!("OUT_DIR"), "/words.rs"));

/// The runs of letters in a name, split where its case shows that a word begins.
pub(super) fn words_of(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for run in name.split(|letter: char| !letter.is_ascii_alphabetic()) {
        let (bytes, mut start) = (run.as_bytes(), 0);
        for index in 1..bytes.len() {
            let is_beside_lower = bytes[index - 1].is_ascii_lowercase()
                || bytes.get(index + 1).is_some_and(u8::is_ascii_lowercase);
            if bytes[index].is_ascii_uppercase() && is_beside_lower {
                words.push(&run[start..index]);
                start = index;
            }
        }
        if !run.is_empty() {
            words.push(&run[start..]);
        }
    }
    words
}

/// Whether it is spelled as an environment variable or a constant is.
pub(super) fn is_constant(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_uppercase())
        && name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
}

pub(super) fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Whether the word is what a secret of some kind is called.
pub(super) fn is_label(word: &str) -> bool {
    PASSWORDS.ends(word) || SHORT_PASSWORDS.has(word) || TOKENS.ends(word) || KEYS.has(word)
}
