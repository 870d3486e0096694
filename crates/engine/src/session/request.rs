//! Asking the agent, who has read the conversation, to settle what a prompt left open.

use throughline_rules::{Change, Registry, Relation};

use crate::rulebook::short_quote;

/// How likely a tentative rule must be. This keeps the request to under one prompt in ten.
const WORTH_ASKING: f32 = 0.75;

const HOW: &str =
    "call throughline's remember tool (or run `throughline remember`) with the user's exact words";

/// One line, about the first new rule that is in doubt.
pub(super) fn request_to_settle(registry: &Registry, changes: &[Change]) -> Option<String> {
    let added = changes.iter().filter(|change| change.before.is_none()).map(|change| &change.rule);
    added.filter(|rule| rule.scope.session.is_none()).find_map(|rule| {
        let rival = rule.links.iter().find(|link| link.relation == Relation::ConflictsWith);
        if let Some(old) =
            rival.and_then(|link| registry.get(&link.rule)).filter(|old| old.firm.is_some())
        {
            let (quote, id) = (short_quote(old), &old.id);
            return Some(format!(
                "If this prompt replaces the rule {quote}, {HOW} and replaces={id}."
            ));
        }
        (rule.firm.is_none() && rule.likelihood >= WORTH_ASKING)
            .then(|| format!("If {} is meant to hold beyond this task, {HOW}.", short_quote(rule)))
    })
}
