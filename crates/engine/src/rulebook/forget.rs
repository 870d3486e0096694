//! `rule forget`: erasing a rule from every file of the state folder.

use std::path::Path;

use anyhow::{Context, Result, bail};
use throughline_base::files;
use throughline_rules::{Rule, RuleError};
use throughline_store::Erasure;

use super::editor::Editor;
use crate::state::state_files;

impl Editor<'_> {
    /// Erases a rule in each wording that it has had, its history and the turns that stated it.
    pub fn forget(&self, rule: &Rule) -> Result<()> {
        if let Some(path) = rule.file() {
            bail!(RuleError::InFile { id: rule.id.clone(), path: path.to_owned() });
        }
        let history = self.rulebook.history(rule)?;
        let earlier = history.iter().filter_map(|event| event.before.as_ref());
        let erasure = Erasure::of(earlier.chain([rule]).map(|rule| rule.text.as_str()));
        self.project.store.write(|| {
            for mut stored in self.project.store.rules(self.project.view())? {
                if stored.rule.id == rule.id {
                    self.project.store.remove_rules(&[stored.number])?;
                } else if stored.rule.links.iter().any(|link| link.rule == rule.id) {
                    stored.rule.links.retain(|link| link.rule != rule.id);
                    self.rulebook.save(stored.rule, None)?;
                }
            }
            self.project.store.remove_follow_ups(&rule.id)?;
            self.project.store.remove_events_of(&self.project.id, rule)?;
            self.project.store.erase_copies(&erasure)?;
            self.project.store.remove_turns(&rule.sources)
        })?;
        self.erase_traces(&erasure).context("the rule is gone, but its words may be left on disk")
    }

    fn erase_traces(&self, erasure: &Erasure) -> Result<()> {
        // A store in memory has nothing to do with the user's files.
        let Some(store) = self.project.store.path() else { return Ok(()) };
        self.project.store.scrub()?;
        let mut others =
            state_files(&self.project.environment).into_iter().filter(|path| path != store);
        others.try_for_each(|path| erase_from(&path, erasure))
    }
}

fn erase_from(path: &Path, erasure: &Erasure) -> Result<()> {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("db" | "backup") => erasure.apply_to_database(path),
        Some("log" | "old") => {
            let log = String::from_utf8_lossy(&fs_err::read(path)?).into_owned();
            files::write_atomic(path, erasure.apply_to_text(&log))
        }
        _ => Ok(()),
    }
}
