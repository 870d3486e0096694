//! The rules of one line of a conversation, and which of them the model has been shown.
//!
//! They travel with the marks and never enter the registry. So no other conversation can see
//! them, and neither can another branch of this one.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use throughline_base::text::{quotable, without_briefs};
use throughline_base::{Digest, Origin};
use throughline_context::Message;
use throughline_rules::{
    Occasion, Place, Registry, Rule, RuleId, Task, Turn, Unloaded, lookup_keys,
};
use throughline_store::rules::Lookup;

use crate::Engine;
use crate::rules::{Conversation, FAR_BACK_TOKENS, LOCAL_ZONE, Prompt, SEEN_PATHS};

const TURN_ID_LENGTH: usize = 12;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Memory {
    /// What the conversation's own rules are bound to. A branch inherits it with them.
    pub session: String,
    rules: Vec<Rule>,
    /// Each with how many tokens the whole history had at the time.
    shown: BTreeMap<RuleId, u64>,
    /// The latest last.
    paths: Vec<String>,
}

/// Briefs a model on one request.
pub(super) struct Briefing<'a> {
    pub engine: &'a Engine,
    /// Whether a project was named, so that stored rules apply.
    pub project_rules: bool,
    /// The tokens of the whole history.
    pub position: u64,
}

impl Briefing<'_> {
    /// Hears the messages from index `first` on, and gives the rules that they call for.
    pub(super) fn brief(
        &self,
        memory: &mut Memory,
        messages: &[Message],
        first: usize,
    ) -> Result<Option<String>> {
        let engine = self.engine;
        let paths = self.first_touched(memory, &messages[first..]);
        let place = Place { paths, session: Some(memory.session.clone()), ..engine.place() };
        let turns = self.turns(messages, first, &memory.session);
        let (occasion, text) = match turns.last() {
            Some(turn) => (Occasion::Prompt, turn.text.as_str()),
            None if !place.paths.is_empty() => (Occasion::Touch, ""),
            None => return Ok(None),
        };

        let is_learned = self.project_rules && engine.environment.attended;
        for turn in turns.iter().filter(|_| is_learned) {
            let prompt = Prompt { id: Some(&turn.id), origin: turn.origin, text: &turn.text };
            engine.answer_prompt(&Conversation::new(&memory.session), &prompt)?;
        }
        let (mut registry, unloaded) = self.registry(memory, text, &place)?;
        for turn in turns.iter().filter(|_| !is_learned) {
            registry.hear(turn, LOCAL_ZONE);
        }
        let is_own =
            |rule: &&Rule| !is_learned && rule.scope.session.as_ref() == Some(&memory.session);
        memory.rules = registry.rules().iter().filter(is_own).cloned().collect();
        // The model is reading these very words.
        for rule in registry.rules() {
            let mut sources = rule.sources.iter().filter(|source| source.session == memory.session);
            if sources.any(|source| turns.iter().any(|turn| turn.id == source.turn)) {
                memory.shown.insert(rule.id.clone(), self.position);
            }
        }

        let mut task = Task { occasion, unloaded, ..engine.task(text, place)? };
        for (id, &then) in &memory.shown {
            let is_far_back = self.position.saturating_sub(then) >= FAR_BACK_TOKENS;
            if is_far_back { &mut task.far_back } else { &mut task.fresh }.insert(id.clone());
        }
        let recall = registry.recall(&task);
        memory.shown.retain(|id, _| !recall.lapsed.contains(id));
        memory.shown.extend(
            recall.delivered.into_iter().map(|delivered| (delivered.rule.id, self.position)),
        );
        Ok(Some(recall.text).filter(|text| !text.is_empty()))
    }

    /// After a handoff, the model knows the rules that its `text` quotes and no others.
    pub(super) fn start_over(&self, memory: &mut Memory, text: &str) -> Result<()> {
        let place = Place { session: Some(memory.session.clone()), ..self.engine.place() };
        let (registry, _) = self.registry(memory, "", &place)?;
        let quoted = registry.rules().iter().filter(|rule| {
            memory.shown.contains_key(&rule.id) && text.contains(&quotable(&rule.text))
        });
        memory.shown = quoted.map(|rule| (rule.id.clone(), self.position)).collect();
        memory.paths.clear();
        Ok(())
    }

    fn turns(&self, messages: &[Message], first: usize, session: &str) -> Vec<Turn> {
        let place = self.engine.place();
        let turn = |(index, message): (usize, &Message)| {
            let prompts: Vec<&str> = message.prompts().map(|(text, _)| text).collect();
            let text = self.engine.clean(&without_briefs(&prompts.join("\n\n")));
            Turn {
                id: Digest::of([&index.to_string(), &text]).id(TURN_ID_LENGTH),
                session: session.to_owned(),
                at: place.now,
                origin: Origin::Api,
                text,
                branch: place.branch.clone(),
                job: None,
                touched: Vec::new(),
            }
        };
        messages
            .iter()
            .enumerate()
            .skip(first)
            .map(turn)
            .filter(|turn| !turn.text.is_empty())
            .collect()
    }

    /// The project's files that these messages are the first to read or change.
    fn first_touched(&self, memory: &mut Memory, messages: &[Message]) -> Vec<String> {
        let calls = messages.iter().filter(|_| self.project_rules).flat_map(Message::calls);
        let named: BTreeSet<&str> = calls.flat_map(|call| call.paths()).collect();
        let inside =
            named.into_iter().filter_map(|path| self.engine.checkout.relative(path.as_ref()));
        let mut paths: Vec<String> = inside.map(|path| self.engine.clean(&path)).collect();
        paths.retain(|path| {
            !memory.paths.contains(path) && !path.split('/').any(|part| part == "..")
        });
        memory.paths.extend_from_slice(&paths);
        memory.paths.drain(..memory.paths.len().saturating_sub(SEEN_PATHS));
        paths
    }

    /// The rules that can concern a task, and what of the project's that leaves out.
    fn registry(&self, memory: &Memory, text: &str, place: &Place) -> Result<(Registry, Unloaded)> {
        if !self.project_rules {
            return Ok((Registry::new(memory.rules.clone()), Unloaded::default()));
        }
        self.engine.try_to_follow(&place.paths);
        let (keys, ids) =
            (lookup_keys(text, &place.paths), Vec::from_iter(memory.shown.keys().cloned()));
        let lookup = Lookup { keys: &keys, place, ids: &ids, best: Some(&|_| true) };
        let (stored, unloaded) = self.engine.store.working_set(self.engine.view(), &lookup)?;
        let rules =
            stored.into_iter().map(|stored| stored.rule).chain(memory.rules.iter().cloned());
        Ok((Registry::new(rules.collect()), unloaded))
    }
}
