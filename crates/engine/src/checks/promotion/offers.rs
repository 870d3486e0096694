//! Offering a repeated correction for promotion.

use anyhow::Result;
use throughline_base::text::{clip, quotable};
use throughline_rules::{Change, Rule, Status};

use crate::Engine;
use crate::checks::follow_up::corrections;
use crate::rules::Notice;

const QUOTE_BYTES: usize = 120;

impl Engine {
    /// What the user should hear after a prompt changed these rules: a repeated correction is offered
    /// for promotion, or promoted, and a promoted rule that ended is flagged.
    pub(crate) fn promotion_notices(&self, changes: &[Change]) -> Result<Vec<Notice>> {
        let mut notices = Vec::new();
        for Change { rule, before, .. } in changes {
            let Some(before) = before.as_ref().filter(|_| rule.file().is_none()) else { continue };
            let (id, is_promoted) =
                (&rule.id, self.promotions()?.iter().any(|it| it.rule == rule.id));
            let quote = clip(&quotable(&rule.text), QUOTE_BYTES).into_owned();
            let is_repeated = corrections(rule).count() > corrections(before).count();
            let (message, undo) = if is_promoted && rule.status != Status::Active {
                (
                    format!(
                        "\"{quote}\" still stands in an instruction file; `throughline rule promote --sync` updates it"
                    ),
                    "undo",
                )
            } else if is_promoted
                || !is_repeated
                || rule.firm.is_none()
                || rule.scope.session.is_some()
            {
                continue;
            } else if let Some(files) = self.promote_automatically(rule) {
                (format!("wrote \"{quote}\" to {files}"), "demote")
            } else {
                (
                    format!(
                        "you have said \"{quote}\" before; `throughline rule promote {id}` writes it to an instruction file"
                    ),
                    "undo",
                )
            };
            notices.push(Notice {
                rule: id.clone(),
                message,
                undo: format!("throughline rule {undo} {id}"),
            });
        }
        Ok(notices)
    }

    /// The files written. If that cannot be done, the offer leads the user to the reason.
    fn promote_automatically(&self, rule: &Rule) -> Option<String> {
        let rewrite =
            self.settings.promotion.automatic.then(|| self.plan_promotion(rule, None))?.ok()?;
        self.apply_rewrite(&rewrite).ok()?;
        Some(
            rewrite
                .files
                .iter()
                .map(|file| self.name_of(&file.path))
                .collect::<Vec<_>>()
                .join(" and "),
        )
    }
}
