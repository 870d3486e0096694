//! Keeping each rule's checks in step with the rule.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use throughline_checks::{Check, Limit, compile};
use throughline_rules::{Rule, RuleId, Status};
use throughline_store::checks::CheckSource;
use throughline_store::rules::StoredRule;

use super::Rulebook;
use super::pin::pinned_checks;

/// How the user wants a rule to be checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CheckChoice {
    /// As far as its wording allows.
    Wording,
    /// By these checks, whatever its wording. With none, it is advice.
    Hand(Vec<Check>),
}

/// The checks of all rules, as they stand at one moment.
pub struct Enforcement {
    checks: BTreeMap<RuleId, Vec<Check>>,
    now: Timestamp,
    only_observes: bool,
}

impl Enforcement {
    pub fn checks_of(&self, rule: &Rule) -> &[Check] {
        self.checks.get(&rule.id).map_or(&[], Vec::as_slice)
    }

    /// Whether a call that breaks the rule is blocked.
    pub fn is_enforced(&self, rule: &Rule) -> bool {
        !self.only_observes
            && rule.firm.is_some()
            && rule.status_at(self.now) == Status::Active
            && self.checks.contains_key(&rule.id)
    }
}

impl Rulebook<'_> {
    /// Every rule that is saved passes through here. `comment` trails its line in an instruction file.
    pub(crate) fn rule_saved(&self, stored: &StoredRule, comment: Option<&str>) -> Result<()> {
        if self.project.store.check_source(stored.number)? == Some(CheckSource::Hand) {
            return Ok(());
        }
        let (source, checks) = checks_from(&stored.rule, comment);
        self.project.store.set_checks(stored.number, source, &checks)
    }

    /// What a rule blocks. With no checks, it is advice.
    pub fn checks_of(&self, rule: &Rule) -> Result<Vec<Check>> {
        match self.project.store.rule(self.project.view(), &rule.id)? {
            Some(stored) if may_block(rule) => self.project.store.checks_of(stored.number),
            _ => Ok(Vec::new()),
        }
    }

    /// Whether this version of a rule, stored or not, has a check or would get one.
    pub(crate) fn would_have_checks(&self, rule: &Rule) -> Result<bool> {
        let stored = self.project.store.rule(self.project.view(), &rule.id)?;
        let source =
            stored.map(|stored| self.project.store.check_source(stored.number)).transpose()?;
        Ok(match source.flatten() {
            Some(CheckSource::Hand | CheckSource::Pin) => !self.checks_of(rule)?.is_empty(),
            _ => !checks_from(rule, None).1.is_empty(),
        })
    }

    pub(crate) fn has_checks(&self) -> Result<bool> {
        Ok(!self.project.store.checks(self.project.view())?.is_empty())
    }

    pub fn enforcement(&self) -> Result<Enforcement> {
        let mut checks = BTreeMap::<_, Vec<_>>::new();
        for stored in self.project.store.checks(self.project.view())? {
            checks.entry(stored.rule).or_default().push(stored.check);
        }
        Ok(Enforcement {
            checks,
            now: self.project.now(),
            only_observes: self.project.settings.checks.observe,
        })
    }
}

/// A guess may remind; only a firm rule may block.
fn may_block(rule: &Rule) -> bool {
    rule.firm.is_some() && rule.status == Status::Active
}

pub(crate) fn checks_from(rule: &Rule, comment: Option<&str>) -> (CheckSource, Vec<Check>) {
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
