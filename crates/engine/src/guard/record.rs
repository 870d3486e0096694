//! How rules fare, and what the user might do about it.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use throughline_checks::Check;
use throughline_rules::{Relation, Rule, RuleId, Status};
use throughline_store::follow_ups::{Outcome, Tally};

use super::waivers::Waivers;
use crate::Project;
use crate::promotion::{Promotion, Promotions};
use crate::rulebook::{FollowUps, Rulebook, corrections};

/// A rule that was waived or contradicted this often was probably drawn too wide.
const TOO_OFTEN: usize = 3;

/// What a rule blocks and how it has fared.
#[derive(Clone, Debug, Serialize)]
pub struct RuleRecord {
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
    pub verdict: PromotionVerdict,
}

/// What the work after a promotion shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PromotionVerdict {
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

/// Reads how rules have fared.
#[derive(Clone, Copy)]
pub struct RuleRecords<'a> {
    project: &'a Project,
    rulebook: Rulebook<'a>,
}

impl<'a> RuleRecords<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, rulebook: Rulebook::new(project) }
    }

    pub fn of(&self, rule: &Rule) -> Result<RuleRecord> {
        let rule = self.rulebook.governing_rule(rule)?;
        let promotion = Promotions::new(self.project)
            .all()?
            .into_iter()
            .find(|promotion| promotion.rule == rule.id);
        let since = |promotion: Promotion| -> Result<_> {
            Ok(SincePromotion { verdict: self.verdict(&rule, promotion.at)?, promotion })
        };
        let tally = |outcome| {
            FollowUps::new(self.project).tally(&rule.id, outcome, Timestamp::MIN).transpose()
        };
        Ok(RuleRecord {
            checks: self.rulebook.checks_of(&rule)?,
            waived_until: Waivers::new(self.project).in_force()?.remove(&rule.id),
            outcomes: Outcome::ALL.into_iter().filter_map(tally).collect::<Result<_>>()?,
            corrected: corrections(&rule).collect(),
            promotion: promotion.map(since).transpose()?,
        })
    }

    fn verdict(&self, rule: &Rule, promoted: Timestamp) -> Result<PromotionVerdict> {
        let was = |outcome| {
            FollowUps::new(self.project)
                .tally(&rule.id, outcome, promoted)
                .map(|tally| tally.is_some())
        };
        Ok(
            if was(Outcome::Broken)?
                || was(Outcome::Blocked)?
                || corrections(rule).any(|at| at > promoted)
            {
                PromotionVerdict::Broken
            } else if was(Outcome::Followed)? {
                PromotionVerdict::Followed
            } else if self.rulebook.checks_of(rule)?.is_empty() {
                PromotionVerdict::NotCorrected
            } else {
                PromotionVerdict::NotExercised
            },
        )
    }

    /// Corrections that keep being repeated, promoted lines that are out of date or do not work, and
    /// rules that keep being set aside.
    pub fn attention(&self) -> Result<Vec<Attention>> {
        let (rules, promotions, now) =
            (self.rulebook.rules()?, Promotions::new(self.project).all()?, self.project.now());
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
            if promotion
                .map(|it| Promotions::new(self.project).is_outdated(it, rule))
                .transpose()?
                == Some(true)
            {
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
                (Some(promotion), _)
                    if self.verdict(rule, promotion.at)? == PromotionVerdict::Broken =>
                {
                    let message = "it has been broken since it was promoted".to_owned();
                    raise(Reason::BrokenSincePromotion, message, &format!("show {id}"));
                }
                (None, again @ 1..) if rule.file().is_none() && rule.scope.session.is_none() => {
                    let message = format!("you have said it {} times", again + 1);
                    raise(Reason::Repeated, message, &format!("promote {id}"));
                }
                _ => {}
            }
            let waived = FollowUps::new(self.project).tally(id, Outcome::Waived, Timestamp::MIN)?;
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
