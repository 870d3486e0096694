//! What stands against a call: a rule, or a hold.

use throughline_base::Digest;
use throughline_checks::{Breach, Check};
use throughline_rules::{Rule, RuleId};

use super::violation::Violation;

pub(super) struct Objection {
    pub(super) ground: Ground,
    pub(super) check: Check,
    pub(super) breach: Breach,
}

pub(super) enum Ground {
    Rule(Box<Rule>),
    /// The user's sentence.
    Hold(String),
}

impl From<Violation> for Objection {
    fn from(Violation { rule, check, breach }: Violation) -> Self {
        Self { ground: Ground::Rule(Box::new(rule)), check, breach }
    }
}

impl Objection {
    pub(super) fn rule(&self) -> Option<&Rule> {
        match &self.ground {
            Ground::Rule(rule) => Some(rule),
            Ground::Hold(_) => None,
        }
    }

    /// A hold has an id for as long as it has the same words.
    pub(super) fn id(&self) -> RuleId {
        match &self.ground {
            Ground::Rule(rule) => rule.id.clone(),
            Ground::Hold(text) => RuleId::derive(["hold", text]),
        }
    }

    pub(super) fn words(&self) -> &str {
        match &self.ground {
            Ground::Rule(rule) => &rule.text,
            Ground::Hold(text) => text,
        }
    }

    /// Tells this call from any other that breaks the same check.
    pub(super) fn call(&self) -> i64 {
        let Breach { path, excerpt, .. } = &self.breach;
        // The top of the worktree has an empty path, and what lies outside it has none.
        Digest::of([path.as_deref().unwrap_or("/"), excerpt.as_deref().unwrap_or_default()])
            .number()
    }
}
