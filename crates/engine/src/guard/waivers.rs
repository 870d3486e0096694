//! Lifting a rule's checks for a while.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow, ensure};
use jiff::Timestamp;
use throughline_base::Hint;
use throughline_rules::{Rule, RuleId};
use throughline_store::follow_ups::Outcome;
use throughline_store::log::{LogEntry, LogKind};

use crate::Project;
use crate::rulebook::{FollowUps, Rulebook, short_quote};

/// The project's waivers.
#[derive(Clone, Copy)]
pub struct Waivers<'a> {
    project: &'a Project,
    rulebook: Rulebook<'a>,
}

impl<'a> Waivers<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, rulebook: Rulebook::new(project) }
    }

    /// Lets through, in this project, what a rule would block. It is still delivered.
    pub fn waive(&self, rule: &Rule, until: Timestamp) -> Result<()> {
        let rule = self.rulebook.governing_rule(rule)?;
        ensure!(until > self.project.now(), "a waiver must end in the future");
        if self.rulebook.checks_of(&rule)?.is_empty() {
            let advice =
                format!("`throughline rule retire {}` stops it from being delivered", rule.id);
            return Err(anyhow!("rule {} blocks nothing", rule.id).hint(advice));
        }
        self.project.store.write(|| {
            FollowUps::new(self.project).note(
                &rule.id,
                Outcome::Waived,
                &self.project.now().to_string(),
                None,
            )?;
            self.log(LogKind::Lifted, "waived", &rule)?;
            self.project.store.set_waiver(&self.project.id, &rule.id, until)
        })
    }

    /// Whether there was a waiver to end.
    pub fn end(&self, rule: &Rule) -> Result<bool> {
        let rule = self.rulebook.governing_rule(rule)?;
        let project = self.project;
        project.store.write(|| {
            let was_waived = project.store.end_waiver(&project.id, &rule.id, project.now())?;
            if was_waived {
                self.log(LogKind::Changed, "ended the waiver of", &rule)?;
            }
            Ok(was_waived)
        })
    }

    fn log(&self, kind: LogKind, verb: &str, rule: &Rule) -> Result<()> {
        let entry =
            LogEntry::new(self.project.now(), kind, format!("{verb} {}", short_quote(rule)));
        self.project.log(&LogEntry { rule: Some(rule.id.clone()), ..entry })
    }

    /// The waivers in force, with their ends.
    pub(crate) fn in_force(&self) -> Result<BTreeMap<RuleId, Timestamp>> {
        self.project.store.waivers(&self.project.id, self.project.now())
    }

    pub(super) fn waived(&self) -> Result<BTreeSet<RuleId>> {
        Ok(self.in_force()?.into_keys().collect())
    }
}
