//! Sentences that end a rule without stating another.

use throughline_language::Cue;

use super::compare::{Bearing, Pair};
use super::evidence::{
    are_contrasted, covered, focus, is_special_case, is_wanted, opposed, overlap, own_terms,
    share_a_field,
};
use super::weights::{AROUND, MAY_NAME, MOST, NAMES, SOME, TOPICAL};
use crate::reading::{Reading, Role, Stance, Term};

pub(super) fn withdraws(pair: Pair) -> Option<Bearing> {
    let Pair { new, old, .. } = pair;
    if reports_the_awaited(new, old) {
        return Some(Bearing::Withdraws);
    }
    // To let the agent off a second time takes nothing back.
    let agree = (old.has(Cue::Excuses) || old.has(Cue::Permit)) && !new.has(Cue::Retracts);
    if !new.releases() || agree || are_contrasted(new, old) {
        return None;
    }
    lifts_a_ban(pair).or_else(|| excuses(new, old))
}

/// Whether `new` reports the end of the event that `old` waits for.
fn reports_the_awaited(new: &Reading, old: &Reading) -> bool {
    let event = || old.main_terms().filter(|term| term.role == Role::Awaited);
    let is_concluded = |term: &Term| {
        new.term(term.id).is_some_and(|found| {
            found.clause.has(Cue::Concludes)
                && !found.clause.has(Cue::Supposes)
                && found.role != Role::Awaited
                && found.head.is_none_or(|head| old.term(head).is_some())
        })
    };
    event().next().is_some() && event().all(is_concluded)
}

/// A permission ends a ban only if it is for all of it, and for good. Most are for the next step.
fn lifts_a_ban(Pair { new, old, .. }: Pair) -> Option<Bearing> {
    let is_allowed = |term: &Term| term.clause.has(Cue::Permit) && is_wanted(term);
    if !old.turns_down() || !opposed(new, old).any(|term| is_allowed(term) && term.is_telling()) {
        return None;
    }
    let banned = || old.main_terms().filter(|term| term.stance == Stance::Refused);
    let is_for_all = banned()
        .all(|term| new.term(term.id).is_some() || term.role != Role::Plain && !term.is_purpose)
        && !own_terms(new, old).any(is_allowed);
    let is_for_good = if new.has(Cue::Invites) || new.has(Cue::Pronoun) {
        new.has_near(Cue::Retracts) || (new.has_near(Cue::Habit) && !new.has(Cue::Lately))
    } else {
        [Cue::Retracts, Cue::Habit, Cue::Change].into_iter().any(|cue| new.has_near(cue))
    };
    Some(match is_for_all {
        _ if new.turns_down() || new.has_near(Cue::Excepts) => Bearing::Excepts,
        true if is_for_good => Bearing::Withdraws,
        true => Bearing::MayWithdraw,
        false => Bearing::Excepts,
    })
}

/// It lets go of a practice, in words that name the rule.
fn excuses(new: &Reading, old: &Reading) -> Option<Bearing> {
    let is_plain = new.has(Cue::Retracts) || new.has(Cue::Excuses);
    let is_lasting = new.has(Cue::Retracts)
        || new.has(Cue::Relents)
        || [Cue::Habit, Cue::Change, Cue::Trouble].into_iter().any(|cue| new.has_near(cue));
    let revokes = is_lasting && new.has(Cue::Revokes);
    if !is_plain && !revokes {
        return None;
    }
    // To be rid of what a rule forbids is to follow it, unless the rule itself is named.
    let is_banned = |term: &Term| {
        old.term(term.id).is_some_and(|found| {
            found.is_telling() && !is_wanted(found) && found.role != Role::Occasion
        })
    };
    let names_the_rule = new.has(Cue::Retracts) || (new.has(Cue::Norms) && !new.forbids());
    let mut terms = new.terms.iter().chain(&new.around);
    if !names_the_rule && terms.any(is_banned) {
        return None;
    }

    // A release that names nothing leaves that to the words around it.
    let released = || new.main_terms().filter(|term| term.is_released());
    let points =
        released().next().is_none() || released().any(|term| term.clause.has(Cue::Pronoun));
    let is_named = |term: &Term| points || (term.is_released() && new.term(term.id).is_some());
    let named =
        overlap(new, old, is_named) / if new.main_terms().next().is_none() { AROUND } else { 1.0 };
    let unnamed = released().filter(|term| old.term(term.id).is_none()).count();
    let asked = || {
        old.terms
            .iter()
            .filter(|term| term.is_telling() && !matches!(term.role, Role::Place | Role::Occasion))
    };
    let has_the_point = asked().next().is_none()
        || asked().any(|term| new.terms.iter().chain(&new.around).any(|found| found.id == term.id));
    // One word in common may be chance, where "it" has other things to stand for.
    let others = own_terms(new, old).filter(|term| !term.is_faulted());
    let is_ambiguous = points && named <= NAMES && others.count() > 1;
    let is_sure = is_lasting
        && !is_ambiguous
        && (is_plain || new.has_near(Cue::Habit))
        && named >= NAMES * focus(old)
        && has_the_point
        && (unnamed as f32) <= named
        && (covered(old, new) >= SOME || points)
        && !is_special_case(new, old)
        && !(new.has_near(Cue::Clears) && covered(old, new) < MOST);
    let is_akin = |term: &Term| is_named(term) && share_a_field(term.topics, old.topics);
    let topical = TOPICAL * f32::from(is_plain && new.terms.iter().chain(&new.around).any(is_akin));
    let evidence = overlap(new, old, |_| true) + topical;
    let is_possible =
        if is_lasting { evidence >= MAY_NAME } else { evidence >= NAMES && unnamed == 0 };
    if is_sure { Some(Bearing::Withdraws) } else { is_possible.then_some(Bearing::MayWithdraw) }
}

/// The evidence that a sentence speaks of a rule.
pub(super) fn mention(new: &Reading, old: &Reading) -> f32 {
    let mut values = new.claims.iter().map(|claim| &claim.value).chain(&new.values_around);
    let names_its_value = values.any(|&value| old.sets(value) || old.measures(value));
    overlap(new, old, |_| true) + f32::from(names_its_value)
}
