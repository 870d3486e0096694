//! Sentences that end a rule without stating another: "forget that", "back to how it was".

use super::Heard;
use super::compare::is_special_case;
use super::evidence::{
    any_word, are_contrasted, covered, focus, overlap, qualifiers, share_a_field,
};
use crate::reading::{Reading, Role, Stance, Term, are_apart};
use crate::words::Cue;
use crate::{Firmness, Registry, Relation, Rule, Status};

/// The evidence at which a sentence is taken to name a tentative rule, and a firm one.
const NAMES_TENTATIVE: f32 = 0.9;
const NAMES_FIRM: f32 = 1.15;

impl Registry {
    /// Applies a sentence that withdraws a rule or goes back to one, and says whether it did.
    pub(super) fn withdraw(&mut self, heard: &Heard) -> bool {
        let reading = &heard.reading;
        let returns = reading.has(Cue::Returns) || reading.has(Cue::Resumes);
        !heard.is_passing() && ((returns && self.go_back(heard)) || self.revoke(heard))
    }

    fn revoke(&mut self, heard: &Heard) -> bool {
        let new = &heard.reading;
        if !new.releases() && !new.has(Cue::Regrets) {
            return false;
        }
        let nearest = self.nearest(new, |rule| heard.may_end(rule));
        let named = nearest.into_iter().filter_map(|slot| {
            Some((revocation(new, self.reading(slot), &self.rules[slot])?, slot))
        });
        let best = named.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, slot)| slot);
        let is_bare_retraction = (new.has(Cue::Retracts) || new.has(Cue::Regrets)) && is_bare(new);
        let Some(slot) = best.or_else(|| {
            self.just_said(heard)
                .filter(|&slot| is_bare_retraction && heard.may_end(&self.rules[slot]))
        }) else {
            return false;
        };
        if self.rules[slot].file().is_some() {
            // The file cannot be changed from here, so the sentence stays as the rule that overrides it.
            let rule =
                Rule { firm: Some(Firmness::Wording), likelihood: 1.0, ..heard.rule.clone() };
            let personal = self.insert(rule);
            self.link(personal, Relation::Replaces, slot);
        } else {
            self.end(slot, Status::Retired, heard.rule.as_ending());
        }
        true
    }

    /// The rule that a bare "scratch that" can only mean.
    pub(super) fn just_said(&self, heard: &Heard) -> Option<usize> {
        const JUST: jiff::SignedDuration = jiff::SignedDuration::from_mins(3);
        let (slot, rule) = self.rules.iter().enumerate().next_back()?;
        let is_fresh = heard.rule.said_at().duration_since(rule.said_at()) <= JUST;
        (is_fresh && rule.was_said_in(&heard.rule.sources.last()?.session)).then_some(slot)
    }

    /// Brings back an ended rule as a new version, so that the lineage stays a line.
    fn go_back(&mut self, heard: &Heard) -> bool {
        let new = &heard.reading;
        let nearest = self.nearest(new, |rule| heard.may_reach(rule));
        let mut choices = Vec::new();
        for slot in nearest {
            let rule = &self.rules[slot];
            if rule.status == Status::Retired
                && rule.ended.as_ref().is_some_and(|ending| ending.by.is_some())
            {
                let past = self.reading(slot);
                if new.has(Cue::Returns) {
                    choices.push((mention(new, past) - 0.3, None, slot));
                } else if new.main_terms().all(|term| !term.is_name || past.term(term.id).is_some())
                {
                    choices.push((mention(new, past), None, slot));
                }
            } else if heard.may_end(rule) && new.has(Cue::Returns) {
                for earlier in self
                    .reach(slot, |slot| self.targets(&self.rules[slot], Relation::Replaces))
                    .into_iter()
                    .take(4)
                {
                    let (present, past) = (self.reading(slot), self.reading(earlier));
                    let asks_for_another = new.wanted().any(|claim| {
                        past.wanted().any(|known| known.matter == claim.matter)
                            && !past.sets(claim.value)
                            && !present.sets(claim.value)
                    });
                    if !asks_for_another && self.rules[earlier].file().is_none() {
                        choices.push((
                            mention(new, present).max(mention(new, past))
                                + 0.1 * mention(new, past),
                            Some(slot),
                            earlier,
                        ));
                    }
                }
            }
        }
        let best = choices.into_iter().rev().max_by(|one, other| one.0.total_cmp(&other.0));
        let Some((_, present, past)) = best.filter(|&(evidence, present, _)| {
            evidence >= NAMES_TENTATIVE
                || (present.is_some_and(|slot| self.is_last_change(slot, heard)))
        }) else {
            return false;
        };

        let old = &self.rules[past];
        let mut rule = Rule {
            id: heard.rule.id.clone(),
            status: Status::Active,
            ended: None,
            links: Vec::new(),
            ..old.clone()
        };
        rule.sources.extend(heard.rule.sources.iter().cloned());
        rule.expires.take_if(|end| *end <= heard.rule.said_at());
        rule.firm =
            rule.firm.or(present.and_then(|slot| self.rules[slot].firm).map(|_| Firmness::Wording));
        let slot = self.insert(rule);
        self.supersede(slot, present.unwrap_or(past), heard.rule.as_ending());
        true
    }

    /// Whether a bare "back to how it was" can mean this rule: the last thing said in its conversation.
    fn is_last_change(&self, slot: usize, heard: &Heard) -> bool {
        is_bare(&heard.reading)
            && slot + 1 == self.rules.len()
            && heard.rule.sources.iter().all(|source| self.rules[slot].was_said_in(&source.session))
    }
}

