//! `rule show`: one rule, with all that is known of it.

use anyhow::{Context, Result};
use console::style;
use jiff::Timestamp;
use serde::Serialize;
use throughline_base::text::{one_line, printable};
use throughline_engine::guard::{RuleRecord, RuleRecords};
use throughline_engine::rulebook::{CheckState, RuleSummary, Rulebook, why_firm};
use throughline_engine::{Project, local_minute};
use throughline_rules::{ChangeKind, Rule};

use super::display::{Described, Presenter, surroundings};
use crate::commands::checks::record_fields;
use crate::terminal::{print_json, say};

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    rule: Described,
    record: RuleRecord,
    lineage: Vec<Relative>,
    history: Vec<Event>,
}

#[derive(Serialize)]
struct Relative {
    relation: &'static str,
    rule: RuleSummary,
}

#[derive(Serialize)]
struct Event {
    at: Timestamp,
    kind: ChangeKind,
}

pub(super) fn run(project: &Project, rule: &Rule, json: bool) -> Result<()> {
    let (registry, now) = (Rulebook::open(project)?.registry()?, project.now());
    let lineage = registry.lineage(&rule.id).context("the rule was just removed")?;
    let relatives = [
        ("replaces", lineage.earlier),
        ("replaced-by", lineage.later),
        ("excepts", lineage.excepts),
        ("excepted-by", lineage.exceptions),
        ("depends-on", lineage.depends_on),
        ("needed-by", lineage.dependants),
        ("conflicts-with", lineage.conflicts),
    ];
    let relatives = relatives
        .into_iter()
        .flat_map(|(relation, rules)| rules.into_iter().map(move |rule| (relation, rule)));
    let (presenter, record) = (Presenter::new(project)?, RuleRecords::new(project).of(rule)?);
    if json {
        let lineage = relatives
            .map(|(relation, rule)| Relative { relation, rule: RuleSummary::new(rule, now) });
        let events = Rulebook::new(project).history(rule)?.into_iter();
        let history = events.map(|event| Event { at: event.at, kind: event.kind });
        return print_json(&Shown {
            rule: presenter.describe(rule),
            record,
            lineage: lineage.collect(),
            history: history.collect(),
        });
    }

    say!("{}\n", presenter.line(rule))?;
    match rule.firm {
        Some(firmness) => field("firm", why_firm(firmness))?,
        None => field("likelihood", format_args!("{:.0}%", rule.likelihood * 100.0))?,
    }
    print_checks(&presenter, rule)?;
    if let Some(gloss) = &rule.gloss {
        field("model reads it", printable(gloss))?;
    }
    if !rule.keywords.is_empty() {
        field("recalled by", printable(&rule.keywords.join(", ")))?;
    }
    for (relation, rule) in relatives {
        field(&relation.replace('-', " "), presenter.line(rule))?;
    }
    for (name, value) in record_fields(&record) {
        field(name, printable(&value))?;
    }
    for step in Rulebook::new(project).story(rule)? {
        field(
            step.what,
            format!("{}  {}", local_minute(step.at), printable(&step.detail)).trim_end(),
        )?;
        if let Some(prompt) = surroundings(step.prompt.as_deref(), &rule.text) {
            field("", prompt)?;
        }
    }
    Ok(())
}

fn print_checks(presenter: &Presenter, rule: &Rule) -> Result<()> {
    let checks = presenter.checks(rule);
    if checks.is_empty() {
        field("check", "none, so it is a reminder only")?;
    }
    for (state, check) in checks {
        let verb = if check.asks { "asks before" } else { "blocks" };
        let check = one_line(&check.to_string());
        match state {
            CheckState::Blocks | CheckState::Asks => field(verb, check)?,
            _ => field("check", format_args!("{}; otherwise it {verb} {check}", state.label()))?,
        }
    }
    Ok(())
}

fn field(name: &str, value: impl std::fmt::Display) -> Result<()> {
    Ok(say!("{}  {value}", style(format_args!("{name:>14}")).dim())?)
}
