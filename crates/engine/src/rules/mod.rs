//! Learning, changing and recalling rules.

mod bulk_review;
mod chat_log;
mod conversation;
mod files;
mod forget;
mod learn;
mod manage;
mod material;
mod memory;
mod notice;
mod proposal;
mod quotation;
mod recall;
mod request;
mod retention;
mod review;
mod summary;

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use throughline_base::text;
use throughline_rules::{Change, Place, Registry, Rule, RuleId, Unloaded};
use throughline_store::rules::{Lookup, StoredRule, View};

use crate::Engine;
pub use bulk_review::{Batch, Reviewed};
pub use conversation::{Answer, Conversation, Prompt};
pub use learn::Learned;
pub use manage::{Applied, Draft};
pub use material::Material;
pub(crate) use memory::{FAR_BACK_TOKENS, SEEN_PATHS};
pub use notice::Notice;
pub use proposal::{Doubt, Proposal, Suggestion, Verdict};
pub use recall::{Query, Recalled};
pub use review::Question;
pub use summary::RuleSummary;

/// Passed as a function, because loading the zone is slow and few turns name a date.
pub(crate) const LOCAL_ZONE: throughline_rules::Zone<'static> = &TimeZone::system;

impl Engine {
    /// Every rule that this worktree sees, whatever its status, oldest first.
    pub fn rules(&self) -> Result<Vec<Rule>> {
        self.follow_instruction_files(&[])?;
        self.stored_rules()
    }

    /// The same, without looking at the instruction files first.
    pub(crate) fn stored_rules(&self) -> Result<Vec<Rule>> {
        Ok(unnumbered(self.store.rules(self.view())?))
    }

    /// All rules, with the graph between them.
    pub fn registry(&self) -> Result<Registry> {
        Ok(Registry::new(self.rules()?))
    }

    /// These rules and their neighbours in the graph.
    pub(crate) fn registry_around(&self, ids: &[RuleId]) -> Result<Registry> {
        let lookup = Lookup { keys: &[], place: &self.place(), ids, best: None };
        Ok(self.working_set(&lookup)?.0)
    }

    /// The rules that a lookup can concern, and what that leaves out.
    fn working_set(&self, lookup: &Lookup) -> Result<(Registry, Unloaded)> {
        let (rules, unloaded) = self.store.working_set(self.view(), lookup)?;
        Ok((Registry::new(unnumbered(rules)), unloaded))
    }

    pub(crate) fn view(&self) -> View<'_> {
        View { project: &self.project.id, worktree: &self.checkout.worktree }
    }

    /// Here and now.
    pub(crate) fn place(&self) -> Place {
        Place { branch: self.checkout.branch.clone(), ..Place::at(self.now()) }
    }

    /// The form in which text may be stored.
    pub(crate) fn clean(&self, text: &str) -> String {
        self.redactor.redact(&text::normalize(text)).into_owned()
    }

    /// Stores what one turn or command changed, so that it can be undone as a whole.
    fn commit(&self, changes: &[Change], at: Timestamp) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        self.store.write(|| {
            self.store.refresh_index()?;
            changes.iter().try_for_each(|change| self.save_rule(change.rule.clone(), None))?;
            self.store.record_changes(&self.project.id, at, changes)
        })
    }

    /// Stores rules that another machine has verified, as they are.
    pub(crate) fn adopt_rules(&self, rules: Vec<Rule>) -> Result<()> {
        self.store.write(|| rules.into_iter().try_for_each(|rule| self.save_rule(rule, None)))
    }

    fn save_rule(&self, rule: Rule, pin: Option<&str>) -> Result<()> {
        self.rule_saved(&self.store.save_rule(self.view(), rule)?, pin)
    }
}

fn unnumbered(stored: Vec<StoredRule>) -> Vec<Rule> {
    stored.into_iter().map(|stored| stored.rule).collect()
}
