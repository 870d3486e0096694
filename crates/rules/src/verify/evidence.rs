//! Measures of how much two sentences have in common.

use throughline_language::Set;
use throughline_language::lexicon::TOPICS;

use super::weights::{AROUND, USUAL_WEIGHT};
use crate::reading::{Reading, Stance, Term};

/// The weight of the terms that both have and that `count`, with those around them.
pub(super) fn overlap(one: &Reading, other: &Reading, counts: impl Fn(&Term) -> bool) -> f32 {
    let around = one.around.iter().filter(|term| one.term(term.id).is_none());
    let terms = one.terms.iter().map(|term| (term, 1.0)).chain(around.map(|term| (term, AROUND)));
    let shared = terms
        .filter(|(term, _)| counts(term))
        .filter_map(|(term, share)| Some(share * term.weight.min(other.term(term.id)?.weight)));
    shared.sum::<f32>() * focus(other)
}

/// Less than 1 for a long rule.
pub(super) fn focus(rule: &Reading) -> f32 {
    USUAL_WEIGHT / rule.weight().max(USUAL_WEIGHT)
}

/// The share of `one`'s own terms, by weight, that `other` has too.
pub(super) fn covered(one: &Reading, other: &Reading) -> f32 {
    let shared = one.terms.iter().filter(|term| other.term(term.id).is_some());
    shared.map(|term| term.weight).sum::<f32>() / one.weight().max(f32::EPSILON)
}

/// Whether `one` leaves out no telling word of `other`.
pub(crate) fn says_as_much(one: &str, other: &str) -> bool {
    own_terms(&Reading::of(other, ""), &Reading::of(one, "")).next().is_none()
}

/// The telling words of `one` that `other` lacks.
pub(super) fn own_terms<'a>(
    one: &'a Reading,
    other: &'a Reading,
) -> impl Iterator<Item = &'a Term> {
    one.main_terms().filter(|term| other.term(term.id).is_none())
}

/// The terms of `one` that `other` has too, and that just one of them wants.
pub(super) fn opposed<'a>(one: &'a Reading, other: &'a Reading) -> impl Iterator<Item = &'a Term> {
    one.terms
        .iter()
        .filter(|term| other.term(term.id).is_some_and(|found| is_wanted(found) != is_wanted(term)))
}

pub(super) fn is_wanted(term: &Term) -> bool {
    term.stance == Stance::Wanted
}

/// Whether each puts a word of its own before the same noun, and so speaks of another kind of it.
pub(super) fn are_contrasted(one: &Reading, other: &Reading) -> bool {
    let qualified = |one: &Reading, other: &Reading| -> Vec<u64> {
        let is_a_value = |term: &Term| one.claims.iter().any(|claim| claim.value == term.id);
        own_terms(one, other)
            .filter(|term| !is_a_value(term))
            .filter_map(|term| term.head)
            .collect()
    };
    let theirs = qualified(other, one);
    qualified(one, other).iter().any(|head| theirs.contains(head))
}

/// Whether `new` confines itself to a case that `old` does not single out.
pub(super) fn is_special_case(new: &Reading, old: &Reading) -> bool {
    own_terms(new, old).any(|term| term.is_purpose && !share_a_field(term.topics, old.topics))
}

/// Whether they have a topic in common besides code, which nearly everything is about.
pub(super) fn share_a_field(one: Set, other: Set) -> bool {
    (one & other).iter().any(|topic| TOPICS[topic] != "code")
}
