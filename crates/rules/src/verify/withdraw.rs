//! Sentences that end a rule without stating another: "forget that", "back to how it was".

use super::Heard;
use super::evidence::{covered, overlap};
use crate::reading::{Reading, Stance, Term};
use crate::words::Cue;
use crate::{Ending, Firmness, Registry, Relation, Rule, Status};

/// The evidence at which a sentence is taken to name a tentative rule, and a firm one.
const NAMES_TENTATIVE: f32 = 1.1;
const NAMES_FIRM: f32 = 1.45;

impl Registry {
    /// Applies a sentence that withdraws a rule or goes back to one, and says whether it did.
    pub(super) fn withdraw(&mut self, heard: &Heard) -> bool {
        let reading = &heard.reading;
        let is_passing =
            reading.has_near(Cue::Once) || reading.has(Cue::Muses) || heard.rule.expires.is_some();
        !is_passing && ((reading.has(Cue::Returns) && self.go_back(heard)) || self.revoke(heard))
    }

    fn revoke(&mut self, heard: &Heard) -> bool {
        let new = &heard.reading;
        let chooses = new.wanted().next().is_some() && new.drops_any();
        if chooses || !(new.has(Cue::Revokes) || new.has(Cue::Permits)) {
            return false;
        }
        let nearest = self.nearest(new, |rule| heard.may_end(rule));
        let weighed = nearest.into_iter().map(|slot| (revocation(new, self.reading(slot)), slot));
        let named = weighed.filter(|&(evidence, slot)| {
            evidence >= if self.rules[slot].firm.is_some() { NAMES_FIRM } else { NAMES_TENTATIVE }
        });
        let best = named.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, slot)| slot);
        let Some(slot) = best.or_else(|| {
            self.just_said(heard).filter(|_| new.has(Cue::Revokes) && new.has(Cue::Retracts))
        }) else {
            return false;
        };
        if self.rules[slot].file().is_some() {
            // The file cannot be changed from here, so the sentence stays as the rule that overrides it.
            let rule =
                Rule { firm: Some(Firmness::Wording), likelihood: 1.0, ..heard.rule.clone() };
            let personal = self.insert(rule, new.clone());
            self.link(personal, Relation::Replaces, slot);
        } else {
            self.end(slot, Status::Retired, heard.ending());
        }
        true
    }

    /// The rule that a bare "scratch that" can only mean.
    fn just_said(&self, heard: &Heard) -> Option<usize> {
        const JUST: jiff::SignedDuration = jiff::SignedDuration::from_mins(3);
        let (slot, rule) = self.rules.iter().enumerate().next_back()?;
        let is_bare =
            !heard.reading.terms.iter().chain(&heard.reading.around).any(Term::is_telling);
        let is_fresh = heard.rule.said_at().duration_since(rule.said_at()) <= JUST;
        (is_bare
            && is_fresh
            && heard.may_end(rule)
            && rule.was_said_in(&heard.rule.sources.last()?.session))
        .then_some(slot)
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
                choices.push((mention(new, self.reading(slot)) - 0.3, None, slot));
            } else if heard.may_end(rule) {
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
            evidence >= 0.9 || (present.is_some_and(|slot| self.is_last_change(slot, heard)))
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
        rule.firm = rule.firm.or(Some(Firmness::Repeated).filter(|_| {
            old.likelihood >= 0.5 || present.is_some_and(|slot| self.rules[slot].firm.is_some())
        }));
        let slot = self.insert(rule, self.reading(past).clone());
        self.supersede(slot, present.unwrap_or(past), heard.ending());
        true
    }

    /// Whether a bare "back to how it was" can mean this rule: the last thing said in its conversation.
    fn is_last_change(&self, slot: usize, heard: &Heard) -> bool {
        let is_bare =
            !heard.reading.terms.iter().chain(&heard.reading.around).any(Term::is_telling);
        is_bare
            && slot + 1 == self.rules.len()
            && heard.rule.sources.iter().all(|source| self.rules[slot].was_said_in(&source.session))
    }
}

impl Heard {
    fn ending(&self) -> Ending {
        Ending { at: self.rule.said_at(), by: self.rule.sources.last().cloned() }
    }

    /// Whether `rule` came before this, and this speaks with authority for all of its scope.
    fn may_reach(&self, rule: &Rule) -> bool {
        let is_earlier = rule.file().is_some()
            || (rule.said_at() <= self.rule.said_at()
                && rule.sources.last() != self.rule.sources.last());
        is_earlier && self.rule.scope.contains(&rule.scope) && rule.priority <= 0
    }

    fn may_end(&self, rule: &Rule) -> bool {
        rule.status == Status::Active && self.meets(rule) && self.may_reach(rule)
    }
}

/// The evidence that a sentence speaks of a rule.
fn mention(new: &Reading, old: &Reading) -> f32 {
    let names_its_value = new.claims.iter().any(|claim| old.sets(claim.value))
        || new.values_around.iter().any(|value| old.sets(*value));
    let terms = new.terms.iter().chain(&new.around);
    let names_it = terms.clone().any(|term| term.is_name && old.term(term.id).is_some());
    let topical = terms.into_iter().any(|term| term.topics.meets(old.topics));
    overlap(new, old, |_| true)
        + if names_its_value || names_it { 1.0 } else { 0.0 }
        + if topical { 0.3 } else { 0.0 }
}

/// The evidence that a sentence withdraws a rule.
fn revocation(new: &Reading, old: &Reading) -> f32 {
    let is_bare = new.terms.iter().filter(|term| term.is_telling()).count() <= 1;
    let named: Vec<&Term> = new
        .terms
        .iter()
        .chain(
            new.around
                .iter()
                .filter(|term| (is_bare || new.has(Cue::Refers)) && new.term(term.id).is_none()),
        )
        .collect();
    let shared = || named.iter().filter_map(|term| Some((*term, old.term(term.id)?)));
    let weight = shared().map(|(term, found)| term.weight.min(found.weight)).sum::<f32>();

    if !new.has(Cue::Revokes) {
        // "yarn is fine" lifts a ban on yarn, and "yarn is fine for scripts" only dents it.
        let is_ban_on_it = shared().any(|(term, found)| {
            term.is_telling() && term.stance == Stance::Wanted && found.stance != Stance::Wanted
        });
        let lifts =
            is_ban_on_it && !super::compare::is_special_case(new, old) && covered(new, old) >= 0.6;
        return if lifts {
            weight + covered(old, new) + if new.has_near(Cue::Change) { 0.3 } else { 0.0 }
        } else {
            0.0
        };
    }
    // "Don't use yarn any more" repeats a ban on yarn.
    let agrees = !new.has(Cue::Retracts)
        && shared().any(|(term, found)| {
            term.is_telling() && term.stance != Stance::Wanted && found.stance != Stance::Wanted
        });
    let is_telling = shared().any(|(term, _)| term.is_telling());
    if agrees || !is_telling || crate::reading::are_apart(new.subjects, old.subjects) {
        return 0.0;
    }
    let share = weight / old.weight().min(named.iter().map(|term| term.weight).sum()).max(1.0);
    let nearby = overlap(new, old, Term::is_telling);
    0.6 * weight.max(nearby) + share + if new.topics.meets(old.topics) { 0.15 } else { 0.0 }
}
