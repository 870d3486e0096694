//! Sentences that bound an earlier rule: its awaited event has come, or it is only for one place.

use super::Heard;
use super::withdraw::mention;
use crate::reading::{Reading, Role, Term};
use crate::words::Cue;
use crate::{ChangeKind, Registry, Rule, Scope, Status};

/// The evidence at which a sentence that says "rule" is taken to name one.
const NAMES_THE_RULE: f32 = 0.6;

impl Registry {
    /// "The audit is over" ends each rule that was to hold until it was.
    pub(super) fn conclude(&mut self, heard: &Heard) {
        if !heard.reading.has(Cue::Concludes) || heard.is_passing() {
            return;
        }
        let is_open = |rule: &Rule| rule.file().is_none() && rule.expires.is_none();
        for slot in self.nearest(&heard.reading, |rule| is_open(rule) && heard.may_end(rule)) {
            if was_awaited(&heard.reading, self.reading(slot)) {
                self.end(slot, Status::Retired, heard.rule.as_ending());
            }
        }
    }

    /// Applies "that rule is only for core/", and says whether it found the rule.
    pub(super) fn narrow(&mut self, heard: &Heard) -> bool {
        let (new, scope) = (&heard.reading, &heard.rule.scope);
        if !heard.narrows() {
            return false;
        }
        let is_wider = |rule: &Rule| {
            rule.status == Status::Active
                && rule.file().is_none()
                && rule.priority <= 0
                && rule.said_at() <= heard.rule.said_at()
                && rule.scope == Scope::default()
        };
        let nearest = self.nearest(new, is_wider).into_iter();
        let named = nearest.map(|slot| (mention(new, self.reading(slot)), slot));
        let best = named.filter(|(evidence, _)| *evidence >= NAMES_THE_RULE && new.has(Cue::Norm));
        let best = best.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, slot)| slot);
        let is_bare = new.has(Cue::Refers) && new.main_terms().all(|term| term.role != Role::Plain);
        let last = self.just_said(heard).filter(|&slot| is_bare && is_wider(&self.rules[slot]));
        let Some(slot) = best.or(last) else { return false };
        self.update(slot, ChangeKind::Edited, |rule| rule.scope = scope.clone());
        true
    }
}

impl Heard {
    pub(super) fn narrows(&self) -> bool {
        self.reading.has(Cue::Narrows)
            && self.rule.scope != Scope::default()
            && self.rule.scope.session.is_none()
            && !self.is_passing()
    }
}

/// Whether `new` reports the end of what `old` waits for.
fn was_awaited(new: &Reading, old: &Reading) -> bool {
    let event = || old.main_terms().filter(|term| term.role == Role::Awaited);
    let is_concluded = |term: &Term| {
        new.term(term.id).is_some_and(|found| {
            found.clause.has(Cue::Concludes)
                && !found.clause.has(Cue::Supposes)
                && found.role != Role::Awaited
        })
    };
    // "The audit report is done" is about the report.
    let is_about_more = |term: &Term| {
        let head = new.term(term.id).and_then(|found| found.head);
        head.is_some_and(|head| old.term(head).is_none())
    };
    event().next().is_some() && event().all(|term| is_concluded(term) && !is_about_more(term))
}
