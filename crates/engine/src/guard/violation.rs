//! Which breaches count: those of rules that hold where they happen, and that no other rule overrules.

use std::cell::RefCell;
use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;
use throughline_checks::{Action, Breach, Check, Deny, Offence, Plan, Stance, World};
use throughline_rules::instructions::is_instruction_file;
use throughline_rules::{Force, Place, Registry, Relation, Rule, RuleId, lookup_keys};
use throughline_store::checks::StoredCheck;
use throughline_store::rules::Lookup;

use super::disk::Disk;
use crate::Project;
use crate::rulebook::rivalry::{depth, is_only_in_doubt, outlasts, outranks, overrider};
use crate::rulebook::{Rulebook, as_checked, may_block, original_of};

#[derive(Clone, Debug)]
pub(super) struct Violation {
    pub(super) rule: Rule,
    /// As it applies here, where it may ask although it is stored as one that blocks.
    pub(super) check: Check,
    pub(super) breach: Breach,
}

/// Weighs the breaches of some checks against all the rules that may bear on them.
pub(super) struct Referee {
    pub(super) registry: Registry,
    checks: Vec<StoredCheck>,
    place: Place,
    /// By rule, and by whether all of it was read.
    stances: RefCell<HashMap<(RuleId, bool), Stance>>,
}

impl Referee {
    pub(super) fn new(registry: Registry, checks: Vec<StoredCheck>, place: Place) -> Self {
        Self { registry, checks, place, stances: RefCell::default() }
    }

    pub(super) fn violations(
        &self,
        tried: &[StoredCheck],
        plan: &Plan,
        world: &dyn World,
    ) -> Vec<Violation> {
        let mut violations = self.standing(tried, plan, world);
        for violation in violations.iter_mut().take(WAYS_TRIED) {
            violation.check.asks |= self.is_dead_end(violation, world);
        }
        violations
    }

    fn standing(&self, tried: &[StoredCheck], plan: &Plan, world: &dyn World) -> Vec<Violation> {
        let weigh = |(stored, breach): (&StoredCheck, Breach)| {
            let rule = self.registry.get(&stored.rule)?;
            let offence = Offence { plan, world, check: &stored.check, breach: &breach };
            let check = self.applied(rule, stored, offence)?;
            Some(Violation { rule: rule.clone(), check, breach })
        };
        breaches(tried, plan, world).filter_map(weigh).collect()
    }

    /// The check as it applies to this offence, if it does.
    fn applied(&self, rule: &Rule, stored: &StoredCheck, offence: Offence) -> Option<Check> {
        if !may_block(rule) || original_of(rule, &self.registry).is_some() {
            return None;
        }
        // A glob for a folder covers what is in it, and a command runs in its folder.
        let is_folder = offence.breach.line.is_none() && !stored.check.deny.is_about_files();
        let paths = offence.breach.path.iter().map(|path| {
            if is_folder && !path.is_empty() { format!("{path}/") } else { path.clone() }
        });
        let place = Place { paths: paths.collect(), ..self.place.clone() };
        let (checked, mut check) = (as_checked(rule, stored), stored.check.clone());
        let own = match overrider(rule, &self.registry, &place) {
            Some(remark) if outlasts(&check, remark) => {
                check.instead = None;
                Registry::default().force(&checked, &place)
            }
            _ => match self.registry.force(&checked, &place) {
                Force::None if is_only_in_doubt(rule, &self.registry) => {
                    Registry::default().force(&checked, &place).min(Force::Asks)
                }
                force => force,
            },
        };
        if own == Force::None {
            return None;
        }
        let others = self.registry.rules().iter().filter(|other| other.id != rule.id);
        let force =
            others.map(|other| self.left_by(other, rule, offence, &place)).fold(own, Force::min);
        check.asks |= force == Force::Asks;
        (force != Force::None).then_some(check)
    }

    /// What `other` leaves of the force that `rule` has against this offence.
    fn left_by(&self, other: &Rule, rule: &Rule, offence: Offence, place: &Place) -> Force {
        let is_stronger = outranks(other, rule);
        let is_teams = rule.file().is_some() && other.file().is_some();
        let is_nearer = is_teams && depth(other) > depth(rule);
        let is_beside = is_teams && depth(other) == depth(rule);
        // A team's line is dated by when this worktree first read it, so a link tells more.
        let answers_it = other.linked(Relation::Excepts).any(|id| *id == rule.id);
        let is_later = other.file().is_none()
            && other.priority >= rule.priority
            && (answers_it || other.said_at() >= rule.said_at());
        if !(is_stronger || is_beside || is_later) || !self.registry.holds(other, place) {
            return Force::Binds;
        }
        let mut offers = self.checks.iter().filter(|stored| stored.rule == other.id);
        let mut stances = self.stances.borrow_mut();
        let read = if is_nearer { Stance::of } else { Stance::of_permission };
        let stance =
            stances.entry((other.id.clone(), is_nearer)).or_insert_with(|| read(&other.text));
        let allows = (is_stronger && offers.any(|it| offence.is_offered_by(&it.check)))
            || (is_nearer && stance.favours(offence))
            || (stands_under(other, rule) && stance.prescribes(offence))
            || stance.permits(offence);
        match allows {
            false => Force::Binds,
            true if other.firm.is_none() || other.is_firm_by_model() => Force::Asks,
            true => Force::None,
        }
    }

