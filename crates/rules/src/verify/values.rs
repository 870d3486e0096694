//! Finds that a newer rule gives another value for something that an older one had settled.

use super::compare::{Clarity, Clash, Verdict, is_special_case};
use super::evidence::{are_contrasted, closeness, covered, focus, overlap, topics};
use crate::reading::{Claim, Matter, Reading, Role, Stance, Term, are_apart};
use crate::words::Cue;
use crate::words::lexicon::{FAMILIES, Family};

/// The evidence at which a new value is taken to replace an old one, and at which it may.
const CLEAR: f32 = 0.8;
const POSSIBLE: f32 = 0.65;

/// "Use pnpm" against "use npm", "14 days" against "7 days".
pub(super) fn sets_another_value(new: &Reading, old: &Reading) -> Option<Verdict> {
    let is_kept = |claim: &Claim, other: &Reading| {
        other.wanted().any(|known| known.value == claim.value && is_rival(known, claim))
    };
    let pairs = new.wanted().flat_map(|claim| old.wanted().map(move |known| (claim, known)));
    let rivals = pairs.filter(|(claim, known)| {
        // An announcement may well name the old value: "30 is too few, so it's 50 now".
        let is_chosen = |own: &&Claim| is_rival(own, known) && !own.is_faulted;
        let is_history = (new.announces_change() || new.has(Cue::Faults))
            && new.wanted().rfind(is_chosen).is_some_and(|last| last.value != known.value);
        is_rival(claim, known) && !is_kept(claim, old) && (is_history || !is_kept(known, new))
    });
    let weighed = rivals.map(|(claim, known)| (same_matter(new, claim, old, known), known));
    let (evidence, known) = weighed.max_by(|one, other| one.0.total_cmp(&other.0))?;
    let evidence =
        if known.matter.is_in_a_name() { evidence } else { evidence * focus(old).sqrt() };
    // Only a value that was set before can be raised or moved, whatever it is called this time.
    let is_for_another_kind =
        !known.matter.is_in_a_name() && !new.has(Cue::Moves) && are_contrasted(new, old);
    if evidence < POSSIBLE || new.has(Cue::Adds) || is_for_another_kind {
        return None;
    }
    // A name has only one beginning and one end.
    let is_affix = known.matter.is_in_a_name();
    if !is_affix && is_special_case(new, old) {
        return Some(Verdict::Excepts);
    }
    // Where only part of a rule changes and the rest cannot stand alone, neither rule says it all.
    let is_left = |other: &Claim| {
        (other.clause == known.clause || other.leans_on_earlier)
            && other.matter.is_in_a_name()
            && !new.wanted().any(|claim| is_rival(claim, other))
    };
    let clarity = match evidence + f32::EPSILON >= CLEAR && !(is_affix && old.wanted().any(is_left))
    {
        true if new.announces_change() || is_a_move(new) || is_affix => Clarity::Stated,
        true => Clarity::Implied,
        false => Clarity::Unclear,
    };
    let clause =
        old.wanted().any(|other| other.clause != known.clause).then(|| known.clause.clone());
    Some(Verdict::Contradicts(
        clarity,
        Some(Clash { matter: known.matter, value: known.value, evidence, clause }),
    ))
}

fn is_a_move(reading: &Reading) -> bool {
    reading.has(Cue::Moves) && reading.has(Cue::Toward) && !reading.has(Cue::Steps)
}

fn is_rival(one: &Claim, other: &Claim) -> bool {
    // People leave out a unit that goes without saying: "30 minutes", and later "make it 10".
    let lacks_the_unit = |bare: &Claim, full: &Claim| {
        bare.matter == Matter::Count(None)
            && matches!(full.matter, Matter::Measure(..) | Matter::Price)
    };
    (one.matter.key() == other.matter.key()
        || lacks_the_unit(one, other)
        || lacks_the_unit(other, one))
        && !are_apart(one.subjects, other.subjects)
}

