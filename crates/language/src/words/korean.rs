//! Splits a run of Hangul into the words it holds and the particle or ending after them.

use crate::lexicon::{self, Class, Entry};
use crate::list::endings;
use crate::{Cue, Cues, key};

const SYLLABLE_BYTES: usize = 3;
const LONGEST_WORD: usize = 7 * SYLLABLE_BYTES;

pub(super) fn is_ending(text: &str) -> bool {
    text.is_empty() || endings::ALL.has(text)
}

/// What an ending says of the word before it.
pub(super) fn cues_of(ending: &str) -> Cues {
    let cue = match ending {
        _ if endings::FROM.has(ending) => Cue::From,
        _ if endings::TOWARD.has(ending) => Cue::Toward,
        _ if endings::ONLY.has(ending) => Cue::Excepts,
        _ if endings::REPEATING.strip_suffix(ending).is_some() => Cue::Repeats,
        _ => return Cues::NONE,
    };
    Cues::NONE.with(cue)
}

/// "안 붙여도 돼": whatever the verb, it need not be done.
pub(super) fn excuses(previous: &str, run: &str) -> bool {
    previous == "안" && run.ends_with('도') && !run.starts_with(['되', '돼'])
}

/// The first word of `run` and its length in bytes.
pub(super) fn first_word(run: &str, after_number: bool) -> (Entry, usize) {
    let unit = || {
        let entry = lexicon::entry(key::hash(&run[..SYLLABLE_BYTES]))?;
        (after_number && entry.unit.is_some()).then_some((*entry, SYLLABLE_BYTES))
    };
    listed_start(run).or_else(unit).unwrap_or_else(|| {
        let ending = endings::ALL.strip_suffix(&run[SYLLABLE_BYTES..]);
        let stem = ending.map_or(run, |(_, before)| &run[..SYLLABLE_BYTES + before.len()]);
        let class = if stem.len() > SYLLABLE_BYTES { Class::Telling } else { Class::Common };
        (Entry::unlisted(key::stem(stem), class), stem.len())
    })
}

/// The second part of a compound such as 결제금액, if the lexicon has it.
pub(super) fn next_word(rest: &str) -> Option<(Entry, usize)> {
    listed_start(rest).filter(|(_, length)| *length > SYLLABLE_BYTES && !is_ending(rest))
}

/// The pairs of syllables in an unlisted word, so that 묶음배달 and 배달비 have one in common.
pub(super) fn pairs(word: &str) -> impl Iterator<Item = Entry> {
    let is_compound = word.len() > 2 * SYLLABLE_BYTES && lexicon::entry(key::hash(word)).is_none();
    let pairs = [0, 2]
        .into_iter()
        .filter_map(move |start| word.get(start * SYLLABLE_BYTES..(start + 2) * SYLLABLE_BYTES));
    let unlisted = |pair| Entry::unlisted(key::stem(pair), Class::Telling);
    let known =
        move |pair| lexicon::entry(key::hash(pair)).copied().unwrap_or_else(|| unlisted(pair));
    pairs.filter(move |pair| is_compound && !is_ending(pair)).map(known)
}

fn listed_start(run: &str) -> Option<(Entry, usize)> {
    (SYLLABLE_BYTES..=run.len().min(LONGEST_WORD)).rev().step_by(SYLLABLE_BYTES).find_map(
        |length| {
            let entry = lexicon::entry(key::hash(&run[..length]))?;
            (entry.takes_endings || is_ending(&run[length..])).then_some((*entry, length))
        },
    )
}
