//! Finds a `remember:` that made no rule, so that the user can be told.

use throughline_base::limits::RULE_CHARS;

use super::assemble;
use super::message::{self, fits_a_rule};
use super::prose::{Role, is_marked, passages};
use crate::Firmness;

/// Why a `remember:` made no rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unheeded {
    #[error("a `remember:` was not saved: a rule has at most {RULE_CHARS} characters")]
    TooLong,
    #[error("a `remember:` was not saved: no rule follows it")]
    Empty,
    #[error("a `remember:` was not saved, as it stands in pasted text: send it on its own")]
    Pasted,
}

/// The first `remember:` of `message` that made no rule. One in code or a quotation asks for none.
pub fn unheeded(message: &str) -> Option<Unheeded> {
    let passages = passages(message);
    let mut marked = Vec::new();
    for (index, passage) in passages.iter().enumerate() {
        if passage.role != Role::Foreign && message[passage.span.clone()].contains([':', '：']) {
            let sentences = passage.sentences(message).into_iter();
            marked.extend(
                sentences.filter(|it| is_marked(&message[it.clone()])).map(|it| (index, it)),
            );
        }
    }
    marked.first()?;
    let rules = assemble::rules(message, &message::lines(message));
    marked.into_iter().find_map(|(index, sentence)| {
        let is_lead = message[sentence.clone()].trim_end_matches('*').ends_with([':', '：']);
        let asked = match passages.get(index + 1) {
            Some(next) if is_lead && next.role != Role::Foreign => next.span.clone(),
            _ if is_lead => return Some(Unheeded::Empty),
            _ => sentence.start..passages[index].span.end,
        };
        let is_saved = rules
            .iter()
            .any(|rule| rule.firm == Some(Firmness::User) && asked.contains(&rule.span.start));
        match is_saved {
            true => None,
            false if fits_a_rule(&message[asked]) => Some(Unheeded::Pasted),
            false => Some(Unheeded::TooLong),
        }
    })
}
