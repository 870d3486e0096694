//! What the wording of a newer rule does to an older one.

use std::ops::Range;

use super::evidence::{covered, disagreement, overlap, topics};
use crate::reading::{Claim, Matter, Reading, Stance, Term, are_apart};
use crate::words::Cue;
use crate::words::lexicon::FAMILIES;

/// The evidence at which a new value is taken to replace an old one, and at which it may.
const CLEAR: f32 = 1.0;
const POSSIBLE: f32 = 0.7;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Verdict {
    Restates,
    /// The two cannot both be followed. With a clause, only that part of the older is concerned.
    Contradicts(Clarity, Option<Range<usize>>),
    /// It allows or asks for something else in a special case.
    Excepts,
    DependsOn,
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
        .or_else(|| same_subject.then(|| announces_a_change(new, old)).flatten())
        .or_else(|| rests_on(new, old).then_some(Verdict::DependsOn))
}

/// "We're moving off Celery" against a rule that asks for Celery.
fn gives_up(new: &Reading, old: &Reading) -> Option<Verdict> {
    let nearby = new.around.iter().filter(|term| new.term(term.id).is_none());
    let dropped = new
        .terms
        .iter()
        .chain(nearby)
        .filter(|term| term.stance == Stance::Dropped && !term.is_part);
    let wanted = dropped.filter_map(|term| {
        Some((term, old.term(term.id).filter(|found| found.stance == Stance::Wanted)?))
    });
    let (names, words): (Vec<_>, Vec<_>) =
        wanted.partition(|(term, found)| term.is_name || found.is_name);

    let by_value = new.claims.iter().any(|claim| {
        let is_old_value =
            |known: &Claim| known.stance == Stance::Wanted && known.value == claim.value;
        claim.stance == Stance::Dropped
            && old.claims.iter().any(is_old_value)
            && overlap(new, old, |_| true) > 0.5
    });
    let by_words = words.iter().map(|(term, _)| term.weight).sum::<f32>()
        >= (0.5 * old.weight()).clamp(1.0, 2.0);
    match names.first() {
        Some((_, name)) if is_about(old, name) => {
            Some(Verdict::Contradicts(Clarity::Unclear, None))
        }
        None if !by_value && !by_words => None,
        _ => Some(Verdict::Contradicts(Clarity::Stated, None)),
    }
}

/// "Celery tasks must be idempotent" is about Celery, and may well outlive it.
fn is_about(rule: &Reading, name: &Term) -> bool {
    let mut telling = rule.terms.iter().filter(|term| term.is_telling() && !term.is_part);
    rule.has(Cue::Obliges)
        && telling.next().is_some_and(|first| first.id == name.id)
        && telling.count() >= 2
}

/// "Use pnpm" against "use npm", "14 days" against "7 days".
fn sets_another_value(new: &Reading, old: &Reading) -> Option<Verdict> {
    let agrees = |claim: &Claim, other: &Reading| {
        other.wanted().any(|known| {
            known.matter.key() == claim.matter.key()
                && known.value == claim.value
                && !are_apart(known.subjects, claim.subjects)
        })
    };
    let pairs = new.wanted().flat_map(|claim| old.wanted().map(move |known| (claim, known)));
    let rivals = pairs.filter(|(claim, known)| {
        claim.matter.key() == known.matter.key()
            && !agrees(known, new)
            && !agrees(claim, old)
            && !are_apart(claim.subjects, known.subjects)
    });
    let weighed = rivals.map(|(claim, known)| (same_matter(new, claim, old, known), claim, known));
    let (evidence, claim, known) = weighed.max_by(|one, other| one.0.total_cmp(&other.0))?;
    if evidence < POSSIBLE || new.has(Cue::Adds) {
        return None;
    }
    if is_special_case(new, old) {
        return Some(Verdict::Excepts);
    }
    let is_affix = matches!(claim.matter, Matter::Prefix | Matter::Suffix);
    let clarity = match evidence >= CLEAR {
        true if new.has_near(Cue::Change) || is_affix => Clarity::Stated,
        true => Clarity::Implied,
        false => Clarity::Unclear,
    };
    let has_other_clauses = old.wanted().any(|other| other.clause != known.clause);
    Some(Verdict::Contradicts(clarity, has_other_clauses.then(|| known.clause.clone())))
}

