//! The registry as rows, and one rule in full.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Serialize;
use throughline_engine::guard::{Encounter, Records};
use throughline_engine::rulebook::{Enforcement, FollowUps, InstructionFiles, Rulebook};
use throughline_engine::{Project, status};
use throughline_rules::{ChangeKind, Firmness, Rule, RuleId, Scope, Source, Status};

/// Of a rule's sources, the latest this many are given with their prompts.
const MOST_PASSAGES: usize = 20;

#[derive(Serialize)]
pub(super) struct Row {
    id: RuleId,
    text: String,
    status: Status,
    firm: bool,
    scope: Option<String>,
    file: Option<String>,
    said_at: Timestamp,
    said: usize,
    enforced: bool,
    blocked: u32,
}

/// What a row says beside the rule itself, read once for all rules.
pub(super) struct Rows {
    now: Timestamp,
    enforcement: Enforcement,
    blocks: HashMap<RuleId, u32>,
}

impl Rows {
    pub(super) fn read(project: &Project) -> Result<Self> {
        let enforcement = Rulebook::new(project).enforcement()?;
        Ok(Self {
            now: project.now(),
            enforcement,
            blocks: FollowUps::new(project).blocks_by_rule()?,
        })
    }

    pub(super) fn of(&self, rule: &Rule) -> Row {
        let (status, firm) = (rule.status_at(self.now), rule.firm.is_some());
        Row {
            id: rule.id.clone(),
            text: rule.text.clone(),
            status,
            firm,
            scope: limits(&rule.scope),
            file: rule.file().map(str::to_owned),
            said_at: rule.said_at(),
            said: rule.sources.len(),
            enforced: self.enforcement.is_enforced(rule),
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
    let mut rules = Rulebook::new(project).rules()?;
    rules.sort_by_key(|rule| Reverse(rule.file().is_none().then(|| rule.said_at())));
    Ok(Rows::read(project)?.of_all(&rules))
}

#[derive(Serialize)]
pub(super) struct Detail {
    #[serde(flatten)]
    row: Row,
    firm_by: Option<Firmness>,
    likelihood: f32,
    starts: Option<Timestamp>,
    expires: Option<Timestamp>,
    checks: Vec<String>,
    waived_until: Option<Timestamp>,
    encounters: Vec<Encounter>,
    /// The latest first, with this one among them.
    versions: Vec<Row>,
    related: Vec<Related>,
    sources: Vec<Passage>,
    history: Vec<Event>,
}

#[derive(Serialize)]
struct Related {
    relation: &'static str,
    rules: Vec<Row>,
}

#[derive(Serialize)]
struct Passage {
    #[serde(flatten)]
    source: Source,
    text: Option<String>,
}

#[derive(Serialize)]
struct Event {
    at: Timestamp,
    kind: ChangeKind,
    /// The text before, if that has changed.
    was: Option<String>,
}

pub(super) fn detail(project: &Project, id: &str) -> Result<Detail> {
    let (registry, rows) = (Rulebook::open(project)?.registry()?, Rows::read(project)?);
    let lineage = registry.lineage(&id.to_owned().into());
    let lineage = lineage.with_context(|| format!("this project has no rule `{id}`"))?;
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
    let sources = rule.sources.iter().rev().enumerate().map(|(index, source)| {
        let text = if index < MOST_PASSAGES {
            status::passage(project, source, &rule.text)?
        } else {
            None
        };
        Ok(Passage { source: source.clone(), text })
    });
    let history = Rulebook::new(project).history(rule)?.into_iter().rev().map(|event| {
        let was = event.before.map(|before| before.text).filter(|text| *text != rule.text);
        Event { at: event.at, kind: event.kind, was }
    });
    let record = Records::new(project).of(rule)?;
    Ok(Detail {
        row: rows.of(rule),
        firm_by: rule.firm,
        likelihood: rule.likelihood,
        starts: rule.starts,
        expires: rule.expires,
        checks: record.checks.iter().map(ToString::to_string).collect(),
        waived_until: record.waived_until,
        encounters: FollowUps::new(project).encounters(&rule.id)?,
        versions: rows.of_all(versions),
        related: related
            .map(|(relation, rules)| Related { relation, rules: rows.of_all(rules) })
            .collect(),
        sources: sources.collect::<Result<_>>()?,
        history: history.collect(),
    })
}
