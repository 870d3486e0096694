//! The rules of a project, with the graph between them and a journal of what changes.

use std::sync::OnceLock;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use crate::index::Index;
use crate::reading::Reading;
use crate::{Change, ChangeKind, Ending, Link, Relation, Rule, RuleId, Source, Status};

/// A project's rules, or as many of them as an operation can concern: see [`crate::lookup_keys`].
///
/// Every operation returns its [`Change`]s, which are all that a store needs to save.
#[derive(Default)]
pub struct Registry {
    pub(crate) rules: Vec<Rule>,
    slots: HashMap<RuleId, usize>,
    /// The rules that have, or once had, a link to each rule.
    linkers: HashMap<RuleId, Vec<usize>>,
    /// The turns that have left a mark on some rule.
    heard: HashSet<Source>,
    /// The text of the turn before the next one to be heard.
    pub(crate) previous_turn: String,
    pub(crate) keeps_no_guess: bool,
    pub(crate) vetting: Option<fn(&Rule, &Rule) -> Relation>,
    // Most hooks compare no rules, so these two are filled on demand.
    readings: Vec<OnceLock<Reading>>,
    index: Option<Index>,
    /// The rules that the operation under way has touched, as they were before it.
    journal: Vec<(usize, ChangeKind, Option<Rule>)>,
}

impl Registry {
    pub fn new(mut rules: Vec<Rule>) -> Self {
        rules.sort_by_cached_key(Rule::said_at);
        let mut slots = HashMap::with_capacity(rules.len());
        rules.retain(|rule| {
            let next = slots.len();
            *slots.entry(rule.id.clone()).or_insert(next) == next
        });
        let mut registry = Self {
            slots,
            heard: HashSet::with_capacity(rules.len()),
            readings: vec![OnceLock::new(); rules.len()],
            rules,
            ..Self::default()
        };
        (0..registry.rules.len()).for_each(|slot| registry.note(slot));
        registry
    }

    /// Has `vetting` say what a new rule is to an old one, wherever the grammar would replace that.
    pub fn vet_with(&mut self, vetting: fn(&Rule, &Rule) -> Relation) {
        self.vetting = Some(vetting);
    }

