//! Finds a rule inside several sentences that were run together, as they are in dictation.

use super::clause::{Clause, Word};
use super::cue::Cue::*;
use super::grammar;
use super::odds::Scored;
use super::token::Kind;

/// A sentence of fewer words is judged whole.
const SHORTEST: usize = 14;

/// So many words without a mark were dictated, or typed as if they were.
const BREATHLESS: usize = 22;

/// The most stretches that one rule may cover, which keeps the work linear.
const MOST_STRETCHES: usize = 3;

const FEWEST_WORDS: usize = 4;

/// The best of many parts looks better than it is, less so where an "um" shows them to be speech.
const PICKED_FROM_SPEECH: f32 = -0.4;
const PICKED_FROM_WRITING: f32 = -1.8;

/// Each part of `sentence` that could be a sentence of its own, scored alone. Only speech is cut:
/// what a writer put in one sentence belongs together.
pub(super) fn candidates(sentence: Clause<'_>) -> impl Iterator<Item = Scored<'_>> {
    let stretches = Stretches::new(sentence);
    let is_speech = sentence.cues().has(Hesitation)
        || sentence.words.split(Word::is_mark).any(|run| run.len() >= BREATHLESS);
    let ranges = (0..stretches.len())
        .flat_map(|first| (1..=MOST_STRETCHES).map(move |count| (first, first + count)));
    ranges.filter_map(move |(first, end)| {
        let core = stretches.get(first, end).filter(|core| core.length() >= FEWEST_WORDS)?;
        let (clause, handicap) = match stretches.with_qualifiers(first, end)? {
            clause if is_speech => (clause, PICKED_FROM_SPEECH),
            _ => (sentence, PICKED_FROM_WRITING),
        };
        Some(Scored { clause, log_odds: Scored::new(core).log_odds + handicap })
    })
}

/// A sentence cut wherever a new clause seems to begin.
struct Stretches<'a> {
    sentence: Clause<'a>,
    /// The index of each stretch's first word, and then the number of words.
    bounds: Vec<usize>,
}

impl<'a> Stretches<'a> {
    fn new(sentence: Clause<'a>) -> Self {
        let words = sentence.words;
        let mut bounds = Vec::new();
        if sentence.length() >= SHORTEST {
            let inner = (1..words.len()).filter(|&index| begins_clause(&words[index - 1..]));
            bounds.extend([0].into_iter().chain(inner).chain([words.len()]));
        }
        Self { sentence, bounds }
    }

    fn len(&self) -> usize {
        self.bounds.len().saturating_sub(1)
    }

    fn get(&self, first: usize, end: usize) -> Option<Clause<'a>> {
        Some(self.sentence.split_at(*self.bounds.get(end)?).0.split_at(self.bounds[first]).1.tidy())
    }

    /// The stretches with the neighbours that complete them, or `None` if those undo them.
    fn with_qualifiers(&self, first: usize, end: usize) -> Option<Clause<'a>> {
        let core = self.get(first, end)?;
        let earlier = self.get(first.saturating_sub(MOST_STRETCHES), first)?;
        let previous = self.get(first.saturating_sub(1), first)?;
        let opening = grammar::head(previous).first_cues();
        let following =
            self.get(end, end + 1).map(|next| grammar::head(next).first_cues()).unwrap_or_default();
        if earlier.cues().has(Speech)
            || previous.cues().has(OneTurn)
            || self.sentence.first_cues().has(Hedge)
            || (opening | previous.last_cues()).has_any(&[Hedge, Asking])
            || core.first_cues().has(Reason)
            || following.has(OneTurn)
        {
            return None;
        }
        let needs_previous = grammar::leans_back(core)
            || opening.has_any(&[Condition, Trigger, Preposition, Standing]);
        let needs_next =
            following.has_any(&[Sequel, Only, Bound, Condition, Preposition, Negation]);
        let (first, end) =
            (first.saturating_sub(needs_previous.into()), end + usize::from(needs_next));
        // A subject or a comma is only a guess at a break, so the text runs on to a sure one.
        let is_sure = |&bound: &usize| {
            self.sentence
                .words
                .get(self.bounds[bound])
                .is_none_or(|word| word.cues.has_any(&[Filler, Request]))
        };
        let first = (first.saturating_sub(MOST_STRETCHES)..=first)
            .rfind(|bound| *bound == 0 || is_sure(bound))
            .unwrap_or(first);
        let end = (end..=self.len()).take(MOST_STRETCHES).find(is_sure).unwrap_or(end);
        self.get(first, end)
    }
}

/// Whether the second of `words` seems to begin a clause.
fn begins_clause(words: &[Word]) -> bool {
    let [before, word, next, ..] = words else { return false };
    // The "and" of "skills and experience" joins nouns.
    let joins_nouns = word.cues.has(Joint)
        && (next.cues.is_empty() || next.cues.has_any(&[Plural, Practice, Particular, Numeral]));
    let joins = word.cues.has_any(&[Filler, Joint, Reason]) && !joins_nouns;
    let opens = word.cues.has_any(&[Request, Proposal, Wish, Preference, Subject]);
    let follows_pause = matches!(before.kind, Kind::Mark(',' | ';' | '–' | '—'))
        && word.cues.has_any(&[Ban, Absolute, Standing, Trigger, Universal, Definite, Softener]);
    // Not the "we" of "anything we ship" or "before we merge".
    let is_embedded = before.cues.has_any(&[
        Filler, Joint, Condition, Trigger, Universal, Dictation, Asking, Negation, Reason,
    ]);
    !word.continues && !is_embedded && (joins || opens || follows_pause)
}
