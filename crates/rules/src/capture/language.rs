//! The tables that `build.rs` compiles from `data/capture`, one entry a language.

use super::cue::{Cue, Cues};
use super::model::Model;
use crate::words;

pub(super) static LANGUAGES: &[Language] = include!(concat!(env!("OUT_DIR"), "/languages.rs"));

pub(super) struct Language {
    /// The name of its data folder.
    pub(super) code: &'static str,
    /// The first and last letter of a script that gives the language away.
    script: Option<(char, char)>,
    pub(super) lexicon: Lexicon,
    pub(super) model: Model,
}

impl Language {
    /// The language of `folded`: by script, else the one whose word list covers most of it.
    pub(super) fn of(folded: &str) -> &'static Self {
        let by_script = LANGUAGES.iter().find(|language| {
            language
                .script
                .is_some_and(|(first, last)| folded.contains(|c| (first..=last).contains(&c)))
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

    /// Whether a word in lower case is one of this language's.
    pub(super) fn knows(&self, word: &str) -> bool {
        let is_listed = || self.lexicon.longest_prefix(&format!(" {word} ")).is_some();
        self.script.is_some() || words::is_listed(word) || is_listed()
    }

    fn coverage(&self, folded: &str) -> usize {
        self.lexicon.find(folded).map(|phrase| phrase.end - phrase.start).sum()
    }
}

/// A trie of phrases. It holds no pointers, so the loader has nothing to relocate.
pub(super) struct Lexicon {
    nodes: &'static [Node],
    cue_sets: &'static [Cues],
}

/// A letter, the index of its first child, its number of children and the index of its cue set.
struct Node(char, u32, u16, u16);

/// A listed phrase, by its bytes in the folded text.
pub(super) struct Phrase {
    pub(super) start: usize,
    pub(super) end: usize,
    pub(super) cues: Cues,
}

impl Lexicon {
    /// The phrases in `folded`, less those inside a longer one: "never mind" hides "never".
    pub(super) fn find(&self, folded: &str) -> impl Iterator<Item = Phrase> {
        let mut covered = 0;
        folded.char_indices().filter_map(move |(start, _)| {
            let (length, cues) = self.longest_prefix(&folded[start..])?;
            let end = start + length;
            (end > covered).then(|| {
                covered = end;
                Phrase { start, end, cues }
            })
        })
    }

    fn longest_prefix(&self, text: &str) -> Option<(usize, Cues)> {
        let mut node = self.nodes.first()?;
        let mut longest = None;
        for (offset, letter) in text.char_indices() {
            let &Node(_, first, count, _) = node;
            let children = &self.nodes[first as usize..][..usize::from(count)];
            let Ok(index) = children.binary_search_by_key(&letter, |child| child.0) else { break };
            node = &children[index];
            let cues = self.cue_sets[usize::from(node.3)];
            if !cues.is_empty() {
                longest = Some((offset + letter.len_utf8(), cues));
            }
        }
        longest
    }
}
