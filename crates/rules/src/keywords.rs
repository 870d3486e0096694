//! Matches the words that a model gave for a rule against a task, in any language.

use rust_stemmers::{Algorithm, Stemmer};

/// Most languages inflect at the end of a word, so this many letters stand for all its forms.
const STEM_LETTERS: usize = 5;
const VOWELS: &str = "aeiouyàáâãäåæèéêëěìíîïòóôõöøùúûüůýąęаеёиоуыэюяіїєйь";

/// What is left of the words of `text` in any inflection. Scripts from Thai onwards run words and
/// particles together, so they are matched by pairs of characters.
pub(crate) fn stems(text: &str) -> Vec<String> {
    let is_unspaced = |c: &char| *c >= '\u{0e00}' && !('\u{1e00}'..'\u{2000}').contains(c);
    let stemmer = Stemmer::create(Algorithm::English);
    let mut stems = Vec::new();
    for word in text.to_lowercase().split(|c: char| !c.is_alphanumeric()) {
        let letters: Vec<char> = word.chars().collect();
        for run in letters.chunk_by(|one, other| is_unspaced(one) == is_unspaced(other)) {
            if run.iter().all(is_unspaced) {
                stems.extend(run.windows(run.len().min(2)).map(String::from_iter));
                continue;
            }
            let word = String::from_iter(run);
            let stem = stemmer.stem(&word);
            let bare = stem.trim_end_matches(|c| VOWELS.contains(c));
            let stem = if bare.chars().count() < 3 { &stem } else { bare };
            stems.push(stem.chars().take(STEM_LETTERS).collect());
        }
    }
    stems
}
