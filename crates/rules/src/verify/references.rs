//! Sentences that speak of a rule and state none: they take it back, return to it, or confine it.

use jiff::SignedDuration;
use throughline_language::Cue;

use super::Heard;
use super::weights::{FEW_TERMS, MAY_NAME, NAMES, NAMES_IN_AN_ORDER};
use super::withdrawal::mention;
use crate::reading::{Reading, Role};
use crate::{Act, Details, Registry, Relation, Rule, Scope, Status, Turn};

/// How long a rule counts as just said.
const JUST: SignedDuration = SignedDuration::from_mins(3);
/// How many versions back a return may reach.
const MOST_VERSIONS: usize = 4;

impl Registry {
    /// The judgement of a sentence that only refers to a rule.
    pub(super) fn reference(&mut self, heard: &Heard) -> Option<Act> {
        if heard.is_passing() || heard.rule.expires.is_some() {
            return None;
        }
        self.confines(heard).or_else(|| self.returns(heard)).or_else(|| self.takes_back(heard))
    }

    fn takes_back(&self, heard: &Heard) -> Option<Act> {
        let new = &heard.reading;
        let regrets = new.has(Cue::Regrets) || (new.has(Cue::Retracts) && !new.has(Cue::Lapses));
        if !regrets || !is_bare(new) {
            return None;
        }
        let rule = self.just_said(heard).filter(|rule| heard.may_reach(rule))?;
        Some(Act::End { rule: rule.id.clone() })
    }

    /// The rule that a bare "that" can only mean: all that this turn or the one before it said.
    /// It looks at every rule, so ask it last.
    fn just_said(&self, heard: &Heard) -> Option<&Rule> {
        let is_just_said = |rule: &&Rule| {
            let was_all_of_the_last_turn = rule.context.is_empty()
                && is_fresh(rule, heard.turn)
                && self.previous_turn.contains(&rule.text);
            rule.status == Status::Active
                && rule.sources.len() == 1
                && (was_all_of_the_last_turn || rule.is_stated_in(heard.turn))
        };
        self.rules.iter().rfind(is_just_said)
    }

    fn confines(&mut self, heard: &Heard) -> Option<Act> {
        let (new, scope) = (&heard.reading, &heard.rule.scope);
        if !heard.confines() {
            return None;
        }
        let is_wider = |rule: &Rule| {
            rule.status == Status::Active
                && rule.file().is_none()
                && rule.priority <= 0
                && rule.scope == Scope::default()
        };
        let nearest = self.nearest(new, is_wider).into_iter();
        let named = nearest.map(|slot| (mention(new, self.reading(slot)), &self.rules[slot]));
        let best = named
            .filter(|(evidence, _)| *evidence >= MAY_NAME && new.has(Cue::Norms))
            .max_by(|one, other| one.0.total_cmp(&other.0));
        let points = new.has(Cue::Pronoun) && new.main_terms().all(|term| term.role != Role::Plain);
        let last = if points { self.just_said(heard).filter(|rule| is_wider(rule)) } else { None };
        let rule = best.map(|(_, rule)| rule).or(last)?.id.clone();
        Some(Act::Amend {
            rule,
            details: Details { scope: Some(scope.clone()), ..Details::default() },
        })
    }

    /// A return to the version before the present one, or to a rule that a turn withdrew.
    fn returns(&mut self, heard: &Heard) -> Option<Act> {
        let new = &heard.reading;
        if !new.has(Cue::Returns) && !new.has(Cue::Resumes) {
            return None;
        }
        let mut choices = Vec::new();
        for slot in self.nearest(new, |rule| heard.may_reach(rule)) {
            let (rule, reading) = (&self.rules[slot], self.reading(slot));
            let was_withdrawn = rule.ended.as_ref().is_some_and(|ending| ending.by.is_some());
            let is_last = self.linkers(rule, Relation::Replaces).next().is_none();
            if rule.status == Status::Retired && was_withdrawn && is_last && !rule.dismissed {
                choices.push((mention(new, reading), slot));
            } else if rule.status == Status::Active && new.has(Cue::Returns) {
                let is_just_said = is_bare(new) && self.just_said(heard) == Some(rule);
                let versions =
                    self.reach(slot, |slot| self.targets(&self.rules[slot], Relation::Replaces));
                for earlier in versions.into_iter().take(MOST_VERSIONS) {
                    let past = self.reading(earlier);
                    let asks_for_another = new.wanted().any(|claim| {
                        past.wanted().any(|known| known.matter == claim.matter)
                            && !past.sets(claim.value)
                            && !reading.sets(claim.value)
                    });
                    if !asks_for_another && self.rules[earlier].file().is_none() {
                        let evidence = mention(new, reading).max(mention(new, past));
                        choices.push((evidence.max(f32::from(is_just_said)), earlier));
                    }
                }
            }
        }
        // An order to revert some code names more than a rule does.
        let needed = if new.is_request && new.main_terms().count() >= FEW_TERMS {
            NAMES_IN_AN_ORDER
        } else {
            NAMES
        };
        let (evidence, slot) =
            choices.into_iter().rev().max_by(|one, other| one.0.total_cmp(&other.0))?;
        (evidence >= needed).then(|| Act::Revive { rule: self.rules[slot].id.clone() })
    }
}

impl Heard<'_> {
    pub(super) fn confines(&self) -> bool {
        let scope = &self.rule.scope;
        self.reading.has(Cue::Narrows) && *scope != Scope::default() && scope.session.is_none()
    }
}

pub(super) fn is_fresh(rule: &Rule, turn: &Turn) -> bool {
    rule.was_said_in(&turn.session) && turn.at.duration_since(rule.said_at()) <= JUST
}

/// Whether neither it nor the sentences around it name anything.
fn is_bare(reading: &Reading) -> bool {
    !reading.terms.iter().chain(&reading.around).any(|term| term.is_telling())
}