impl Heard {
    /// Whether it is for the moment only, or no decision at all.
    pub(super) fn is_passing(&self) -> bool {
        self.reading.has_near(Cue::Once)
            || self.reading.has(Cue::Muses)
            || self.rule.expires.is_some()
            || self.rule.text.ends_with('?')
    }

    /// Whether `rule` came before this, and this speaks with authority for all of its scope.
    fn may_reach(&self, rule: &Rule) -> bool {
        let is_earlier = rule.file().is_some()
            || (self.follows(rule.said_at()) && rule.sources.last() != self.rule.sources.last());
        is_earlier && self.rule.scope.contains(&rule.scope) && rule.priority <= 0
    }

    pub(super) fn may_end(&self, rule: &Rule) -> bool {
        rule.status == Status::Active && self.meets(rule) && self.may_reach(rule)
    }
}

/// Whether neither it nor the sentences around it name anything.
fn is_bare(reading: &Reading) -> bool {
    !reading.terms.iter().chain(&reading.around).any(Term::is_telling)
}

/// The evidence that a sentence speaks of a rule.
pub(super) fn mention(new: &Reading, old: &Reading) -> f32 {
    let mut values = new.claims.iter().map(|claim| &claim.value).chain(&new.values_around);
    let names_its_value = values.any(|&value| old.sets(value) || old.measures(value));
    let terms = new.terms.iter().chain(&new.around);
    let names_it = terms.clone().any(|term| term.is_name && old.term(term.id).is_some());
    let topical = terms.into_iter().any(|term| term.topics.meets(old.topics));
    let words = if new.is_request && !new.has(Cue::Resumes) { 0.3 } else { 0.6 }
        * overlap(new, old, any_word);
    (words + f32::from(names_its_value || names_it) + 0.3 * f32::from(topical)) * focus(old)
}

/// How far the evidence that a sentence withdraws a rule exceeds what that takes, if it does.
pub(super) fn revocation(new: &Reading, old: &Reading, rule: &Rule) -> Option<f32> {
    let chooses = new.wanted().any(|claim| {
        !old.sets(claim.value)
            && old.wanted().any(|known| known.matter == claim.matter && !claim.matter.is_a_number())
    }) && (new.drops_any() || new.forbids());
    if chooses
        || !new.releases()
        || are_apart(new.subjects, old.subjects)
        || is_about_another(new, old)
    {
        return None;
    }
    let evidence = withdrawal(new, old).max(permission(new, old));
    let needed = if rule.firm.is_some() { NAMES_FIRM } else { NAMES_TENTATIVE };
    // Of two that fit, the one that was more plainly a rule is the one being withdrawn.
    (evidence >= needed).then_some(evidence + 0.5 * rule.confidence())
}

/// Whether what it lets go of is only next to what the rule asks for.
fn is_about_another(new: &Reading, old: &Reading) -> bool {
    // "The health check endpoint needs no auth" against "all endpoints need auth".
    let singles_out = old.has(Cue::Sweeps)
        && qualifiers(new, old).any(|term| {
            let head = term.head.and_then(|head| old.term(head));
            term.is_released() && head.is_some_and(|head| head.role == Role::Occasion)
        });
    // "Commit messages need no body" against "put the ticket number in commit messages".
    let asked =
        || old.main_terms().filter(|term| !matches!(term.role, Role::Place | Role::Occasion));
    let unknown =
        || new.main_terms().filter(|term| term.is_released() && old.term(term.id).is_none());
    let is_named = |term: &Term| {
        new.terms.iter().chain(&new.around).any(|found| found.id == term.id)
            || unknown().any(|found| share_a_field(found.topics, term.topics))
    };
    let shares_a_place =
        old.main_terms().any(|term| term.role == Role::Place && new.term(term.id).is_some());
    let misses = shares_a_place
        && asked().next().is_some()
        && unknown().next().is_some()
        && !asked().any(is_named);
    // "We don't need the old checkpoints any more, delete them".
    let tidies = new.has_near(Cue::Clears) && !old.has(Cue::Clears) && !new.has_near(Cue::Habit);
    singles_out || misses || tidies || are_contrasted(new, old)
}

