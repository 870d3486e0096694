//! Chooses the rules that bear on a task and still hold, and writes them up within a budget.

mod brief;
mod relevance;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use jiff::SignedDuration;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use throughline_language::Cue;

use crate::scope::Fit;
use crate::{Place, Reason, Registry, Relation, Rule, RuleId, Status};
use brief::Brief;
use relevance::{Query, Relevance};

pub const DEFAULT_BUDGET: usize = 600;

/// The relevance at which a rule is said again, or is given although its scope may not apply.
const PERTINENT: f32 = 0.4;

/// The relevance that a guess needs, and how many guesses a brief takes.
const CLOSE: f32 = 0.2;
const MOST_GUESSES: usize = 8;
/// The relevance that a guess needs for each conversation that it has reached unconfirmed, and what
/// the chance that it is no rule adds to that. A sure guess reaches up to seven, an unsure one just one.
const WEAR: f32 = 0.15;
const WEAR_OF_DOUBT: f32 = 3.0;
/// After this long, a guess that was neither confirmed nor said again is no longer delivered.
const FADES: SignedDuration = SignedDuration::from_hours(24 * 120);

/// What a rule is worth whose scope may not apply.
const MAY_NOT_APPLY: f32 = 0.75;
/// A rule that replaced another is worth more, since the code still shows the old way.
const CHANGED: f32 = 1.15;

#[derive(Clone, Debug)]
pub struct Task {
    pub text: String,
    pub place: Place,
    pub occasion: Occasion,
    /// In tokens, for the whole brief.
    pub budget: usize,
    /// The project's additions to the graph of topics.
    pub topics: Vec<Topic>,
    /// Delivered lately in this conversation, so not repeated.
    pub fresh: HashSet<RuleId>,
    /// Delivered long ago in this conversation, so repeated only if pertinent.
    pub far_back: HashSet<RuleId>,
    /// Read by the host itself from an instruction file, so delivered only if also `far_back`.
    pub host_loaded: HashSet<RuleId>,
    /// The rules that ask for what the check of a stronger rule stops, each with that rule.
    pub outranked: HashMap<RuleId, RuleId>,
    pub unloaded: Unloaded,
    /// Whether tentative rules may be delivered. They are not where nobody attends, nor while a
    /// judge is there to settle them.
    pub guesses: bool,
    /// How many conversations each guess has reached since it was last said.
    pub offers: HashMap<RuleId, u32>,
    /// The user's time zone, which is asked for only to say when a rule ends.
    pub zone: fn() -> TimeZone,
}

impl Task {
    pub fn new(text: impl Into<String>, place: Place) -> Self {
        Self {
            text: text.into(),
            place,
            occasion: Occasion::Prompt,
            budget: DEFAULT_BUDGET,
            topics: Vec::new(),
            fresh: HashSet::new(),
            far_back: HashSet::new(),
            host_loaded: HashSet::new(),
            outranked: HashMap::new(),
            unloaded: Unloaded::default(),
            guesses: true,
            offers: HashMap::new(),
            zone: || TimeZone::UTC,
        }
    }
}

/// How many active rules a registry lacks that holds only a working set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Unloaded {
    pub firm: usize,
}

impl Unloaded {
    /// Past this many, a brief does not say how many rules it leaves out, and a store need not count.
    pub const COUNTED: usize = 999;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    Prompt,
    /// A conversation or subagent starts, or goes on after a handoff.
    Start,
    /// The agent first touches the task's paths, so only their own rules are due.
    Touch,
}

