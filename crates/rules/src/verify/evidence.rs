//! Measures of how much two sentences have in common.

use crate::reading::{Reading, Stance, Term};
use crate::words::Set;
use crate::words::lexicon::{NEIGHBOURS, TOPICS};

/// What a term counts for when one side has it only in the sentences around it.
const AROUND: f32 = 0.5;

/// The weight of the terms that both have, counting those around them, by the given measure.
pub(super) fn overlap(one: &Reading, other: &Reading, weigh: impl Fn(&Term) -> f32) -> f32 {
    let around = one.around.iter().filter(|term| one.term(term.id).is_none());
    let terms = one.terms.iter().map(|term| (term, 1.0)).chain(around.map(|term| (term, AROUND)));
    let shared = terms.filter_map(|(term, share)| {
        let nearby =
            || other.around.iter().find(|found| found.id == term.id).map(|found| (found, AROUND));
        let (found, other_share) = other.term(term.id).map(|found| (found, 1.0)).or_else(nearby)?;
        Some(share * other_share * weigh(term).min(weigh(found)))
    });
    shared.sum()
}

pub(super) fn any_word(term: &Term) -> f32 {
    term.weight
}

pub(super) fn telling_words(term: &Term) -> f32 {
    if term.is_telling() { term.weight } else { 0.0 }
}

/// The share of `one`'s own terms, by weight, that `other` has too.
pub(super) fn covered(one: &Reading, other: &Reading) -> f32 {
    let shared = one.terms.iter().filter(|term| other.term(term.id).is_some());
    shared.map(|term| term.weight).sum::<f32>() / one.weight().max(f32::EPSILON)
}

/// The share of the terms in common, by weight, that one wants and the other does not.
pub(super) fn disagreement(one: &Reading, other: &Reading) -> f32 {
    let (mut shared, mut opposed) = (f32::EPSILON, 0.0);
    for (term, found) in one.terms.iter().filter_map(|term| Some((term, other.term(term.id)?))) {
        shared += term.weight;
        if (term.stance == Stance::Wanted) != (found.stance == Stance::Wanted) {
            opposed += term.weight;
        }
    }
    opposed / shared
}

/// The words by which `one` qualifies something that `other` has without them.
pub(super) fn qualifiers<'a>(
    one: &'a Reading,
    other: &'a Reading,
) -> impl Iterator<Item = &'a Term> {
    one.main_terms().filter(|term| {
        term.head.is_some_and(|head| other.term(head).is_some())
            && other.term(term.id).is_none()
            && one.claims.iter().all(|claim| claim.value != term.id)
    })
}

/// "Primary buttons" and "destructive buttons": two kinds of one thing.
pub(super) fn are_contrasted(one: &Reading, other: &Reading) -> bool {
    qualifiers(one, other).any(|own| {
        qualifiers(other, one).any(|theirs| {
            own.head == theirs.head && own.role == theirs.role && !own.topics.meets(theirs.topics)
        })
    })
}

/// The topics of the terms that `counts`.
pub(super) fn topics(reading: &Reading, counts: impl Fn(&Term) -> bool) -> Set {
    let terms = reading.terms.iter().filter(|term| counts(term));
    terms.fold(Set::default(), |topics, term| topics | term.topics)
}

/// 1 if they have a topic in common, and a half if one brings in the other.
pub(super) fn closeness(one: Set, other: Set) -> f32 {
    let brings_in = |one: Set, other| one.iter().any(|topic| NEIGHBOURS[topic].meets(other));
    if one.meets(other) {
        1.0
    } else {
        0.5 * f32::from(brings_in(one, other) || brings_in(other, one))
    }
}

/// Less than 1 for a long rule, which shares words with any sentence by chance.
pub(super) fn focus(rule: &Reading) -> f32 {
    const USUAL_WEIGHT: f32 = 6.0;
    USUAL_WEIGHT / rule.weight().max(USUAL_WEIGHT)
}

/// Whether they have a topic in common besides code, which nearly everything is about.
pub(super) fn share_a_field(one: Set, other: Set) -> bool {
    (one & other).iter().any(|topic| TOPICS[topic] != "code")
}
