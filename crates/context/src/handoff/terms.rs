//! The terms of a text: its words, and the names in it that a later step cannot guess.

const LEAST_NAME_BYTES: usize = 5;
const LEAST_WORD_BYTES: usize = 4;
/// Anything longer is encoded data.
const MOST_BYTES: usize = 80;
const LONGEST_EXTENSION: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Term<'a> {
    pub text: &'a str,
    /// Whether it names a file, or is a compound identifier or a hash.
    pub is_name: bool,
}

pub(super) fn terms(text: &str) -> impl Iterator<Item = Term<'_>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        loop {
            rest = &rest[rest.find(|c: char| c.is_alphanumeric() || c == '_')?..];
            let length = word_length(rest);
            let extension = rest[length..].strip_prefix('.').map(|it| &it[..word_length(it)]);
            let extension = extension.filter(|it| is_extension(it));
            let (text, after) = rest.split_at(length + extension.map_or(0, |it| it.len() + 1));
            rest = after;
            let is_name = text.len() >= LEAST_NAME_BYTES
                && (extension.is_some() || is_compound(text.as_bytes()));
            let is_figure = || text.len() > 1 && text.starts_with(|c: char| c.is_ascii_digit());
            if text.len() <= MOST_BYTES && (text.len() >= LEAST_WORD_BYTES || is_figure()) {
                return Some(Term { text, is_name });
            }
        }
    })
}

pub(super) fn names(text: &str) -> impl Iterator<Item = &str> {
    terms(text).filter(|term| term.is_name).map(|term| term.text)
}

/// A word ends where the script changes, since Korean attaches its endings to names too.
fn word_length(text: &str) -> usize {
    let is_ascii = text.starts_with(|c: char| c.is_ascii());
    let goes_on =
        |c: char| c.is_ascii() == is_ascii && (c.is_alphanumeric() || c == '_' || c == '-');
    text.find(|c| !goes_on(c)).unwrap_or(text.len())
}

fn is_extension(word: &str) -> bool {
    (1..=LONGEST_EXTENSION).contains(&word.len()) && word.bytes().all(|it| it.is_ascii_lowercase())
}

fn is_compound(word: &[u8]) -> bool {
    let has_joint = word.windows(2).any(|pair| {
        pair[0] == b'_' && pair[1].is_ascii_alphabetic()
            || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()
    });
    let is_hash = || {
        word.len() >= 7
            && word.iter().all(u8::is_ascii_hexdigit)
            && !word.iter().all(u8::is_ascii_digit)
    };
    has_joint || is_hash()
}

#[cfg(test)]
mod tests {
    #[test]
    fn plain_words_are_no_names() {
        let text =
            "Then fix parseHeader in src/http-client.rs, as load_all은 did. See 1a2b3c4, 배포.";
        let found: Vec<_> = super::names(text).collect();
        assert_eq!(found, ["parseHeader", "http-client.rs", "load_all", "1a2b3c4"]);
    }
}
