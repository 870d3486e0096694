//! Which of two rules has its way, when one forbids what the other says to use.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;
use throughline_checks::{Check, Stance, adopts, compile};
use throughline_rules::{
    Change, ChangeKind, Firmness, Link, Place, Registry, Relation, Rule, RuleId,
};

use super::checks::may_block;
use super::{Notice, Notices, Rulebook, original_of, short_quote};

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

/// What a remark is to the rule that it seems to replace. It ends a ban only by taking up the banned
/// thing in plain words, or by choosing anew. Otherwise both stand, and wait for review.
pub(crate) fn vet_replacement(remark: &Rule, old: &Rule) -> Relation {
    let mut bans = compile(&old.text).checks;
    // A name that was only guessed to be banned code is no safeguard to keep an old choice for.
    bans.retain(|check| check.unless_passed.is_none() && !(check.asks && check.deny.reads_edits()));
    if bans.is_empty() || !may_block(old) {
        return Relation::Replaces;
    }
    let (stance, own) = (Stance::of(&remark.text), compile(&remark.text).checks);
    let (named, others): (Vec<_>, Vec<_>) = bans.iter().partition(|ban| stance.mentions(ban));
    let is_taken_up =
        |ban: &&Check| own.iter().any(|it| ban.forbids_offer_of(it)) || adopts(&remark.text, ban);
    let is_sure = if named.is_empty() {
        !own.is_empty() || others.iter().any(|ban| ban.asks || ban.instead.is_some())
    } else {
        named.iter().all(is_taken_up)
    };
    if is_sure { Relation::Replaces } else { Relation::ConflictsWith }
}

/// Whether a ban is in conflict with a remark that may outrank it, and yet does not plainly end it.
pub(crate) fn is_only_in_doubt(ban: &Rule, registry: &Registry) -> bool {
    let rivals = registry.lineage(&ban.id).into_iter().flat_map(|lineage| lineage.conflicts);
    let mut remarks = rivals.filter(|it| it.is_firm_by_grammar() && it.priority == ban.priority);
    remarks.any(|remark| vet_replacement(remark, ban) != Relation::Replaces)
}

impl Rulebook<'_> {
    /// The personal rules that say to use what a stronger line of the team's blocks, each with that line.
    pub(crate) fn outranked_by_lines(
        &self,
        registry: &Registry,
        place: &Place,
    ) -> Result<HashMap<RuleId, RuleId>> {
        let mut outranked = HashMap::new();
        for own in registry.rules() {
            for line in own.linked(Relation::ConflictsWith).filter_map(|id| registry.get(id)) {
                if line.file().is_none() || !outranks(line, own) || !registry.holds(line, place) {
                    continue;
                }
                let (bans, offers) = (self.checks_of(line)?, self.checks_of(own)?);
                if bans.iter().any(|ban| offers.iter().any(|offer| ban.forbids_offer_of(offer))) {
                    outranked.insert(own.id.clone(), line.id.clone());
                }
            }
        }
        Ok(outranked)
    }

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
                let (winner, loser) = if outranks(team, own) { (team, own) } else { (own, team) };
                let message = format!(
                    "{} has its way over {} until you settle that in `throughline review`",
                    short_quote(winner),
                    short_quote(loser)
                );
                let notice = Notice::without_undo(own.id.clone(), message);
                Notices::new(self.project).post(&[notice])?;
            }
        }
        Ok(())
    }
}
