//! Whether a rule holds at a given place and time. Recall and checks both ask here.

use std::fmt;

use jiff::SignedDuration;
use serde::Serialize;
use throughline_language::Cue;

use crate::scope::Fit;
use crate::{Place, Registry, Relation, Rule, RuleId, Status};

/// Two conversations that each stated a rule within this time are taken to run side by side.
const SIDE_BY_SIDE: SignedDuration = SignedDuration::from_mins(15);

/// Why a rule is not in a brief.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    Superseded(Option<RuleId>),
    Retired,
    Expired,
    NotStarted,
    OutOfScope,
    /// It stands in an instruction file, and a personal rule replaces it.
    Overridden(RuleId),
    /// An exception covers all of this work.
    Excepted(RuleId),
    /// The rule that it depends on has ended.
    Lapsed(RuleId),
    /// It conflicts with a rule of higher priority, or with one said in this conversation.
    Outranked(RuleId),
    /// It is in the agent's context already.
    InContext,
    Irrelevant,
    /// It is a guess, and this brief takes none, or no more.
    Doubtful,
    /// It is a guess from long ago.
    Faded,
    OverBudget,
}

impl Reason {
    /// Whether it no longer holds anywhere, as opposed to not being wanted here.
    pub(crate) fn is_final(&self) -> bool {
        matches!(
            self,
            Self::Superseded(_)
                | Self::Retired
                | Self::Expired
                | Self::Overridden(_)
                | Self::Lapsed(_)
        )
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Superseded(Some(id)) => write!(formatter, "superseded by {id}"),
            Self::Superseded(None) => formatter.write_str("superseded"),
            Self::Retired => formatter.write_str("retired"),
            Self::Expired => formatter.write_str("expired"),
            Self::NotStarted => formatter.write_str("not in force yet"),
            Self::OutOfScope => formatter.write_str("out of scope"),
            Self::Overridden(id) => write!(formatter, "overridden by {id}"),
            Self::Excepted(id) => write!(formatter, "exception {id} applies here"),
            Self::Lapsed(id) => write!(formatter, "lapsed with {id}"),
            Self::Outranked(id) => write!(formatter, "outranked by {id}"),
            Self::InContext => formatter.write_str("already in context"),
            Self::Irrelevant => formatter.write_str("not relevant enough"),
            Self::Doubtful => formatter.write_str("too doubtful"),
            Self::Faded => formatter.write_str("never confirmed, and faded"),
            Self::OverBudget => formatter.write_str("over budget"),
        }
    }
}

impl Serialize for Reason {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// What a rule's check does at some place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Force {
    None,
    /// Whether the rule binds there rests on a model's word, so the user is asked.
    Asks,
    Binds,
}

impl Registry {
    /// Like [`Registry::holds`], but a model alone neither makes a rule bind nor sets it aside.
    pub fn force(&self, rule: &Rule, place: &Place) -> Force {
        let holds = self.holds(rule, place);
        let held = rule.overruled.as_ref().map_or(holds, |bounds| {
            bounds.scope.fit(place) >= Fit::Partly
                && bounds.starts.is_none_or(|start| start <= place.now)
                && bounds.expires.is_none_or(|end| place.now < end)
        });
        match (holds, held) {
            (false, false) => Force::None,
            (true, true) if !rule.is_firm_by_model() => Force::Binds,
            _ => Force::Asks,
        }
    }

    /// Whether `rule` surely binds work at `place`: it is in force, the place is known to be in
    /// its scope, and no exception covers the place.
    ///
    /// An exception that names no scope ("only the auth endpoints may") lifts nothing here.
    pub fn holds(&self, rule: &Rule, place: &Place) -> bool {
        self.standing(rule, place).is_ok_and(|fit| fit >= Fit::Partly)
            && self.exceptions_covering(rule, place).next().is_none()
    }

