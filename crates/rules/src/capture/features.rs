//! What the model sees of a clause: its grammar, and its n-grams of word classes and of words.

use throughline_language::Kind;
use throughline_language::{Cue, Set};

use super::clause::{Clause, Word};
use super::form::Form;
use super::grammar;
use super::lasting::Reach;

/// One property of a clause.
#[derive(Clone, Copy, Debug)]
pub struct Feature {
    /// A hash of what was seen.
    pub key: u32,
    /// How much it counts.
    pub value: f32,
}

#[derive(Clone, Copy)]
enum Family {
    Form,
    Lasting,
    Cue,
    FormAndCue,
    Opening,
    Classes,
    Words,
    Stem,
    Ending,
    LastEnding,
}

impl Family {
    /// The larger the value, the less the penalty in training holds back the family's weights.
    fn value(self) -> f32 {
        match self {
            Self::Lasting => 2.0,
            Self::Form | Self::Cue => 1.0,
            Self::Opening | Self::LastEnding | Self::Words => 0.7,
            Self::FormAndCue | Self::Stem | Self::Ending => 0.5,
            Self::Classes => 0.35,
        }
    }

    /// FNV-1a over the family and `parts`.
    fn feature(self, parts: &[u32]) -> Feature {
        let bytes = parts.iter().flat_map(|part| part.to_le_bytes());
        Feature { key: hash([self as u8].into_iter().chain(bytes)), value: self.value() }
    }
}

/// In words.
const USUAL_LENGTH: usize = 10;

/// Stands before the first word and after the last.
const EDGE: u32 = u32::MAX;

/// The distinct features of `clause`, sorted by key.
pub(super) fn features(clause: Clause) -> Vec<Feature> {
    let mut features = Vec::with_capacity(256);
    let mut add = |family: Family, parts: &[u32]| features.push(family.feature(parts));
    add_grammar(clause, &mut add);
    add_sequences(clause, &mut add);
    add_affixes(clause, &mut add);
    features.sort_unstable_by_key(|feature| feature.key);
    features.dedup_by_key(|feature| feature.key);
    // A long sentence must not be the surer for having more features.
    let share = (USUAL_LENGTH as f32 / clause.length().max(USUAL_LENGTH) as f32).sqrt();
    features.iter_mut().for_each(|feature| feature.value *= share);
    features
}

fn add_grammar(clause: Clause, add: &mut impl FnMut(Family, &[u32])) {
    let form = Form::of(clause) as u32;
    add(Family::Form, &[]);
    add(Family::Form, &[form]);
    let reach = Reach::of(clause);
    add(Family::Form, &[form, u32::from(reach >= Reach::Hinted)]);
    if reach == Reach::Plain {
        add(Family::Lasting, &[]);
    }
    for cue in clause.cues().numbers() {
        add(Family::Cue, &[cue]);
        add(Family::FormAndCue, &[form, cue]);
    }

    let head = grammar::head(grammar::main_clause(clause));
    let opening: Vec<u32> = phrases(head).take(4).map(class).collect();
    (1..=opening.len()).for_each(|count| add(Family::Opening, &opening[..count]));
}

fn add_sequences(clause: Clause, add: &mut impl FnMut(Family, &[u32])) {
    let framed =
        |parts: &mut dyn Iterator<Item = u32>| [vec![EDGE], parts.collect(), vec![EDGE]].concat();
    let classes = framed(&mut phrases(clause).map(class));
    let words = framed(&mut content(clause).map(|word| spelling(clause, word)));
    for (family, parts, sizes) in [(Family::Classes, classes, 1..=3), (Family::Words, words, 1..=2)]
    {
        sizes.flat_map(|size| parts.windows(size)).for_each(|gram| add(family, gram));
    }
}

/// A language with a script of its own is taken to inflect: both ends of its words count.
fn add_affixes(clause: Clause, add: &mut impl FnMut(Family, &[u32])) {
    let spellings = clause
        .words
        .iter()
        .filter(|word| word.kind == Kind::Word)
        .map(|word| clause.spelling(word));
    let mut inflected = spellings.filter(|text| !text.is_ascii()).peekable();
    while let Some(text) = inflected.next() {
        let letters: Vec<u32> = text.chars().map(u32::from).collect();
        add(Family::Stem, &letters[..letters.len().min(2)]);
        let family = if inflected.peek().is_some() { Family::Ending } else { Family::LastEnding };
        (1..=letters.len().min(3)).for_each(|count| add(family, &letters[letters.len() - count..]));
    }
}

/// The words without those that say nothing: a full stop or an "um" is a matter of habit.
fn content(clause: Clause<'_>) -> impl Iterator<Item = &Word> {
    clause.words.iter().filter(|word| match word.kind {
        Kind::Mark(mark) => matches!(mark, ',' | ':' | '?' | '('),
        _ => !word.cues.has(Cue::Opener) || word.cues.has(Cue::Joint),
    })
}

fn phrases(clause: Clause<'_>) -> impl Iterator<Item = &Word> {
    content(clause).filter(|word| !word.continues)
}

fn class(word: &Word) -> u32 {
    word.cues.numbers().next().unwrap_or_else(|| shape(word.kind))
}

fn spelling(clause: Clause, word: &Word) -> u32 {
    if word.kind == Kind::Word { hash(clause.spelling(word).bytes()) } else { shape(word.kind) }
}

/// A number past those of the cues.
fn shape(kind: Kind) -> u32 {
    Set::CAPACITY as u32
        + match kind {
            Kind::Word => 0,
            Kind::Number => 1,
            Kind::Code => 2,
            Kind::Link => 3,
            Kind::Quotation => 4,
            Kind::Mark(mark) => 5 + u32::from(mark),
        }
}

fn hash(bytes: impl Iterator<Item = u8>) -> u32 {
    bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
