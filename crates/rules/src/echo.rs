//! Finding rules that have ended in text that was written elsewhere, such as a host's own notes.

use crate::reading::{Claim, Reading, Stance, Term, are_apart};
use crate::{Registry, Rule, Status};

/// The share of a rule's telling words from which a line says the same.
const SAME: f32 = 0.6;

/// A line that still asks for what an ended rule did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Echo<'a> {
    /// Counted from 1.
    pub line: usize,
    pub ended: &'a Rule,
    /// The rule that holds in its place, unless it was only withdrawn.
    pub successor: Option<&'a Rule>,
}

/// A firm rule that was replaced or withdrawn.
struct Ended<'a> {
    rule: &'a Rule,
    successor: Option<&'a Rule>,
    old: Reading,
    new: Reading,
}

impl Registry {
    /// The lines of `text` that take the side of a rule which the user has replaced or withdrawn.
    pub fn echoes(&self, text: &str) -> Vec<Echo<'_>> {
        let ended: Vec<_> = self.rules().iter().rev().filter_map(|rule| self.ended(rule)).collect();
        if ended.is_empty() {
            return Vec::new();
        }
        let echo = |(line, text): (usize, &str)| {
            let reading = Reading::of(text, "");
            let Ended { rule, successor, .. } =
                ended.iter().find(|it| it.is_echoed_by(&reading))?;
            Some(Echo { line, ended: rule, successor: *successor })
        };
        (1..).zip(text.lines()).filter_map(echo).collect()
    }

    fn ended<'a>(&'a self, rule: &'a Rule) -> Option<Ended<'a>> {
        let has_ended = matches!(rule.status, Status::Superseded | Status::Retired);
        if !has_ended || rule.dismissed || rule.firm.is_none() {
            return None;
        }
        let later = self.lineage(&rule.id)?.later;
        let successor = later.into_iter().rfind(|later| later.status == Status::Active);
        let new = successor.map(|it| Reading::of(&it.text, "")).unwrap_or_default();
        Some(Ended { rule, successor, old: Reading::of(&rule.text, ""), new })
    }
}

impl Ended<'_> {
    fn is_echoed_by(&self, line: &Reading) -> bool {
        let Self { old, new, .. } = self;
        let given_up: Vec<_> = old.main_terms().filter(|term| !agrees(new, term)).collect();
        let knows_of_the_change = given_up.iter().any(|term| disagrees(line, term))
            || new.wanted().any(|claim| !old.sets(claim.value) && picks(line, claim))
            || (line.releases() && !old.releases());
        if knows_of_the_change || are_apart(line.subjects, old.subjects) {
            return false;
        }
        let mut dropped = old.wanted().filter(|claim| !new.sets(claim.value)).peekable();
        if dropped.peek().is_some() {
            // Whatever else it says, a line that picks the same tool says the old thing. A number
            // must also be about the same.
            let is_on_topic = old.main_terms().any(|term| agrees(line, term));
            return dropped
                .any(|claim| picks(line, claim) && (claim.is_a_standard() || is_on_topic));
        }
        share(line, &given_up) >= SAME && share(line, &Vec::from_iter(old.main_terms())) >= SAME
    }
}

fn is_wanted(term: &Term) -> bool {
    term.stance == Stance::Wanted
}

/// Also where the value is only a word in a command.
fn picks(reading: &Reading, claim: &Claim) -> bool {
    reading.sets(claim.value) || reading.term(claim.value).is_some_and(is_wanted)
}

fn agrees(reading: &Reading, term: &Term) -> bool {
    reading.term(term.id).is_some_and(|found| is_wanted(found) == is_wanted(term))
}

fn disagrees(reading: &Reading, term: &Term) -> bool {
    reading.term(term.id).is_some_and(|found| is_wanted(found) != is_wanted(term))
}

/// How much of the weight of `terms` a reading agrees with.
fn share(reading: &Reading, terms: &[&Term]) -> f32 {
    let agreed = terms.iter().filter(|term| agrees(reading, term)).map(|term| term.weight);
    let total: f32 = terms.iter().map(|term| term.weight).sum();
    if total > 0.0 { agreed.sum::<f32>() / total } else { 0.0 }
}
