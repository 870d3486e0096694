//! Reading a conversation's occupancy, and keeping its history.

use anyhow::Result;
use serde::Serialize;
use throughline_context::curve::Tracker;
use throughline_context::{Conversation, Fill, Gate, Policy, Verdict, Window};
use throughline_hosts::Host;

use super::{ConversationRecord, HandoffRecord, StepRecord, Subject};
use crate::{Project, state};

/// Enough of a history's end to judge its last step by.
pub const MESSAGES_JUDGED: usize = 64;

#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub model: Option<String>,
    pub tokens: u64,
    pub window: Window,
    pub gate: Gate,
    pub verdict: Verdict,
    /// The count at which the next handoff comes.
    pub handoff_at: u64,
}

impl Reading {
    pub fn occupancy(&self) -> f64 {
        self.window.occupancy(self.tokens)
    }

    /// The occupancy at which the next handoff comes.
    pub fn handoff_occupancy(&self) -> f64 {
        self.window.occupancy(self.handoff_at)
    }
}

/// All that is recorded of one conversation.
#[derive(Clone, Debug, Serialize)]
pub struct ConversationHistory {
    #[serde(flatten)]
    pub conversation: ConversationRecord,
    #[serde(rename = "step_records")]
    pub steps: Vec<StepRecord>,
    #[serde(rename = "handoff_records")]
    pub handoffs: Vec<HandoffRecord>,
}

/// Measures the project's conversations against their gates.
#[derive(Clone, Copy)]
pub struct Meter<'a> {
    project: &'a Project,
}

