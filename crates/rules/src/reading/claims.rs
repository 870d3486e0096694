//! The values that a sentence sets: a tool, a quantity, a prefix. Two values for one matter are the
//! mark of a change of mind that nobody announced.

use std::ops::Range;

use throughline_language::lexicon::{Class, FAMILIES, TOPICS};
use throughline_language::list::{List, grammar};
use throughline_language::{CURRENCY_SIGNS, Cue, Pause, Set, Shape, Word, key};

use super::{Stance, is_complaint};
use crate::wording::date_spans;

#[derive(Clone, Debug)]
pub(crate) struct Claim {
    pub matter: Matter,
    pub value: u64,
    pub stance: Stance,
    /// It comes up in a complaint: "50 was too tight".
    pub is_faulted: bool,
    pub bound: Option<Cue>,
    /// What its clause is about.
    pub subjects: Set,
    /// Where its clause is in the text.
    pub clause: Range<usize>,
    /// Its clause leaves the subject to the one before: "and end them with `_x`".
    pub leans_on_earlier: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Matter {
    Family(u8),
    /// A number with a unit of this kind, and the unit.
    Measure(u8, u64),
    /// A number of these things, if they are named.
    Count(Option<u64>),
    Version,
    TimeOfDay,
    Price,
    DateFormat,
    Region,
    Prefix,
    Suffix,
    /// Quoted text, which is never an alternative to other text.
    Literal,
}

impl Claim {
    /// Whether a project has only one such value at a time.
    pub(crate) fn is_exclusive(&self) -> bool {
        match self.matter {
            Matter::Family(family) => FAMILIES[usize::from(family)].exclusive,
            matter => matches!(matter, Matter::Region | Matter::DateFormat),
        }
    }

    /// Whether it is a value that people seldom mention except to prescribe it.
    pub(crate) fn is_a_standard(&self) -> bool {
        match self.matter {
            Matter::Family(family) => FAMILIES[usize::from(family)].exclusive,
            matter => !matter.is_a_number(),
        }
    }
}

impl Matter {
    /// Whether any sentence might have one, without setting anything.
    pub(crate) fn is_a_number(self) -> bool {
        matches!(self, Self::Count(_) | Self::Version)
    }

    pub(crate) fn is_in_a_name(self) -> bool {
        matches!(self, Self::Prefix | Self::Suffix | Self::Literal)
    }