    /// Every rule, whatever its status.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    pub fn get(&self, id: &RuleId) -> Option<&Rule> {
        self.slot(id).map(|slot| &self.rules[slot])
    }

    pub(crate) fn slot(&self, id: &RuleId) -> Option<usize> {
        self.slots.get(id).copied()
    }

    pub(crate) fn reading(&self, slot: usize) -> &Reading {
        self.readings[slot].get_or_init(|| Reading::of_rule(&self.rules[slot]))
    }

    pub(crate) fn has_heard(&self, source: &Source) -> bool {
        self.heard.contains(source)
    }

    /// The rules that `rule` has this relation to.
    pub(crate) fn targets<'a>(
        &'a self,
        rule: &'a Rule,
        relation: Relation,
    ) -> impl Iterator<Item = usize> + 'a {
        rule.linked(relation).filter_map(|id| self.slot(id))
    }

    /// The rules that have this relation to `rule`.
    pub(crate) fn linkers<'a>(
        &'a self,
        rule: &'a Rule,
        relation: Relation,
    ) -> impl Iterator<Item = usize> + 'a {
        let linkers = self.linkers.get(&rule.id).into_iter().flatten().copied();
        linkers.filter(move |&slot| self.rules[slot].linked(relation).any(|id| *id == rule.id))
    }

    /// The rules that `rule` is in conflict with, whichever side holds the link.
    pub(crate) fn rivals<'a>(&'a self, rule: &'a Rule) -> impl Iterator<Item = usize> + 'a {
        self.targets(rule, Relation::ConflictsWith)
            .chain(self.linkers(rule, Relation::ConflictsWith))
    }

    /// The `eligible` rules that have most in common with a sentence, the nearest first.
    pub(crate) fn nearest(
        &mut self,
        reading: &Reading,
        eligible: impl Fn(&Rule) -> bool,
    ) -> Vec<usize> {
        const COUNT: usize = 16;
        let mut index = self.index.take().unwrap_or_else(|| {
            let mut index = Index::default();
            for (slot, rule) in self.rules.iter().enumerate() {
                index.insert(slot, rule, self.reading(slot));
            }
            index
        });
        let nearest = index.nearest(reading, COUNT, |slot| eligible(&self.rules[slot]));
        self.index = Some(index);
        nearest
    }

    pub(crate) fn insert(&mut self, mut rule: Rule) -> usize {
        while self.slots.contains_key(&rule.id) {
            rule.id = RuleId::derive([rule.id.as_str()]);
        }
        let slot = self.rules.len();
        self.slots.insert(rule.id.clone(), slot);
        self.rules.push(rule);
        self.readings.push(OnceLock::new());
        self.note(slot);
        self.journal.push((slot, ChangeKind::Added, None));
        slot
    }

    pub(crate) fn update(&mut self, slot: usize, kind: ChangeKind, change: impl FnOnce(&mut Rule)) {
        let before = self.rules[slot].clone();
        let rule = &mut self.rules[slot];
        change(rule);
        if (&rule.text, &rule.context, &rule.topics)
            != (&before.text, &before.context, &before.topics)
        {
            self.readings[slot] = OnceLock::new();
        }
        self.note(slot);
        match self.journal.iter_mut().find(|(known, ..)| *known == slot) {
            Some((_, known, _)) => *known = kind.max(*known),
            None => self.journal.push((slot, kind, Some(before))),
        }
    }

    pub(crate) fn end(&mut self, slot: usize, status: Status, ending: Ending) {
        let kind =
            if status == Status::Retired { ChangeKind::Retired } else { ChangeKind::Superseded };
        self.update(slot, kind, |rule| {
            rule.status = status;
            rule.ended = Some(ending);
            rule.overruled = None;
        });
    }

    /// Adds an edge to the graph, and says whether it is there: one that would close a cycle is not.
    pub(crate) fn link(&mut self, from: usize, relation: Relation, to: usize) -> bool {
        let link = Link { relation, rule: self.rules[to].id.clone() };
        if self.would_circle(from, relation, to) {
            return false;
        }
        if !self.rules[from].links.contains(&link) {
            self.update(from, ChangeKind::Linked, |rule| rule.links.push(link));
        }
        true
    }

    /// Removes this relation between two rules, whichever of them holds it.
    pub(crate) fn unlink(&mut self, one: usize, relation: Relation, other: usize) {
        for (from, to) in [(one, other), (other, one)] {
            let link = Link { relation, rule: self.rules[to].id.clone() };
            if self.rules[from].links.contains(&link) {
                self.update(from, ChangeKind::Linked, |rule| {
                    rule.links.retain(|known| *known != link);
                });
            }
        }
    }

    /// The rules that the operation under way has changed, as they were before it.
    pub(crate) fn touched(&self) -> Vec<(usize, Rule)> {
        self.journal.iter().filter_map(|(slot, _, before)| Some((*slot, before.clone()?))).collect()
    }

    /// The later versions of a rule, the first first.
    pub(crate) fn successors(&self, slot: usize) -> Vec<usize> {
        self.reach(slot, |slot| self.linkers(&self.rules[slot], Relation::Replaces))
    }

    /// Ends the operation under way.
    pub(crate) fn changes(&mut self) -> Vec<Change> {
        let journal = self.journal.drain(..);
        let changes = journal.map(|(slot, kind, before)| Change {
            rule: self.rules[slot].clone(),
            kind,
            before,
        });
        changes.filter(|change| change.before.as_ref() != Some(&change.rule)).collect()
    }

    /// The rules that following `step` from `start` reaches, the nearest first.
    pub(crate) fn reach<Next: Iterator<Item = usize>>(
        &self,
        start: usize,
        step: impl Fn(usize) -> Next,
    ) -> Vec<usize> {
        let (mut reached, mut seen) = (vec![start], HashSet::from_iter([start]));
        let mut index = 0;
        while let Some(&slot) = reached.get(index) {
            reached.extend(step(slot).filter(|next| seen.insert(*next)));
            index += 1;
        }
        reached.split_off(1)
    }

    pub(crate) fn would_circle(&self, from: usize, relation: Relation, to: usize) -> bool {
        // Walking backwards ends at once for a new rule, however long the history it joins.
        let linkers = || self.reach(from, |slot| self.linkers(&self.rules[slot], relation));
        from == to || (relation != Relation::ConflictsWith && linkers().contains(&to))
    }

    /// Brings the look-up tables up to date with one rule.
    fn note(&mut self, slot: usize) {
        let rule = &self.rules[slot];
        for link in &rule.links {
            let linkers = self.linkers.entry(link.rule.clone()).or_default();
            if !linkers.contains(&slot) {
                linkers.push(slot);
            }
        }
        let ended_by = rule.ended.as_ref().and_then(|ending| ending.by.as_ref());
        for source in rule.sources.iter().chain(ended_by).chain(&rule.doubted) {
            if !self.heard.contains(source) {
                self.heard.insert(source.clone());
            }
        }
        if let Some(index) = &mut self.index {
            index.insert(slot, rule, self.readings[slot].get_or_init(|| Reading::of_rule(rule)));
        }
    }
}
