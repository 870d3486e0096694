//! `rule forget`: erasing a rule from every file of the state folder.

use anyhow::{Context, Result, bail};
use throughline_rules::{Rule, RuleError};

use super::{Editor, Rulebook};
use crate::state::erase_traces;

impl Editor<'_> {
    /// Erases a rule in each wording that it has had, its history and the turns that stated it.
    pub fn forget(&self, rule: &Rule) -> Result<()> {
        if let Some(path) = rule.file() {
            bail!(RuleError::InFile { id: rule.id.clone(), path: path.to_owned() });
        }
        let erasure = self.project.store.forget_rule(&rule.id)?;
        erase_traces(self.project, &erasure)
            .context("the rule is gone, but its words may be left on disk")
    }
}

impl Rulebook<'_> {
    /// The instruction files that have a rule's words, which erasing it leaves as they are.
    pub fn files_saying(&self, rule: &Rule) -> Result<Vec<String>> {
        let rules = self.rules()?;
        let same = rules.iter().filter(|other| other.text == rule.text);
        Ok(same.filter_map(Rule::file).map(str::to_owned).collect())
    }
}
