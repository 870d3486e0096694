//! Reading again, after an upgrade or an import, the rules that format 1's grammar made.

use anyhow::Result;
use throughline_base::text::counted;
use throughline_rules::{Change, ChangeKind, Rule};
use throughline_store::checks::CheckSource;
use throughline_store::rules::StoredRule;

use super::{Notice, Notices, Rulebook};

/// As many as a hook has time for.
const AT_ONCE: u32 = 250;

impl Rulebook<'_> {
    /// Takes the next step, if any is left, and tells the user of the rules that became tentative.
    pub(crate) fn reread_rules(&self) -> Result<()> {
        let project = self.project;
        if !project.store.has_rules_to_reread(&project.id)? {
            return Ok(());
        }
        project.store.write(|| {
            let mut demoted = Vec::new();
            for stored in project.store.rules_to_reread(&project.id, AT_ONCE)? {
                let rule = self.reread(&stored)?;
                if rule.firm == stored.rule.firm {
                    project.store.save_rule(project.view(), rule)?;
                    continue;
                }
                demoted.push(rule.id.clone());
                let before = Some(stored.rule.as_reread());
                self.commit_unlogged(
                    &[Change { rule, kind: ChangeKind::Edited, before }],
                    project.now(),
                )?;
            }
            let Some(first) = demoted.first() else { return Ok(()) };
            let message = format!(
                "this release is stricter about what a rule is, and made {} tentative; \
                 confirm what you meant in `throughline review`",
                counted(demoted.len(), "earlier rule")
            );
            Notices::new(project).post(&[Notice::without_undo(first.clone(), message)])
        })
    }

    fn reread(&self, StoredRule { number, rule }: &StoredRule) -> Result<Rule> {
        let project = self.project;
        // To set a rule's checks by hand is to vouch for it.
        if project.store.check_source(*number)? == Some(CheckSource::Hand) {
            return Ok(rule.as_reread());
        }
        let turn = rule.sources.first().map(|source| project.store.turn_text(&project.id, source));
        Ok(rule.reread(turn.transpose()?.flatten().as_deref()))
    }
}
