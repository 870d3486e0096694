//! Which words of a sentence the speaker wants, forbids or gives up.

use throughline_language::lexicon::FAMILIES;
use throughline_language::list::grammar;
use throughline_language::{Cue, Pause, Shape, Word, is_hangul};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stance {
    Wanted,
    /// "never use npm"
    Refused,
    /// "instead of npm", "we're moving off npm"
    Dropped,
}

/// The stance on each word.
pub(super) fn stances(text: &str, words: &[Word]) -> Vec<Stance> {
    let moves = words.iter().any(|word| word.has(Cue::Moves));
    let mut stances = vec![Stance::Wanted; words.len()];
    // The stance in force, where its clause began, and whether it has met a word to apply to.
    let (mut current, mut clause, mut applied) = (Stance::Wanted, 0, false);
    for (index, word) in words.iter().enumerate() {
        let goes_on_listing = word.pause == Pause::Comma && is_listed(words, index);
        if word.pause != Pause::None
            && !goes_on_listing
            && (applied || word.pause == Pause::Stop || index == clause + 1)
        {
            current = Stance::Wanted;
        }
        if word.pause != Pause::None && !goes_on_listing {
            clause = index;
        }
        let korean = text[word.span.clone()].starts_with(is_hangul);
        let later = &words[index + 1..];

        if word.has(Cue::Filler) {
            continue;
        } else if word.has(Cue::DropsPrevious)
            || is_terse_drop(text, &words[clause..], index - clause)
        {
            let start = if korean { start_of_object(words, clause, index) } else { clause };
            stances[start..index].fill(Stance::Dropped);
            (current, clause) = (Stance::Wanted, index);
        } else if word.has(Cue::Banned) {
            stances[clause..index].fill(Stance::Refused);
            clause = index;
        } else if word.has(Cue::Negation) {
            (current, applied) = (Stance::Refused, false);
        } else if current == Stance::Wanted
            && (word.has(Cue::DropsNext) || (moves && word.has(Cue::From) && leads_on(later)))
        {
            (current, applied) = (Stance::Dropped, false);
        } else if applied && turns(current, word, &text[word.span.clone()]) {
            current = Stance::Wanted;
        } else {
            stances[index] = current;
            applied |= word.weight() > 0.0 || word.shape == Shape::Number;
        }

        if moves
            && word.particle.has(Cue::From)
            && later.iter().take(6).any(|w| w.particle.has(Cue::Toward))
        {
            stances[start_of_object(words, clause, index + 1)..=index].fill(Stance::Dropped);
        }
        if word.shape == Shape::Part && index > 0 {
            stances[index] = stances[index - 1];
        }
    }
    for loser in losers(text, words) {
        let parts = words[loser + 1..].iter().take_while(|word| word.shape == Shape::Part).count();
        stances[loser..=loser + parts].fill(Stance::Dropped);
    }
    stances
}

/// "Webpack dropped.": a name and a participle make up the end of a clause.
fn is_terse_drop(text: &str, clause: &[Word], index: usize) -> bool {
    let (word, spelled) = (&clause[index], &text[clause[index].span.clone()]);
    (word.has(Cue::DropsNext) || word.has(Cue::Leaves))
        && spelled.ends_with("ed")
        && index == 1
        && clause[0].is_name()
        && clause.get(index + 1).is_none_or(|next| next.pause != Pause::None)
}

/// Of two alternatives side by side, the one turned down: "Vite over *webpack*", "*npm* → pnpm".
fn losers(text: &str, words: &[Word]) -> Vec<usize> {
    let names: Vec<_> = (0..words.len())
        .filter(|&index| words[index].is_name() && words[index].shape != Shape::Part)
        .collect();
    let loser = |pair: &[usize]| {
        let (first, second) = (pair[0], pair[1]);
        let (one, other) = (&words[first], &words[second]);
        let opens_with = |cue| first > 0 && words[first - 1].has(cue);
        let joint = text.get(one.span.end..other.span.start)?.trim_matches([' ', '`']);
        match joint {
            _ if !are_alternatives(text, one, other) => None,
            "->" | "→" | "=>" => Some(first),
            _ if grammar::TO.has(joint) && opens_with(Cue::From) => Some(first),
            _ if grammar::FOR.has(joint) && opens_with(Cue::Leaves) => Some(first),
            _ => (words[second - 1].has(Cue::Beats)
                && *joint == text[words[second - 1].span.clone()])
            .then_some(second),
        }
    };
    names.windows(2).filter_map(loser).collect()
}

/// Members of a family that exclude each other, or two editions of one thing: `ES2017`, `ES2022`.
fn are_alternatives(text: &str, one: &Word, other: &Word) -> bool {
    let [own, theirs] = [one, other].map(|word| {
        text[word.span.clone()].trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
    });
    let is_shared = |family: u8| {
        FAMILIES[usize::from(family)].exclusive && other.entry.families.contains(&Some(family))
    };
    one.entry.term != other.entry.term
        && (own == theirs || one.entry.families.into_iter().flatten().any(is_shared))
}

/// Whether "from" has its "to".
fn leads_on(later: &[Word]) -> bool {
    later.iter().take_while(|word| word.pause == Pause::None).any(|word| word.has(Cue::Toward))
}

/// Whether this word ends a stance: "drop npm *for* pnpm", "never npm *but* pnpm".
fn turns(current: Stance, word: &Word, spelled: &str) -> bool {
    grammar::TURNING.has_in_any_case(spelled)
        || (current == Stance::Dropped
            && (word.has(Cue::Toward) || grammar::AND.has_in_any_case(spelled)))
}

/// Whether the comma before `index` parts two names of a list, as in "never npm, yarn or bun".
fn is_listed(words: &[Word], index: usize) -> bool {
    let before = words[..index].iter().rfind(|word| word.shape != Shape::Part);
    let after = words[index + 1..].iter().find(|word| word.shape != Shape::Part);
    let list_goes_on = after.is_some_and(|word| word.pause == Pause::Comma || word.has(Cue::Joins));
    words[index].is_name() && before.is_some_and(Word::is_name) && list_goes_on
}

/// Where the noun that ends just before `end` begins, with its number if it is a unit.
fn start_of_object(words: &[Word], clause: usize, end: usize) -> usize {
    let is_noun = |word: &Word| {
        word.shape != Shape::Part && (word.weight() > 0.0 || word.shape == Shape::Number)
    };
    let noun = words[clause..end].iter().rposition(is_noun).map_or(end, |offset| clause + offset);
    if noun > clause && words[noun - 1].shape == Shape::Number { noun - 1 } else { noun }
}
