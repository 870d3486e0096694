//! How rules fare, and what the user might do about it.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use throughline_base::Origin;
use throughline_base::text::{clip, quotable};
use throughline_checks::{Check, Plan};
use throughline_rules::{Relation, Rule, RuleId, Status};
use throughline_store::follow_ups::{FollowUp, Outcome, Tally};

use super::promotion::Promotion;
use super::rulebook::Violation;
use crate::Engine;

/// A rule that was waived or contradicted this often was probably drawn too wide.
const TOO_OFTEN: usize = 3;
const DETAIL_BYTES: usize = 200;

/// What a rule blocks and how it has fared.
#[derive(Clone, Debug, Serialize)]
pub struct Record {
    /// With none, the rule is advice.
    pub checks: Vec<Check>,
    pub waived_until: Option<Timestamp>,
    pub outcomes: Vec<Tally>,
    /// When the user said it again.
    pub corrected: Vec<Timestamp>,
    pub promotion: Option<SincePromotion>,
}

#[derive(Clone, Debug, Serialize)]
pub struct SincePromotion {
    #[serde(flatten)]
    pub promotion: Promotion,
    pub verdict: Verdict,
}

/// What the work after a promotion shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Followed,
    /// The agent broke it or tried to, or the user had to say it again.
    Broken,
    NotExercised,
    /// It is advice, so only a correction would show a breach, and there was none.
    NotCorrected,
}

/// A rule that the user should look at.
#[derive(Clone, Debug, Serialize)]
pub struct Attention {
    pub rule: RuleId,
    pub text: String,
    pub reason: Reason,
    /// The reason in words.
    pub message: String,
    /// The command that deals with it.
    pub remedy: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Repeated,
    Outdated,
    BrokenSincePromotion,
    TooWide,
}

/// The times after the first at which a person stated a rule.
pub(super) fn corrections(rule: &Rule) -> impl Iterator<Item = Timestamp> {
    let typed = rule.sources.iter().filter(|source| source.origin == Origin::Typed);
    typed.skip(1).map(|source| source.at)
}