/// "Enough with the size dumps" against "paste me the size output".
fn withdrawal(new: &Reading, old: &Reading) -> f32 {
    let is_plain = new.has(Cue::Retracts) || new.has(Cue::Excuses);
    let is_of_habit = new.has_near(Cue::Habit)
        || new.has_near(Cue::Lately)
        || (new.has_near(Cue::Faults) && (new.has(Cue::Refers) || new.has(Cue::Stops)));
    let is_ban_now = new.has(Cue::Lately) && new.has(Cue::Banned);
    if !is_plain && !(is_of_habit && (new.has(Cue::Revokes) || is_ban_now)) {
        return 0.0;
    }
    let is_released =
        |term: &&Term| term.is_released() || (is_ban_now && term.stance == Stance::Refused);
    let released = || new.terms.iter().filter(is_released);
    // "We can let that go" leaves the naming to the words around it.
    let is_bare =
        !released().any(Term::is_telling) || released().any(|term| term.clause.has(Cue::Refers));
    let around = new.around.iter().filter(|term| new.term(term.id).is_none());
    let others = new.terms.iter().filter(|term| !is_released(term)).chain(around);
    let named = released()
        .map(|term| (term, 1.0))
        .chain(others.map(|term| (term, if is_bare { 0.9 } else { 0.5 })));

    let lifts = new.has(Cue::Retracts) || new.has(Cue::Norm);
    let (mut shared, mut nearby, mut topical, mut unmatched) = (0.0, 0.0_f32, 0.0_f32, 0.0);
    for (term, share) in named {
        match old.term(term.id) {
            // "Don't use yarn any more" repeats a ban on yarn.
            Some(found)
                if found.is_telling()
                    && found.stance != Stance::Wanted
                    && term.stance != Stance::Wanted
                    && !is_plain =>
            {
                return 0.0;
            }
            // So does "emojis are useless", and "don't do that any more".
            Some(found)
                if found.is_telling()
                    && found.stance == Stance::Refused
                    && found.role != Role::Occasion
                    && !lifts =>
            {
                return 0.0;
            }
            Some(found) if share < 1.0 => nearby += share * term.weight.min(found.weight),
            Some(found) => shared += term.weight.min(found.weight).max(0.45),
            None if share_a_field(term.topics, old.topics) => {
                topical = topical.max(share / term.topics.len() as f32);
            }
            // "Drafts must be purged, no need to archive them" is a rule for drafts alone.
            None if term.is_telling()
                && term.clause.has(Cue::Obliges)
                && !term.is_released()
                && new.term(term.id).is_some() =>
            {
                unmatched += 0.2;
            }
            None if share == 1.0 && term.is_telling() && !term.is_part => {
                unmatched += if is_plain { 0.12 } else { 0.3 }
            }
            None => {}
        }
    }
    let is_lasting = is_of_habit
        || new.has_near(Cue::Faults)
        || (new.has(Cue::Excuses) && new.has(Cue::Relents))
        || new.has_near(Cue::Change)
        || new.has(Cue::Retracts);
    // "We don't need the index" is mostly about the code.
    let assurance = if is_lasting { 0.2 } else { -0.3 }
        + 0.15 * f32::from(is_plain)
        + 0.25 * f32::from(new.has(Cue::Norm));
    let naming =
        shared + nearby.min(1.4) + if is_plain && is_lasting { 0.65 } else { 0.2 } * topical;
    naming * focus(old) + 0.3 * covered(old, new) + assurance - unmatched
}

/// "Yarn is fine" lifts a ban on yarn, where "yarn is fine for scripts" only dents it.
fn permission(new: &Reading, old: &Reading) -> f32 {
    let is_banned =
        |term: &Term| old.term(term.id).is_some_and(|found| found.stance != Stance::Wanted);
    let allowed =
        || new.terms.iter().filter(|term| term.clause.has(Cue::Permits) && term.is_telling());
    let lifts = allowed().next().is_some()
        && allowed().all(|term| {
            term.stance == Stance::Wanted
                && old.term(term.id).is_some_and(|found| term.is_part || !found.is_part)
        })
        && allowed().any(is_banned);
    // "The SQL is fine" says nothing of inline SQL.
    if lifts && !is_special_case(new, old) && qualifiers(old, new).next().is_none() {
        0.7 + covered(old, new) + 0.3 * f32::from(new.has_near(Cue::Change))
    } else {
        0.0
    }
}
