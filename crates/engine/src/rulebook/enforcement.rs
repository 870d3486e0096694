//! What each rule's checks do here and now. Whatever is called enforced stops a call.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use throughline_checks::{Check, Deny};
use throughline_rules::{Force, Place, Registry, Rule, RuleId, Scope, Status};
use throughline_store::checks::StoredCheck;

use super::checks::{as_checked, may_block};
use super::rivalry::{depth, outlasts, outranks, overrider};
use super::{Rulebook, original_of};
use crate::pause::Pause;

/// What becomes of a call that breaks a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckState {
    Blocks,
    Asks,
    /// It has no check that can be evaluated.
    Reminds,
    Waived,
    /// Another rule has its way.
    Overridden,
    NotStarted,
    /// It holds on another branch, or in one job or conversation.
    Elsewhere,
    /// Breaches are only recorded.
    Observes,
    Paused,
}

impl CheckState {
    pub fn label(self) -> &'static str {
        match self {
            Self::Blocks => "blocks",
            Self::Asks => "asks",
            Self::Reminds | Self::Observes => "reminder only",
            Self::Waived => "waived",
            Self::Overridden => "overridden",
            Self::NotStarted => "not yet",
            Self::Elsewhere => "elsewhere",
            Self::Paused => "paused",
        }
    }
}

/// The checks of all rules, as they stand at one moment.
pub struct Enforcement {
    checks: BTreeMap<RuleId, Vec<StoredCheck>>,
    registry: Registry,
    waivers: BTreeMap<RuleId, Timestamp>,
    place: Place,
    only_observes: bool,
    is_paused: bool,
}

impl Rulebook<'_> {
    pub fn enforcement(&self) -> Result<Enforcement> {
        let project = self.project;
        let mut checks = BTreeMap::<_, Vec<_>>::new();
        for stored in project.store.checks(project.view())? {
            checks.entry(stored.rule.clone()).or_default().push(stored);
        }
        Ok(Enforcement {
            registry: self.registry()?,
            checks,
            waivers: project.store.waivers(&project.id, project.now())?,
            place: project.place(),
            only_observes: project.settings.checks.observe,
            is_paused: Pause::new(project).is_on()?,
        })
    }
}

impl Enforcement {
    pub fn checks_of(&self, rule: &Rule) -> Vec<Check> {
        self.stored(rule).iter().map(|stored| stored.check.clone()).collect()
    }

    /// Whether a call that breaks the rule is blocked or asked about.
    pub fn is_enforced(&self, rule: &Rule) -> bool {
        matches!(self.state(rule), CheckState::Blocks | CheckState::Asks)
    }

    pub fn state(&self, rule: &Rule) -> CheckState {
        let states = self.states(rule);
        let strongest =
            [CheckState::Blocks, CheckState::Asks].into_iter().find(|it| states.contains(it));
        let telling = strongest.or(states.into_iter().find(|it| *it != CheckState::Reminds));
        telling.unwrap_or_else(|| self.state_as_reminder(rule))
    }

    /// A rule that stops no call may still be one that does not hold here.
    fn state_as_reminder(&self, rule: &Rule) -> CheckState {
        let holds_in =
            |registry: &Registry| registry.holds(&in_any_file(rule.clone()), &self.place);
        if overrider(rule, &self.registry, &self.place).is_some() {
            CheckState::Overridden
        } else if rule.status_at(self.place.now) != Status::Active || holds_in(&self.registry) {
            CheckState::Reminds
        } else if self.starts_later(rule) {
            CheckState::NotStarted
        } else if holds_in(&Registry::default()) {
            CheckState::Overridden
        } else {
            CheckState::Elsewhere
        }
    }

    /// How a rule stands, in the word that lists give it.
    pub fn label(&self, rule: &Rule) -> &'static str {
        match rule.status_at(self.place.now) {
            Status::Active if rule.firm.is_none() => "tentative",
            Status::Active if self.starts_later(rule) => "not yet",
            Status::Active => self.state(rule).label(),
            Status::Superseded => "replaced",
            Status::Retired => "retired",
            Status::Expired => "expired",
        }
    }

    /// Each check of a rule as it applies, where it may ask although its wording would block.
    pub fn applied(&self, rule: &Rule) -> Vec<(CheckState, Check)> {
        let checks = self.checks_of(original_of(rule, &self.registry).unwrap_or(rule));
        let applied = |(state, mut check): (CheckState, Check)| {
            check.asks |= state == CheckState::Asks || rule.is_firm_by_model();
            (state, check)
        };
        self.states(rule).into_iter().zip(checks).map(applied).collect()
    }

    fn starts_later(&self, rule: &Rule) -> bool {
        rule.starts.is_some_and(|start| self.place.now < start)
    }

    fn stored(&self, rule: &Rule) -> &[StoredCheck] {
        self.checks.get(&rule.id).map_or(&[], Vec::as_slice)
    }

    fn states(&self, rule: &Rule) -> Vec<CheckState> {
        let rule = original_of(rule, &self.registry).unwrap_or(rule);
        self.stored(rule).iter().map(|stored| self.state_of(rule, stored)).collect()
    }

    fn state_of(&self, rule: &Rule, stored: &StoredCheck) -> CheckState {
        let (checked, check) = (as_checked(rule, stored), &stored.check);
        if !may_block(rule) || !can_tell(&checked.scope, check) {
            return CheckState::Reminds;
        }
        let checked = in_any_file(checked);
        let alone = Registry::default().force(&checked, &self.place);
        let force = match overrider(rule, &self.registry, &self.place) {
            Some(remark) if outlasts(check, remark) => alone,
            _ => self.registry.force(&checked, &self.place),
        };
        match force {
            Force::None if self.starts_later(rule) => CheckState::NotStarted,
            Force::None if rule.status_at(self.place.now) != Status::Active => CheckState::Reminds,
            Force::None if alone == Force::None => CheckState::Elsewhere,
            Force::None => CheckState::Overridden,
            _ if self.is_outranked(rule, check) => CheckState::Overridden,
            _ if self.waivers.contains_key(&rule.id) => CheckState::Waived,
            _ if self.only_observes => CheckState::Observes,
            _ if self.is_paused => CheckState::Paused,
            Force::Binds if !check.asks => CheckState::Blocks,
            _ => CheckState::Asks,
        }
    }

    /// Whether a stronger rule says to use what the check forbids, wherever the check holds.
    fn is_outranked(&self, rule: &Rule, check: &Check) -> bool {
        let offers = self.checks.values().flatten().filter(|it| check.forbids_offer_of(&it.check));
        offers.filter_map(|offer| self.registry.get(&offer.rule)).any(|other| {
            (other.scope.paths == rule.scope.paths || depth(other) == 0)
                && outranks(other, rule)
                && self.registry.holds(other, &self.place)
        })
    }
}

/// Wherever a rule's files are, it holds there, so they do not decide whether it holds here.
fn in_any_file(rule: Rule) -> Rule {
    let Scope { branch, job, session, .. } = rule.scope;
    Rule { scope: Scope { branch, job, session, ..Scope::default() }, ..rule }
}

/// Whether a call can show that it lies in a scope. A command has a folder, but no file.
fn can_tell(scope: &Scope, check: &Check) -> bool {
    let is_file = |glob: &String| {
        glob.rsplit('/').next().is_some_and(|name| name.get(1..).is_some_and(|it| it.contains('.')))
    };
    let has_folder = check.deny != Deny::Output && !scope.paths.iter().all(is_file);
    check.deny.is_about_files()
        || (scope.languages.is_empty()
            && scope.environment.is_none()
            && (scope.paths.is_empty() || has_folder))
}
