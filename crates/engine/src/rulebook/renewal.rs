//! Compiling stored checks again after an upgrade, which may read a rule's wording better.

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use throughline_checks::WORDING_VERSION;

use super::Rulebook;
use crate::project::ProjectId;

const FACT: &str = "checks compiled";
/// As many as a hook has time for.
const AT_ONCE: u32 = 250;

#[derive(Serialize, Deserialize)]
struct Progress {
    version: u32,
    /// The last rule that was done, while others remain.
    after: Option<i64>,
}

impl Rulebook<'_> {
    /// Takes the next step, if any is left. The rules of instruction files are read anew instead.
    pub(crate) fn renew_checks(&self) -> Result<()> {
        match self.project.store.fact(&ProjectId::ALL, FACT)? {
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
            self.project.store.set_fact(&ProjectId::ALL, FACT, &progress, Timestamp::UNIX_EPOCH)
        })
    }
}
