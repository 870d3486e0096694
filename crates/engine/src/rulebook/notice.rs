use std::fmt;

use anyhow::Result;
use serde::Serialize;
use throughline_base::text::{quotable, quoted};
use throughline_checks::describe;
use throughline_rules::{Change, ChangeKind, Rule, RuleId};
use throughline_store::review::UnseenNotice;

use super::checks::checks_from;
use crate::Project;

const QUOTE_BYTES: usize = 200;

/// One line that tells the user of a change to a rule, with the command that undoes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Notice {
    pub rule: RuleId,
    pub message: String,
    /// Empty where no rule changed, as for a hold.
    pub undo: String,
}

impl Notice {
    pub(crate) fn new(verb: &str, rule: &Rule) -> Self {
        Self {
            rule: rule.id.clone(),
            message: format!("{verb} {}", short_quote(rule)),
            undo: Self::undo_of(&rule.id),
        }
    }

    pub fn without_undo(rule: RuleId, message: String) -> Self {
        Self { rule, message, undo: String::new() }
    }

    /// The command that takes back the last change to a rule.
    pub fn undo_of(rule: &RuleId) -> String {
        format!("throughline rule undo {rule}")
    }

    /// What the user should hear of one batch of changes: each rule that ends, and whatever else
    /// happens to a firm one.
    pub(crate) fn all_of(changes: &[Change]) -> Vec<Self> {
        let notice = |change: &Change| {
            let (verb, rule) = (verb_of(change)?, &change.rule);
            let mut notice = Self::new(verb, rule);
            if verb == "remembered" {
                notice.message += &format!(": {}", checks_in_wording(rule));
            }
            Some(notice)
        };
        changes.iter().filter_map(notice).collect()
    }
}

/// What a change did, if that is news.
pub(super) fn verb_of(change: &Change) -> Option<&'static str> {
    let rule = &change.rule;
    let had_an_end = change.before.as_ref().is_some_and(|before| before.expires.is_some());
    match change.kind {
        ChangeKind::Superseded => Some("replaced"),
        ChangeKind::Retired => Some("retired"),
        ChangeKind::Restored if had_an_end && rule.expires.is_none() => {
            Some("restored, with no end date,")
        }
        ChangeKind::Restored => Some("restored"),
        _ if rule.scope.session.is_some() || rule.firm.is_none() => None,
        _ if change.became_firm() => Some("remembered"),
        ChangeKind::Edited => Some("changed"),
        _ => None,
    }
}

/// What the words of a rule block or ask about.
pub(crate) fn checks_in_wording(rule: &Rule) -> String {
    let mut checks = checks_from(rule, None).1;
    checks.iter_mut().for_each(|check| check.asks |= rule.is_firm_by_model());
    quotable(&describe(&checks))
}

pub(crate) fn short_quote(rule: &Rule) -> String {
    quoted(&rule.text, QUOTE_BYTES)
}

impl fmt::Display for Notice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)?;
        if self.undo.is_empty() { Ok(()) } else { write!(formatter, " (undo: {})", self.undo) }
    }
}

/// The notices that the user has not been shown yet.
#[derive(Clone, Copy)]
pub struct Notices<'a> {
    project: &'a Project,
}

impl<'a> Notices<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project }
    }

    /// Gives them, oldest first, to be shown.
    pub fn take(&self) -> Result<Vec<Notice>> {
        let unseen = self.project.store.take_notices(&self.project.id)?.into_iter();
        Ok(unseen
            .map(|UnseenNotice { rule, message, undo }| Notice { rule, message, undo })
            .collect())
    }

    /// Keeps notices for the next hook, since only a hook's reply is sure to be in the user's sight.
    pub(crate) fn post(&self, notices: &[Notice]) -> Result<()> {
        notices.iter().cloned().try_for_each(|Notice { rule, message, undo }| {
            self.project.store.post_notice(&self.project.id, &UnseenNotice { rule, message, undo })
        })
    }
}