/// A topic of the project's own, or more words for a built-in one of the same name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Topic {
    pub name: String,
    pub words: Vec<String>,
    /// The topics whose rules work on this one brings in.
    pub related: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recall {
    /// The brief, or nothing if there is nothing to say.
    pub text: String,
    /// The rules in the brief, best first.
    pub delivered: Vec<Delivered>,
    pub withheld: Vec<Withheld>,
    /// The rules in the agent's context of which the brief says that they no longer hold.
    pub lapsed: Vec<RuleId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Delivered {
    pub rule: Rule,
    pub why: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Withheld {
    pub id: RuleId,
    pub reason: Reason,
}

/// A rule that holds and is wanted, if there is room.
struct Candidate {
    slot: usize,
    relevance: Relevance,
    /// What it adds to the brief, before anything that the user has put first.
    worth: f32,
}

impl Registry {
    pub fn recall(&self, task: &Task) -> Recall {
        let mut recall = Recall::default();
        let mut brief = Brief::new(self, task);
        let mut holding = Vec::new();
        for (slot, rule) in self.rules.iter().enumerate() {
            let winner = task.outranked.get(&rule.id).cloned().map(Reason::Outranked);
            match self.standing(rule, &task.place).and_then(|fit| winner.map_or(Ok(fit), Err)) {
                Ok(fit) => holding.push((slot, fit)),
                Err(reason) => {
                    let is_known = [&task.fresh, &task.far_back, &task.host_loaded]
                        .iter()
                        .any(|ids| ids.contains(&rule.id));
                    if is_known
                        && reason.is_final()
                        && task.occasion != Occasion::Touch
                        && brief.add_lapsed(slot, &reason)
                    {
                        recall.lapsed.push(rule.id.clone());
                    }
                    recall.withheld.push(Withheld { id: rule.id.clone(), reason });
                }
            }
        }

        let mut candidates = self.candidates(task, &holding, &mut recall.withheld);
        candidates.sort_by(|one, other| {
            let (first, second) = (&self.rules[one.slot], &self.rules[other.slot]);
            score(second, other.worth)
                .total_cmp(&score(first, one.worth))
                .then_with(|| second.precedence(first))
        });
        let guesses = candidates.extract_if(.., |one| self.rules[one.slot].firm.is_none());
        let mut guesses: Vec<_> = guesses.collect();
        for Candidate { slot, .. } in guesses.split_off(guesses.len().min(MOST_GUESSES)) {
            recall
                .withheld
                .push(Withheld { id: self.rules[slot].id.clone(), reason: Reason::Doubtful });
        }
        candidates.extend(guesses);
        brief.fill(&candidates.iter().map(|candidate| candidate.slot).collect::<Vec<_>>());
        let mut left_out = task.unloaded.firm;
        for Candidate { slot, relevance, .. } in candidates {
            let rule = &self.rules[slot];
            if brief.has(slot) {
                recall
                    .delivered
                    .push(Delivered { why: relevance.why(rule, &task.topics), rule: rule.clone() });
            } else {
                left_out += usize::from(rule.firm.is_some());
                recall.withheld.push(Withheld { id: rule.id.clone(), reason: Reason::OverBudget });
            }
        }
        Recall { text: brief.render(left_out), ..recall }
    }

    fn candidates(
        &self,
        task: &Task,
        holding: &[(usize, Fit)],
        withheld: &mut Vec<Withheld>,
    ) -> Vec<Candidate> {
        let is_in_context = |id| {
            task.fresh.contains(id)
                || (task.host_loaded.contains(id) && !task.far_back.contains(id))
        };
        let is_due = |rule: &Rule, fit| {
            task.occasion != Occasion::Touch || (fit >= Fit::Partly && rule.scope.is_by_file())
        };
        // A promoted rule, or one that two files share, is said once.
        let mut said: foldhash::HashSet<_> = self
            .rules
            .iter()
            .filter(|rule| is_in_context(&rule.id) && rule.status == Status::Active)
            .map(|rule| &rule.text)
            .collect();
        let mut due = Vec::new();
        let (team, personal): (Vec<_>, Vec<_>) =
            holding.iter().rev().partition(|(slot, _)| self.rules[*slot].file().is_some());
        for (slot, fit) in personal.into_iter().chain(team) {
            let rule = &self.rules[slot];
            let reason = if !is_due(rule, fit) {
                Reason::Irrelevant
            } else if let Some(reason) = doubt_about(rule, task) {
                reason
            } else if !said.insert(&rule.text) {
                Reason::InContext
            } else {
                due.push((slot, fit));
                continue;
            };
            withheld.push(Withheld { id: rule.id.clone(), reason });
        }
        if due.is_empty() {
            return Vec::new();
        }

        let query = Query::new(task, due.iter().map(|&(slot, _)| self.reading(slot)));
        let mut candidates = Vec::new();
        for (slot, fit) in due {
            let rule = &self.rules[slot];
            let relevance = query.relevance(rule, self.reading(slot), fit);
            let is_far_back = task.far_back.contains(&rule.id);
            let offers = task.offers.get(&rule.id).map_or(0.0, |&times| times as f32);
            let wear = WEAR + WEAR_OF_DOUBT * (1.0 - rule.likelihood);
            let is_close = relevance.value >= CLOSE.max(offers * wear);
            if (rule.firm.is_some() || is_close)
                && (relevance.value >= PERTINENT || !(is_far_back || self.can_wait(slot, fit)))
            {
                candidates.push(Candidate {
                    slot,
                    worth: worth(rule, relevance.value, fit),
                    relevance,
                });
            } else {
                let reason = if is_far_back { Reason::InContext } else { Reason::Irrelevant };
                withheld.push(Withheld { id: rule.id.clone(), reason });
            }
        }
        candidates
    }

    /// A path's rules come when the path is touched, and an exception is no loss where it is not wanted.
    fn can_wait(&self, slot: usize, fit: Fit) -> bool {
        let rule = &self.rules[slot];
        let is_exception = rule.linked(Relation::Excepts).next().is_some();
        match fit {
            _ if is_feedback(rule) => false,
            Fit::Unknown => {
                !rule.scope.paths.is_empty() || is_exception || self.reading(slot).has(Cue::Permit)
            }
            _ => {
                is_exception
                    && rule.firm.is_none()
                    && rule.scope.narrowness() <= 1
                    && self.reading(slot).has(Cue::Permit)
            }
        }
    }
}

/// A job's firm rules reach every run of it.
fn is_feedback(rule: &Rule) -> bool {
    rule.scope.job.is_some() && rule.firm.is_some()
}

/// Explicit priority comes first, and a job's feedback next.
fn score(rule: &Rule, worth: f32) -> f32 {
    worth + 2.0 * f32::from(is_feedback(rule)) + 4.0 * f32::from(rule.priority)
}

fn worth(rule: &Rule, relevance: f32, fit: Fit) -> f32 {
    let mut worth = (0.15 + relevance) * rule.confidence();
    if fit == Fit::Unknown {
        worth *= MAY_NOT_APPLY;
    }
    if rule.linked(Relation::Replaces).next().is_some() {
        worth *= CHANGED;
    }
    worth
}

/// Why a guess is not delivered, however closely it bears on the task.
fn doubt_about(rule: &Rule, task: &Task) -> Option<Reason> {
    if rule.firm.is_some() {
        None
    } else if !task.guesses
        || task.place.job.is_some()
        || rule.doubted.is_some()
        || rule.likelihood <= 0.0
    {
        Some(Reason::Doubtful)
    } else {
        (task.place.now.duration_since(rule.said_at()) > FADES).then_some(Reason::Faded)
    }
}

/// The start and end of a long prompt, where its request is. The middle is mostly pasted.
pub(crate) fn gist(text: &str) -> Cow<'_, str> {
    const EACH_END: usize = 1_500;
    if text.len() <= 2 * EACH_END {
        return Cow::Borrowed(text);
    }
    let (start, end) =
        (text.floor_char_boundary(EACH_END), text.ceil_char_boundary(text.len() - EACH_END));
    Cow::Owned(format!("{}\n{}", &text[..start], &text[end..]))
}