impl<'a> Meter<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project }
    }

    /// The gate that the settings give a model. `window` is what its host reports.
    pub fn gate(
        &self,
        model: Option<&str>,
        window: Option<u64>,
        host_limit: Option<u64>,
    ) -> Result<Gate> {
        let window = self.window(&Subject { model, window, ..Subject::default() }, 0);
        Ok(Gate::new(window.tokens, self.project.settings.context.policy(model)?, host_limit))
    }

    /// Like [`Meter::record`], without recording anything.
    pub fn reading(&self, subject: &Subject, fill: &Fill) -> Result<Reading> {
        self.reading_of(&self.updated(subject, fill)?)
    }

    /// Where the conversation stands. Usage that differs from the last is recorded as a step.
    pub fn record(&self, subject: &Subject, fill: &Fill) -> Result<Reading> {
        self.project.store.write(|| {
            let mut record = self.updated(subject, fill)?;
            let new = fill.reported.filter(|&tokens| Some(tokens) != record.reported);
            record.reported = fill.reported.or(record.reported);
            record.steps += u32::from(new.is_some());
            self.project.store.save_conversation(&self.project.id, &record)?;
            if let Some(tokens) = new {
                let (number, at, window) = (record.steps, record.updated_at, record.window);
                let step = StepRecord {
                    number,
                    at,
                    tokens,
                    window,
                    model: record.model.clone(),
                    faults: 0,
                };
                self.project.store.add_step(&self.project.id, subject.id, &step)?;
                if number == 1 {
                    state::prune(self.project)?;
                }
            }
            self.reading_of(&record)
        })
    }

    /// Records how the last metered step went, from a history that ends with its results.
    /// Only a conversation without a transcript needs this to appear in `curve`.
    pub fn judge_last_step(&self, id: &str, conversation: &Conversation) -> Result<()> {
        let recent = conversation.messages.len().saturating_sub(MESSAGES_JUDGED);
        let end = Conversation {
            messages: conversation.messages[recent..].to_vec(),
            ..Conversation::default()
        };
        let last = Tracker::over(&end).finish().pop().and_then(|mut stretch| stretch.steps.pop());
        let Some(step) = last.filter(|step| step.faults.0 != 0) else { return Ok(()) };
        self.project.store.write(|| {
            match self.project.store.conversation(&self.project.id, id)? {
                Some(record) => self.project.store.set_step_faults(
                    &self.project.id,
                    id,
                    record.steps,
                    step.faults.0,
                ),
                None => Ok(()),
            }
        })
    }

    /// The project's metered conversations, the latest first.
    pub fn conversations(&self, most: u32) -> Result<Vec<ConversationRecord>> {
        self.project.store.conversations(&self.project.id, most)
    }

    /// The conversation that the user was last in. Its subagents' contexts are not theirs.
    pub fn latest(&self) -> Result<Option<ConversationRecord>> {
        let Some(record) = self.conversations(1)?.pop() else { return Ok(None) };
        Ok(Some(self.parent_of(&record)?.unwrap_or(record)))
    }

    /// The conversation that started this one, if it is a subagent's.
    pub fn parent_of(&self, record: &ConversationRecord) -> Result<Option<ConversationRecord>> {
        // A hook names a subagent's context after its session.
        let Some((session, _)) = record.id.rsplit_once('/') else { return Ok(None) };
        self.project.store.conversation(&self.project.id, session)
    }

    /// A conversation's occupancy by step, and its handoffs.
    pub fn history(&self, id: &str) -> Result<Option<ConversationHistory>> {
        let project = &self.project.id;
        let Some(conversation) = self.project.store.conversation(project, id)? else {
            return Ok(None);
        };
        let (steps, handoffs) =
            (self.project.store.steps(project, id)?, self.project.store.handoffs(project, id)?);
        Ok(Some(ConversationHistory { conversation, steps, handoffs }))
    }

    /// The gate's view of a conversation as it was recorded.
    pub fn reading_of(&self, record: &ConversationRecord) -> Result<Reading> {
        let policy = self.project.settings.context.policy(record.model.as_deref())?;
        let gate = Gate::new(record.window, policy, record.host_limit);
        Ok(Reading {
            model: record.model.clone(),
            tokens: record.tokens,
            window: record.window(),
            gate,
            verdict: gate.decide(record.tokens, record.floor),
            handoff_at: gate.opens_at(record.floor),
        })
    }

    /// Why a conversation's next handoff is not at the usual share of its window, if it is not.
    pub fn gate_reason(&self, record: &ConversationRecord) -> Result<Option<String>> {
        let Reading { gate, handoff_at, .. } = self.reading_of(record)?;
        let policy = self.project.settings.context.policy(record.model.as_deref())?;
        let unlimited = Gate::new(gate.window, policy, None).trigger;
        let usual = Gate::new(gate.window, Policy::default(), None).trigger;
        // A host is made to compact at the gate, give or take its rounding.
        let is_near = |tokens: u64, other: u64| tokens.abs_diff(other) * 1_000 <= gate.window;
        Ok(if is_near(handoff_at, usual) {
            None
        } else if handoff_at > gate.trigger {
            Some("since the last handoff left too much to win anything sooner".to_owned())
        } else if !is_near(gate.trigger, unlimited) {
            let host = record.host.parse().map_or("the host", Host::title);
            Some(format!("where {host} would compact by itself"))
        } else if policy.cap() == Some(unlimited) {
            Some("by the setting `context.cap`".to_owned())
        } else {
            Some("by the setting `context.trigger`".to_owned())
        })
    }

    /// The conversation's record with what is now known, not yet saved.
    pub(super) fn updated(&self, subject: &Subject, fill: &Fill) -> Result<ConversationRecord> {
        let now = self.project.now();
        let known = self.project.store.conversation(&self.project.id, subject.id)?;
        let known = known.unwrap_or_else(|| ConversationRecord::new(subject.id, now));
        let model = subject.model.or(fill.model.as_deref()).or(known.model.as_deref());
        let mut window = subject.window.or(fill.window);
        if subject.listed_window.is_none() {
            window = window.or(known.reported_window(model));
        }
        // A window that was once seen to be the large one stays so after a handoff.
        let seen = fill.reported.unwrap_or(0).max(if known.is_on(model) { known.peak } else { 0 });
        let window = self.window(&Subject { model, window, ..*subject }, seen);
        let known_limit = if known.window == window.tokens { known.host_limit } else { None };
        Ok(ConversationRecord {
            host: subject.host.to_owned(),
            transcript: subject.transcript.map(Into::into).or(known.transcript),
            model: model.map(str::to_owned),
            window: window.tokens,
            window_source: window.source,
            host_limit: subject.host_limit.or(known_limit),
            tokens: fill.tokens(),
            peak: seen,
            // What a handoff left was an estimate.
            floor: known.floor.min(fill.reported.unwrap_or(u64::MAX)),
            updated_at: now,
            ..known
        })
    }

    /// `reported` is the most that the model has been seen to hold.
    pub(super) fn window(&self, subject: &Subject, reported: u64) -> Window {
        (subject.given_window.map(Window::given))
            .or(subject.window.filter(|&tokens| tokens > 0).map(Window::reported))
            .or(self.project.settings.context.window(subject.model).map(Window::given))
            .or(subject.listed_window.map(Window::reported))
            .or_else(|| {
                let in_host = subject.host.parse::<Host>().ok()?.usual_window(subject.model?)?;
                Some(Window::usually(in_host, reported))
            })
            .unwrap_or_else(|| Window::assumed(subject.model, reported))
    }
}
