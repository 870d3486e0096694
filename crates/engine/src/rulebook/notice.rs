use std::fmt;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use throughline_base::text::{clip, quotable};
use throughline_rules::{Change, ChangeKind, Rule, RuleId};

use crate::Project;

const UNSEEN_FACT: &str = "unseen notices";
/// Where no hook ever runs, nothing takes them.
const MOST_UNSEEN: usize = 100;
const QUOTE_BYTES: usize = 200;

/// One line that tells the user of a change to a firm rule, with the command that undoes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notice {
    pub rule: RuleId,
    pub message: String,
    pub undo: String,
}

impl Notice {
    /// `undo` is the subcommand of `rule` that takes the change back.
    pub(crate) fn new(verb: &str, rule: &Rule, undo: &str) -> Self {
        Self {
            rule: rule.id.clone(),
            message: format!("{verb} {}", short_quote(rule)),
            undo: format!("throughline rule {undo} {}", rule.id),
        }
    }

    /// What the user should hear of one batch of changes. A guess that moves no firm rule passes in silence.
    pub(crate) fn all_of(changes: &[Change]) -> Vec<Self> {
        let notice = |change: &Change| {
            let rule = &change.rule;
            let verb = match change.kind {
                _ if rule.scope.session.is_some() => return None,
                _ if change.became_firm() => "remembered",
                _ if rule.firm.is_none() => return None,
                ChangeKind::Superseded => "replaced",
                ChangeKind::Retired => "retired",
                ChangeKind::Restored => "restored",
                ChangeKind::Edited => "changed",
                _ => return None,
            };
            // `undo` would also take back the other rules of the same turn.
            let stands_alone = change.before.is_none() && rule.links.is_empty();
            Some(Self::new(verb, rule, if stands_alone { "retire" } else { "undo" }))
        };
        changes.iter().filter_map(notice).collect()
    }
}

pub(crate) fn short_quote(rule: &Rule) -> String {
    format!("\"{}\"", clip(&quotable(&rule.text), QUOTE_BYTES))
}

impl fmt::Display for Notice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} (undo: {})", self.message, self.undo)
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
        let unseen = || self.project.store.fact::<Vec<Notice>>(&self.project.id, UNSEEN_FACT);
        if unseen()?.is_none() {
            return Ok(Vec::new());
        }
        self.project.store.write(|| {
            let notices = unseen()?.unwrap_or_default();
            self.project.store.remove_fact(&self.project.id, UNSEEN_FACT)?;
            Ok(notices)
        })
    }

    /// Keeps notices for the next hook, since only a hook's reply is sure to be in the user's sight.
    pub(crate) fn post(&self, notices: &[Notice]) -> Result<()> {
        if notices.is_empty() {
            return Ok(());
        }
        let mut unseen = [&self.take()?, notices].concat();
        unseen.drain(..unseen.len().saturating_sub(MOST_UNSEEN));
        self.project.store.set_fact(&self.project.id, UNSEEN_FACT, &unseen, self.project.now())
    }
}
