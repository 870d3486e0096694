//! What words mean, in all languages at once. `VERSION` changes whenever the data does.

use crate::{Cue, Cues, Set};

include!(concat!(env!("OUT_DIR"), "/lexicon.rs"));

/// What is known of a word or phrase.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// Shared by its inflections. Phrases are found by the stems of their words.
    pub stem: u64,
    /// Shared by its inflections and its synonyms.
    pub term: u64,
    pub class: Class,
    pub topics: Set,
    /// Indexes into [`FAMILIES`].
    pub families: [Option<u8>; 2],
    pub cues: Cues,
    /// A member of one of the [`SUBJECT_GROUPS`].
    pub subject: Option<u8>,
    /// An index into [`LANGUAGES`].
    pub language: Option<u8>,
    /// What it measures.
    pub unit: Option<u8>,
    pub number: Option<u8>,
    /// Whether anything may follow it in a Korean word, and not only a particle.
    pub takes_endings: bool,
}

impl Entry {
    pub const fn unlisted(stem: u64, class: Class) -> Self {
        Self {
            stem,
            term: stem,
            class,
            topics: Set::of(&[]),
            families: [None; 2],
            cues: Cues::NONE,
            subject: None,
            language: None,
            unit: None,
            number: None,
            takes_endings: false,
        }
    }
}

/// How much a word says about the subject of its sentence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Stop,
    Common,
    Telling,
}

/// A group of alternatives.
pub struct Family {
    pub topics: Set,
    /// Whether a project seldom has a use for two of them.
    pub exclusive: bool,
}

pub(crate) enum Found {
    Entry(&'static Entry),
    PhraseStart,
}

/// The keys are hashes, which share no prefixes, so a `Table` would be larger and slower.
pub(crate) fn find(key: u64) -> Option<Found> {
    let index = INDEXES[KEYS.binary_search(&key).ok()?];
    Some(ENTRIES.get(usize::from(index)).map_or(Found::PhraseStart, Found::Entry))
}

pub fn entry(key: u64) -> Option<&'static Entry> {
    match find(key)? {
        Found::Entry(entry) => Some(entry),
        Found::PhraseStart => None,
    }
}
