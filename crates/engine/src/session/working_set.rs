//! Hearing turns and writing briefs, for every front end: hooks, the proxy, handoffs, the library
//! and `recall`.

use std::collections::HashMap;

use anyhow::Result;
use jiff::tz::TimeZone;
use throughline_base::Origin;
use throughline_rules::{
    Change, Occasion, Place, Recall, Registry, Rule, RuleId, Status, Task, Turn, Unloaded,
    lookup_keys, place_keys,
};
use throughline_store::rules::Lookup;

use super::Memory;
use crate::pause::Pause;
use crate::promotion::Promotions;
use crate::rulebook::rivalry::vet_replacement;
use crate::rulebook::{LOCAL_ZONE, Notice, Notices, Rulebook};
use crate::{Project, judge};

/// Why and where rules are wanted.
pub struct Need<'a> {
    pub occasion: Occasion,
    pub text: String,
    pub place: Place,
    /// In tokens.
    pub budget: usize,
    /// Whether the host has itself loaded the instruction file at this path in the worktree.
    pub loaded_files: &'a dyn Fn(&str) -> bool,
}

impl Need<'_> {
    pub fn new(
        project: &Project,
        occasion: Occasion,
        text: impl Into<String>,
        place: Place,
    ) -> Self {
        let budget = project.settings.rules.budget;
        Self { occasion, text: text.into(), place, budget, loaded_files: &|_| false }
    }
}

/// What a turn changed, and what the user should be told of that.
#[derive(Debug, Default)]
pub struct Heard {
    pub changes: Vec<Change>,
    pub notices: Vec<Notice>,
}

/// The rules that one moment of a conversation can concern.
pub struct WorkingSet<'a> {
    project: &'a Project,
    registry: Registry,
    unloaded: Unloaded,
    /// Who wrote the last turn that it heard.
    speaker: Option<Origin>,
}

impl<'a> WorkingSet<'a> {
    /// These rules and no others.
    pub fn of(project: &'a Project, rules: Vec<Rule>) -> Self {
        let mut registry = Registry::new(rules);
        registry.set_guessing(project.settings.rules.guess);
        registry.vet_with(vet_replacement);
        Self { project, registry, unloaded: Unloaded::default(), speaker: None }
    }

    /// The stored rules that bear on a need, and those in context, which may have lapsed. `own` are
    /// rules that only the conversation holds.
    pub fn load(project: &'a Project, need: &Need, memory: &Memory, own: &[Rule]) -> Result<Self> {
        let (place, is_due) = (&need.place, |id: &_| !memory.is_fresh(id));
        let mut shown = memory.shown();
        if need.occasion == Occasion::Prompt {
            // Hearing a prompt reads every loaded rule, and a long conversation has been shown hundreds.
            shown = project.store.rules_that_may_have_lapsed(project.view(), &shown, place.now)?;
        }
        let lookup = match need.occasion {
            // A tool call must be quick, and the next prompt will tell of any rule that has lapsed.
            Occasion::Touch => {
                Lookup { keys: &place_keys(&place.paths), place, ids: &[], best: None }
            }
            Occasion::Prompt | Occasion::Start => Lookup {
                keys: &lookup_keys(&need.text, &place.paths),
                place,
                ids: &shown,
                best: Some(&is_due),
            },
        };
        let (mut rules, unloaded) = Rulebook::new(project).working_set(&lookup)?;
        rules.extend_from_slice(own);
        Ok(Self { unloaded, ..Self::of(project, rules) })
    }

    pub fn rules(&self) -> &[Rule] {
        self.registry.rules()
    }

    pub(super) fn registry(&self) -> &Registry {
        &self.registry
    }

