//! The listed word that a word is a form of, or was meant to be.

use throughline_language::list::bans;

use super::phrase::Role::Verb;
use super::phrase::Word;

/// A shorter word with a letter missing is often another word.
const SHORTEST_MISSPELT: usize = 5;

/// What a word may be a form of.
pub(super) fn stems(word: &str) -> Vec<String> {
    let endings = ["", "s", "es", "ed", "ing"].map(|ending| (ending, ""));
    let endings =
        endings.into_iter().chain([("ies", "y"), ("ied", "y"), ("ed", "e"), ("ing", "e")]);
    let mut stems = Vec::new();
    for (ending, end) in endings {
        let Some(stem) = word.strip_suffix(ending).filter(|stem| stem.len() > 1) else { continue };
        stems.push([stem, end].concat());
        if let [.., one, other] = stem.as_bytes()
            && one == other
            && ending.len() > 1
        {
            stems.push(stem[..stem.len() - 1].to_owned());
        }
    }
    stems
}

/// The verb that an unknown word is, but for two letters swapped, one doubled or one left out.
pub(super) fn respelled(word: Word<'_>) -> Word<'_> {
    if word.text.len() < SHORTEST_MISSPELT - 1 || !word.text.is_ascii() {
        return word;
    }
    let mut spellings = Vec::new();
    for stem in stems(&word.text.to_lowercase()) {
        for at in 1..stem.len() {
            let (head, letter, tail) = (&stem[..at], &stem[at..=at], &stem[at + 1..]);
            spellings.extend(
                tail.split_at_checked(1).map(|(next, rest)| [head, next, letter, rest].concat()),
            );
            if head.ends_with(letter) {
                spellings.push([head, tail].concat());
            } else if stem.len() >= SHORTEST_MISSPELT {
                spellings.extend(
                    ["a", "e", "i", "o", "u", letter].map(|it| [head, it, letter, tail].concat()),
                );
            }
        }
    }
    spellings.iter().find_map(|it| bans::VERBS.name(it)).map_or(word, |verb| Word::of(Verb, verb))
}
