//! The registry as rows, and one rule in full.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Serialize;
use throughline_engine::Project;
use throughline_engine::guard::{Encounter, RuleRecords};
use throughline_engine::rulebook::{
    Enforcement, FollowUps, InstructionFiles, Rulebook, StoryStep, why_firm,
};
use throughline_rules::{Rule, RuleId, Scope};

#[derive(Serialize)]
pub(super) struct Row {
    id: RuleId,
    text: String,
    /// The one word for it, as in `throughline rules`.
    standing: &'static str,
    scope: Scope,
    /// The scope in words.
    limits: Option<String>,
    starts: Option<Timestamp>,
    expires: Option<Timestamp>,
    file: Option<String>,
    said_at: Timestamp,
    said: usize,
    blocked: u32,
}

/// What a row says beside the rule itself, read once for all rules.
pub(super) struct Rows {
    enforcement: Enforcement,
    blocks: HashMap<RuleId, u32>,
}

impl Rows {
    pub(super) fn read(project: &Project) -> Result<Self> {
        let enforcement = Rulebook::new(project).enforcement()?;
        Ok(Self { enforcement, blocks: FollowUps::new(project).blocks_by_rule()? })
    }

    pub(super) fn of(&self, rule: &Rule) -> Row {
        Row {
            id: rule.id.clone(),
            text: rule.text.clone(),
            standing: self.enforcement.label(rule),
            scope: rule.scope.clone(),
            limits: limits(&rule.scope),
            starts: rule.starts,
            expires: rule.expires,
            file: rule.file().map(str::to_owned),
            said_at: rule.said_at(),
            said: rule.sources.len(),
            blocked: self.blocks.get(&rule.id).copied().unwrap_or(0),
        }
    }

    fn of_all<'a>(&self, rules: impl IntoIterator<Item = &'a Rule>) -> Vec<Row> {
        rules.into_iter().map(|rule| self.of(rule)).collect()
    }
}

/// `None` for the whole project.
pub(super) fn limits(scope: &Scope) -> Option<String> {
    (*scope != Scope::default()).then(|| scope.to_string())
}

/// The user's own rules, the latest first, and then those of the instruction files in their order.
pub(super) fn list(project: &Project) -> Result<Vec<Row>> {
    InstructionFiles::new(project).search()?;
    let mut rules = Rulebook::new(project).distinct_rules()?;
    rules.sort_by_key(|rule| Reverse(rule.file().is_none().then(|| rule.said_at())));
    Ok(Rows::read(project)?.of_all(&rules))
}

#[derive(Serialize)]
pub(super) struct Detail {
    #[serde(flatten)]
    row: Row,
    why_firm: Option<&'static str>,
    likelihood: f32,
    gloss: Option<String>,
    checks: Vec<AppliedCheck>,
    waived_until: Option<Timestamp>,
    encounters: Vec<Encounter>,
    /// The latest first, with this one among them.
    versions: Vec<Row>,
    related: Vec<Related>,
    /// The latest first.
    story: Vec<StoryStep>,
}

/// A check, as it applies here and now.
#[derive(Serialize)]
struct AppliedCheck {
    /// The calls that it is about.
    what: String,
    asks: bool,
    standing: &'static str,
}

#[derive(Serialize)]
struct Related {
    relation: &'static str,
    rules: Vec<Row>,
}

pub(super) fn detail(project: &Project, id: &str) -> Result<Detail> {
    let (registry, rows) = (Rulebook::open(project)?.registry()?, Rows::read(project)?);
    let lineage = registry.lineage(&id.to_owned().into());
    let lineage = lineage.context("this project has no such rule; it may have been erased")?;
    let rule = lineage.rule;
    let versions = lineage.later.into_iter().rev().chain([rule]).chain(lineage.earlier);
    let related = [
        ("Conflicts with", lineage.conflicts),
        ("An exception to", lineage.excepts),
        ("Its exceptions", lineage.exceptions),
        ("Depends on", lineage.depends_on),
        ("Needed by", lineage.dependants),
    ];
    let related = related.into_iter().filter(|(_, rules)| !rules.is_empty());
    let checks = rows.enforcement.applied(rule).into_iter().map(|(state, check)| AppliedCheck {
        what: check.to_string(),
        asks: check.asks,
        standing: state.label(),
    });
    Ok(Detail {
        row: rows.of(rule),
        why_firm: rule.firm.map(why_firm),
        likelihood: rule.likelihood,
        gloss: rule.gloss.clone(),
        checks: checks.collect(),
        waived_until: RuleRecords::new(project).of(rule)?.waived_until,
        encounters: FollowUps::new(project).encounters(&rule.id)?,
        versions: rows.of_all(versions),
        related: related
            .map(|(relation, rules)| Related { relation, rules: rows.of_all(rules) })
            .collect(),
        story: Rulebook::new(project).story(rule)?.into_iter().rev().collect(),
    })
}
