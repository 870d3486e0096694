//! Taking changes back: the last one to a rule, or exactly the one that a receipt stands for.

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use throughline_base::{Digest, Hint};
use throughline_rules::{Change, ChangeKind, Ending, Registry, Rule, RuleId, Status};
use throughline_store::checks::CheckSource;
use throughline_store::review::Suggestion;
use throughline_store::rules::{RuleEvent, StoredRule};

use super::checks::checks_from;
use super::{Editor, short_quote};
use crate::Project;

const BY_ITSELF: &str = "`throughline rule edit`, `retire` and `restore` change a rule by itself";

/// Stands for one change, so that [`Editor::take_back`] can undo that and no other.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Receipt {
    batch: Option<i64>,
    /// A digest of the batch's rules as the change left them.
    left: String,
    /// Those that the change took out of the review queue.
    suggestions: Vec<Suggestion>,
}

impl Editor<'_> {
    /// Makes all that `work` does one change. There is no receipt if it changed nothing.
    pub fn undoable<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<(T, Option<Receipt>)> {
        let Project { store, id, .. } = self.project;
        store.write(|| {
            let mut suggestions = store.suggestions(id)?;
            let (done, batch) = store.in_one_batch(work)?;
            let waiting = store.suggestions(id)?;
            suggestions.retain(|suggestion| !waiting.contains(suggestion));
            if batch.is_none() && suggestions.is_empty() {
                return Ok((done, None));
            }
            let left = self.digest_of(&self.events_in(batch)?)?;
            Ok((done, Some(Receipt { batch, left, suggestions })))
        })
    }

    /// Undoes a change, unless one of its rules has changed since. Gives them as they now are.
    pub fn take_back(&self, receipt: &Receipt) -> Result<Vec<Rule>> {
        let Project { store, id, .. } = self.project;
        store.write(|| {
            let events = self.events_in(receipt.batch)?;
            if self.digest_of(&events)? != receipt.left {
                let error = anyhow!("that cannot be undone, since its rule has changed again");
                return Err(error.hint(BY_ITSELF));
            }
            receipt.suggestions.iter().try_for_each(|it| store.add_suggestion(id, it))?;
            self.revert(&events)
        })
    }

    /// Takes back the last change to a rule, with what that changed in others. Other rules of the
    /// same prompt stay. Gives the rules as they now are.
    pub fn undo(&self, rule: &Rule) -> Result<Vec<Rule>> {
        self.project.store.write(|| {
            let last = self.rulebook.history(rule)?.pop();
            let last = last.with_context(|| format!("rule {} has no change to undo", rule.id))?;
            let registry = self.rulebook.registry()?;
            let events = bound_up_with(&rule.id, self.events_in(Some(last.batch))?, &registry);
            for other in events.iter().filter_map(|event| registry.get(&event.rule)) {
                if self.rulebook.history(other)?.pop().is_some_and(|it| it.batch != last.batch) {
                    let other = short_quote(other);
                    let error =
                        anyhow!("that change also concerned {other}, which has changed since");
                    return Err(error.hint(BY_ITSELF));
                }
            }
            self.revert(&events)
        })
    }

    /// Puts each rule back as it was before its first event. One that was added is retired.
    fn revert(&self, events: &[RuleEvent]) -> Result<Vec<Rule>> {
        let (Project { store, id, .. }, now) = (self.project, self.project.now());
        let (mut changes, mut seen) = (Vec::new(), BTreeSet::new());
        for event in events.iter().filter(|event| seen.insert(&event.rule)) {
            let Some(present) = self.stored(&event.rule)?.map(|it| it.rule) else { continue };
            let (kind, rule) = match &event.before {
                Some(before) => (kind_of_change(&present, before), before.clone()),
                None => (ChangeKind::Retired, withdrawn(&present, now)),
            };
            changes.push(Change { rule, kind, before: Some(present) });
        }
        store.in_one_batch(|| {
            self.rulebook.commit(&changes, now)?;
            for event in events.iter().rev() {
                let Some(checks) = event.checks_before.clone() else { continue };
                let Some(stored) = self.stored(&event.rule)? else { continue };
                let (source, checks) = match checks {
                    (CheckSource::Wording, _) => checks_from(&stored.rule, None),
                    chosen => chosen,
                };
                store.change_checks(id, now, &stored, source, &checks)?;
            }
            Ok(())
        })?;
        Ok(changes.into_iter().map(|change| change.rule).collect())
    }

    fn events_in(&self, batch: Option<i64>) -> Result<Vec<RuleEvent>> {
        batch.map_or(Ok(Vec::new()), |batch| self.project.store.events_in_batch(batch))
    }

    fn digest_of(&self, events: &[RuleEvent]) -> Result<String> {
        let mut states = Vec::new();
        for event in events {
            let Some(StoredRule { number, rule }) = self.stored(&event.rule)? else { continue };
            let checks = self.project.store.checks_with_source(number)?;
            states.push(serde_json::to_string(&(rule, checks))?);
        }
        Ok(Digest::of(states).id(16))
    }

    fn stored(&self, id: &RuleId) -> Result<Option<StoredRule>> {
        self.project.store.rule(self.project.view(), id)
    }
}

/// The events of one batch that belong with those of `id`, since links join or joined their rules.
fn bound_up_with(id: &RuleId, mut events: Vec<RuleEvent>, registry: &Registry) -> Vec<RuleEvent> {
    let concerns = |event: &RuleEvent| -> BTreeSet<RuleId> {
        let versions = event.before.iter().chain(registry.get(&event.rule));
        let linked = versions.flat_map(|rule| &rule.links).map(|link| &link.rule);
        let earlier = registry.lineage(&event.rule).into_iter().flat_map(|it| it.earlier);
        linked.chain(earlier.map(|rule| &rule.id)).chain([&event.rule]).cloned().collect()
    };
    let mut reached = BTreeSet::from([id.clone()]);
    let mut apart: Vec<_> = events.iter().map(concerns).collect();
    while let Some(index) = apart.iter().position(|ids| !ids.is_disjoint(&reached)) {
        reached.extend(apart.swap_remove(index));
    }
    events.retain(|event| reached.contains(&event.rule));
    events
}

pub(super) fn kind_of_change(from: &Rule, to: &Rule) -> ChangeKind {
    match to.status {
        status if status == from.status => ChangeKind::Edited,
        Status::Superseded => ChangeKind::Superseded,
        Status::Retired => ChangeKind::Retired,
        Status::Active | Status::Expired => ChangeKind::Restored,
    }
}

/// A new rule once it is taken back: retired, and with no say over any other.
fn withdrawn(rule: &Rule, now: Timestamp) -> Rule {
    Rule {
        status: Status::Retired,
        ended: Some(Ending { at: now, by: None }),
        links: Vec::new(),
        ..rule.clone()
    }
}