    /// Whether the way that the check names is itself forbidden, with nothing offered in its place.
    fn is_dead_end(
        &self,
        Violation { rule, check, breach }: &Violation,
        world: &dyn World,
    ) -> bool {
        let Some(way) = check.unless_passed.as_ref().or(check.instead.as_ref()) else {
            return false;
        };
        let inside = if check.deny.is_about_files() { None } else { breach.path.as_deref() };
        let folder = world.root().join(inside.unwrap_or_default());
        let Ok(plan) = Plan::of(&[Action::Shell { command: way.clone(), folder }], world) else {
            return false;
        };
        self.standing(&self.checks, &plan, world).iter().any(|other| {
            let is_final = check.unless_passed.is_some() || other.check.instead.is_none();
            other.rule.id != rule.id
                && !other.check.asks
                && other.check.unless_passed.is_none()
                && is_final
        })
    }
}

/// Whether a rule is in the same line of an instruction file as another, or in the next.
fn stands_under(one: &Rule, other: &Rule) -> bool {
    let line = |rule: &Rule| rule.sources.first()?.turn.rsplit(':').next()?.parse::<usize>().ok();
    let is_next = line(one).zip(line(other)).is_some_and(|(own, its)| own == its || own == its + 1);
    one.file().is_some() && one.file() == other.file() && is_next
}

/// A call that breaks more checks than this is not stopped for want of a way through.
const WAYS_TRIED: usize = 8;

fn breaches<'a>(
    checks: &'a [StoredCheck],
    plan: &'a Plan,
    world: &'a dyn World,
) -> impl Iterator<Item = (&'a StoredCheck, Breach)> {
    checks.iter().flat_map(move |stored| {
        // An instruction file has to name what it bans.
        let states_rules = move |breach: &Breach| {
            stored.check.deny.reads_edits()
                && breach.path.as_deref().is_some_and(is_instruction_file)
        };
        let breaches = plan.breaches(&stored.check, world).into_iter();
        breaches.filter(move |breach| !states_rules(breach)).map(move |breach| (stored, breach))
    })
}

/// The checks that a plan could break.
pub(super) fn checks_for(project: &Project, plan: &Plan) -> Result<Vec<StoredCheck>> {
    project.store.checks_for(project.view(), &plan.keys(&Disk::new(project)))
}

/// Rules are loaded only once one of their checks is broken, which few calls do.
pub(super) fn find(
    disk: &Disk,
    mut tried: Vec<StoredCheck>,
    plan: &Plan,
    place: &Place,
) -> Result<Vec<Violation>> {
    let project = disk.project;
    tried.retain(|stored| breaches(std::slice::from_ref(stored), plan, disk).next().is_some());
    if tried.is_empty() {
        return Ok(Vec::new());
    }
    let checks = project.store.checks(project.view())?;
    let is_concerned = |other: &&StoredCheck| {
        tried.iter().any(|it| {
            it.rule == other.rule
                || it.check.forbids_offer_of(&other.check)
                || other.check.forbids_offer_of(&it.check)
        })
    };
    let ids = Vec::from_iter(checks.iter().filter(is_concerned).map(|it| it.rule.clone()));
    let ways = tried
        .iter()
        .flat_map(|it| [it.check.deed()].into_iter().chain(it.check.unless_passed.clone()));
    let keys = lookup_keys(&Vec::from_iter(ways).join(" "), &plan.places(disk));
    let lookup = Lookup { keys: &keys, place, ids: &ids, best: None };
    let registry = Registry::new(Rulebook::new(project).working_set(&lookup)?.0);
    Ok(Referee::new(registry, checks, place.clone()).violations(&tried, plan, disk))
}

/// Whether actions in the past broke a rule that had been said by then. Nothing is recorded.
pub(crate) fn broke_a_rule(project: &Project, actions: &[Action], at: Timestamp) -> Result<bool> {
    let disk = Disk::new(project);
    let Ok(plan) = Plan::of(actions, &disk) else { return Ok(false) };
    let mut tried = checks_for(project, &plan)?;
    // What had passed, what was staged, the branch and the user's leave are not known any more.
    tried.retain(|StoredCheck { check, .. }| {
        check.unless_passed.is_none()
            && check.deny != Deny::Commit
            && !check.at_commit
            && !check.asks
    });
    let was_said = |it: &Violation| it.rule.sources.first().is_some_and(|source| source.at <= at);
    Ok(find(&disk, tried, &plan, &Place::at(at))?.iter().any(was_said))
}