/// The evidence that two values of one kind are values of the same thing.
fn same_matter(new: &Reading, claim: &Claim, old: &Reading, known: &Claim) -> f32 {
    let values = [claim, known].map(|claim| match claim.matter {
        Matter::Measure(_, unit) => unit,
        _ => claim.value,
    });
    let is_subject = |term: &Term| !values.contains(&term.id);
    let change = match new.announces_change() {
        // What one goes back from was itself a change.
        true if new.has(Cue::Returns) && (old.announces_change() || old.has(Cue::Decides)) => 0.65,
        true if new.has(Cue::Change) || new.has(Cue::Returns) => 0.35,
        true => 0.2,
        false if is_a_move(new) => 0.2,
        false if new.has_near(Cue::Decides) => 0.2,
        false => 0.0,
    };
    match claim.matter {
        Matter::Family(family) => {
            change + same_choice(new, old, &FAMILIES[usize::from(family)], is_subject)
        }
        Matter::Prefix | Matter::Suffix if claim.subjects.meets(known.subjects) => CLEAR,
        Matter::Prefix | Matter::Suffix if (claim.subjects | known.subjects).is_empty() => {
            2.0 * covered(new, old).min(covered(old, new))
        }
        Matter::Prefix | Matter::Suffix | Matter::Literal => 0.0,
        _ if change == 0.0 && are_parallel(new, old, is_subject) => 0.0,
        _ => change + same_quantity(new, claim, old, known, is_subject),
    }
}

/// "Keep logs for 30 days" and "keep backups for 90 days": the same words, but for one subject each.
fn are_parallel(new: &Reading, old: &Reading, is_subject: impl Fn(&Term) -> bool) -> bool {
    let only_own = |one: &Reading, other: &Reading| {
        let mut own = one.terms.iter().filter(|term| {
            term.is_telling() && !term.is_part && is_subject(term) && other.term(term.id).is_none()
        });
        own.next().filter(|_| own.next().is_none()).map(|term| term.topics)
    };
    only_own(new, old)
        .zip(only_own(old, new))
        .is_some_and(|(own, other)| !own.is_empty() && !other.is_empty() && !own.meets(other))
}

/// Two members of a family are for the same thing, unless each is said to be for another.
fn same_choice(
    new: &Reading,
    old: &Reading,
    family: &Family,
    is_subject: impl Fn(&Term) -> bool,
) -> f32 {
    let is_aside = |term: &Term| {
        term.is_telling()
            && !term.is_part
            && term.stance == Stance::Wanted
            && is_subject(term)
            && !term.topics.meets(family.topics)
    };
    let shared = overlap(new, old, |term| if is_subject(term) { term.weight } else { 0.0 });
    let are_related = shared > 0.5 || topics(new, is_aside).meets(topics(old, is_aside));
    let (prior, unrelated) = if family.exclusive { (0.7, 0.15) } else { (0.3, 0.0) };
    let has_purpose =
        |reading: &Reading| reading.terms.iter().any(|term| term.is_purpose && is_aside(term));
    let fit = match [new, old].map(|reading| reading.terms.iter().any(is_aside)) {
        [false, false] => 0.6,
        _ if are_related => 0.4 + 0.2 * shared.min(1.0),
        _ if has_purpose(new) && has_purpose(old) => -0.4,
        [true, true] => unrelated,
        _ => 0.35,
    };
    prior + fit
}

