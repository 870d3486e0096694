//! Compiling stored checks again after an upgrade, which may read a rule's wording better.

use anyhow::Result;
use throughline_checks::WORDING_VERSION;
use throughline_store::upkeep::{Derived, Progress};

use super::Rulebook;

/// As many as a hook has time for.
const AT_ONCE: u32 = 250;

impl Rulebook<'_> {
    /// Takes the next step, if any is left. The rules of instruction files are read anew instead.
    pub(crate) fn renew_checks(&self) -> Result<()> {
        self.reread_rules()?;
        match self.project.store.progress(Derived::Checks)? {
            Some(Progress { version: WORDING_VERSION, after: None }) => Ok(()),
            Some(Progress { version: WORDING_VERSION, after: Some(rule) }) => {
                self.renew(rule, AT_ONCE)
            }
            _ => self.renew(0, AT_ONCE),
        }
    }

    pub(crate) fn renew_all_checks(&self) -> Result<()> {
        self.renew(0, u32::MAX)
    }

    fn renew(&self, after: i64, most: u32) -> Result<()> {
        self.project.store.write(|| {
            let rules = self.project.store.stated_rules_after(after, most)?;
            rules.iter().try_for_each(|stored| self.rule_saved(stored, None))?;
            let after = rules.get(most as usize - 1).map(|stored| stored.number);
            let progress = Progress { version: WORDING_VERSION, after };
            self.project.store.set_progress(Derived::Checks, progress)
        })
    }
}
