//! What the wording of a newer rule does to an older one.

use std::ops::Range;

use super::evidence::{any_word, covered, disagreement, overlap, telling_words};
use super::successor::fills_its_place;
use super::values::{names_another, sets_another_value};
use crate::reading::{Claim, Matter, Reading, Role, Stance, Term, are_apart};
use crate::words::Cue;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Verdict {
    Restates,
    /// It says that it was said before, in words that differ too much to drop either.
    Echoes,
    /// The two cannot both be followed.
    Contradicts(Clarity, Option<Clash>),
    /// It allows or asks for something else in a special case.
    Excepts,
    DependsOn,
    /// It withdraws the older, which was learned after it.
    Revokes,
}

impl Verdict {
    pub(super) fn contradicts(clarity: Clarity) -> Self {
        Self::Contradicts(clarity, None)
    }
}

/// A value of the older rule for which the newer gives another.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Clash {
    pub matter: Matter,
    pub value: u64,
    /// That both are values of the same thing.
    pub evidence: f32,
    /// The part of the older rule that is concerned, unless all of it is.
    pub clause: Option<Range<usize>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Clarity {
    Unclear,
    /// It gives a new value for the same thing.
    Implied,
    /// It says that it is a change.
    Stated,
}

pub(super) fn compare(new: &Reading, old: &Reading) -> Option<Verdict> {
    let same_subject = !are_apart(new.subjects, old.subjects);
    gives_up(new, old)
        .or_else(|| sets_another_value(new, old))
        .or_else(|| same_subject.then(|| reverses(new, old)).flatten())
        .or_else(|| (same_subject && restates(new, old)).then_some(Verdict::Restates))
        .or_else(|| {
            same_subject
                .then(|| {
                    fills_its_place(new, old)
                        .or_else(|| names_another(new, old))
                        .or_else(|| announces_a_change(new, old))
                })
                .flatten()
        })
        .or_else(|| rests_on(new, old).then_some(Verdict::DependsOn))
        .or_else(|| (same_subject && echoes(new, old)).then_some(Verdict::Echoes))
}

/// "We're moving off Celery" against a rule that asks for Celery.
fn gives_up(new: &Reading, old: &Reading) -> Option<Verdict> {
    let nearby = new.around.iter().filter(|term| new.term(term.id).is_none());
    // "Fixtures are a nightmare, so FactoryBot from now on" gives them up without saying so.
    let has_successor = |faulted: &Term| {
        new.terms.iter().any(|term| {
            let is_akin = term.topics.is_empty()
                || faulted.topics.is_empty()
                || term.topics.meets(faulted.topics);
            term.is_name && !term.is_faulted() && old.term(term.id).is_none() && is_akin
        })
    };
    let is_dropped = |term: &Term| {
        term.stance == Stance::Dropped
            || (new.has(Cue::Change) && term.is_name && term.is_faulted() && has_successor(term))
    };
    // "The Stripe webhook is gone" is about a webhook, where "no more Moq mocks" is about Moq.
    let is_meant = |term: &Term| {
        !term.clause.has(Cue::DropsPrevious)
            || new.has_near(Cue::Change)
            || term.head.is_none_or(|head| old.term(head).is_some())
    };
    let dropped = new.terms.iter().chain(nearby);
    let dropped = dropped.filter(|term| is_dropped(term) && !term.is_part && is_meant(term));
    let wanted = dropped.filter_map(|term| {
        Some((term, old.term(term.id).filter(|found| found.stance == Stance::Wanted)?))
    });
    let chooses = (new.has(Cue::Change) || new.has(Cue::Toward)) && old.claims.is_empty();
    let (names, words): (Vec<_>, Vec<_>) = wanted
        .partition(|(term, found)| term.is_name || found.is_name || (found.is_a_tool() && chooses));

    let by_value = new.claims.iter().any(|claim| {
        let is_old_value =
            |known: &Claim| known.stance == Stance::Wanted && known.value == claim.value;
        claim.stance == Stance::Dropped
            && new.term(claim.value).is_none_or(is_meant)
            && old.claims.iter().any(is_old_value)
            && overlap(new, old, any_word) > 0.5
    });
    let given_up: f32 = new
        .terms
        .iter()
        .filter(|term| is_dropped(term) && !term.is_part)
        .map(|term| term.weight)
        .sum();
    let needed = (0.5 * old.weight()).clamp(1.0, 2.0).max(0.7 * given_up);
    let by_words = words.iter().map(|(term, _)| term.weight).sum::<f32>() >= needed;
    match names.first() {
        Some((_, name)) if is_about(old, name) => Some(Verdict::contradicts(Clarity::Unclear)),
        None if !by_value && !by_words => None,
        _ => Some(Verdict::contradicts(Clarity::Stated)),
    }
}

