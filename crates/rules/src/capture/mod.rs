//! Takes the clauses that state rules out of what a person typed.
//!
//! A message is read as lines of prose (`prose`, `message`). Each sentence is tagged from its
//! language's word list (`clause`), cut down (`trim`, `run_on`), scored by a grammar (`form`,
//! `lasting`) and a linear model (`odds`), judged in its setting (`judge`), and joined to the
//! sentences that it needs (`assemble`).

mod assemble;
mod clause;
mod cue;
mod features;
mod form;
mod grammar;
mod judge;
mod language;
mod lasting;
mod machine;
mod message;
mod model;
mod odds;
mod prose;
mod run_on;
mod token;
pub mod training;
mod trim;
pub(crate) mod written;

use crate::Firmness;
use clause::Tagged;

/// A rule as it was worded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Statement<'a> {
    /// A span of the message: a clause, or several sentences where one needs another.
    pub text: &'a str,
    /// How likely it is, from 0 to 1, that the writer meant it to outlast the task in hand.
    pub likelihood: f32,
    /// [`Firmness::Wording`], [`Firmness::User`] after `remember:`, or `None` if it is tentative.
    pub firm: Option<Firmness>,
}

/// The rules that `message` states, in order.
pub fn statements(message: &str) -> Vec<Statement<'_>> {
    let lines: Vec<_> = message::lines(message).collect();
    let rules = assemble::rules(message, &lines).into_iter();
    rules
        .map(|rule| Statement {
            text: &message[rule.span],
            likelihood: rule.likelihood,
            firm: rule.firm,
        })
        .collect()
}

/// The writer's own sentences, without code, logs, quotations or anything too long for a rule.
pub fn sentences(message: &str) -> Vec<&str> {
    message::lines(message)
        .flat_map(|line| line.sentences)
        .filter(|span| !grammar::reports_speech(Tagged::new(message, span.clone()).clause()))
        .map(|span| &message[span])
        .collect()
}
