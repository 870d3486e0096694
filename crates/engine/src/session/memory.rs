//! What a conversation has in context since its start or its last handoff.

use std::collections::{BTreeMap, BTreeSet};

use throughline_rules::{Recall, Registry, RuleId, Task};
use throughline_store::sessions::{MemoryRecord, Position};

/// A rule that was shown this many tokens or prompts ago is said again when it is pertinent.
const FAR_BACK_TOKENS: u64 = 60_000;
const FAR_BACK_PROMPTS: u32 = 40;
/// How many of the latest paths count as being worked on, and how many are remembered as seen.
pub(crate) const RECENT_PATHS: usize = 5;
const SEEN_PATHS: usize = 200;

#[derive(Default)]
pub struct Memory {
    pub(super) position: Position,
    /// Whether the user was told that an instruction file cannot be read.
    pub(super) knows_of_unread: bool,
    shown: BTreeMap<RuleId, Position>,
    /// The rules of which the model was told that they no longer hold.
    lapsed: BTreeSet<RuleId>,
    /// The latest last.
    paths: Vec<String>,
}

impl From<MemoryRecord> for Memory {
    fn from(
        MemoryRecord { position, knows_of_unread, shown, lapsed, paths }: MemoryRecord,
    ) -> Self {
        Self { position, knows_of_unread, shown, lapsed, paths }
    }
}

impl From<Memory> for MemoryRecord {
    fn from(Memory { position, knows_of_unread, shown, lapsed, paths }: Memory) -> Self {
        Self { position, knows_of_unread, shown, lapsed, paths }
    }
}

impl Memory {
    /// A context that holds no rule yet.
    pub(super) fn starting_at(tokens: u64) -> Self {
        Self { position: Position { prompts: 0, tokens }, ..Self::default() }
    }

    /// For a conversation that is measured in tokens alone, and now has `tokens`. Each shown rule
    /// comes with the count at which it was shown.
    pub fn from_parts(tokens: u64, shown: &BTreeMap<RuleId, u64>, paths: &[String]) -> Self {
        let shown = shown.iter().map(|(id, &tokens)| (id.clone(), Position { prompts: 0, tokens }));
        Self { shown: shown.collect(), paths: paths.to_vec(), ..Self::starting_at(tokens) }
    }

    /// The inverse of [`Memory::from_parts`].
    pub fn into_parts(self) -> (BTreeMap<RuleId, u64>, Vec<String>) {
        (self.shown.into_iter().map(|(id, then)| (id, then.tokens)).collect(), self.paths)
    }

    pub(super) fn show(&mut self, rules: impl IntoIterator<Item = RuleId>) {
        let position = self.position;
        self.shown.extend(rules.into_iter().map(|id| (id, position)));
    }

    pub(super) fn is_fresh(&self, rule: &RuleId) -> bool {
        self.shown.get(rule).is_some_and(|&then| !self.is_far_back(then))
    }

    pub fn has_seen(&self, path: &String) -> bool {
        self.paths.contains(path)
    }

    pub fn see(&mut self, paths: &[String]) {
        self.paths.extend_from_slice(paths);
        self.paths.drain(..self.paths.len().saturating_sub(SEEN_PATHS));
    }

    pub(super) fn recent_paths(&self) -> Vec<String> {
        self.paths[self.paths.len().saturating_sub(RECENT_PATHS)..].to_vec()
    }

    pub(super) fn shown(&self) -> Vec<RuleId> {
        self.shown.keys().cloned().collect()
    }

    /// Tells a task what is in context. `is_loaded` says which files the host has read itself.
    pub(super) fn inform(
        &self,
        task: &mut Task,
        registry: &Registry,
        is_loaded: &dyn Fn(&str) -> bool,
    ) {
        let mut loaded = BTreeMap::new();
        for rule in registry.rules() {
            let is_hosts = !self.lapsed.contains(&rule.id)
                && rule
                    .file()
                    .is_some_and(|file| *loaded.entry(file).or_insert_with(|| is_loaded(file)));
            if is_hosts {
                task.host_loaded.insert(rule.id.clone());
            }
            match self.shown.get(&rule.id) {
                Some(&then) if self.is_far_back(then) => task.far_back.insert(rule.id.clone()),
                Some(_) => task.fresh.insert(rule.id.clone()),
                // A host loads its instruction files at the start.
                None if is_hosts && self.is_far_back(Position::default()) => {
                    task.far_back.insert(rule.id.clone())
                }
                None => continue,
            };
        }
    }

    /// Takes in a brief that the model is given.
    pub(super) fn absorb(&mut self, recall: &Recall) {
        self.shown.retain(|id, _| !recall.lapsed.contains(id));
        self.lapsed.extend(recall.lapsed.iter().cloned());
        self.show(recall.delivered.iter().map(|delivered| delivered.rule.id.clone()));
    }

    fn is_far_back(&self, then: Position) -> bool {
        self.position.prompts.saturating_sub(then.prompts) >= FAR_BACK_PROMPTS
            || self.position.tokens.saturating_sub(then.tokens) >= FAR_BACK_TOKENS
    }
}
