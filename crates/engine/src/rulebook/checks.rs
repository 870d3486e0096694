//! Keeping each rule's checks in step with the rule.

use anyhow::{Context, Result, ensure};
use throughline_checks::{Check, Deny, Limit, ProposedCheck, compile};
use throughline_rules::instructions::folder_of;
use throughline_rules::{Rule, Status};
use throughline_store::checks::{CheckSource, StoredCheck};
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

/// What an instruction file says of a rule besides its words.
#[derive(Clone, Debug)]
pub(crate) struct Line {
    /// The comment that may pin its scope, expiry and check.
    pub(crate) pin: Option<String>,
    /// The folder from which its paths start, unless that is the top.
    pub(crate) folder: Option<String>,
    pub(crate) is_advice: bool,
}

impl Rulebook<'_> {
    /// Every rule that is saved passes through here, with what its instruction file says of it.
    pub(crate) fn rule_saved(&self, stored: &StoredRule, line: Option<&Line>) -> Result<()> {
        let (source, checks) = checks_from(&stored.rule, line);
        match self.project.store.check_source(stored.number)? {
            Some(CheckSource::Hand) => Ok(()),
            Some(CheckSource::Judge) if checks.is_empty() => Ok(()),
            _ => self.project.store.set_checks(stored.number, source, &checks),
        }
    }

    /// Gives a rule the check that a model proposes for it, as one that asks, if it passes its
    /// examples. It never takes the place of a check that the user's own words or flags gave.
    pub fn propose_check(&self, rule: &Rule, proposed: &ProposedCheck) -> Result<Vec<Check>> {
        let (store, id) = (&self.project.store, &rule.id);
        ensure!(rule.file().is_none(), "rule {id} stands in an instruction file");
        let checks: Vec<Check> =
            proposed.verified()?.into_iter().map(|it| self.cleaned(it)).collect();
        store.write(|| {
            let stored = store
                .rule(self.project.view(), id)?
                .with_context(|| format!("there is no rule {id}"))?;
            let source = store.check_source(stored.number)?;
            ensure!(
                matches!(source, None | Some(CheckSource::Judge)),
                "rule {id} has its check already"
            );
            store.change_checks(
                &self.project.id,
                self.project.now(),
                &stored,
                CheckSource::Judge,
                &checks,
            )?;
            Ok(checks)
        })
    }

    pub(super) fn cleaned(&self, mut check: Check) -> Check {
        let lists = check.within.iter_mut().chain(&mut check.except);
        let texts = lists.chain(&mut check.unless_passed).chain(&mut check.instead);
        texts.chain([&mut check.pattern]).for_each(|text| *text = self.project.clean(text));
        check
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
            Some(CheckSource::Hand | CheckSource::Pin | CheckSource::Judge) => {
                !self.checks_of(rule)?.is_empty()
            }
            _ => !checks_from(rule, None).1.is_empty(),
        })
    }

    pub(crate) fn has_checks(&self) -> Result<bool> {
        self.project.store.has_check(self.project.view(), "", |_| true)
    }
}

/// A guess only reminds. A rule that a model alone has ended goes on asking.
pub(crate) fn may_block(rule: &Rule) -> bool {
    rule.overruled.is_some() || (rule.firm.is_some() && rule.status == Status::Active)
}

pub(crate) fn checks_from(rule: &Rule, line: Option<&Line>) -> (CheckSource, Vec<Check>) {
    if let Some(checks) = line.and_then(|line| line.pin.as_deref()).and_then(pinned_checks) {
        return (CheckSource::Pin, checks);
    } else if line.is_some_and(|line| line.is_advice) || !may_block(rule) {
        return (CheckSource::Wording, Vec::new());
    }
    let compiled = compile(&rule.text);
    let has_its_limits = compiled.limits.iter().all(|limit| match limit {
        Limit::Expiry => rule.expires.is_some(),
        Limit::Branch => rule.scope.branch.is_some(),
        Limit::Session => rule.scope.session.is_some(),
    });
    let checks = if has_its_limits { compiled.checks } else { Vec::new() };
    let folder = line.and_then(|line| line.folder.as_deref());
    let placed = |check| folder.into_iter().fold(check, Check::under);
    (CheckSource::Wording, checks.into_iter().map(placed).collect())
}

/// The rule without the scope that was read from words which its check has read better: in "never
/// push to production", production is no environment.
pub(crate) fn as_checked(rule: &Rule, stored: &StoredCheck) -> Rule {
    let (mut checked, check) = (rule.clone(), &stored.check);
    if stored.source == CheckSource::Hand {
        return checked;
    }
    let text = rule.text.to_lowercase();
    let is_said = |name: &str| text.contains(&name.trim_matches(['*', '/']).to_lowercase());
    let is_named = |name: &str| {
        let parts = check.within.iter().chain(&check.except).chain(&check.instead);
        let name = name.trim_matches(['*', '/']);
        !name.is_empty() && parts.chain([&check.pattern]).any(|part| part.contains(name))
    };
    let names_its_path = check.deny.is_about_files() && !check.deny.reads_edits();
    let is_from_wording = |glob: &String| match rule.file() {
        Some(file) if stored.source != CheckSource::Pin => {
            names_its_path
                && check.pattern.contains('/')
                && folder_of(file).is_empty()
                && is_said(glob)
        }
        _ => is_named(glob) || (names_its_path && is_said(glob)),
    };
    let scope = &mut checked.scope;
    if scope.paths.iter().all(is_from_wording) {
        scope.paths.clear();
    }
    let is_implied = |language: &String| is_said(language) || check.is_about_tool_of(language);
    if !check.deny.reads_edits() && scope.languages.iter().all(is_implied) {
        scope.languages.clear();
    }
    scope.environment.take_if(|name| is_said(name.get(..4).unwrap_or(name)));
    scope.branch.take_if(|name| check.deny != Deny::Command && *name == check.pattern);
    checked
}
