//! The tables that `build/lexicon.rs` compiles from `data/lexicon`.

use super::{Cue, Cues, Set};

include!(concat!(env!("OUT_DIR"), "/lexicon.rs"));

/// What is known of a word or phrase.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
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
    pub(crate) const fn unlisted(stem: u64, class: Class) -> Self {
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
pub(crate) enum Class {
    Stop,
    Common,
    Telling,
}

/// A group of alternatives.
pub(crate) struct Family {
    pub topics: Set,
    /// Whether a project seldom has a use for two of them.
    pub exclusive: bool,
}

pub(super) enum Found {
    Entry(&'static Entry),
    PhraseStart,
}

const BUCKET_SHIFT: u32 = 52;

/// Where the keys with each value of the top bits start. A search then stays within a cache line or two.
static BUCKETS: [u32; (1 << (u64::BITS - BUCKET_SHIFT)) + 1] = {
    let (mut starts, mut bucket, mut index) = ([0; _], 0, 0);
    while bucket < starts.len() {
        while index < KEYS.len() && KEYS[index] >> BUCKET_SHIFT < bucket as u64 {
            index += 1;
        }
        starts[bucket] = index as u32;
        bucket += 1;
    }
    starts
};

pub(super) fn find(key: u64) -> Option<Found> {
    let [start, end] = [0, 1].map(|next| BUCKETS[(key >> BUCKET_SHIFT) as usize + next] as usize);
    let slot = SLOTS[start + KEYS[start..end].binary_search(&key).ok()?];
    Some(ENTRIES.get(usize::from(slot)).map_or(Found::PhraseStart, Found::Entry))
}

pub(crate) fn entry(key: u64) -> Option<&'static Entry> {
    match find(key)? {
        Found::Entry(entry) => Some(entry),
        Found::PhraseStart => None,
    }
}
