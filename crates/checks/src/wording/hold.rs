//! Holds: limits such as "don't commit yet", which last until the user lifts them or moves on.

use serde::{Deserialize, Serialize};
use throughline_language::grammar::{Slot, Start};

use super::assemble::{IT, only_path, paths_in};
use super::stance::Stance;
use super::{assemble, gist, plain, read};
use crate::{Check, Deny};

/// Every prompt is read for holds, so a long one is read only at its two ends.
const SENTENCES_AT_EACH_END: usize = 12;
/// Stands for the files that the prompt names, as in "fix a.go, and touch nothing else".
pub(super) const NAMED: &str = "<named>";

/// A sentence of the user's, and what it holds back in that conversation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hold {
    pub text: String,
    /// They all ask.
    pub checks: Vec<Check>,
}

impl Hold {
    /// The holds that a prompt sets.
    pub fn read(sentences: &[&str]) -> Vec<Self> {
        let sentences = both_ends(sentences);
        let mut holds: Vec<Self> = Vec::new();
        for (at, sentence) in sentences.iter().enumerate().filter(|(_, it)| gist::may_hold(it)) {
            let mut checks = Vec::new();
            for check in held_by(&sentences, at) {
                let Some(check) = with_paths(check, sentence, &sentences) else { continue };
                let mut known = holds.iter().flat_map(|hold| &hold.checks).chain(&checks);
                if check.deny != Deny::Output && !known.any(|it| includes(it, &check)) {
                    checks.retain(|it| !includes(&check, it));
                    checks.push(Check { asks: true, ..check });
                }
            }
            if !checks.is_empty() {
                holds.push(Self { text: sentence.clone(), checks });
            }
        }
        // What a later sentence keeps the agent to is open under an earlier one too.
        let mut boundaries = Vec::from_iter(
            holds.iter_mut().flat_map(|hold| &mut hold.checks).filter(|it| is_boundary(it)),
        );
        for at in 1..boundaries.len() {
            let later = boundaries[at].except.clone();
            boundaries[..at].iter_mut().for_each(|it| it.except.extend_from_slice(&later));
        }
        holds
    }
}

/// What one sentence of a prompt holds back.
fn held_by(all: &[String], at: usize) -> Vec<Check> {
    let sentence = &all[at];
    let slots = read(Start::Holds, sentence).map(|reading| reading.slots).unwrap_or_default();
    // "Just explain" limits nothing in a prompt that also orders work.
    let is_void = |clause: &[(Slot, _)]| {
        assemble::values(clause, Slot::Signal).any(|it| it == "implied")
            && all.iter().any(|it| orders_work(it))
    };
    let clauses = slots.split(|(slot, _)| *slot == Slot::Clause).filter(|clause| !is_void(clause));
    let mut checks: Vec<Check> = clauses.flat_map(assemble::deeds).collect();
    // The gist would widen a hold that has limits.
    let has_limits =
        |it: &Check| it.unless_passed.is_some() || is_boundary(it) || !it.within.is_empty();
    if !checks.iter().any(has_limits) {
        let gist = gist::of_hold(all[..at].last().map_or("", |it| it), sentence);
        // The gist knows better what "it" is, and which files are left open.
        let is_bounded = gist.iter().any(is_boundary);
        checks.retain(|it| gist.is_empty() || !(it.pattern == IT || (is_bounded && is_on_all(it))));
        gist::add(&mut checks, gist);
    }
    checks.extend(gist::of_secrets(&checks, sentence));
    // A command that the prompt goes on to order was only told of.
    if checks.iter().any(|check| check.deny == Deny::Command) {
        let ordered: Vec<Check> = all[at..].iter().flat_map(|it| gist::ordered(it)).collect();
        let is_ordered = |check: &Check| ordered.iter().any(|it| it.pattern == check.pattern);
        checks.retain(|check| check.deny != Deny::Command || !is_ordered(check));
    }
    checks
}

pub(super) fn both_ends(sentences: &[&str]) -> Vec<String> {
    let (start, rest) = sentences.split_at(sentences.len().min(SENTENCES_AT_EACH_END));
    let end = &rest[rest.len().saturating_sub(SENTENCES_AT_EACH_END)..];
    start.iter().chain(end).map(|sentence| plain(sentence)).collect()
}

fn includes(wide: &Check, narrow: &Check) -> bool {
    (wide.deny, &wide.pattern, &wide.within) == (narrow.deny, &narrow.pattern, &narrow.within)
        && wide.except.iter().all(|it| narrow.except.contains(it))
}

/// Fills in the paths for which a sentence relies on the rest of its prompt.
fn with_paths(mut check: Check, sentence: &str, all: &[String]) -> Option<Check> {
    if check.pattern == IT {
        check.pattern = match check.deny {
            Deny::Command => only_path(all.iter().map(String::as_str))?,
            _ if all.iter().any(|it| orders_work(it)) => return None,
            _ => only_path(all.iter().map(String::as_str)).unwrap_or("*".to_owned()),
        };
    } else if check.deny == Deny::Create && check.pattern == "*" && check.within.is_empty() {
        check.except.extend(all.iter().flat_map(|it| paths_in(it)));
    } else if check.except.iter().any(|it| it == NAMED) {
        check.except = all.iter().flat_map(|it| paths_in(it)).collect();
        check.except.first()?;
    } else if is_boundary(&check) {
        // The list of files may go on in words that the grammar passed over.
        let rest = sentence.split_once(&*check.except[0]).map_or("", |(_, rest)| rest);
        let stance = Stance::of(rest);
        let listed = paths_in(rest).filter(|path| stance.mentions(&Check::new(Deny::Read, path)));
        let new: Vec<String> = listed.filter(|path| !check.except.contains(path)).collect();
        check.except.extend(new);
    }
    Some(check)
}

fn orders_work(sentence: &str) -> bool {
    read(Start::Moves, sentence).is_some_and(|reading| reading.signals("work"))
}

pub(super) fn is_on_all(check: &Check) -> bool {
    check.deny == Deny::Write && check.pattern == "*"
}

/// Whether it keeps the agent to certain files, as opposed to keeping it from all code.
pub(super) fn is_boundary(check: &Check) -> bool {
    is_on_all(check) && check.except.iter().any(|it| !it.starts_with("*."))
}