impl Engine {
    /// Records that these rules were put in front of the model in a conversation or run.
    pub(crate) fn note_delivered<'a>(
        &self,
        session: &str,
        rules: impl IntoIterator<Item = &'a RuleId>,
    ) -> Result<()> {
        rules.into_iter().try_for_each(|rule| self.note(rule, Outcome::Delivered, session, None))
    }

    pub(super) fn note_followed(
        &self,
        promotions: &[Promotion],
        plan: &Plan,
        session: &str,
    ) -> Result<()> {
        let disk = self.disk();
        for promotion in promotions {
            let Some(stored) = self.store.rule(self.view(), &promotion.rule)? else { continue };
            let checks = self.store.checks_of(stored.number)?;
            if checks.iter().any(|check| plan.exercises(check, &disk))
                && checks.iter().all(|check| plan.breaches(check, &disk).is_empty())
            {
                self.note(&promotion.rule, Outcome::Followed, session, None)?;
            }
        }
        Ok(())
    }

    pub(super) fn record(
        &self,
        violation: &Violation,
        outcome: Outcome,
        occasion: &str,
    ) -> Result<()> {
        let detail = violation.breach.excerpt.as_ref().or(violation.breach.path.as_ref());
        let detail =
            detail.map(|text| clip(&quotable(&self.clean(text)), DETAIL_BYTES).into_owned());
        self.note(&violation.rule.id, outcome, occasion, detail.as_deref())
    }

    pub(super) fn note(
        &self,
        rule: &RuleId,
        outcome: Outcome,
        occasion: &str,
        detail: Option<&str>,
    ) -> Result<()> {
        let event = FollowUp { rule, outcome, occasion, at: self.now(), detail };
        self.store.write(|| self.store.record_follow_up(&self.project.id, &event))
    }

    pub fn record_of(&self, rule: &Rule) -> Result<Record> {
        let rule = self.governing_rule(rule)?;
        let promotion = self.promotions()?.into_iter().find(|promotion| promotion.rule == rule.id);
        let since = |promotion: Promotion| -> Result<_> {
            Ok(SincePromotion { verdict: self.verdict(&rule, promotion.at)?, promotion })
        };
        let tally = |outcome| self.tally(&rule.id, outcome, Timestamp::MIN).transpose();
        Ok(Record {
            checks: self.checks_of(&rule)?,
            waived_until: self.waivers()?.remove(&rule.id),
            outcomes: Outcome::ALL.into_iter().filter_map(tally).collect::<Result<_>>()?,
            corrected: corrections(&rule).collect(),
            promotion: promotion.map(since).transpose()?,
        })
    }

    fn tally(&self, rule: &RuleId, outcome: Outcome, since: Timestamp) -> Result<Option<Tally>> {
        self.store.tally(&self.project.id, rule, outcome, since)
    }

    fn verdict(&self, rule: &Rule, promoted: Timestamp) -> Result<Verdict> {
        let was = |outcome| self.tally(&rule.id, outcome, promoted).map(|tally| tally.is_some());
        Ok(
            if was(Outcome::Broken)?
                || was(Outcome::Blocked)?
                || corrections(rule).any(|at| at > promoted)
            {
                Verdict::Broken
            } else if was(Outcome::Followed)? {
                Verdict::Followed
            } else if self.checks_of(rule)?.is_empty() {
                Verdict::NotCorrected
            } else {
                Verdict::NotExercised
            },
        )
    }

    /// Corrections that keep being repeated, promoted lines that are out of date or do not work, and
    /// rules that keep being set aside.
    pub fn attention(&self) -> Result<Vec<Attention>> {
        let (rules, promotions, now) = (self.rules()?, self.promotions()?, self.now());
        let contradictions = contradictions(&rules);
        let mut all = Vec::new();
        for rule in &rules {
            let (id, promotion) = (&rule.id, promotions.iter().find(|it| it.rule == rule.id));
            let mut raise = |reason, message, remedy: &str| {
                let remedy = format!("throughline rule {remedy}");
                all.push(Attention {
                    rule: id.clone(),
                    text: rule.text.clone(),
                    reason,
                    message,
                    remedy,
                });
            };
            if promotion.map(|it| self.is_outdated(it, rule)).transpose()? == Some(true) {
                raise(
                    Reason::Outdated,
                    "its promoted line is out of date".to_owned(),
                    "promote --sync",
                );
            }
            if rule.status_at(now) != Status::Active || rule.firm.is_none() {
                continue;
            }
            match (promotion, corrections(rule).count()) {
                (Some(promotion), _) if self.verdict(rule, promotion.at)? == Verdict::Broken => {
                    let message = "it has been broken since it was promoted".to_owned();
                    raise(Reason::BrokenSincePromotion, message, &format!("show {id}"));
                }
                (None, again @ 1..) if rule.file().is_none() && rule.scope.session.is_none() => {
                    let message = format!("you have said it {} times", again + 1);
                    raise(Reason::Repeated, message, &format!("promote {id}"));
                }
                _ => {}
            }
            let waived = self.tally(id, Outcome::Waived, Timestamp::MIN)?;
            let times = waived.map_or(0, |tally| tally.times as usize)
                + contradictions.get(id).unwrap_or(&0);
            if times >= TOO_OFTEN {
                let message =
                    format!("it was waived or contradicted {times} times and may be too wide");
                let remedy = match (promotion, rule.file()) {
                    (Some(_), _) => format!("demote {id}"),
                    (None, Some(_)) => format!("show {id}"),
                    (None, None) => format!("edit {id} --path GLOB"),
                };
                raise(Reason::TooWide, message, &remedy);
            }
        }
        Ok(all)
    }
}

/// For each rule, how many later ones make an exception to it or go against it.
fn contradictions(rules: &[Rule]) -> std::collections::HashMap<&RuleId, usize> {
    let mut counts = std::collections::HashMap::new();
    let links = rules.iter().flat_map(|rule| &rule.links);
    for link in
        links.filter(|link| matches!(link.relation, Relation::Excepts | Relation::ConflictsWith))
    {
        *counts.entry(&link.rule).or_default() += 1;
    }
    counts
}
