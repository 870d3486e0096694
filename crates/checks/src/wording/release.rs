//! What ends a hold. A prompt that may only be talk about the held deed ends nothing.

use throughline_language::grammar::{Slot, Start};

use super::assemble::paths_in;
use super::hold::{Hold, both_ends, is_boundary, is_on_all};
use super::permission::{Permission, said_for_now};
use super::question::Question;
use super::stance::overlaps;
use super::{assemble, gist, read};
use crate::Check;
use crate::paths::{TESTS, is_test};

/// What a prompt does to the holds that were set before it.
#[derive(Debug, Default)]
pub struct Release {
    ordered: Vec<Check>,
    /// The paths that it says to work on.
    paths: Vec<String>,
    signals: Vec<String>,
    approves: bool,
}

impl Release {
    /// `question` is the end of the agent's last message: see [`super::closing_question`].
    pub fn read(sentences: &[&str], question: Option<&str>) -> Self {
        let Permission { ordered, assents, .. } = Permission::read(sentences.iter().copied());
        let ordered = Vec::from_iter(ordered.into_iter().map(|order| order.deed));
        let mut own = Self::of_words(sentences);
        match question.filter(|_| assents).and_then(Question::at_end_of) {
            Some(question) => Self { ordered, ..own }.answering(question),
            None => {
                own.ordered.extend(ordered);
                own
            }
        }
    }

    /// A yes adds what the agent asked for.
    fn answering(mut self, question: Question) -> Self {
        let Some(request) = question.request else {
            self.signals.push("go".to_owned());
            return self;
        };
        // Its "go ahead" is only the yes, and what it approves is the request.
        self.signals.retain(|signal| signal != "go");
        let asked = Self::read(&[&request], None);
        Self {
            ordered: [asked.ordered, self.ordered].concat(),
            paths: [asked.paths, self.paths].concat(),
            signals: [asked.signals, self.signals].concat(),
            approves: false,
        }
    }

    /// All but the plain orders, which are a [`Permission`]'s to read.
    fn of_words(sentences: &[&str]) -> Self {
        let sentences = both_ends(sentences);
        // Whatever else the user says after a review may be a finding.
        let approves = read(Start::Approval, &sentences.join(" ")).is_some();
        let mut release = Self { approves, ..Self::default() };
        for sentence in said_for_now(&sentences) {
            release.ordered.extend(gist::ordered_runs(sentence));
            let reading = read(Start::Moves, sentence).filter(|it| !it.signals("defers"));
            let Some(reading) = reading else { continue };
            let only_refers = reading.signals("refers");
            let signals = assemble::values(&reading.slots, Slot::Signal);
            let signals = signals.filter(|signal| !only_refers || *signal != "tests");
            release.signals.extend(signals.map(Into::into));
            if reading.signals("work") && !only_refers {
                release.paths.extend(paths_in(sentence));
            }
        }
        release
    }

    /// What is left of a hold. Deeds that were held in one breath are lifted one by one.
    pub fn apply(&self, hold: &Hold) -> Option<Hold> {
        let mut checks = hold.checks.clone();
        checks.retain(|check| !self.lifts(check, hold));
        for check in checks.iter_mut().filter(|check| is_boundary(check)) {
            let new: Vec<_> = self.paths.iter().filter(|it| !check.except.contains(it)).collect();
            check.except.extend(new.into_iter().cloned());
        }
        (!checks.is_empty()).then(|| Hold { text: hold.text.clone(), checks })
    }

    fn lifts(&self, check: &Check, hold: &Hold) -> bool {
        let has = |signal: &str| self.signals.iter().any(|it| it == signal);
        if has("new-topic") || (self.approves && hold.awaits_the_user()) {
            true
        } else if is_boundary(check) {
            has("next") || has("anywhere")
        } else if is_on_all(check) {
            has("work") || has("go")
        } else {
            let is_named = |path: &String| match &*check.pattern {
                TESTS => is_test(path),
                _ => overlaps(&Check::new(check.deny, path), check),
            };
            self.ordered.iter().any(|order| overlaps(order, check))
                || (check.deny.protects_files() && self.paths.iter().any(is_named))
                || (check.pattern == TESTS && has("tests"))
        }
    }
}

impl Hold {
    fn awaits_the_user(&self) -> bool {
        gist::awaits(&self.text)
            || read(Start::Holds, &self.text).is_some_and(|it| it.signals("awaits"))
    }

    /// Whether it ends on a condition that only a person could tell has come about.
    pub fn has_an_open_condition(&self) -> bool {
        read(Start::Order, &self.text).is_none()
            && !self.awaits_the_user()
            && self.checks.iter().all(|check| check.unless_passed.is_none())
    }
}
