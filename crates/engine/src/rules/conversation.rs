//! Rules in a live conversation: hearing its prompts, and saying each rule once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use throughline_base::text::without_briefs;
use throughline_base::{BRIEF_MARK, Digest, Origin, tokens};
use throughline_rules::{Change, Occasion, Place, Registry, Rule, RuleId, Turn, lookup_keys};
use throughline_store::rules::Lookup;

use super::request::request_to_settle;
use super::{LOCAL_ZONE, Notice};
use crate::Engine;

/// A rule that was shown this many tokens or prompts ago is said again when it is pertinent.
const FAR_BACK_TOKENS: u64 = 60_000;
const FAR_BACK_PROMPTS: u32 = 40;
/// How many of the latest paths count as being worked on, and how many are remembered as seen.
pub(super) const RECENT_PATHS: usize = 5;
const SEEN_PATHS: usize = 200;

/// Hosts cut what a hook adds at 10,000 bytes, and a run's brief may come first.
const MAX_BUDGET: usize = 1_500;

const SPENT_FACT: &str = "brief tokens";

/// One model's context: a session, or a subagent in it.
#[derive(Clone, Copy)]
pub struct Conversation<'a> {
    pub session: &'a str,
    pub agent: Option<&'a str>,
    pub job: Option<&'a str>,
    /// How many tokens are in context, if the host says.
    pub tokens: Option<u64>,
    /// The ids of the rules that came with the brief of the job's run.
    pub briefed: &'a [String],
    /// Whether the host has itself loaded the instruction file at this path in the worktree.
    pub loaded_files: &'a dyn Fn(&str) -> bool,
}

impl<'a> Conversation<'a> {
    pub fn new(session: &'a str) -> Self {
        Self {
            session,
            agent: None,
            job: None,
            tokens: None,
            briefed: &[],
            loaded_files: &|_| false,
        }
    }

    fn fact(&self) -> String {
        format!("conversation {} {} rules", self.session, self.agent.unwrap_or("main"))
    }
}

pub struct Prompt<'a> {
    pub id: Option<&'a str>,
    pub origin: Origin,
    pub text: &'a str,
}

#[derive(Debug, Default)]
pub struct Answer {
    /// For the model.
    pub brief: Option<String>,
    /// For the user.
    pub notices: Vec<Notice>,
}

/// What a conversation has in context since its start or its last handoff.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Memory {
    position: Position,
    shown: BTreeMap<RuleId, Position>,
    /// The rules of which the model was told that they no longer hold.
    lapsed: BTreeSet<RuleId>,
    /// The latest last.
    paths: Vec<String>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Position {
    prompts: u32,
    tokens: u64,
}

impl Memory {
    fn is_far_back(&self, then: Position) -> bool {
        self.position.prompts.saturating_sub(then.prompts) >= FAR_BACK_PROMPTS
            || self.position.tokens.saturating_sub(then.tokens) >= FAR_BACK_TOKENS
    }

    fn recent_paths(&self) -> Vec<String> {
        self.paths[self.paths.len().saturating_sub(RECENT_PATHS)..].to_vec()
    }
}

impl Engine {
    /// Learns from a prompt, and gives the rules that it needs and that are not fresh in context.
    pub fn answer_prompt(&self, conversation: &Conversation, prompt: &Prompt) -> Result<Answer> {
        let text = self.clean(&without_briefs(prompt.text));
        self.follow_instruction_files(&[])?;
        self.store.write(|| {
            let mut memory = self.memory(conversation)?;
            memory.position.prompts += 1;
            if memory.position.prompts == 1 {
                self.prune()?;
                let briefed =
                    conversation.briefed.iter().map(|id| (id.clone().into(), memory.position));
                memory.shown.extend(briefed);
            }
            let place = self.place_in(conversation, Vec::new());
            let (mut registry, unloaded) =
                self.rules_for(&text, &place, &memory, Occasion::Prompt)?;
            let turn = Turn {
                id: prompt.id.map_or_else(
                    || {
                        Digest::of([place.now.to_string(), memory.position.prompts.to_string()])
                            .id(12)
                    },
                    str::to_owned,
                ),
                session: conversation.session.to_owned(),
                at: place.now,
                origin: self.origin_of(prompt.origin, conversation.job.is_some()),
                text,
                branch: place.branch.clone(),
                job: place.job.clone(),
                touched: memory.recent_paths(),
            };
            let changes = self.hear(&mut registry, &turn)?;
            // The model is reading these very words.
            for change in changes.iter().filter(|change| is_stated_in(&change.rule, &turn)) {
                memory.shown.insert(change.rule.id.clone(), memory.position);
            }
            let moment = Moment { occasion: Occasion::Prompt, text: &turn.text, place, unloaded };
            let brief = self.deliver(conversation, &registry, moment, memory)?;
            let request =
                request_to_settle(&registry, &changes).map(|line| format!("{BRIEF_MARK} {line}"));
            let brief = brief
                .into_iter()
                .chain(request)
                .reduce(|rules, request| format!("{rules}\n{request}"));
            let mut notices = self.take_notices()?;
            notices.extend(Notice::all_of(&changes));
            notices.extend(self.promotion_notices(&changes)?);
            Ok(Answer { brief, notices })
        })
    }

    /// The standing rules, for a context that is new or was just replaced.
    pub fn open_conversation(&self, conversation: &Conversation) -> Result<Option<String>> {
        self.follow_instruction_files(&[])?;
        self.store.write(|| {
            let place = self.place_in(conversation, self.memory(conversation)?.recent_paths());
            let memory = Memory {
                position: Position { prompts: 0, tokens: conversation.tokens.unwrap_or(0) },
                ..Memory::default()
            };
            let (registry, unloaded) = self.rules_for("", &place, &memory, Occasion::Start)?;
            self.deliver(
                conversation,
                &registry,
                Moment { occasion: Occasion::Start, text: "", place, unloaded },
                memory,
            )
        })
    }

