//! The rules of one line of a conversation, and which of them the model has been shown.
//!
//! They travel with the snapshots and never enter the registry. So no other conversation can see
//! them, and neither can another branch of this one.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use throughline_base::text::{quotable, without_briefs};
use throughline_base::{Digest, Origin};
use throughline_context::{Message, Role};
use throughline_engine::Project;
use throughline_engine::pause::Pause;
use throughline_engine::rulebook::{InstructionFiles, Notice};
use throughline_engine::session::{self, Memory, Need, WorkingSet};
use throughline_rules::{Occasion, Place, Rule, RuleId, Turn};

const TURN_ID_LENGTH: usize = 12;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct RuleState {
    /// What the conversation's own rules are bound to. A branch inherits it with them.
    pub session: String,
    rules: Vec<Rule>,
    /// Each with how many tokens the whole history had at the time.
    shown: BTreeMap<RuleId, u64>,
    /// The latest last.
    paths: Vec<String>,
}

#[derive(Default)]
pub(super) struct Briefed {
    /// For the model.
    pub text: Option<String>,
    /// For the user.
    pub notices: Vec<Notice>,
}

/// Briefs a model on one request.
pub(super) struct Briefer<'a> {
    pub project: &'a Project,
    /// Whether a project was named, so that stored rules apply.
    pub project_rules: bool,
    /// The tokens of the whole history.
    pub position: u64,
}

impl<'a> Briefer<'a> {
    /// Hears the messages from index `first` on, and gives the rules that they call for.
    pub(super) fn brief(
        &self,
        state: &mut RuleState,
        messages: &[Message],
        first: usize,
    ) -> Result<Briefed> {
        let mut memory = self.memory(state);
        let paths = self.first_touched(&memory, &messages[first..]);
        memory.see(&paths);
        let place = Place { paths, ..self.place(state) };
        let answered = messages.iter().rposition(|message| message.role == Role::Assistant);
        let unanswered = answered.map_or(0, |reply| reply + 1).max(first);
        let mut turns = self.history(&messages[..unanswered], first, &place)?;
        let new = self.turns(messages, unanswered, &place);
        let pause = Pause::new(self.project);
        if let Some(latest) = new.last()
            && self.is_attended()
        {
            pause.heed(&latest.text)?;
        }
        if let Some(message) = pause.notice()? {
            let Project { store, id, .. } = self.project;
            new.iter().try_for_each(|turn| store.add_paused_turn(id, &turn.id))?;
            let notice = Notice::without_undo(RuleId::derive(["pause"]), message);
            let notices = if new.is_empty() { Vec::new() } else { vec![notice] };
            return Ok(Briefed { text: None, notices });
        }
        turns.extend(new);
        let need = |occasion, text: &str| Need::new(self.project, occasion, text, place.clone());
        let last_need = match turns.last() {
            Some(turn) => need(Occasion::Prompt, &turn.text),
            None if !place.paths.is_empty() => need(Occasion::Touch, ""),
            None => return Ok(Briefed::default()),
        };

        let mut notices = Vec::new();
        if self.is_attended() {
            for turn in &turns {
                let mut rules = self.rules(&need(Occasion::Prompt, &turn.text), state, &memory)?;
                notices.extend(rules.hear(turn)?.notices);
                rules.note_read(turn, &mut memory);
            }
        }
        let mut rules = self.rules(&last_need, state, &memory)?;
        if !self.is_attended() {
            for turn in &turns {
                rules.overhear(turn);
                rules.note_read(turn, &mut memory);
            }
            let own = rules.rules().iter().filter(|rule| rule.scope.session == place.session);
            state.rules = own.cloned().collect();
        }
        let text = rules.brief(&last_need, &mut memory)?.text;
        (state.shown, state.paths) = memory.into_parts();
        Ok(Briefed { text: Some(text).filter(|text| !text.is_empty()), notices })
    }

    /// After a handoff, the model knows the rules that its `text` quotes and no others.
    pub(super) fn start_over(&self, state: &mut RuleState, text: &str) -> Result<()> {
        let need = Need::new(self.project, Occasion::Start, "", self.place(state));
        let rules = self.rules(&need, state, &self.memory(state))?;
        let quoted = rules.rules().iter().filter(|rule| {
            state.shown.contains_key(&rule.id) && text.contains(&quotable(&rule.text))
        });
        state.shown = quoted.map(|rule| (rule.id.clone(), self.position)).collect();
        state.paths.clear();
        Ok(())
    }

    /// Whether a person writes the prompts, so that their rules are the project's.
    fn is_attended(&self) -> bool {
        self.project_rules && self.project.environment.attended
    }

    fn memory(&self, state: &RuleState) -> Memory {
        Memory::from_parts(self.position, &state.shown, &state.paths)
    }

    fn place(&self, state: &RuleState) -> Place {
        Place { session: Some(state.session.clone()), ..self.project.place() }
    }

    /// The turns of a conversation that is met midway or whose record is lost, but for those that
    /// came in a pause.
    fn history(&self, messages: &[Message], first: usize, place: &Place) -> Result<Vec<Turn>> {
        let mut heard = Vec::new();
        for turn in self.turns(messages, first, place) {
            if !self.project.store.is_paused_turn(&self.project.id, &turn.id)? {
                heard.push(turn);
            }
        }
        Ok(heard)
    }

    fn turns(&self, messages: &[Message], first: usize, place: &Place) -> Vec<Turn> {
        let origin = if self.is_attended() { Origin::Api.attended() } else { Origin::Api };
        let turn = |(index, message): (usize, &Message)| {
            let prompts: Vec<&str> = message.prompts().map(|(text, _)| text).collect();
            let text = self.project.clean(&without_briefs(&prompts.join("\n\n")));
            let id = Digest::of([&index.to_string(), &text]).id(TURN_ID_LENGTH);
            session::turn(id, origin, text, place)
        };
        let turns = messages.iter().enumerate().skip(first).map(turn);
        turns.filter(|turn| !turn.text.is_empty()).collect()
    }

    /// The project's files that these messages are the first to read or change.
    fn first_touched(&self, memory: &Memory, messages: &[Message]) -> Vec<String> {
        if !self.project_rules {
            return Vec::new();
        }
        let calls = messages.iter().flat_map(Message::calls);
        let named: BTreeSet<&str> = calls.flat_map(|call| call.paths()).collect();
        let inside =
            named.into_iter().filter_map(|path| self.project.checkout.relative(path.as_ref()));
        let paths = inside.map(|path| self.project.clean(&path));
        let is_new =
            |path: &String| !memory.has_seen(path) && !path.split('/').any(|part| part == "..");
        paths.filter(is_new).collect()
    }

    fn rules(&self, need: &Need, state: &RuleState, memory: &Memory) -> Result<WorkingSet<'a>> {
        if !self.project_rules {
            return Ok(WorkingSet::of(self.project, state.rules.clone()));
        }
        // A conversation goes on with the rules that are stored if a file cannot be read.
        let _ = InstructionFiles::new(self.project).follow(&need.place.paths);
        WorkingSet::load(self.project, need, memory, &state.rules)
    }
}
