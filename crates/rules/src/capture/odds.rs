//! The log-odds that a clause states a rule: the model's, corrected for what its examples cannot show.
//!
//! Two in five of the examples are rules, and they are picked to be hard. In real sessions nearly
//! every task and request is about the work in hand, so those start lower.

use super::clause::Clause;
use super::cue::Cue::*;
use super::features::features;
use super::form::Form;
use super::lasting;
use super::token::Kind;

/// What "for now" or "yet" adds to the log-odds.
const ONE_TURN: f32 = -1.0;

/// What each sign of a task adds where no word of the clause generalises.
const SIGN_OF_A_TASK: f32 = -1.0;

/// A clause with the log-odds that it states a rule.
#[derive(Clone, Copy)]
pub(super) struct Scored<'a> {
    pub(super) clause: Clause<'a>,
    pub(super) log_odds: f32,
}

impl<'a> Scored<'a> {
    pub(super) fn new(clause: Clause<'a>) -> Self {
        let clause = clause.tidy();
        let form = Form::of(clause);
        let log_odds = if form == Form::Question || clause.length() < 2 {
            f32::NEG_INFINITY
        } else {
            clause.language.model.log_odds(&features(clause)) + prior(clause, form)
        };
        Self { clause, log_odds }
    }
}

fn prior(clause: Clause, form: Form) -> f32 {
    let cues = clause.cues();
    let mut prior = if cues.has(OneTurn) && !cues.has(Standing) { ONE_TURN } else { 0.0 };
    if !lasting::generalises(clause) {
        let is_task = form == Form::Task;
        let asks_for_one = is_task && cues.has(Indefinite) && !cues.has(Universal);
        let signs = [is_task, asks_for_one, cues.has(Request), clause.has(Kind::Link)];
        prior += signs.map(f32::from).iter().sum::<f32>() * SIGN_OF_A_TASK;
    }
    prior
}