/// "Celery tasks must be idempotent" is about Celery, and may well outlive it.
fn is_about(rule: &Reading, name: &Term) -> bool {
    let mut telling = rule.main_terms();
    rule.has(Cue::Obliges)
        && name.role == Role::Plain
        && telling.next().is_some_and(|first| first.id == name.id)
        && telling.count() >= 2
}

/// Whether the newer rule confines itself to a case that the older does not single out.
pub(super) fn is_special_case(new: &Reading, old: &Reading) -> bool {
    let is_case = |term: &&Term| term.is_telling() && !term.is_part && old.term(term.id).is_none();
    let mut cases = new.terms.iter().filter(is_case);
    if new.has(Cue::Permits) || new.has_near(Cue::Excepts) {
        cases.any(|term| {
            term.is_purpose
                || (new.has_near(Cue::Excepts) && !new.has_near(Cue::Change) && !term.is_name)
        })
    } else {
        !new.has_near(Cue::Change)
            && !old.terms.iter().any(|term| term.is_purpose)
            && cases.any(|term| term.is_purpose && !term.topics.meets(old.topics))
    }
}

/// "Never use npm" against "use npm", and the other way round.
fn reverses(new: &Reading, old: &Reading) -> Option<Verdict> {
    // "You force-pushed again. Stop doing that." forbids what it tells of.
    if new.has(Cue::Negation) && new.has(Cue::Refers) && !new.forbids() && old.forbids() {
        return None;
    }
    let is_opposed = |term: &&Term| {
        old.term(term.id).is_some_and(|found| {
            (found.stance == Stance::Wanted) != (term.stance == Stance::Wanted)
        })
    };
    let opposed: f32 = new.terms.iter().filter(is_opposed).map(|term| term.weight).sum();
    let lifts_a_ban =
        !new.forbids() && old.forbids() && (new.has(Cue::Permits) || new.has_near(Cue::Excepts));
    if lifts_a_ban
        && opposed >= 1.0
        && (is_special_case(new, old) || (new.has(Cue::Permits) && covered(new, old) < 0.8))
    {
        return Some(Verdict::Excepts);
    }
    let refuses_the_choice = new.claims.iter().any(|claim| {
        let is_choice =
            |known: &Claim| matches!(known.matter, Matter::Family(_)) && known.value == claim.value;
        claim.stance == Stance::Refused
            && old.wanted().any(is_choice)
            && new
                .terms
                .iter()
                .filter(|term| term.stance == Stance::Refused && term.is_telling() && !term.is_part)
                .all(|term| term.is_name)
    });
    let (own, theirs) = (covered(new, old), covered(old, new));
    let is_reversed = opposed > 0.0 && disagreement(new, old) > 0.4 && own.min(theirs) >= 0.6;
    let clarity = if new.has_near(Cue::Change) { Clarity::Stated } else { Clarity::Implied };
    match (is_reversed && own.min(theirs) >= 0.8) || refuses_the_choice {
        true if is_special_case(new, old) => Some(Verdict::Excepts),
        true => Some(Verdict::contradicts(clarity)),
        false if is_reversed && theirs >= 0.8 => Some(Verdict::Excepts),
        false => is_reversed.then_some(Verdict::contradicts(Clarity::Unclear)),
    }
}