/// The evidence that two values of one kind are values of the same thing.
fn same_matter(new: &Reading, claim: &Claim, old: &Reading, known: &Claim) -> f32 {
    let units = [claim, known]
        .map(|claim| if let Matter::Measure(_, unit) = claim.matter { unit } else { claim.value });
    let is_subject = |term: &Term| !units.contains(&term.id) && term.stance == Stance::Wanted;
    let shared = overlap(new, old, is_subject);
    let change = if new.has(Cue::Change) {
        0.35
    } else if new.has_near(Cue::Change) {
        0.2
    } else {
        0.0
    };
    let bounds_differ = claim.bound.zip(known.bound).is_some_and(|(one, other)| one != other);

    match (claim.matter, known.matter) {
        (Matter::Family(family), _) => {
            let family = &FAMILIES[usize::from(family)];
            let is_aside = |term: &Term| {
                term.is_telling()
                    && !term.is_part
                    && is_subject(term)
                    && !term.topics.meets(family.topics)
            };
            let asides = [new, old].map(|reading| reading.terms.iter().any(is_aside));
            let purposes = [new, old]
                .map(|reading| reading.terms.iter().any(|term| term.is_purpose && is_aside(term)));
            let related = shared > 0.5 || topics(new, is_aside).meets(topics(old, is_aside));
            let fit = match asides {
                [false, false] => 0.6,
                _ if related => 0.4 + 0.2 * shared.min(1.0),
                _ if purposes == [true, true] => -0.4,
                [true, true] => 0.1,
                _ => 0.35,
            };
            fit + change + if family.exclusive { 0.7 } else { 0.4 }
        }
        (Matter::Prefix | Matter::Suffix, _) if claim.subjects.meets(known.subjects) => CLEAR,
        (Matter::Prefix | Matter::Suffix, _)
            if claim.subjects.is_empty() && known.subjects.is_empty() =>
        {
            covered(new, old).min(covered(old, new)) * 2.0
        }
        (Matter::Prefix | Matter::Suffix, _) => 0.0,
        _ if bounds_differ => 0.0,
        (matter, other) => {
            let kind = match (matter, other) {
                (Matter::Region, _) => 0.8,
                (Matter::TimeOfDay, _) => 0.55,
                (Matter::Count(_), _) if matter != other => 0.2,
                _ if matter == other => 0.35,
                _ => 0.15,
            };
            let topical =
                if topics(new, is_subject).meets(topics(old, is_subject)) { 0.25 } else { 0.0 };
            let related = 0.5 * shared.min(1.6) + topical;
            // Versions of two different tools, or limits on two different things.
            let named = [(new, old), (old, new)].map(|(one, other)| {
                one.terms.iter().any(|term| {
                    term.is_name
                        && !term.is_part
                        && term.stance == Stance::Wanted
                        && term.id != claim.value
                        && term.id != known.value
                        && other.term(term.id).is_none()
                })
            });
            kind + related + change - if named == [true, true] { 0.4 } else { 0.0 }
        }
    }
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
    let is_opposed = |term: &&Term| {
        old.term(term.id).is_some_and(|found| {
            (found.stance == Stance::Wanted) != (term.stance == Stance::Wanted)
        })
    };
    let opposed: f32 = new.terms.iter().filter(is_opposed).map(|term| term.weight).sum();
    let lifts_a_ban =
        !new.forbids() && old.forbids() && (new.has(Cue::Permits) || new.has_near(Cue::Excepts));
    if lifts_a_ban && opposed >= 1.0 && is_special_case(new, old) {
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
        true => Some(Verdict::Contradicts(clarity, None)),
        false if is_reversed && theirs >= 0.8 => Some(Verdict::Excepts),
        false => is_reversed.then_some(Verdict::Contradicts(Clarity::Unclear, None)),
    }
}

fn restates(new: &Reading, old: &Reading) -> bool {
    let is_known = |claim: &Claim| {
        old.claims.iter().any(|known| {
            known.value == claim.value
                && known.stance == claim.stance
                && known.subjects.is_empty()
                    | claim.subjects.is_empty()
                    | known.subjects.meets(claim.subjects)
        })
    };
    let adds_a_name = new
        .terms
        .iter()
        .any(|term| term.is_name && term.stance == Stance::Wanted && old.term(term.id).is_none());
    if !new.wanted().all(is_known)
        || adds_a_name
        || disagreement(new, old) > 0.3
        || new.has(Cue::Permits) != old.has(Cue::Permits)
    {
        return false;
    }
    let (own, theirs) = (covered(new, old), covered(old, new));
    let same_choice = new.wanted().any(|claim| matches!(claim.matter, Matter::Family(_)));
    let needed = if new.has_near(Cue::Repeats) { 0.45 } else { 0.75 };
    (own >= needed && (theirs >= needed - 0.2 || (same_choice && own > 0.95 && theirs >= 0.3)))
        && (own * new.weight() >= 1.0 || own.min(theirs) > 0.95)
}

/// "Look for candidates in Feedbin instead" against "find candidates in the feeds".
fn announces_a_change(new: &Reading, old: &Reading) -> Option<Verdict> {
    let is_replacement =
        new.has(Cue::Instead) && !new.has(Cue::Adds) && disagreement(new, old) < 0.5;
    let shared = overlap(new, old, Term::is_telling);
    let clarity = if shared >= 1.5 { Clarity::Implied } else { Clarity::Unclear };
    (is_replacement && shared >= 1.0 && covered(old, new) >= 0.3)
        .then_some(Verdict::Contradicts(clarity, None))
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
