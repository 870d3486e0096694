//! Keeping each rule's checks in step with the rule.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use throughline_checks::{Check, Limit, compile};
use throughline_rules::{Rule, RuleError, RuleId, Status};
use throughline_store::checks::CheckSource;
use throughline_store::rules::StoredRule;

use super::promotion::pinned_checks;
use crate::Engine;

/// How the user wants a rule to be checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CheckChoice {
    /// As far as its wording allows.
    Wording,
    /// By these checks, whatever its wording. With none, it is advice.
    Hand(Vec<Check>),
}

impl Engine {
    /// Every rule that is saved passes through here. `comment` trails its line in an instruction file.
    pub(crate) fn rule_saved(&self, stored: &StoredRule, comment: Option<&str>) -> Result<()> {
        if self.store.check_source(stored.number)? == Some(CheckSource::Hand) {
            return Ok(());
        }
        let (source, checks) = checks_from(&stored.rule, comment);
        self.store.set_checks(stored.number, source, &checks)
    }

    /// Sets a rule's checks by hand, which makes it firm, or hands them back to its wording.
    pub fn choose_checks(&self, rule: &Rule, choice: CheckChoice) -> Result<()> {
        if let Some(path) = rule.file() {
            bail!(RuleError::InFile { id: rule.id.clone(), path: path.to_owned() });
        }
        self.store.write(|| {
            if rule.firm.is_none()
                && matches!(&choice, CheckChoice::Hand(checks) if !checks.is_empty())
            {
                self.confirm_rule(&rule.id)?;
            }
            let Some(stored) = self.store.rule(self.view(), &rule.id)? else {
                bail!("rule {} was just removed", rule.id)
            };
            let (source, checks) = match choice {
                CheckChoice::Wording => checks_from(&stored.rule, None),
                CheckChoice::Hand(checks) => (CheckSource::Hand, checks),
            };
            let checks: Vec<Check> = checks.into_iter().map(|check| self.cleaned(check)).collect();
            self.store.set_checks(stored.number, source, &checks)
        })
    }

    fn cleaned(&self, mut check: Check) -> Check {
        let lists = check.within.iter_mut().chain(&mut check.except);
        let texts = lists.chain(&mut check.unless_passed).chain(&mut check.instead);
        texts.chain([&mut check.pattern]).for_each(|text| *text = self.clean(text));
        check
    }

    /// What a rule blocks. With no checks, it is advice.
    pub fn checks_of(&self, rule: &Rule) -> Result<Vec<Check>> {
        match self.store.rule(self.view(), &rule.id)? {
            Some(stored) if may_block(rule) => self.store.checks_of(stored.number),
            _ => Ok(Vec::new()),
        }
    }

    /// The checks of all rules that have any.
    pub fn checks_by_rule(&self) -> Result<BTreeMap<RuleId, Vec<Check>>> {
        let mut checks = BTreeMap::<_, Vec<_>>::new();
        for stored in self.store.checks(self.view())? {
            checks.entry(stored.rule).or_default().push(stored.check);
        }
        Ok(checks)
    }

    /// Whether this version of a rule, stored or not, has a check or would get one.
    pub fn is_enforced(&self, rule: &Rule) -> Result<bool> {
        let stored = self.store.rule(self.view(), &rule.id)?;
        let source = stored.map(|stored| self.store.check_source(stored.number)).transpose()?;
        Ok(match source.flatten() {
            Some(CheckSource::Hand | CheckSource::Pin) => !self.checks_of(rule)?.is_empty(),
            _ => !checks_from(rule, None).1.is_empty(),
        })
    }
}

/// A guess may remind; only a firm rule may block.
fn may_block(rule: &Rule) -> bool {
    rule.firm.is_some() && rule.status == Status::Active
}

pub(super) fn checks_from(rule: &Rule, comment: Option<&str>) -> (CheckSource, Vec<Check>) {
    if let Some(checks) = comment.and_then(pinned_checks) {
        return (CheckSource::Pin, checks);
    }
    let compiled = if may_block(rule) { compile(&rule.text) } else { Default::default() };
    let has_its_limits = compiled.limits.iter().all(|limit| match limit {
        Limit::Expiry => rule.expires.is_some(),
        Limit::Branch => rule.scope.branch.is_some(),
        Limit::Session => rule.scope.session.is_some(),
    });
    let folder = rule.file().and_then(|file| Some(file.rsplit_once('/')?.0));
    let folder =
        folder.filter(|folder| rule.scope.paths.iter().any(|glob| glob.starts_with(folder)));
    let checks = compiled.checks.into_iter().filter(|_| has_its_limits);
    (
        CheckSource::Wording,
        checks.map(|check| folder.into_iter().fold(check, Check::under)).collect(),
    )
}