    /// The rules of those paths that the conversation touches for the first time.
    pub fn touch(&self, conversation: &Conversation, paths: &[PathBuf]) -> Result<Option<String>> {
        let mut paths = self.relative_paths(paths);
        if !paths.is_empty() {
            let seen = self.memory(conversation)?.paths;
            paths.retain(|path| !seen.contains(path));
        }
        if paths.is_empty() {
            return Ok(None);
        }
        self.follow_instruction_files(&paths)?;
        self.store.write(|| {
            let mut memory = self.memory(conversation)?;
            memory.paths.extend_from_slice(&paths);
            memory.paths.drain(..memory.paths.len().saturating_sub(SEEN_PATHS));
            let place = self.place_in(conversation, paths);
            let (registry, unloaded) = self.rules_for("", &place, &memory, Occasion::Touch)?;
            self.deliver(
                conversation,
                &registry,
                Moment { occasion: Occasion::Touch, text: "", place, unloaded },
                memory,
            )
        })
    }

    /// About how many tokens all briefs of rules have added to this project's conversations.
    pub fn brief_tokens(&self) -> Result<u64> {
        Ok(self.store.fact(&self.project.id, SPENT_FACT)?.unwrap_or(0))
    }

    /// A job's prompt is the same on every run, so it is never a person's, whatever the variables say.
    pub(super) fn origin_of(&self, origin: Origin, in_job: bool) -> Origin {
        match origin {
            Origin::Typed if in_job => Origin::Headless,
            _ if self.environment.attended && !in_job => origin.attended(),
            _ => origin,
        }
    }

    fn hear(&self, registry: &mut Registry, turn: &Turn) -> Result<Vec<Change>> {
        if turn.origin == Origin::Agent
            || turn.text.is_empty()
            || !self.store.add_live_turn(&self.project.id, turn)?
        {
            return Ok(Vec::new());
        }
        let changes = registry.hear_live(turn, LOCAL_ZONE);
        self.commit(&changes, turn.at)?;
        Ok(changes)
    }

    fn memory(&self, conversation: &Conversation) -> Result<Memory> {
        let mut memory: Memory =
            self.store.fact(&self.project.id, &conversation.fact())?.unwrap_or_default();
        memory.position.tokens = conversation.tokens.unwrap_or(memory.position.tokens);
        Ok(memory)
    }

    fn place_in(&self, conversation: &Conversation, paths: Vec<String>) -> Place {
        let (session, job) =
            (Some(conversation.session.to_owned()), conversation.job.map(str::to_owned));
        Place { paths, session, job, ..self.place() }
    }

    fn rules_for(
        &self,
        text: &str,
        place: &Place,
        memory: &Memory,
        occasion: Occasion,
    ) -> Result<(Registry, usize)> {
        // A tool call must be quick, and the next prompt will tell of any rule that has lapsed.
        let thorough = occasion != Occasion::Touch;
        let shown: Vec<RuleId> = memory.shown.keys().filter(|_| thorough).cloned().collect();
        self.working_set(&Lookup {
            keys: &lookup_keys(text, &place.paths),
            place,
            ids: &shown,
            best: thorough,
        })
    }

    fn deliver(
        &self,
        conversation: &Conversation,
        registry: &Registry,
        moment: Moment,
        mut memory: Memory,
    ) -> Result<Option<String>> {
        let mut task = self.task(moment.text, moment.place)?;
        (task.occasion, task.unloaded) = (moment.occasion, moment.unloaded);
        task.budget = task.budget.min(MAX_BUDGET);
        for (id, &then) in &memory.shown {
            if memory.is_far_back(then) { &mut task.far_back } else { &mut task.fresh }
                .insert(id.clone());
        }
        let mut loaded = BTreeMap::new();
        for rule in registry.rules() {
            let Some(file) = rule.file() else { continue };
            if *loaded.entry(file).or_insert_with(|| (conversation.loaded_files)(file))
                && !memory.lapsed.contains(&rule.id)
            {
                task.host_loaded.insert(rule.id.clone());
                // A host loads its instruction files at the start.
                if memory.is_far_back(Position::default()) && !memory.shown.contains_key(&rule.id) {
                    task.far_back.insert(rule.id.clone());
                }
            }
        }
        let recall = registry.recall(&task);
        memory.shown.retain(|id, _| !recall.lapsed.contains(id));
        memory.lapsed.extend(recall.lapsed);
        memory.shown.extend(
            recall.delivered.iter().map(|delivered| (delivered.rule.id.clone(), memory.position)),
        );
        self.store.set_fact(&self.project.id, &conversation.fact(), &memory, self.now())?;
        if recall.text.is_empty() {
            return Ok(None);
        }
        let delivered = recall.delivered.iter().map(|delivered| &delivered.rule.id);
        self.note_delivered(conversation.session, delivered)?;
        let spent = self.brief_tokens()? + tokens::estimate(&recall.text) as u64;
        self.store.set_fact(&self.project.id, SPENT_FACT, &spent, self.now())?;
        Ok(Some(recall.text))
    }
}

/// Why and where rules are wanted.
struct Moment<'a> {
    occasion: Occasion,
    text: &'a str,
    place: Place,
    unloaded: usize,
}

pub(super) fn is_stated_in(rule: &Rule, turn: &Turn) -> bool {
    rule.sources.iter().any(|source| source.turn == turn.id && source.session == turn.session)
}
