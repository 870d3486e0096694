//! Offering a repeated correction for promotion.

use anyhow::Result;
use throughline_base::text::quoted;
use throughline_rules::{Change, Rule, Status};

use super::{Candidate, Promotions};
use crate::rulebook::{Notice, corrections};

const QUOTE_BYTES: usize = 120;

impl Promotions<'_> {
    /// What the user should hear after a prompt changed these rules: a repeated correction is offered
    /// for promotion, or promoted, and a promoted rule that ended is flagged.
    pub(crate) fn notices(&self, changes: &[Change]) -> Result<Vec<Notice>> {
        let mut notices = Vec::new();
        for Change { rule, before, .. } in changes {
            let (Some(before), None) = (before, rule.file()) else { continue };
            let is_promoted = self.all()?.iter().any(|it| it.rule == rule.id);
            let is_repeated = corrections(rule).count() > corrections(before).count();
            let is_lasting = rule.firm.is_some() && rule.scope.session.is_none();
            if is_promoted && rule.status != Status::Active {
                let news = "is still in an instruction file: run `throughline rule promote --sync`";
                notices.push(Notice { undo: Notice::undo_of(&rule.id), ..notice(rule, news) });
            } else if !is_promoted && is_repeated && is_lasting {
                notices.push(self.offer(rule));
            }
        }
        Ok(notices)
    }

    /// If an automatic promotion fails, the offer leads the user to the reason.
    fn offer(&self, rule: &Rule) -> Notice {
        match self.project.settings.promotion.automatic.then(|| self.promote_now(rule)) {
            Some(Ok(files)) => {
                let command = format!("throughline rule demote {}", rule.id);
                notice(rule, &format!("is now in {files}: `{command}` takes it out"))
            }
            _ => {
                let command = format!("throughline rule promote {}", rule.id);
                notice(rule, &format!("was said before: `{command}` writes it down"))
            }
        }
    }

    /// Gives the names of the files.
    fn promote_now(&self, rule: &Rule) -> Result<String> {
        let rewrite =
            self.plan_promotion(&[Candidate { rule: rule.clone(), wording: None }], None)?;
        self.apply(&rewrite)?;
        let homes = rewrite.files.iter().filter(|file| file.leaves_a_block());
        let names: Vec<_> = homes.map(|file| self.project.checkout.name_of(&file.path)).collect();
        Ok(names.join(" and "))
    }
}

fn notice(rule: &Rule, news: &str) -> Notice {
    Notice::without_undo(rule.id.clone(), format!("{} {news}", quoted(&rule.text, QUOTE_BYTES)))
}
