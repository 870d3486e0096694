//! Lifting a rule's checks for a while.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow, ensure};
use jiff::Timestamp;
use throughline_base::Hint;
use throughline_rules::{Rule, RuleId};
use throughline_store::follow_ups::Outcome;

use crate::Engine;

const FACT: &str = "waivers";

impl Engine {
    /// Lets through, in this project, what a rule would block. It is still delivered.
    pub fn waive(&self, rule: &Rule, until: Timestamp) -> Result<()> {
        let rule = self.governing_rule(rule)?;
        ensure!(until > self.now(), "a waiver must end in the future");
        if self.checks_of(&rule)?.is_empty() {
            let advice =
                format!("`throughline rule retire {}` stops it from being delivered", rule.id);
            return Err(anyhow!("rule {} blocks nothing", rule.id).hint(advice));
        }
        self.store.write(|| {
            let mut waivers = self.waivers()?;
            waivers.insert(rule.id.clone(), until);
            self.note(&rule.id, Outcome::Waived, &self.now().to_string(), None)?;
            self.store.set_fact(&self.project.id, FACT, &waivers, self.now())
        })
    }

    /// Whether there was a waiver to end.
    pub fn end_waiver(&self, rule: &Rule) -> Result<bool> {
        let rule = self.governing_rule(rule)?;
        self.store.write(|| {
            let mut waivers = self.waivers()?;
            let ended = waivers.remove(&rule.id).is_some();
            self.store.set_fact(&self.project.id, FACT, &waivers, self.now())?;
            Ok(ended)
        })
    }

    /// The waivers in force, with their ends.
    pub(super) fn waivers(&self) -> Result<BTreeMap<RuleId, Timestamp>> {
        let mut waivers: BTreeMap<_, Timestamp> =
            self.store.fact(&self.project.id, FACT)?.unwrap_or_default();
        waivers.retain(|_, until| *until > self.now());
        Ok(waivers)
    }

    pub(super) fn waived(&self) -> Result<BTreeSet<RuleId>> {
        Ok(self.waivers()?.into_keys().collect())
    }

    /// The user's own rule, if this is its promoted line, and otherwise the rule itself.
    pub(super) fn governing_rule(&self, rule: &Rule) -> Result<Rule> {
        let registry = self.registry_around(std::slice::from_ref(&rule.id))?;
        Ok(super::rulebook::original_of(rule, &registry).unwrap_or(rule).clone())
    }
}