    /// The same for all matters whose values can stand in for each other.
    pub(crate) fn key(self) -> u64 {
        let (kind, detail) = match self {
            Self::Family(family) => ("family", family),
            Self::Measure(kind, _) => ("measure", kind),
            Self::Count(_) => ("count", 0),
            Self::Version => ("version", 0),
            Self::TimeOfDay => ("time", 0),
            Self::Price => ("price", 0),
            Self::DateFormat => ("date format", 0),
            Self::Region => ("region", 0),
            Self::Prefix => ("prefix", 0),
            Self::Suffix => ("suffix", 0),
            Self::Literal => ("literal", 0),
        };
        key::chain(key::hash(kind), u64::from(detail))
    }
}

pub(super) fn claims(text: &str, words: &[Word], stances: &[Stance]) -> Vec<Claim> {
    let mut found: Vec<_> = values(text, words).collect();
    if found.iter().any(|(_, matter, _)| !matches!(matter, Matter::Family(_))) {
        let dates = date_spans(text);
        found.retain(|(index, ..)| {
            !dates.iter().any(|span| span.contains(&words[*index].span.start))
        });
    }
    let positions: Vec<_> = found.iter().map(|(index, matter, _)| (*index, *matter)).collect();
    let claim = |(index, matter, value): (usize, Matter, u64)| {
        let clause = &words[clause_of(words, &positions, index)];
        let end = clause[clause.len() - 1].span.end;
        let closing = text[end..].len()
            - text[end..].trim_start_matches(['`', '\'', '"', '’', '”', ')']).len();
        let span = clause[0].span.start..end + closing;
        let own_subjects = subjects(clause, &words[index]);
        let leans_on_earlier = own_subjects.is_empty() && span.start > words[0].span.start;
        let near = &words[index.saturating_sub(3)..words.len().min(index + 4)];
        let bound =
            [Cue::Floor, Cue::Ceiling].into_iter().find(|cue| near.iter().any(|w| w.has(*cue)));
        Claim {
            matter,
            value,
            stance: stances[index],
            is_faulted: is_complaint(super::cues(phrase_around(words, index))),
            bound,
            subjects: if leans_on_earlier { subjects(words, &words[index]) } else { own_subjects },
            leans_on_earlier,
            clause: span,
        }
    };
    found.into_iter().map(claim).collect()
}

/// The words between the pauses on either side of the one at `index`.
fn phrase_around(words: &[Word], index: usize) -> &[Word] {
    let opens = |word: &Word| word.pause != Pause::None;
    let start = words[..=index].iter().rposition(opens).unwrap_or(0);
    let length = words[index + 1..].iter().take_while(|word| !opens(word)).count();
    &words[start..=index + length]
}

/// Each value, with the index of its word.
pub(super) fn values(text: &str, words: &[Word]) -> impl Iterator<Item = (usize, Matter, u64)> {
    words.iter().enumerate().filter(|(_, word)| word.shape != Shape::Part).flat_map(
        move |(index, word)| {
            // A unit after a number measures something, and is nobody's choice.
            let is_unit =
                word.entry.unit.is_some() && index > 0 && words[index - 1].shape == Shape::Number;
            let families = if is_unit { Default::default() } else { word.entry.families };
            families
                .into_iter()
                .flatten()
                .map(|family| (Matter::Family(family), word.entry.term))
                .chain(literal(text, words, index))
                .map(move |(matter, value)| (index, matter, value))
        },
    )
}

/// What these words are about. In "function argument" it is the argument.
pub(super) fn subjects_of(words: &[Word]) -> Set {
    let mut subjects = Set::default();
    for (index, word) in words.iter().enumerate() {
        let next = words.get(index + 1).filter(|next| next.pause == Pause::None);
        let is_modifier =
            next.is_some_and(|next| next.entry.subject.is_some()) && word.entry.language.is_none();
        if let Some(subject) = word.entry.subject
            && !is_modifier
        {
            subjects |= Set::of(&[subject]);
        }
    }
    subjects
}

/// The subjects named before a value, or else after it, where a reason may name others.
fn subjects(clause: &[Word], value: &Word) -> Set {
    let before = clause.partition_point(|word| word.span.start < value.span.start);
    let sentence = clause[..before].iter().rposition(|word| word.pause == Pause::Stop).unwrap_or(0);
    let end = clause.iter().skip(before + 1).position(|word| word.pause == Pause::Stop);
    let after = &clause[before..end.map_or(clause.len(), |end| before + 1 + end)];
    let places = [&clause[sentence..before], after, &clause[..sentence]];
    // Of several phrases that name a subject, the first is meant.
    let phrases =
        places.into_iter().flat_map(|words| words.chunk_by(|_, next| next.pause == Pause::None));
    let languages = subjects_of(
        &clause.iter().filter(|word| word.entry.language.is_some()).cloned().collect::<Vec<_>>(),
    );
    let named = phrases.map(subjects_of).find(|subjects| (*subjects | languages) != languages);
    named.unwrap_or_default() | languages
}

/// A sentence with several values is cut between them, where each sets something of its own.
fn clause_of(words: &[Word], values: &[(usize, Matter)], value: usize) -> Range<usize> {
    const MOST_VALUES: usize = 8;
    let mut clause = 0..words.len();
    if values.len() > MOST_VALUES {
        return clause;
    }
    for pair in values.windows(2) {
        let [(first, one), (second, other)] = [pair[0], pair[1]];
        let mut between = first + 1..=second;
        let joint = between.clone().find(|&index| words[index].has(Cue::Joins));
        let Some(end) = joint.or_else(|| between.find(|&index| words[index].pause != Pause::None))
        else {
            continue;
        };
        let start = (end + usize::from(joint.is_some())).min(second);
        let next = values
            .iter()
            .map(|(index, _)| *index)
            .find(|&index| index > second)
            .unwrap_or(words.len());
        let has_subjects = [clause.start.min(end)..end, start..next]
            .map(|side| !subjects_of(&words[side]).is_empty());
        let are_two_demands =
            joint.is_some() && one != other && one.is_in_a_name() && other.is_in_a_name();
        if has_subjects != [true, true] && !(are_two_demands && has_subjects[0]) {
            continue;
        }
        if value < end {
            clause.end = end;
            break;
        }
        clause.start = start;
    }
    clause
}

fn literal(text: &str, words: &[Word], index: usize) -> Option<(Matter, u64)> {
    let word = &words[index];
    let spelled = &text[word.span.clone()];
    if word.shape == Shape::Number || word.entry.number.is_some() {
        return quantity(text, words, index);
    }
    if let Some(kind) = word.entry.unit
        && is_one_of_a_unit(&text[..word.span.start])
    {
        let unit = word.entry.term;
        return Some((Matter::Measure(kind, unit), key::chain(key::hash("1"), unit)));
    }
    let quoted = text[..word.span.start].ends_with(['`', '\'', '"', '‘', '“']);
    let naming = |cue| words[..index].iter().rev().take(8).any(|word| word.has(cue));
    let before = text[..word.span.start].trim_end_matches(|c: char| !c.is_alphabetic());
    let follows = |words: List| words.strip_suffix(before).is_some();
    let matter = match (spelled.starts_with('_'), spelled.ends_with('_')) {
        (false, true) => Matter::Prefix,
        (true, false) if quoted || naming(Cue::Suffix) => Matter::Suffix,
        _ if is_region(spelled) => Matter::Region,
        _ if is_date_format(spelled) => Matter::DateFormat,
        _ if !quoted || word.shape != Shape::Name => return None,
        _ if follows(grammar::BEFORE_A_SUFFIX) && naming(Cue::Suffix) => Matter::Suffix,
        _ if follows(grammar::BEFORE_A_PREFIX) && naming(Cue::Prefix) => Matter::Prefix,
        _ if follows(grammar::BEFORE_A_LITERAL) => Matter::Literal,
        _ => return None,
    };
    Some((matter, word.entry.term))
}

/// Whether these words make the unit after them a quantity: "for an hour", and not "twice a day".
fn is_one_of_a_unit(before: &str) -> bool {
    let mut words = before.split_whitespace().rev().skip_while(|word| grammar::WHOLE.has(word));
    words.next().is_some_and(|word| grammar::ONE.has(word))
        && words.next().is_some_and(|word| grammar::BEFORE_ONE.has(word))
}

/// `YYYY-MM-DD`, `dd/MM/yy`
fn is_date_format(word: &str) -> bool {
    word.len() >= 6 && word.contains(['y', 'Y']) && word.chars().all(|c| "ymdYMD-/.".contains(c))
}

/// `eu-west-1`, `us-central1`
fn is_region(word: &str) -> bool {
    word.ends_with(|c: char| c.is_ascii_digit())
        && word
            .split('-')
            .nth(1)
            .is_some_and(|part| grammar::DIRECTIONS.strip_prefix(part).is_some())
}

/// `1.2.3`, or `3.12` soon after a name. Any other decimal is a quantity.
fn is_version(number: &str, before: &[Word]) -> bool {
    let is_versioned = |word: &Word| {
        word.is_name()
            || word.entry.language.is_some()
            || word
                .entry
                .topics
                .iter()
                .any(|topic| matches!(TOPICS[topic], "versions" | "toolchain"))
    };
    match number.matches('.').count() {
        0 => false,
        1 => !number.starts_with("0.") && before.iter().rev().take(5).any(is_versioned),
        _ => true,
    }
}

fn quantity(text: &str, words: &[Word], index: usize) -> Option<(Matter, u64)> {
    let word = &words[index];
    let spelled = &text[word.span.clone()];
    let value = word.entry.number.map_or(word.entry.term, |number| key::hash(&number.to_string()));
    let mut after = words[index + 1..].iter().take(2).take_while(|word| word.pause == Pause::None);
    let next = after.clone().next();
    let next_spelled = next.map_or("", |next| &text[next.span.clone()]);

    if after.clone().any(|word| grammar::AGO.has(&text[word.span.clone()])) {
        return None;
    }
    if spelled.contains(':') || grammar::O_CLOCK.has_in_any_case(next_spelled) {
        return Some((Matter::TimeOfDay, value));
    }
    if text[..word.span.start].ends_with(CURRENCY_SIGNS) {
        return Some((Matter::Price, value));
    }
    if let Some((kind, unit)) = next.and_then(|next| Some((next.entry.unit?, next.entry.term))) {
        return Some((Matter::Measure(kind, unit), key::chain(value, unit)));
    }
    let counted = after.find(|word| word.entry.class != Class::Stop).map(|word| word.entry.term);
    match word.entry.number {
        // "one" is mostly a pronoun.
        Some(1) if next.is_none_or(|next| next.entry.class != Class::Telling) => None,
        _ if is_version(spelled, &words[..index]) => Some((Matter::Version, value)),
        _ => Some((Matter::Count(counted), value)),
    }
}