/// Two numbers are for the same thing only if something besides their unit says so.
fn same_quantity(
    new: &Reading,
    claim: &Claim,
    old: &Reading,
    known: &Claim,
    is_subject: impl Fn(&Term) -> bool,
) -> f32 {
    let kind = match (claim.matter, known.matter) {
        (Matter::Region | Matter::DateFormat, _) => 0.8,
        (Matter::TimeOfDay, _) => 0.6,
        (Matter::Count(None), Matter::Count(Some(_)))
        | (Matter::Count(Some(_)), Matter::Count(None)) => 0.2,
        (Matter::Count(_), _) | (_, Matter::Count(_)) if claim.matter != known.matter => 0.1,
        (own, other) if own == other => 0.35,
        _ => 0.25,
    };
    let bounds = match claim.bound.zip(known.bound) {
        Some((own, other)) if own == other => 0.15,
        Some(_) => -1.0,
        None => 0.0,
    };
    // Everyday words count for more here, since they are what people measure: late, wait, keep.
    let shared =
        overlap(new, old, |term| if is_subject(term) { term.weight.max(0.55) } else { 0.0 });
    let topical = closeness(topics(new, &is_subject), topics(old, &is_subject));
    // Versions of two tools, or limits on two services.
    let names_its_own = |one, other| own_names(one, other).any(&is_subject);
    let named_apart = if names_its_own(new, old) && names_its_own(old, new) { -0.4 } else { 0.0 };
    let unrelated = if shared + topical == 0.0 && kind < 0.5 { -0.2 } else { 0.0 };
    kind + bounds + 0.5 * shared.min(1.8) + 0.25 * topical + named_apart + unrelated
}

/// "Logging moves to RTT" against "debug output goes over uart2": tools that no family lists.
pub(super) fn names_another(new: &Reading, old: &Reading) -> Option<Verdict> {
    let choices = |one, other| {
        own_names(one, other).filter(|name| !one.sets(name.id) || !name.topics.is_empty())
    };
    let is_addition = new.has(Cue::Adds)
        || (new.has(Cue::Accumulates) && !new.has(Cue::Instead) && !new.has(Cue::Lately));
    let is_listed = |name: &Term| new.sets(name.id) || old.sets(name.id);
    let (own, theirs) = (choices(new, old).next()?, choices(old, new).next()?);
    // "Screenshots are PNG now" leaves open where they go.
    let are_unlike = (own.role == Role::Place) != (theirs.role == Role::Place)
        && [own.role, theirs.role].iter().any(|role| matches!(role, Role::Kind | Role::Occasion))
        && ![own.role, theirs.role].contains(&Role::Plain);
    if is_addition
        || are_unlike
        || (is_listed(own) && is_listed(theirs))
        || new.forbids() != old.forbids() && !new.announces_change()
    {
        return None;
    }
    let is_recalled =
        choices(old, new).any(|name| new.around.iter().any(|term| term.id == name.id));
    let is_move = new.has(Cue::Instead)
        || new.has(Cue::Lately)
        || new.drops_any()
        || (new.has(Cue::Moves) && new.has(Cue::Toward) && !new.is_request);
    let is_subject = |term: &Term| !term.is_name && !term.is_part && term.is_telling();
    // How much of what the older rule is about the newer is about too.
    let subjects = || old.terms.iter().filter(|term| is_subject(term));
    let met = subjects().map(|term| {
        if new.term(term.id).is_some() {
            1.0
        } else {
            0.6 * f32::from(term.topics.meets(new.topics))
        }
    });
    let share = met.sum::<f32>() / subjects().count().max(1) as f32;

    let evidence = 0.25 * overlap(new, old, |term| f32::from(is_subject(term))).min(2.0)
        + 0.4 * share
        + 0.15 * (new.topics & old.topics).len().min(2) as f32
        + 0.4 * f32::from(is_recalled)
        + 0.3 * f32::from(is_move);
    let is_announced = new.announces_change()
        && (is_recalled || share >= if is_move && !is_listed(theirs) { 0.4 } else { 0.75 });
    match evidence {
        CLEAR.. if is_announced && is_recalled => Some(Verdict::contradicts(Clarity::Stated)),
        CLEAR.. if is_announced => Some(Verdict::contradicts(Clarity::Implied)),
        POSSIBLE.. if is_announced || share >= 0.9 => Some(Verdict::contradicts(Clarity::Unclear)),
        _ => None,
    }
}

/// The names that `one` asks for and `other` does not mention.
fn own_names<'a>(one: &'a Reading, other: &'a Reading) -> impl Iterator<Item = &'a Term> {
    one.terms.iter().filter(|term| {
        term.is_name && term.stance == Stance::Wanted && other.term(term.id).is_none()
    })
}
