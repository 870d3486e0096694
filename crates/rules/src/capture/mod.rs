//! Takes the clauses that state rules out of what a person typed.
//!
//! A message is read as lines of prose (`prose`, `message`). Each sentence is tagged from its
//! language's word list (`clause`), cut down (`trim`), read by a grammar (`form`, `lasting`),
//! rated in its setting with a linear model's help (`rating`), and joined to the sentences that it
//! needs (`assemble`).

mod assemble;
mod clause;
mod features;
mod form;
mod grammar;
mod lasting;
mod machine;
mod message;
mod model;
mod prose;
mod rating;
pub mod training;
mod trim;
mod unheeded;
pub(crate) mod written;

use throughline_base::text::squeeze;

use crate::Firmness;
pub use unheeded::{Unheeded, unheeded};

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

/// A message that has been split into sentences and tagged.
pub struct Message<'a> {
    text: &'a str,
    lines: Vec<message::Line>,
}

impl<'a> Message<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, lines: message::lines(text) }
    }

    /// The rules that it states, in order.
    pub fn statements(&self) -> Vec<Statement<'a>> {
        let rules = assemble::rules(self.text, &self.lines).into_iter();
        rules
            .map(|rule| Statement {
                text: &self.text[rule.span],
                likelihood: rule.likelihood,
                firm: rule.firm,
            })
            .collect()
    }

    /// The writer's own sentences, without code, logs, quotations, text that is only handed over,
    /// or anything too long for a rule.
    pub fn sentences(&self) -> Vec<&'a str> {
        let sentences = self.lines.iter().flat_map(|line| &line.sentences);
        sentences
            .filter(|sentence| !grammar::reports_speech(sentence.clause()))
            .map(|sentence| &self.text[sentence.span.clone()])
            .collect()
    }
}

/// See [`Message::statements`].
pub fn statements(message: &str) -> Vec<Statement<'_>> {
    Message::new(message).statements()
}

/// See [`Message::sentences`].
pub fn sentences(message: &str) -> Vec<&str> {
    Message::new(message).sentences()
}

/// Whether `message` makes a firm rule of `rule`, which an earlier release took from it and may
/// have cut differently.
pub fn is_still_firm(message: &str, rule: &str) -> bool {
    let rule = squeeze(rule);
    statements(message).iter().filter(|statement| statement.firm.is_some()).any(|statement| {
        let text = squeeze(statement.text);
        text.contains(&rule) || rule.contains(&text)
    })
}
