//! What belongs to one language: its letters, the phrases that give a sentence its form, and the
//! weights of its capture model.

use std::ops::{Range, RangeInclusive};

use crate::table::Table;
use crate::{Cues, Set, key, lexicon};

static LANGUAGES: &[Language] = {
    use crate::Cue;
    include!(concat!(env!("OUT_DIR"), "/languages.rs"))
};

pub struct Language {
    /// The name of its folder.
    pub code: &'static str,
    /// What `cargo xtask train` wrote.
    pub model: &'static [u8],
    /// The letters that give it away, if it has a script of its own.
    script: Option<RangeInclusive<char>>,
    /// Each phrase under a `[form …]` heading, with its index in `cues`.
    forms: Table,
    cues: &'static [Cues],
}

/// A listed phrase in a folded text.
pub struct Phrase {
    pub span: Range<usize>,
    pub cues: Cues,
}

/// A *folded* text is in lower case, with a space on both sides of every token.
impl Language {
    /// The language of `folded`: by script, else the one whose phrases cover most of it.
    pub fn of(folded: &str) -> &'static Self {
        let by_script = LANGUAGES.iter().find(|language| {
            language.script.as_ref().is_some_and(|script| folded.contains(|c| script.contains(&c)))
        });
        let by_words =
            || {
                let unmarked = LANGUAGES.iter().filter(|language| language.script.is_none());
                unmarked.reduce(|best, next| {
                    if next.coverage(folded) > best.coverage(folded) { next } else { best }
                })
            };
        by_script.or_else(by_words).unwrap_or(&LANGUAGES[0])
    }

    /// The phrases in `folded`, less those inside a longer one: "never mind" hides "never".
    pub fn phrases(&self, folded: &str) -> impl Iterator<Item = Phrase> {
        let mut covered = 0;
        folded.char_indices().filter_map(move |(start, _)| {
            let (length, index) = self.forms.longest_prefix(folded[start..].bytes(), |_| true)?;
            if start + length <= covered {
                return None;
            }
            covered = start + length;
            Some(Phrase { span: start..covered, cues: self.cues[index] })
        })
    }

    /// Whether a word in lower case can be one of this language's.
    pub fn knows(&self, word: &str) -> bool {
        self.script.is_some()
            || self.forms.get(format!(" {word} ")).is_some()
            || lexicon::entry(key::hash(word)).is_some()
            || lexicon::entry(key::stem(word)).is_some()
    }

    fn coverage(&self, folded: &str) -> usize {
        self.phrases(folded).map(|phrase| phrase.span.len()).sum()
    }
}