    /// Stores a turn and what it changes. The notices are also kept for the next hook to show.
    pub fn hear(&mut self, turn: &Turn) -> Result<Heard> {
        let project = self.project;
        self.speaker = Some(turn.origin);
        if turn.origin == Origin::Agent || turn.text.is_empty() {
            return Ok(Heard::default());
        }
        project.store.write(|| {
            if !project.store.add_live_turn(&project.id, turn)? {
                return Ok(Heard::default());
            }
            judge::describe_heard(project, turn)?;
            if self.registry.may_look_back(turn) {
                let mut latest =
                    project.store.recent_turns(&project.id, &turn.session)?.into_iter();
                self.registry.resume_after(latest.nth(1).map(|turn| turn.text).unwrap_or_default());
            }
            let changes = self.registry.hear_live(turn, LOCAL_ZONE);
            Rulebook::new(project).commit_turn(&changes, turn)?;
            let mut notices = Notice::all_of(&changes);
            notices.extend(Promotions::new(project).notices(&changes)?);
            Notices::new(project).post(&notices)?;
            Ok(Heard { changes, notices })
        })
    }

    /// Hears a turn for this working set alone, and stores nothing.
    pub fn overhear(&mut self, turn: &Turn) {
        self.speaker = Some(turn.origin);
        self.registry.hear(turn, LOCAL_ZONE);
    }

    /// Notes that the model is reading a turn, so that the rules in it need not be said.
    pub fn note_read(&self, turn: &Turn, memory: &mut Memory) {
        let stated = self.rules().iter().filter(|rule| rule.cites(turn));
        memory.show(stated.map(|rule| rule.id.clone()));
    }

    /// The rules that are needed and not in context, which `memory` then counts as shown.
    pub fn brief(&self, need: &Need, memory: &mut Memory) -> Result<Recall> {
        let project = self.project;
        if Pause::new(project).is_on()? {
            let task = Task::new(&need.text, need.place.clone());
            return Ok(Registry::new(Vec::new()).recall(&task));
        }
        let guesses = self.takes_guesses(need)?;
        let mut task = Task {
            occasion: need.occasion,
            budget: need.budget,
            topics: project.settings.rules.topics.clone(),
            guesses,
            offers: if guesses { self.offers()? } else { HashMap::new() },
            outranked: Rulebook::new(project).outranked_by_lines(&self.registry, &need.place)?,
            unloaded: self.unloaded,
            zone: TimeZone::system,
            ..Task::new(&need.text, need.place.clone())
        };
        memory.inform(&mut task, &self.registry, need.loaded_files);
        let recall = self.registry.recall(&task);
        memory.absorb(&recall);
        Ok(recall)
    }

    /// Whether tentative rules may be delivered: a person is there, and no judge is to settle them.
    fn takes_guesses(&self, need: &Need) -> Result<bool> {
        let Project { store, id, settings, .. } = self.project;
        if !settings.rules.guess || settings.judge.is_on() || self.guesses().next().is_none() {
            return Ok(false);
        }
        let speaker = match (self.speaker, &need.place.session) {
            (None, Some(session)) => {
                store.recent_turns(id, session)?.first().map(|turn| turn.origin)
            }
            (speaker, _) => speaker,
        };
        Ok(speaker.is_none_or(|origin| origin == Origin::Typed))
    }

    /// How many conversations each tentative rule has reached since it was last said.
    fn offers(&self) -> Result<HashMap<RuleId, u32>> {
        let Project { store, id, .. } = self.project;
        let offers = |rule: &Rule| store.deliveries(id, &rule.id, rule.said_at());
        self.guesses().map(|rule| Ok((rule.id.clone(), offers(rule)?))).collect()
    }

    fn guesses(&self) -> impl Iterator<Item = &Rule> {
        self.rules().iter().filter(|rule| rule.firm.is_none() && rule.status == Status::Active)
    }
}

/// A turn that is taken at `place`. Its text must be clean already.
pub fn turn(id: String, origin: Origin, text: String, place: &Place) -> Turn {
    Turn {
        id,
        session: place.session.clone().unwrap_or_default(),
        at: place.now,
        origin,
        text,
        branch: place.branch.clone(),
        job: place.job.clone(),
        touched: Vec::new(),
    }
}
