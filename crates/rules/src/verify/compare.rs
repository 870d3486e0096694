//! What the wording of a newer sentence does to an older rule.

use std::ops::Range;

use throughline_language::Cue;

use super::evidence::{
    are_contrasted, covered, is_special_case, is_wanted, opposed, overlap, own_terms,
};
use super::values::{is_a_move, sets_another_value};
use super::weights::{FEW_TERMS, LIKELY, MOST, NAMES, NEARLY_ALL, SOME};
use super::withdrawal::withdraws;
use crate::Rule;
use crate::reading::{Claim, Reading, Role, Stance, Term, are_apart};

/// What a later sentence does to an earlier rule.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Bearing {
    Restates,
    /// It allows or asks for something else in a special case.
    Excepts,
    DependsOn,
    /// It takes the place of the older rule, or of just this clause of it.
    Replaces(Option<Range<usize>>),
    MayReplace,
    /// It ends the older rule, and puts nothing in its place.
    Withdraws,
    MayWithdraw,
}

/// A later sentence and an earlier rule.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub new: &'a Reading,
    pub old: &'a Reading,
    /// The later sentence as a rule. One that is only a remark has no likelihood.
    pub said: &'a Rule,
}

impl Pair<'_> {
    pub(super) fn bearing(self) -> Option<Bearing> {
        if are_apart(self.new.subjects, self.old.subjects) {
            return sets_another_value(self);
        }
        if self.restates() {
            return Some(Bearing::Restates);
        }
        let change =
            self.gives_up().or_else(|| sets_another_value(self)).or_else(|| self.overwrites());
        // Words that put something in a rule's place do more than withdraw it.
        match (change, withdraws(self)) {
            (Some(Bearing::MayReplace), Some(Bearing::Withdraws)) => Some(Bearing::Withdraws),
            (change, withdrawal) => change
                .or(withdrawal)
                .or_else(|| self.reverses())
                .or_else(|| self.rests_on().then_some(Bearing::DependsOn)),
        }
    }

    pub(super) fn is_likely(self) -> bool {
        self.said.confidence() >= LIKELY
    }

    /// Whether it asks for a piece of work, which changes no rule by itself.
    pub(super) fn is_errand(self) -> bool {
        let lasts = self.said.firm.is_some() || self.said.starts.or(self.said.expires).is_some();
        self.new.is_request && !lasts && !self.new.has_near(Cue::Habit)
    }

    /// The newer must have nothing to add, since a merge keeps only one wording.
    fn restates(self) -> bool {
        let Self { new, old, .. } = self;
        let is_known = |claim: &Claim| {
            old.claims.iter().any(|known| {
                (known.matter, known.value) == (claim.matter, claim.value)
                    && (known.stance == Stance::Wanted) == (claim.stance == Stance::Wanted)
                    && !are_apart(known.subjects, claim.subjects)
            })
        };
        // To turn down the alternative to a known choice adds nothing.
        let is_foil = |claim: &Claim| {
            claim.stance != Stance::Wanted
                && new.wanted().any(|own| own.matter == claim.matter && is_known(own))
        };
        let is_a_foil =
            |term: &Term| new.claims.iter().any(|claim| claim.value == term.id && is_foil(claim));
        let lets_off = |reading: &Reading| {
            [Cue::Excuses, Cue::Permit, Cue::Retracts, Cue::Returns, Cue::Resumes]
                .into_iter()
                .any(|cue| reading.has(cue))
                || (reading.has(Cue::Revokes) && !reading.turns_down())
        };
        // A complaint or a choice of tool is known by its main word.
        let is_pointed = new.complains()
            || (new.wanted().any(Claim::is_a_standard)
                && (new.has(Cue::Toward) || new.drops_any()));
        let is_enough = match is_pointed {
            true if self.said.firm.is_none() || new.complains() => covered(old, new) >= SOME,
            true => covered(old, new) >= MOST,
            false => covered(old, new) >= MOST && own_terms(old, new).next().is_none(),
        };
        own_terms(new, old).all(is_a_foil)
            && new.main_terms().all(|term| !term.is_name || !old.has_only_as_part(term.id))
            && new.claims.iter().all(|claim| is_known(claim) || is_foil(claim))
            && (old.wanted().all(|claim| new.sets(claim.value)) || is_pointed)
            && lets_off(new) == lets_off(old)
            && new.turns_down() >= old.turns_down_first()
            && opposed(new, old).all(|term| new.turns_down() && old.turns_down() && !term.is_name)
            && is_enough
            && ((is_pointed && new.main_terms().next().is_some())
                || covered(new, old) >= NEARLY_ALL)
    }

    /// It turns away from the very thing that the older rule names.
    fn gives_up(self) -> Option<Bearing> {
        let Self { new, old, .. } = self;
        let nearby = new.around.iter().filter(|term| new.term(term.id).is_none());
        let is_given_up = |term: &&Term| {
            let is_a_choice =
                |found: &Term| is_wanted(found) && (found.is_name || found.is_a_tool());
            let is_turned_down =
                term.stance == Stance::Dropped || (term.stance == Stance::Refused && term.is_name);
            // A name before a noun that the rule lacks stands for one thing, not for the tool.
            let is_meant = term.head.is_none_or(|head| old.term(head).is_some());
            is_turned_down
                && is_meant
                && !term.is_part
                && old.term(term.id).is_some_and(is_a_choice)
        };
        let given_up = new.terms.iter().chain(nearby).find(is_given_up)?;
        let offers = || own_terms(new, old).filter(|term| is_wanted(term));
        let is_only_that = || new.main_terms().all(|term| is_wanted(term) || term.is_name);
        let standard = new.claims.iter().find(|claim| claim.value == given_up.id);
        let is_standard = standard.is_some();
        let has_rival =
            new.wanted().any(|claim| standard.is_some_and(|old| old.matter == claim.matter));
        let is_chosen = |offer: &Term| {
            offer.is_name || offer.role.is_a_choice() || offer.clause.has(Cue::Toward)
        };
        let has_successor = has_rival
            || (self.is_likely()
                && offers().any(is_chosen)
                && (new.has(Cue::Toward) || !new.has(Cue::From)));
        let is_sure = match given_up.stance {
            Stance::Refused if !self.is_likely() || !is_only_that() || !is_standard => return None,
            Stance::Refused => self.said.firm.is_some() || has_successor,
            _ if new.term(given_up.id).is_none() => self.is_likely() && has_successor,
            _ if self.is_errand() => has_rival && offers().count() == 1,
            _ => {
                has_successor
                    || (is_only_that()
                        && new
                            .terms
                            .iter()
                            .all(|term| !is_wanted(term) || old.term(term.id).is_some()))
            }
        };
        Some(match is_sure {
            true if is_special_case(new, old) && !given_up.is_purpose => Bearing::Excepts,
            true => Bearing::Replaces(None),
            false => Bearing::MayReplace,
        })
    }

    /// It says that something changes, and has the older rule's words but for its choice.
    fn overwrites(self) -> Option<Bearing> {
        let Self { new, old, .. } = self;
        let is_outright = new.has(Cue::Instead)
            || new.drops_any()
            || (is_a_move(new)
                && !new.is_request
                && self.is_likely()
                && own_terms(new, old).any(|term| term.is_name));
        if !(is_outright || (new.announces_change() && self.is_likely()))
            || new.has(Cue::Adds)
            || new.has(Cue::Permit)
            || old.forbids()
            || old.claims.iter().chain(&new.claims).any(|claim| claim.matter.is_in_a_name())
        {
            return None;
        }
        let is_kept = |term: &Term| new.term(term.id).is_some_and(is_wanted);
        let left: Vec<_> = old.main_terms().filter(|term| !is_kept(term)).collect();
        let offers: Vec<_> = own_terms(new, old).filter(|term| is_wanted(term)).collect();
        let any_pair = |test: fn(&Term, &Term) -> bool| {
            left.iter().any(|choice| offers.iter().any(|offer| test(choice, offer)))
        };
        let has_rivals =
            any_pair(|choice, offer| choice.role == offer.role && choice.role.is_a_choice());
        let has_one_frame =
            old.main_terms().any(|term| new.term(term.id).is_some_and(|it| it.role == term.role));
        let is_swapped = has_rivals
            && (has_one_frame || self.is_likely())
            && left.iter().chain(&offers).all(|term| term.role != Role::Plain);
        let is_dropped = left.iter().any(|term| new.term(term.id).is_some());
        let names_another = any_pair(|choice, offer| {
            choice.is_name
                && offer.is_name
                && (choice.role == Role::Place) == (offer.role == Role::Place)
        });
        let is_of_one_kind =
            any_pair(|choice, offer| choice.head.is_some() && choice.head == offer.head);
        let shared = overlap(new, old, is_wanted);
        if shared < NAMES {
            None
        } else if covered(old, new) >= MOST
            && ((is_swapped && (is_outright || is_of_one_kind)) || (is_dropped && self.is_likely()))
        {
            Some(Bearing::Replaces(None))
        } else {
            let is_another =
                (has_rivals || names_another) && self.is_likely() && !are_contrasted(new, old);
            (is_dropped || is_another).then_some(Bearing::MayReplace)
        }
    }

    /// One forbids what the other asks for. An order to do a forbidden thing lifts no ban.
    fn reverses(self) -> Option<Bearing> {
        let Self { new, old, .. } = self;
        let is_opposed = new.turns_down() != old.turns_down()
            && opposed(new, old).map(|term| term.weight).sum::<f32>() >= NAMES;
        let shares = [covered(new, old), covered(old, new)];
        if !is_opposed || !self.is_likely() || self.is_errand() || new.releases() {
            None
        } else if self.said.firm.is_some() && shares.iter().all(|share| *share >= NEARLY_ALL) {
            Some(Bearing::Replaces(None))
        } else if shares[1] >= NEARLY_ALL && is_special_case(new, old) {
            Some(Bearing::Excepts)
        } else {
            shares.iter().all(|share| *share >= MOST).then_some(Bearing::MayReplace)
        }
    }

    /// It gives as its premise what the older rule names.
    fn rests_on(self) -> bool {
        let is_asked_for = |term: &Term| {
            self.old
                .term(term.id)
                .is_some_and(|found| found.stance == term.stance && !found.is_premise)
        };
        self.old.main_terms().count() <= FEW_TERMS
            && self
                .new
                .main_terms()
                .any(|term| term.is_premise && term.is_name && is_asked_for(term))
    }
}
