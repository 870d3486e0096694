//! Rules in a live conversation: hearing its prompts, and saying each rule once.

mod explain;
pub mod inbox;
mod memory;
mod recall;
mod request;
mod working_set;

use std::path::PathBuf;

use anyhow::Result;
use throughline_base::text::without_briefs;
use throughline_base::{BRIEF_MARK, Digest, Origin};
use throughline_rules::{Occasion, Place, RuleId, Turn};
use throughline_store::log::{LogEntry, LogKind};

use crate::Project;
use crate::guard::{Holds, hear_remarks};
use crate::pause::Pause;
use crate::rulebook::{FollowUps, InstructionFiles, Notice, Notices, short_quote};
use crate::state::prune;
pub use explain::{Explanation, explain};
pub use memory::Memory;
pub(crate) use memory::RECENT_PATHS;
pub use recall::{Query, Recalled, RecalledRule, recall};
use request::request_to_settle;
pub use working_set::{Heard, Need, WorkingSet, turn};

/// Hosts cut what a hook adds at 10,000 bytes, and a run's brief may come first.
const MAX_BUDGET: usize = 1_500;

/// One model's context, whose [`Memory`] the store keeps: a session, or a subagent in it.
#[derive(Clone, Copy)]
pub struct Session<'a> {
    pub project: &'a Project,
    pub id: &'a str,
    pub agent: Option<&'a str>,
    pub job: Option<&'a str>,
    /// How many tokens are in context, if the host says.
    pub tokens: Option<u64>,
    /// The ids of the rules that came with the brief of the job's run.
    pub briefed: &'a [String],
    /// Whether the host has itself loaded the instruction file at this path in the worktree.
    pub loaded_files: &'a dyn Fn(&str) -> bool,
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
    /// Why the rules of instruction files are not up to date. It is given once in a conversation.
    pub unread: Option<anyhow::Error>,
    /// About the settings, likewise, and of a pause for as long as it lasts.
    pub warnings: Vec<String>,
}

impl<'a> Session<'a> {
    pub fn new(project: &'a Project, id: &'a str) -> Self {
        let loaded_files = &|_: &str| false;
        Self { project, id, agent: None, job: None, tokens: None, briefed: &[], loaded_files }
    }

    /// Learns from a prompt, and gives no brief.
    pub fn hear(&self, prompt: &Prompt) -> Result<()> {
        let need = self.need_of(prompt.text);
        self.follow_files(&[]);
        self.project.store.write(|| {
            let mut memory = self.memory()?;
            self.take_in(prompt, &need, &mut memory)?;
            self.save(memory)
        })
    }

    /// Learns from a prompt, and gives the rules that it needs and that are not fresh in context.
    pub fn answer(&self, prompt: &Prompt) -> Result<Answer> {
        let need = self.need_of(prompt.text);
        let unread = self.follow_files(&[]);
        self.project.store.write(|| {
            let mut memory = self.memory()?;
            let warnings: Vec<_> = self.project.settings.warnings().collect();
            let is_amiss = unread.is_some() || !warnings.is_empty();
            let was_told = std::mem::replace(&mut memory.knows_of_unread, is_amiss);
            let (rules, heard, turn) = self.take_in(prompt, &need, &mut memory)?;
            let brief = self.deliver(&rules, &need, memory, Some(&turn))?;
            let request = if self.project.settings.judge.is_on() {
                None
            } else {
                request_to_settle(rules.registry(), &heard.changes)
            };
            let lines = brief.into_iter().chain(request.map(|line| format!("{BRIEF_MARK} {line}")));
            let mut warnings = if was_told { Vec::new() } else { warnings };
            warnings.extend(Pause::new(self.project).notice()?);
            Ok(Answer {
                brief: lines.reduce(|rules, request| format!("{rules}\n{request}")),
                unread: if was_told { None } else { unread },
                warnings,
            })
        })
    }

    /// The rules that a prompt needs, from a store that cannot be written to. Nothing is learned,
    /// and the same rules may come again with the next prompt.
    pub(crate) fn remind(&self, prompt: &str) -> Result<Option<String>> {
        let need = self.need_of(prompt);
        let mut memory = self.memory()?;
        let stored = WorkingSet::load(self.project, &need, &memory, &[])?;
        // The instruction files may have changed since their rules were stored.
        let stated = stored.rules().iter().filter(|rule| rule.file().is_none());
        let rules = WorkingSet::of(self.project, stated.cloned().collect());
        Ok(Some(rules.brief(&need, &mut memory)?.text).filter(|text| !text.is_empty()))
    }

    /// The standing rules and the conversation's holds, for a context that is new or was just replaced.
    pub fn open(&self) -> Result<Option<String>> {
        self.follow_files(&[]);
        self.project.store.write(|| {
            let need = self.need(Occasion::Start, self.memory()?.recent_paths());
            let memory = Memory::starting_at(self.tokens.unwrap_or(0));
            let rules = WorkingSet::load(self.project, &need, &memory, &[])?;
            let brief = self.deliver(&rules, &need, memory, None)?;
            let held = Holds::new(self.project, self.id).brief()?;
            Ok(brief.into_iter().chain(held).reduce(|rules, held| format!("{rules}\n{held}")))
        })
    }