    /// How much of the work at `place` the rule may bind, or why it binds none.
    pub(crate) fn standing(&self, rule: &Rule, place: &Place) -> Result<Fit, Reason> {
        let fit = self.own_standing(rule, place)?;
        let id = |slot: usize| self.rules[slot].id.clone();
        let applies = |slot: &usize| {
            self.own_standing(&self.rules[*slot], place).is_ok_and(|fit| fit == Fit::Inside)
        };

        if let Some(slot) = self.slot(&rule.id) {
            let premises =
                self.reach(slot, |slot| self.targets(&self.rules[slot], Relation::DependsOn));
            if let Some(ended) = premises
                .into_iter()
                .find(|&slot| self.rules[slot].status_at(place.now) != Status::Active)
            {
                return Err(Reason::Lapsed(id(ended)));
            }
            if rule.file().is_some()
                && let Some(personal) = self.successors(slot).into_iter().find(applies)
            {
                return Err(Reason::Overridden(id(personal)));
            }
        }
        // A permission leaves the rest of the rule standing, where another choice leaves nothing.
        let mut exceptions = self.exceptions_covering(rule, place);
        if let Some(exception) = exceptions.find(|&slot| !self.reading(slot).has(Cue::Permit)) {
            return Err(Reason::Excepted(id(exception)));
        }
        match self
            .rivals(rule)
            .filter(applies)
            .find(|&slot| outranks(&self.rules[slot], rule, place))
        {
            Some(winner) => Err(Reason::Outranked(id(winner))),
            None => Ok(fit),
        }
    }

    /// The standing of a rule by its own status, dates and scope.
    fn own_standing(&self, rule: &Rule, place: &Place) -> Result<Fit, Reason> {
        match rule.status_at(place.now) {
            Status::Superseded => {
                let successor = self.linkers(rule, Relation::Replaces).next();
                Err(Reason::Superseded(successor.map(|slot| self.rules[slot].id.clone())))
            }
            Status::Retired => Err(Reason::Retired),
            Status::Expired => Err(Reason::Expired),
            Status::Active if rule.starts.is_some_and(|start| place.now < start) => {
                Err(Reason::NotStarted)
            }
            Status::Active => Some(rule.scope.fit(place))
                .filter(|fit| *fit != Fit::Outside)
                .ok_or(Reason::OutOfScope),
        }
    }

    /// The exceptions to `rule` that take in all of the work at `place`.
    fn exceptions_covering<'a>(
        &'a self,
        rule: &'a Rule,
        place: &'a Place,
    ) -> impl Iterator<Item = usize> + 'a {
        self.linkers(rule, Relation::Excepts).filter(move |&slot| {
            let exception = &self.rules[slot];
            let is_bounded = !exception.scope.contains(&rule.scope)
                || exception.expires.is_some()
                || exception.starts.is_some();
            is_bounded
                && may_displace(exception, rule)
                && self.own_standing(exception, place) == Ok(Fit::Inside)
        })
    }
}

/// Whether `newer` has the authority to set `older` aside without the user being asked.
pub(crate) fn may_displace(newer: &Rule, older: &Rule) -> bool {
    newer.priority >= older.priority
        && (newer.firm.is_some() || older.firm.is_none())
        && (!newer.is_unattended() || older.is_unattended() || older.firm.is_none())
}

pub(crate) fn are_side_by_side(one: &Rule, other: &Rule) -> bool {
    let (Some(first), Some(second)) = (one.sources.last(), other.sources.last()) else {
        return false;
    };
    let is_spoken = |rule: &Rule| rule.file().is_none() && rule.firm != Some(crate::Firmness::User);
    is_spoken(one)
        && is_spoken(other)
        && first.session != second.session
        && first.at.duration_since(second.at).abs() <= SIDE_BY_SIDE
}

/// Whether a conflict is decided at `place`. Otherwise both sides are delivered.
fn outranks(rival: &Rule, rule: &Rule, place: &Place) -> bool {
    let is_ours =
        |rule: &Rule| place.session.as_ref().is_some_and(|session| rule.was_said_in(session));
    rival.priority > rule.priority
        || (are_side_by_side(rival, rule)
            && is_ours(rival)
            && !is_ours(rule)
            && may_displace(rival, rule))
}
