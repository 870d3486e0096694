//! Rules in a live conversation: hearing its prompts, and saying each rule once.

use std::path::PathBuf;

use anyhow::Result;
use throughline_base::text::without_briefs;
use throughline_base::{BRIEF_MARK, Digest, Origin, tokens};
use throughline_rules::{
    Change, Occasion, Place, Recall, Registry, Rule, Turn, Unloaded, lookup_keys, place_keys,
};
use throughline_store::rules::Lookup;

use super::memory::Memory;
use super::request::request_to_settle;
use super::{LOCAL_ZONE, Notice};
use crate::Engine;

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
    /// Why the rules of instruction files are not up to date. It is given once in a conversation.
    pub unread: Option<anyhow::Error>,
}

impl Engine {
    /// Learns from a prompt, and gives the rules that it needs and that are not fresh in context.
    pub fn answer_prompt(&self, conversation: &Conversation, prompt: &Prompt) -> Result<Answer> {
        let text = self.clean(&without_briefs(prompt.text));
        let unread = self.try_to_follow(&[]);
        self.store.write(|| {
            let mut memory = self.memory(conversation)?;
            memory.position.prompts += 1;
            let was_told = std::mem::replace(&mut memory.knows_of_unread, unread.is_some());
            let unread = unread.filter(|_| !was_told);
            if memory.position.prompts == 1 {
                self.prune()?;
                memory.show(conversation.briefed.iter().map(|id| id.clone().into()));
            }
            let place = self.place_in(conversation, Vec::new());
            let (mut registry, unloaded) = self.rules_for(&text, &place, &mut memory)?;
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
            let stated = changes.iter().filter(|change| is_stated_in(&change.rule, &turn));
            memory.show(stated.map(|change| change.rule.id.clone()));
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
            Ok(Answer { brief, notices, unread })
        })
    }

    /// The rules that a prompt needs, from a store that cannot be written to. Nothing is learned,
    /// and the same rules may come again with the next prompt.
    pub(crate) fn remind(
        &self,
        conversation: &Conversation,
        prompt: &str,
    ) -> Result<Option<String>> {
        let (text, mut memory) = (self.clean(&without_briefs(prompt)), self.memory(conversation)?);
        let place = self.place_in(conversation, Vec::new());
        let (registry, unloaded) = self.rules_for(&text, &place, &mut memory)?;
        // The instruction files may have changed since their rules were stored.
        let own = registry.rules().iter().filter(|rule| rule.file().is_none());
        let moment = Moment { occasion: Occasion::Prompt, text: &text, place, unloaded };
        let recall =
            self.due(conversation, &Registry::new(own.cloned().collect()), moment, &memory)?;
        Ok(Some(recall.text).filter(|text| !text.is_empty()))
    }

    /// The standing rules, for a context that is new or was just replaced.
    pub fn open_conversation(&self, conversation: &Conversation) -> Result<Option<String>> {
        self.try_to_follow(&[]);
        self.store.write(|| {
            let place = self.place_in(conversation, self.memory(conversation)?.recent_paths());
            let mut memory = Memory::starting_at(conversation.tokens.unwrap_or(0));
            let (registry, unloaded) = self.rules_for("", &place, &mut memory)?;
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
            let memory = self.memory(conversation)?;
            paths.retain(|path| !memory.has_seen(path));
        }
        if paths.is_empty() {
            return Ok(None);
        }
        self.try_to_follow(&paths);
        self.store.write(|| {
            let mut memory = self.memory(conversation)?;
            memory.see(&paths);
            let place = self.place_in(conversation, paths);
            // A tool call must be quick, and the next prompt will tell of any rule that has lapsed.
            let lookup =
                Lookup { keys: &place_keys(&place.paths), place: &place, ids: &[], best: None };
            let (registry, unloaded) = self.working_set(&lookup)?;
            self.deliver(
                conversation,
                &registry,
                Moment { occasion: Occasion::Touch, text: "", place, unloaded },
                memory,
            )
        })
    }

    /// About how many tokens all briefs have added to this project's conversations.
    pub fn brief_tokens(&self) -> Result<u64> {
        Ok(self.store.fact(&self.project.id, SPENT_FACT)?.unwrap_or(0))
    }

    pub(crate) fn count_brief(&self, brief: &str) -> Result<()> {
        self.store
            .write(|| self.store.count_up(&self.project.id, SPENT_FACT, tokens::estimate(brief)))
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

    /// The rules that bear on `text`, and those in context that may have lapsed.
    fn rules_for(
        &self,
        text: &str,
        place: &Place,
        memory: &mut Memory,
    ) -> Result<(Registry, Unloaded)> {
        let ids = memory.due_for_verifying(self.store.upheavals()?);
        self.working_set(&Lookup {
            keys: &lookup_keys(text, &place.paths),
            place,
            ids: &ids,
            best: Some(&|id| !memory.is_fresh(id)),
        })
    }

    /// The rules that are wanted and not in context.
    fn due(
        &self,
        conversation: &Conversation,
        registry: &Registry,
        moment: Moment,
        memory: &Memory,
    ) -> Result<Recall> {
        let mut task = self.task(moment.text, moment.place)?;
        (task.occasion, task.unloaded) = (moment.occasion, moment.unloaded);
        task.budget = task.budget.min(MAX_BUDGET);
        memory.inform(&mut task, registry, conversation.loaded_files);
        Ok(registry.recall(&task))
    }

    fn deliver(
        &self,
        conversation: &Conversation,
        registry: &Registry,
        moment: Moment,
        mut memory: Memory,
    ) -> Result<Option<String>> {
        let recall = self.due(conversation, registry, moment, &memory)?;
        memory.absorb(&recall, registry);
        self.store.set_fact(&self.project.id, &conversation.fact(), &memory, self.now())?;
        if recall.text.is_empty() {
            return Ok(None);
        }
        let delivered = recall.delivered.iter().map(|delivered| &delivered.rule.id);
        self.note_delivered(conversation.session, delivered)?;
        self.count_brief(&recall.text)?;
        Ok(Some(recall.text))
    }
}

/// Why and where rules are wanted.
struct Moment<'a> {
    occasion: Occasion,
    text: &'a str,
    place: Place,
    unloaded: Unloaded,
}

pub(super) fn is_stated_in(rule: &Rule, turn: &Turn) -> bool {
    rule.sources.iter().any(|source| source.turn == turn.id && source.session == turn.session)
}
