//! Which breaches count: those of rules that hold where they happen.

use anyhow::Result;
use jiff::Timestamp;
use throughline_checks::{Action, Breach, Check, Deny, Plan, World};
use throughline_rules::instructions::is_instruction_file;
use throughline_rules::{Place, Registry, Rule, RuleId};
use throughline_store::checks::{CheckSource, StoredCheck};

use super::disk::Disk;
use crate::Project;
use crate::rulebook::{Rulebook, original_of};

#[derive(Clone, Debug)]
pub(super) struct Violation {
    pub(super) rule: Rule,
    pub(super) check: Check,
    pub(super) breach: Breach,
}

/// A check that a plan breaks, before anyone has asked whether its rule holds.
pub(super) type Suspicion<'a> = (&'a StoredCheck, Breach);

pub(super) fn suspicions<'a>(
    checks: &'a [StoredCheck],
    plan: &Plan,
    world: &dyn World,
) -> Vec<Suspicion<'a>> {
    let breaches = |stored: &'a StoredCheck| {
        // An instruction file has to name what it bans.
        let states_rules = |breach: &Breach| {
            stored.check.deny.reads_edits()
                && breach.path.as_deref().is_some_and(is_instruction_file)
        };
        let breaches = plan.breaches(&stored.check, world).into_iter();
        breaches.filter(move |breach| !states_rules(breach)).map(move |breach| (stored, breach))
    };
    checks.iter().flat_map(breaches).collect()
}

pub(super) fn confirm(
    suspicions: Vec<Suspicion>,
    registry: &Registry,
    place: &Place,
) -> Vec<Violation> {
    let violation = |(stored, breach): Suspicion| {
        let rule =
            registry.get(&stored.rule).filter(|rule| original_of(rule, registry).is_none())?;
        // A glob for a folder covers what is in it, and a command runs in its folder.
        let is_folder = breach.line.is_none() && !stored.check.deny.is_about_files();
        let path = breach.path.iter().map(|path| match is_folder && !path.is_empty() {
            true => format!("{path}/"),
            false => path.clone(),
        });
        let place = Place { paths: path.collect(), ..place.clone() };
        (rule.firm.is_some() && registry.holds(&as_checked(rule, stored), &place))
            .then(|| Violation { rule: rule.clone(), check: stored.check.clone(), breach })
    };
    suspicions.into_iter().filter_map(violation).collect()
}

/// The rule without the scope that was read from words which its check has read better: in "never
/// push to production", production is no environment.
fn as_checked(rule: &Rule, stored: &StoredCheck) -> Rule {
    let mut rule = rule.clone();
    if stored.source == CheckSource::Hand {
        return rule;
    }
    let check = &stored.check;
    let is_named = |name: &str| {
        let mut parts = check.within.iter().chain(&check.except).chain(&check.instead);
        let name = name.trim_matches(['*', '/']);
        let is_in = |part: &String| !name.is_empty() && part.contains(name);
        is_in(&check.pattern) || parts.any(is_in)
    };
    let is_from_wording = rule.file().is_none() || stored.source == CheckSource::Pin;
    let scope = &mut rule.scope;
    if is_from_wording && scope.paths.iter().all(|glob| is_named(glob)) {
        scope.paths.clear();
    }
    scope.environment.take_if(|name| is_named(name) || is_named(name.get(..4).unwrap_or(name)));
    scope.branch.take_if(|name| check.deny != Deny::Command && *name == check.pattern);
    rule
}

/// Rules are loaded only once one of their checks is broken, which few calls do.
pub(super) fn find(project: &Project, plan: &Plan, place: &Place) -> Result<Vec<Violation>> {
    let checks = project.store.checks_for(project.view(), &plan.keys(&Disk::new(project)))?;
    let suspicions = suspicions(&checks, plan, &Disk::new(project));
    if suspicions.is_empty() {
        return Ok(Vec::new());
    }
    let ids: Vec<RuleId> = suspicions.iter().map(|(stored, _)| stored.rule.clone()).collect();
    Ok(confirm(suspicions, &Rulebook::new(project).registry_around(&ids)?, place))
}

/// Whether actions in the past broke a rule that had been said by then. Nothing is recorded.
pub(crate) fn broke_a_rule(project: &Project, actions: &[Action], at: Timestamp) -> Result<bool> {
    let Ok(plan) = Plan::of(actions, &Disk::new(project)) else { return Ok(false) };
    let violations = find(project, &plan, &Place::at(at))?;
    // What had passed, and which branch was checked out, is not known any more.
    let is_certain =
        |it: &&Violation| it.check.unless_passed.is_none() && it.check.deny != Deny::Commit;
    let was_said = |it: &Violation| it.rule.sources.first().is_some_and(|source| source.at <= at);
    Ok(violations.iter().filter(is_certain).any(was_said))
}
