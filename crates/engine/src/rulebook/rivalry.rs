//! Which of two rules has its way, when one forbids what the other says to use.

use std::cmp::Reverse;

use anyhow::Result;
use throughline_checks::{Check, Stance};
use throughline_rules::{
    Change, ChangeKind, Firmness, Link, Place, Registry, Relation, Rule, RuleId,
};

use super::checks::may_block;
use super::{Rulebook, original_of};

/// How many folders deep the rule's scope begins.
pub(crate) fn depth(rule: &Rule) -> usize {
    let fixed = |glob: &String| glob.split('/').take_while(|part| !part.contains('*')).count();
    rule.scope.paths.iter().filter(|glob| !glob.starts_with('!')).map(fixed).min().unwrap_or(0)
}

/// A total order, so that the rule at the top always leaves a way through: by priority, then the
/// user's word over a model's, then the nearer, then the newer.
pub(crate) fn outranks(one: &Rule, other: &Rule) -> bool {
    let rank = |rule: &Rule| {
        (
            rule.priority,
            !rule.is_firm_by_model(),
            depth(rule),
            rule.said_at(),
            Reverse(rule.id.clone()),
        )
    };
    rank(one) > rank(other)
}

/// The personal rule that takes the place of a team's line here, if there is one.
pub(crate) fn overrider<'a>(
    rule: &Rule,
    registry: &'a Registry,
    place: &Place,
) -> Option<&'a Rule> {
    rule.file()?;
    registry.lineage(&rule.id)?.later.into_iter().find(|later| registry.holds(later, place))
}

/// Whether a team's check stands although `remark` overrides its line. A remark in a conversation
/// lifts only what it speaks for, where a rule that the user added by hand replaces all of the line.
pub(crate) fn outlasts(check: &Check, remark: &Rule) -> bool {
    remark.firm != Some(Firmness::User) && !Stance::of(&remark.text).mentions(check)
}

impl Rulebook<'_> {
    /// Puts up for review each personal rule that is at odds with one of these new lines.
    pub(super) fn note_conflicts(&self, lines: &[RuleId]) -> Result<()> {
        let checks = self.project.store.checks(self.project.view())?;
        let (new, old): (Vec<_>, Vec<_>) = checks.iter().partition(|it| lines.contains(&it.rule));
        let pairs = new.iter().flat_map(|line| old.iter().map(move |other| (line, other)));
        for (line, other) in pairs {
            if !line.check.forbids_offer_of(&other.check)
                && !other.check.forbids_offer_of(&line.check)
            {
                continue;
            }
            let registry = self.registry_around(&[line.rule.clone(), other.rule.clone()])?;
            let (Some(team), Some(own)) = (registry.get(&line.rule), registry.get(&other.rule))
            else {
                continue;
            };
            let is_open = own.file().is_none()
                && may_block(own)
                && original_of(team, &registry).is_none()
                && depth(team) == depth(own)
                && own.links.iter().all(|link| link.rule != team.id);
            if is_open {
                let mut rule = own.clone();
                rule.links.push(Link { relation: Relation::ConflictsWith, rule: team.id.clone() });
                let change = Change { rule, kind: ChangeKind::Linked, before: Some(own.clone()) };
                self.commit(&[change], self.project.now())?;
            }
        }
        Ok(())
    }
}
