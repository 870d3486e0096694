//! The sentences that a brief says about earlier runs.

use std::iter;

use crate::ledger::{Effect, EffectState, Ending, History, Outcome, Run, Slot};
use throughline_base::text::{clip, quotable};
use throughline_base::time::utc_minute;

use super::{NAME_BYTES, quote};
use crate::report::phrase;

const QUOTE_BYTES: usize = 140;
const LIST_BYTES: usize = 300;
/// From this many alike in a row, a failure is recurring.
const RECURRING: usize = 2;

/// A job's history, seen from the slot that is about to run.
pub(super) struct Past<'a> {
    history: &'a History,
    slot: Option<&'a Slot>,
    last: Option<&'a Run>,
    /// The latest runs in a row that did not succeed and were for the last run's slot, newest first.
    unfinished: Vec<&'a Run>,
}

impl<'a> Past<'a> {
    pub(super) fn new(history: &'a History, slot: Option<&'a Slot>) -> Self {
        let is_open = |run: &&Run| run.ending.outcome != Outcome::Succeeded;
        // An unfinished run of this slot matters more than any run of another slot since.
        let own = history.runs.iter().find(|run| slot.is_some() && run.slot.as_ref() == slot);
        let last = own.filter(is_open).or(history.runs.first());
        let alike =
            history.runs.iter().filter(|run| Some(&run.slot) == last.map(|last| &last.slot));
        Self { history, slot, last, unfinished: alike.take_while(is_open).collect() }
    }

    fn is_same_work(&self) -> bool {
        self.last.is_some_and(|last| last.slot.as_ref() == self.slot)
    }

    /// Those of the unfinished runs, or else of the last run. Oldest first.
    fn notes(&self) -> impl DoubleEndedIterator<Item = &'a str> {
        let runs = if self.unfinished.is_empty() {
            self.last.into_iter().collect()
        } else {
            self.unfinished.clone()
        };
        runs.into_iter()
            .rev()
            .flat_map(|run| &run.checkpoints)
            .map(|checkpoint| checkpoint.text.as_str())
    }

    pub(super) fn last_run(&self) -> String {
        let Some(run) = self.last else { return "This is its first run.".to_owned() };
        let when = match &run.slot {
            Some(slot) if !self.is_same_work() => {
                format!("for slot {}", quote(slot.as_str(), NAME_BYTES))
            }
            _ => utc_minute(run.started_at),
        };
        let place = self
            .notes()
            .next_back()
            .or(run.progress.last_step.as_deref())
            .map(|place| quote(place, QUOTE_BYTES));
        match (run.ending.outcome, place) {
            (Outcome::Succeeded, _) => {
                format!("The last run ({when}) succeeded. Do not redo its work.")
            }
            (Outcome::Running, _) => format!("A run ({when}) is under way."),
            (_, Some(place)) => {
                format!(
                    "The last run ({when}) stopped at {place}{}. Check whether {place} finished before anything else.",
                    cause(&run.ending)
                )
            }
            (_, None) => format!(
                "The last run ({when}) stopped{}. Check what it already did before anything else.",
                cause(&run.ending)
            ),
        }
    }

    pub(super) fn resumption(&self) -> Option<String> {
        let resumes =
            self.is_same_work() && self.unfinished.first()?.ending.outcome != Outcome::Running;
        resumes.then(|| {
            "This is a retry. Do not start over: keep what is done, and go on from there."
                .to_owned()
        })
    }

    pub(super) fn checkpoints(&self) -> Option<String> {
        match self.unfinished.is_empty() {
            true => Some(format!("Already done by that run: {}.", list(self.notes())?)),
            // A single one has been quoted already.
            false => self
                .notes()
                .nth(1)
                .and(list(self.notes()))
                .map(|notes| format!("Checkpoints so far: {notes}.")),
        }
    }

    pub(super) fn last_step(&self) -> Option<String> {
        self.notes().next()?;
        Some(format!(
            "Its last step was {}.",
            quote(self.unfinished.first()?.progress.last_step.as_ref()?, QUOTE_BYTES)
        ))
    }

    /// The effects whose keys mean the same in the coming run.
    pub(super) fn own_effects(
        &self,
        state: EffectState,
    ) -> impl DoubleEndedIterator<Item = &'a Effect> {
        self.history
            .effects
            .iter()
            .filter(move |effect| effect.state == state && effect.slot.as_ref() == self.slot)
    }

    pub(super) fn done_effects(&self) -> Option<String> {
        let keys = list(self.own_effects(EffectState::Done).map(|effect| effect.key.as_str()))?;
        Some(format!("Already done, so do not repeat: {keys}."))
    }

    pub(super) fn undone_effects(&self) -> Option<String> {
        let keys = list(self.own_effects(EffectState::NotDone).map(|effect| effect.key.as_str()))?;
        Some(format!("Tried but not done yet: {keys}."))
    }

    pub(super) fn unknown_effects(&self) -> Option<String> {
        let name =
            |effect: &Effect| match effect.slot.as_ref().filter(|slot| Some(*slot) != self.slot) {
                Some(slot) => format!("{} for slot {slot}", effect.key),
                None => effect.key.to_string(),
            };
        let names: Vec<_> = self
            .history
            .effects
            .iter()
            .filter(|effect| effect.state == EffectState::Unknown)
            .map(name)
            .collect();
        let names = list(names.iter().map(String::as_str))?;
        Some(format!(
            "Outcome unknown: {names}. It may have happened. If it is refused, report that, and do not do it another way."
        ))
    }

    pub(super) fn recurrence(&self) -> Option<String> {
        let kind = |run: &Run| {
            let ending = &run.ending;
            let exit_code = if ending.fault.is_none() { ending.exit_code } else { None };
            (ending.outcome, ending.fault, exit_code)
        };
        let last = self.unfinished.first()?;
        let count = self.history.runs.iter().take_while(|run| kind(run) == kind(last)).count();
        let or_more = if count == History::DEPTH { " or more" } else { "" };
        (count >= RECURRING).then(|| format!("The same failure has now ended {count}{or_more} runs in a row. Deal with its cause, or report it, instead of repeating the same steps."))
    }

    pub(super) fn broken_rules(&self) -> Option<String> {
        let orders = &self.last?.ending.broken_rules;
        orders.first()?;
        Some(clip(&quotable(&orders.join(" ")), LIST_BYTES).into_owned())
    }
}

/// Follows "stopped" or "stopped at X".
fn cause(ending: &Ending) -> String {
    let reason = ending.reason.iter().map(|reason| format!(" ({})", quote(reason, QUOTE_BYTES)));
    match (ending.outcome, ending.fault) {
        (Outcome::TimedOut, _) => " when it timed out".to_owned(),
        (Outcome::Interrupted, _) => " when it was interrupted".to_owned(),
        (_, Some(fault)) => format!(" with {}", phrase(fault)),
        (Outcome::Unconfirmed, None) => " without finishing".to_owned(),
        (_, None) => iter::once(" when it failed".to_owned()).chain(reason).collect(),
    }
}

/// As many of the last items as fit, or nothing if there are none.
fn list<'a>(items: impl DoubleEndedIterator<Item = &'a str>) -> Option<String> {
    let (mut quotes, mut bytes) = (Vec::new(), 0);
    for item in items.rev().map(|item| quote(item, QUOTE_BYTES)) {
        bytes += item.len() + 2;
        if bytes > LIST_BYTES {
            quotes.push("…".to_owned());
            break;
        }
        quotes.push(item);
    }
    quotes.reverse();
    (!quotes.is_empty()).then(|| quotes.join(", "))
}
