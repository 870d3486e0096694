use std::fmt;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use throughline_base::text::{clip, quotable};
use throughline_rules::{Change, ChangeKind, Rule, RuleId};

use crate::Engine;

const UNSEEN_FACT: &str = "unseen notices";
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
    pub(super) fn new(verb: &str, rule: &Rule, undo: &str) -> Self {
        Self {
            rule: rule.id.clone(),
            message: format!("{verb} {}", short_quote(rule)),
            undo: format!("throughline rule {undo} {}", rule.id),
        }
    }

    /// What the user should hear of one batch of changes. A guess that moves no firm rule passes in silence.
    pub(super) fn all_of(changes: &[Change]) -> Vec<Self> {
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

pub(super) fn short_quote(rule: &Rule) -> String {
    format!("\"{}\"", clip(&quotable(&rule.text), QUOTE_BYTES))
}

impl fmt::Display for Notice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} (undo: {})", self.message, self.undo)
    }
}

impl Engine {
    /// The changes that an agent made and that the user has not been shown yet.
    pub fn take_notices(&self) -> Result<Vec<Notice>> {
        let unseen = || self.store.fact::<Vec<Notice>>(&self.project.id, UNSEEN_FACT);
        if unseen()?.is_none() {
            return Ok(Vec::new());
        }
        self.store.write(|| {
            let notices = unseen()?.unwrap_or_default();
            self.store.remove_fact(&self.project.id, UNSEEN_FACT)?;
            Ok(notices)
        })
    }

    /// Keeps notices for the next hook, since an agent's tool result is not in the user's sight.
    pub(super) fn post_notices(&self, notices: &[Notice]) -> Result<()> {
        let unseen = [&self.take_notices()?, notices].concat();
        self.store.set_fact(&self.project.id, UNSEEN_FACT, &unseen, self.now())
    }
}