    /// The rules of those paths that the conversation touches for the first time.
    pub fn touch(&self, paths: &[PathBuf]) -> Result<Option<String>> {
        let mut paths = self.project.relative_paths(paths);
        if !paths.is_empty() {
            let memory = self.memory()?;
            paths.retain(|path| !memory.has_seen(path));
        }
        if paths.is_empty() {
            return Ok(None);
        }
        let unread = self.follow_files(&paths);
        self.project.store.write(|| {
            let mut memory = self.memory()?;
            if let Some(error) = unread
                && !std::mem::replace(&mut memory.knows_of_unread, true)
            {
                let message = format!("the team's rules may be out of date: {error:#}");
                let rule = RuleId::derive(["unread"]);
                Notices::new(self.project).post(&[Notice::without_undo(rule, message)])?;
            }
            memory.see(&paths);
            let need = self.need(Occasion::Touch, paths);
            self.deliver(&WorkingSet::load(self.project, &need, &memory, &[])?, &need, memory, None)
        })
    }

    /// Also gives the id of the turn.
    fn take_in(
        &self,
        prompt: &Prompt,
        need: &Need,
        memory: &mut Memory,
    ) -> Result<(WorkingSet<'a>, Heard, String)> {
        memory.position.prompts += 1;
        let number = memory.position.prompts;
        if number == 1 {
            prune(self.project)?;
            memory.show(self.briefed.iter().map(|id| id.clone().into()));
        }
        let unnamed = || Digest::of([need.place.now.to_string(), number.to_string()]).id(12);
        let id = prompt.id.map_or_else(unnamed, str::to_owned);
        // A prompt that the model scheduled for itself arrives as if it were typed.
        let origin = if self.project.store.was_scheduled(&self.project.id, &need.text)? {
            Origin::Agent
        } else {
            self.project.origin_of(prompt.origin, self.job.is_some())
        };
        let touched = memory.recent_paths();
        let turn = Turn { touched, ..turn(id, origin, need.text.clone(), &need.place) };
        self.heed_pause_request(&turn)?;
        if Pause::new(self.project).is_on()? {
            // A turn without words keeps a host that offers it again from having it heard later.
            let blank =
                Turn { origin: Origin::Agent, text: String::new(), touched: Vec::new(), ..turn };
            self.project.store.add_live_turn(&self.project.id, &blank)?;
            return Ok((WorkingSet::of(self.project, Vec::new()), Heard::default(), blank.id));
        }
        let mut rules = WorkingSet::load(self.project, need, memory, &[])?;
        let heard = rules.hear(&turn)?;
        let stated = hear_remarks(self.project, &turn, rules.rules())?;
        Holds::new(self.project, self.id).hear(&turn, &stated)?;
        rules.note_read(&turn, memory);
        Ok((rules, heard, turn.id))
    }

    fn heed_pause_request(&self, turn: &Turn) -> Result<()> {
        let is_the_users = turn.origin == Origin::Typed && self.agent.is_none();
        if is_the_users && Pause::new(self.project).heed(&turn.text)? {
            let (message, undo) = ("the pause has ended".to_owned(), String::new());
            let rule = RuleId::derive(["pause"]);
            Notices::new(self.project).post(&[Notice { rule, message, undo }])?;
        }
        Ok(())
    }

    fn deliver(
        &self,
        rules: &WorkingSet,
        need: &Need,
        mut memory: Memory,
        turn: Option<&str>,
    ) -> Result<Option<String>> {
        let recall = rules.brief(need, &mut memory)?;
        self.save(memory)?;
        if recall.text.is_empty() {
            return Ok(None);
        }
        let follow_ups = FollowUps::new(self.project);
        follow_ups.note_delivered(self.id, recall.delivered.iter().map(|it| &it.rule.id))?;
        follow_ups.count_brief(&recall.text)?;
        let cause = match need.occasion {
            Occasion::Prompt => None,
            Occasion::Start => Some("a new context".to_owned()),
            Occasion::Touch => Some(self.project.clean(&need.place.paths.join(", "))),
        };
        for delivered in &recall.delivered {
            let summary = format!("{} ({})", short_quote(&delivered.rule), delivered.why);
            self.project.log(&LogEntry {
                rule: Some(delivered.rule.id.clone()),
                session: Some(self.id.to_owned()),
                turn: turn.map(str::to_owned),
                cause: cause.clone(),
                ..LogEntry::new(need.place.now, LogKind::Delivered, summary)
            })?;
        }
        Ok(Some(recall.text))
    }

    fn need_of(&self, prompt: &str) -> Need<'a> {
        let text = self.project.clean(&without_briefs(prompt));
        Need { text, ..self.need(Occasion::Prompt, Vec::new()) }
    }

    fn need(&self, occasion: Occasion, paths: Vec<String>) -> Need<'a> {
        let (session, job) = (Some(self.id.to_owned()), self.job.map(str::to_owned));
        let place = Place { paths, session, job, ..self.project.place() };
        let need = Need::new(self.project, occasion, "", place);
        Need { budget: need.budget.min(MAX_BUDGET), loaded_files: self.loaded_files, ..need }
    }

    /// A conversation goes on with the rules that are stored if a file cannot be read.
    fn follow_files(&self, paths: &[String]) -> Option<anyhow::Error> {
        InstructionFiles::new(self.project).follow(paths).err()
    }

    fn memory(&self) -> Result<Memory> {
        let mut memory = Memory::from(self.project.store.memory(&self.project.id, &self.name())?);
        memory.position.tokens = self.tokens.unwrap_or(memory.position.tokens);
        Ok(memory)
    }

    fn save(&self, memory: Memory) -> Result<()> {
        let project = self.project;
        project.store.set_memory(&project.id, &self.name(), &memory.into(), project.now())
    }

    fn name(&self) -> String {
        match self.agent {
            Some(agent) => format!("{}/{agent}", self.id),
            None => self.id.to_owned(),
        }
    }
}
