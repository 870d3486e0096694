//! Cuts a sentence down to the clause that states the rule.

use super::clause::Clause;
use super::cue::Cue::*;
use super::features::features;
use super::grammar::{self, Form};
use super::token::Kind;

/// Only so many joints are tried, which keeps the work linear in the length of the sentence.
const MOST_JOINTS: usize = 6;

/// A clause with the model's log-odds that it states a rule.
#[derive(Clone, Copy)]
pub(super) struct Scored<'a> {
    pub(super) clause: Clause<'a>,
    pub(super) log_odds: f32,
}

impl<'a> Scored<'a> {
    fn new(clause: Clause<'a>) -> Self {
        let clause = tidy(clause);
        Self { clause, log_odds: clause.language.model.log_odds(&features(clause)) }
    }
}

/// `clause` without "also" and "ok" before it, or a comma after it.
pub(super) fn tidy(clause: Clause) -> Clause {
    let clause = clause.after(&[Filler]);
    let is_loose = |kind| matches!(kind, Kind::Mark(',' | ';' | '-' | '–' | '—'));
    let loose = clause.words.iter().rev().take_while(|word| is_loose(word.kind)).count();
    clause.split_at(clause.words.len() - loose).0
}

/// The sentence without the one-off work before or after its rule: "Fix it, and *never use tabs*".
pub(super) fn best_clause(sentence: Clause) -> Scored {
    let whole = Scored::new(sentence);
    let cuts = joints(whole.clause).filter_map(|index| {
        let (before, after) = whole.clause.split_at(index);
        if is_errand(before) && stands_alone(after) {
            Some((after, before))
        } else {
            (is_errand(after) && stands_alone(before)).then_some((before, after))
        }
    });
    cuts.filter(|&(_, dropped)| Scored::new(dropped).log_odds < 0.0)
        .map(|(kept, _)| Scored::new(kept))
        .filter(|part| part.log_odds > 0.0)
        .fold(whole, |best, part| if part.log_odds > best.log_odds { part } else { best })
}

/// The index of each word that could begin a new clause.
fn joints(clause: Clause) -> impl Iterator<Item = usize> {
    let mut depth = 0_usize;
    let pairs = clause.words.windows(2).enumerate().filter(move |(_, pair)| {
        let (word, next) = (&pair[0], &pair[1]);
        match word.kind {
            Kind::Mark('(') => depth += 1,
            Kind::Mark(')') => depth = depth.saturating_sub(1),
            _ => {}
        }
        let after_pause = matches!(word.kind, Kind::Mark(',' | ';' | ':' | '-' | '–' | '—'));
        let after_ending =
            word.cues.has_any(&[JointEnding, OrderEnding]) && !next.is_mark() && !next.continues;
        depth == 0 && (after_pause || after_ending || (next.cues.has(Joint) && !next.continues))
    });
    pairs.map(|(index, _)| index + 1).take(MOST_JOINTS)
}

/// One-off work or a question, with nothing in it that could qualify a rule beside it.
pub(super) fn is_errand(clause: Clause) -> bool {
    let qualifies =
        [Condition, Trigger, Standing, Absolute, OneTurn, Hedge, Speech, Bound, Only, Sequel];
    let is_work = matches!(Form::of(clause), Form::Task | Form::Question)
        || (clause.last_cues().has(TaskVerb) && clause.last_cues().has(JointEnding));
    is_work && !clause.cues().has_any(&qualifies)
}

fn stands_alone(clause: Clause) -> bool {
    let is_generic = clause
        .cues()
        .has_any(&[Standing, Absolute, Trigger, Universal, Convention, We, Topic, Marker]);
    clause.length() >= 3
        && !grammar::leans_back(clause)
        && (is_generic || Form::of(clause) == Form::Ban)
}
