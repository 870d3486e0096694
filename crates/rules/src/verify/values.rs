//! Finds that a newer sentence gives another value for something that an older rule had settled.

use throughline_language::lexicon::FAMILIES;
use throughline_language::{Cue, Set};

use super::compare::{Bearing, Pair};
use super::evidence::{
    are_contrasted, covered, is_special_case, is_wanted, overlap, own_terms, share_a_field,
};
use super::weights::{MAY_NAME, NAMES, SOME};
use crate::reading::{Claim, Matter, Reading, Term, are_apart};

/// Another member of a family, another quantity, or another affix for the same kind of name.
pub(super) fn sets_another_value(pair: Pair) -> Option<Bearing> {
    let Pair { new, old, .. } = pair;
    let has_too = |other: &Reading, claim: &Claim| {
        other.wanted().any(|known| known.value == claim.value && are_rivals(known, claim))
    };
    let claims = new.wanted().flat_map(|claim| old.wanted().map(move |known| (claim, known)));
    let rivals = claims.filter(|(claim, known)| {
        // An announcement may name the old value on its way to the new one.
        let is_history = new.announces_change()
            && new
                .wanted()
                .rfind(|last| are_rivals(last, known))
                .is_some_and(|last| last.value != known.value);
        are_rivals(claim, known) && !has_too(old, claim) && (is_history || !has_too(new, known))
    });
    let bearings = rivals.filter_map(|(claim, known)| match known.matter {
        Matter::Literal => None,
        _ if new.has(Cue::Adds) => None,
        Matter::Prefix | Matter::Suffix => another_affix(pair, claim, known),
        _ => another_choice(pair, claim, known),
    });
    bearings.min_by_key(|bearing| *bearing == Bearing::MayReplace)
}

fn are_rivals(one: &Claim, other: &Claim) -> bool {
    // People leave out a unit that goes without saying.
    let lacks_the_unit = |bare: &Claim, full: &Claim| {
        bare.matter == Matter::Count(None)
            && matches!(full.matter, Matter::Measure(..) | Matter::Price)
    };
    (one.matter.key() == other.matter.key() || lacks_the_unit(one, other))
        && !are_apart(one.subjects, other.subjects)
}

/// A name has only one beginning and one end.
fn another_affix(Pair { new, old, .. }: Pair, claim: &Claim, known: &Claim) -> Option<Bearing> {
    let is_for_the_same = claim.subjects.meets(known.subjects)
        || ((claim.subjects | known.subjects).is_empty()
            && covered(new, old).min(covered(old, new)) >= SOME);
    // Where the rest of the older rule cannot stand alone, neither rule says it all.
    let is_left = |other: &Claim| {
        (other.clause == known.clause || other.leans_on_earlier)
            && other.matter.is_in_a_name()
            && !new.wanted().any(|claim| are_rivals(claim, other))
    };
    match is_for_the_same {
        true if old.wanted().any(is_left) => Some(Bearing::MayReplace),
        true => Some(replaces(old, known)),
        false => None,
    }
}

fn another_choice(pair: Pair, claim: &Claim, known: &Claim) -> Option<Bearing> {
    let Pair { new, old, said } = pair;
    let (own, theirs) = (purposes(new, claim, old), purposes(old, known, new));
    let both = |test: fn(&&Term) -> bool| own.iter().any(test) && theirs.iter().any(test);
    if both(|term| term.is_name)
        || both(|term| term.is_purpose)
        || (are_contrasted(new, old) && !new.has(Cue::Moves))
        || claim.bound.zip(known.bound).is_some_and(|(one, other)| one != other)
    {
        return None;
    }

    // Some values are alternatives wherever they come up. Any sentence might have the others.
    let is_exclusive = known.is_exclusive();
    let shared =
        overlap(new, old, |term| !is_a_value(new, claim, term) && !is_a_value(old, known, term));
    let is_tied = shared >= MAY_NAME
        || (theirs.is_empty() && matches!(known.matter, Matter::Family(_)))
        || (own.is_empty() && is_exclusive);
    let is_dated = said.starts.or(said.expires).is_some();
    let is_announced =
        new.announces_change() || new.has_near(Cue::Decision) || is_a_move(new) || is_dated;
    let is_meant =
        pair.is_likely() || (is_announced && !new.has(Cue::Pronoun) && !claim.is_faulted);
    let names_its_own = own.iter().any(|term| term.is_name);
    let is_the_same_thing = match (is_announced, is_exclusive) {
        _ if names_its_own && !is_dated => false,
        (true, true) => {
            own.is_empty() || ((shared >= NAMES || theirs.is_empty()) && !pair.is_errand())
        }
        (true, false) if shared >= NAMES => own.is_empty() || theirs.is_empty() || pair.is_likely(),
        _ => own.is_empty() && theirs.is_empty() && claim.matter == known.matter,
    };
    if is_tied && is_meant && is_special_case(new, old) {
        Some(Bearing::Excepts)
    } else if is_tied && is_meant && is_the_same_thing {
        Some(replaces(old, known))
    } else if is_announced {
        let is_alike = claim.matter == known.matter && !claim.matter.is_a_number();
        (is_alike || shared > 0.0 || share_a_field(new.topics, old.topics))
            .then_some(Bearing::MayReplace)
    } else {
        (is_tied && is_meant && !names_its_own).then_some(Bearing::MayReplace)
    }
}

/// What `reading` sets its value for, in words that `other` lacks. A reason may follow the value's
/// clause, and the family's own field goes without saying.
fn purposes<'a>(reading: &'a Reading, claim: &Claim, other: &'a Reading) -> Vec<&'a Term> {
    let field = match claim.matter {
        Matter::Family(family) => FAMILIES[usize::from(family)].topics,
        _ => Set::default(),
    };
    let last_clause = reading.term(claim.value).map_or(usize::MAX, |value| value.position);
    let is_a_purpose = |term: &&Term| {
        is_wanted(term)
            && term.position <= last_clause
            && !is_a_value(reading, claim, term)
            && !term.topics.meets(field)
            && !term.is_faulted()
    };
    own_terms(reading, other).filter(is_a_purpose).collect()
}

/// Whether `term` is the value of `claim` or of a rival to it, or the unit of one.
fn is_a_value(reading: &Reading, claim: &Claim, term: &Term) -> bool {
    let mut alike = reading.claims.iter().filter(|other| other.matter.key() == claim.matter.key());
    alike.any(|other| {
        other.value == term.id
            || matches!(other.matter, Matter::Measure(_, unit) if unit == term.id)
    })
}

pub(super) fn is_a_move(reading: &Reading) -> bool {
    reading.has(Cue::Moves) && reading.has(Cue::Toward) && !reading.has(Cue::Step)
}

fn replaces(old: &Reading, known: &Claim) -> Bearing {
    let has_more = old.wanted().any(|other| other.clause != known.clause);
    Bearing::Replaces(has_more.then(|| known.clause.clone()))
}
