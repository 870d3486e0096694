use serde::{Deserialize, Serialize};

use crate::Rule;

/// What one operation did to one rule. Saving `rule` keeps it, and saving `before` undoes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub rule: Rule,
    pub kind: ChangeKind,
    pub before: Option<Rule>,
}

impl Change {
    pub fn became_firm(&self) -> bool {
        self.rule.firm.is_some() && self.before.as_ref().is_none_or(|before| before.firm.is_none())
    }
}

/// Where one operation does several of these to a rule, the change has the last of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    /// Its edges in the rule graph changed.
    Linked,
    Restated,
    Edited,
    Confirmed,
    Restored,
    Superseded,
    Retired,
    Added,
}
