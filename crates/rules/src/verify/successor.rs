//! Finds that a newer rule chooses something else, where no family lists the two as alternatives.

use super::compare::{Clarity, Verdict};
use super::evidence::{focus, share_a_field};
use crate::reading::{Reading, Role, Stance, Term};
use crate::words::Cue;

/// A longer rule has too many words for one of them to be its choice.
const LEAST_FOCUS: f32 = 0.75;

/// "Notify customers by text instead" against "notify the customer by phone".
pub(super) fn fills_its_place(new: &Reading, old: &Reading) -> Option<Verdict> {
    let drops_nearby = new.around.iter().any(|term| term.stance == Stance::Dropped);
    let may_replace = (new.announces_change() || drops_nearby)
        && !new.has(Cue::Adds)
        && !new.has(Cue::Permits)
        && !old.forbids()
        && old.claims.iter().all(|claim| !claim.matter.is_in_a_name())
        && focus(old) >= LEAST_FOCUS;
    let pair = Pair { new, old };
    let is_replaced = |choice: &Term| {
        choice.role != Role::Occasion
            && !pair.keeps(choice)
            && (pair.disowns(choice) || pair.overwrites(choice))
    };
    (may_replace && old.main_terms().any(is_replaced))
        .then_some(Verdict::contradicts(Clarity::Stated))
}

struct Pair<'a> {
    new: &'a Reading,
    old: &'a Reading,
}

impl Pair<'_> {
    fn keeps(&self, term: &Term) -> bool {
        self.new.term(term.id).is_some_and(is_favoured)
    }

    /// What only the newer rule asks for.
    fn offers(&self) -> impl Iterator<Item = &Term> {
        self.new.main_terms().filter(|term| is_favoured(term) && self.old.term(term.id).is_none())
    }

    /// It gives up the choice or complains of it, and offers something for the same purpose.
    fn disowns(&self, choice: &Term) -> bool {
        let mut mentions = self.new.terms.iter().chain(&self.new.around);
        let Some(mention) = mentions.find(|term| {
            term.id == choice.id
                && !term.is_part
                && !is_favoured(term)
                && term.head.is_none_or(|head| Some(head) == choice.head)
        }) else {
            return false;
        };
        let kept = self.old.main_terms().filter(|term| self.keeps(term)).count();
        let keeps_the_rest = kept > 0 && 2 * kept + 1 >= self.old.main_terms().count();
        self.offers().any(|offer| {
            let is_alike = (kept > 0 && offer.role.is_a_choice())
                || are_rivals(offer, choice)
                || share_a_field(offer.topics, choice.topics);
            (mention.stance == Stance::Dropped && keeps_the_rest)
                || (mention.stance != Stance::Refused && choice.role.is_a_choice() && is_alike)
        })
    }

    /// It has the whole subject of the older rule and nothing more, but for the choice.
    fn overwrites(&self, choice: &Term) -> bool {
        let new = self.new;
        let subject = || self.old.main_terms().filter(|term| term.role != choice.role);
        let has_the_subject = subject().any(|term| self.keeps(term))
            && subject().all(|term| self.keeps(term) || term.role != Role::Plain);
        // "From now on" may well add a rule, where these say that there was another.
        let is_outright = new.has(Cue::Instead)
            || (new.has(Cue::Moves) && new.has(Cue::Change) && !new.is_request);
        let is_its_like = |offer: &Term| {
            new.has(Cue::Change) && offer.head.is_some() && offer.head == choice.head
        };
        let is_successor = |offer: &Term| {
            let mut beside = self.offers().filter(|other| other.position == offer.position);
            beside.all(|other| other.role == offer.role)
                && (((is_outright || is_its_like(offer)) && offer.role == choice.role)
                    || ((is_outright || new.has(Cue::Lately)) && are_rivals(offer, choice)))
        };
        choice.role.is_a_choice() && has_the_subject && self.offers().any(is_successor)
    }
}

fn is_favoured(term: &Term) -> bool {
    term.stance == Stance::Wanted && !term.is_faulted()
}

/// Whether the two are of one sort and stand in one place, as do "use *Poppins* for headings" and
/// "headings are *Fraunces*".
fn are_rivals(offer: &Term, choice: &Term) -> bool {
    let are_names = offer.is_name && choice.is_name;
    let are_akin = are_names || offer.topics.meets(choice.topics);
    let are_unlisted = offer.is_name == choice.is_name && (offer.topics | choice.topics).is_empty();
    match (offer.role, choice.role) {
        (Role::Kind, Role::Means) | (Role::Means, Role::Kind) => are_names,
        (Role::Kind, Role::Kind) => are_akin,
        (one, other) => one == other && (are_akin || are_unlisted),
    }
}
