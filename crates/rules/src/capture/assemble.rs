//! Joins sentences that need each other, so that every statement stands alone.

use super::clause::Tagged;
use super::message::{Line, Setting, fits_a_rule};
use super::prose::Role;
use super::rating::{Bond, Rater, Rating};
use crate::Firmness;

/// The rules among `lines`, in order and without overlap.
pub(super) fn rules(message: &str, lines: &[Line]) -> Vec<Rating> {
    let rater = Rater::new(message, lines);
    let mut rules = Vec::new();
    for group in lines.chunk_by(|_, next| next.setting == Setting::Governed) {
        let [line, items @ ..] = group else { continue };
        let mut ratings: Vec<_> = line
            .sentences
            .iter()
            .filter_map(|sentence| rater.rating(sentence.clause(), line.setting))
            .collect();
        let lead = if items.is_empty() { None } else { ratings.pop() };
        ratings.retain(|rating| line.role != Role::Heading && rating.bond != Bond::Introduces);
        join(ratings, &mut rules);
        rules.extend(lead.and_then(|lead| with_items(message, &rater, &lead, items, line.setting)));
    }
    rules.retain(|rule| rule.is_rule && fits_a_rule(&message[rule.span.clone()]));
    rules
}

/// A line such as "Never:" and the items under it, as one rule.
fn with_items(
    message: &str,
    rater: &Rater,
    lead: &Rating,
    items: &[Line],
    setting: Setting,
) -> Option<Rating> {
    let end = items.last()?.sentences.last()?.span.end;
    let first = items.first()?.sentences.first()?;
    let whole = lead.span.start..end;
    if !fits_a_rule(&message[whole.clone()]) {
        return None;
    }
    let opening =
        rater.rating(Tagged::new(message, lead.span.start..first.span.end).clause(), setting)?;
    Some(Rating { span: whole, ..opening })
}

fn join(ratings: Vec<Rating>, rules: &mut Vec<Rating>) {
    let mut current: Option<Rating> = None;
    for next in ratings {
        match &mut current {
            Some(open) if belongs(open, &next) => {
                open.span.end = next.span.end;
                open.likelihood = open.likelihood.max(next.likelihood);
                open.is_rule |= next.is_rule;
                open.firm = open.firm.or(next.firm);
            }
            _ => rules.extend(current.replace(next)),
        }
    }
    rules.extend(current);
}

fn belongs(open: &Rating, next: &Rating) -> bool {
    let is_remembered = |rating: &Rating| rating.firm == Some(Firmness::User);
    match next.bond {
        Bond::Errand | Bond::Introduces => false,
        Bond::Qualifies => open.is_rule || (next.is_rule && open.bond != Bond::Errand),
        Bond::LeansBack => next.is_rule || is_remembered(open),
        Bond::Free => is_remembered(open) && !is_remembered(next) && !next.is_rule,
    }
}