/// Merging keeps only the older words, so the newer must have nothing to add.
fn restates(new: &Reading, old: &Reading) -> bool {
    let is_known = |claim: &Claim| {
        old.claims.iter().any(|known| {
            let is_same_subject = known.subjects.is_empty()
                || claim.subjects.is_empty()
                || known.subjects.meets(claim.subjects);
            (known.matter, known.value, known.stance) == (claim.matter, claim.value, claim.stance)
                && is_same_subject
        })
    };
    // "pnpm, not npm" adds nothing to "use pnpm".
    let is_foil = |claim: &Claim| {
        claim.stance != Stance::Wanted
            && new.wanted().any(|own| own.matter == claim.matter && is_known(own))
    };
    let is_foil_term =
        |term: &Term| new.claims.iter().any(|claim| claim.value == term.id && is_foil(claim));
    let own_terms = || new.terms.iter().filter(|term| !is_foil_term(term));
    let is_new = |term: &&Term| old.term(term.id).is_none_or(|found| found.is_part && term.is_name);
    let is_repeated = new.has_near(Cue::Repeats) && !new.announces_change();
    let adds_something = own_terms().filter(is_new).any(|term| {
        term.is_name
            || (term.is_telling()
                && !term.is_part
                && (!term.topics.is_empty() || (!is_repeated && covered(old, new) < 0.8)))
    });
    if adds_something
        || (!is_repeated && own_terms().any(|term| is_new(&term)) && swaps_a_word(new, old))
        || !new.claims.iter().all(|claim| is_known(claim) || is_foil(claim))
        || disagreement(new, old) > 0.3
        || new.has(Cue::Permits) != old.has(Cue::Permits)
    {
        return false;
    }

    let shared: f32 = own_terms().filter(|term| !is_new(term)).map(|term| term.weight).sum();
    let own = shared / own_terms().map(|term| term.weight).sum::<f32>().max(f32::EPSILON);
    let theirs = covered(old, new);
    let is_same_choice = new.wanted().any(Claim::is_a_standard)
        && (new.has(Cue::Toward) || new.gives_up_a_standard())
        && theirs >= 0.3;
    match is_repeated {
        _ if shared < 1.0 => own.min(theirs) > 0.95,
        true => {
            own >= 0.45
                && (theirs >= 0.55
                    || is_same_choice
                    || (new.has_near(Cue::Reminds) && theirs >= 0.25))
        }
        false => own >= 0.7 && (theirs >= 0.55 || is_same_choice),
    }
}

/// "Never log the IBAN field" against "never log the VAT field": alike but for the word that matters.
fn swaps_a_word(new: &Reading, old: &Reading) -> bool {
    let differs_in_telling_words = |one: &Reading, other: &Reading| {
        let mut own = one
            .terms
            .iter()
            .filter(|term| !term.is_part && other.term(term.id).is_none())
            .peekable();
        own.peek().is_some() && own.all(Term::is_telling)
    };
    differs_in_telling_words(new, old) && differs_in_telling_words(old, new)
}

/// "As I said, amounts are whole numbers of the smallest unit" against "money is integer cents".
fn echoes(new: &Reading, old: &Reading) -> bool {
    new.has(Cue::Reminds)
        && !new.announces_change()
        && (new.topics.meets(old.topics) || overlap(new, old, telling_words) >= 1.0)
}

/// "Look for candidates in Feedbin instead" against "find candidates in the feeds".
fn announces_a_change(new: &Reading, old: &Reading) -> Option<Verdict> {
    let is_replacement =
        new.has(Cue::Instead) && !new.has(Cue::Adds) && disagreement(new, old) < 0.5;
    let shared = overlap(new, old, telling_words);
    let clarity = if shared >= 1.5 { Clarity::Implied } else { Clarity::Unclear };
    (is_replacement && shared >= 1.0 && covered(old, new) >= 0.3)
        .then_some(Verdict::contradicts(clarity))
}

/// "As long as we're on Heroku, keep the slug small" against "we deploy to Heroku".
fn rests_on(new: &Reading, old: &Reading) -> bool {
    let premises = || new.terms.iter().filter(|term| term.is_premise && term.is_telling());
    let is_asked_for = |term: &Term| {
        old.term(term.id).is_some_and(|found| found.stance == term.stance && !found.is_premise)
    };
    premises().any(|term| term.is_name && is_asked_for(term) && old.weight() <= 4.0)
        || (premises().count() >= 2 && premises().all(is_asked_for))
}
