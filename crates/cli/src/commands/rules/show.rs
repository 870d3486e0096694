//! `rule show`: one rule, with all that is known of it.

use anyhow::{Context, Result};
use console::style;
use jiff::Timestamp;
use serde::Serialize;
use throughline_base::text::{printable, squeeze};
use throughline_engine::Project;
use throughline_engine::guard::{Record, Records};
use throughline_engine::rulebook::{RuleSummary, Rulebook};
use throughline_rules::{ChangeKind, Firmness, Rule};

use super::display::{Described, Presenter, day, words};
use crate::commands::checks::record_fields;
use crate::terminal::{print_json, say};

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    rule: Described,
    record: Record,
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
    let history = Rulebook::new(project)
        .history(rule)?
        .into_iter()
        .map(|event| Event { at: event.at, kind: event.kind });
    let (presenter, record) = (Presenter::new(project)?, Records::new(project).of(rule)?);
    if json {
        let lineage = relatives
            .map(|(relation, rule)| Relative { relation, rule: RuleSummary::new(rule, now) });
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
    if let Some(source) = rule.doubted.as_ref().filter(|_| rule.firm.is_none()) {
        let cause = "a later prompt may have withdrawn it, so it is not delivered";
        field("in doubt", format_args!("{}  {cause}", day(source.at)))?;
    }
    if let Some(gloss) = &rule.gloss {
        field("model reads it", printable(gloss))?;
    }
    if !rule.keywords.is_empty() {
        field("recalled by", printable(&rule.keywords.join(", ")))?;
    }
    for source in &rule.sources {
        let place = match rule.file() {
            Some(_) => source.turn.clone(),
            None => {
                format!("turn {} of {} ({})", source.turn, source.session, source.origin.as_str())
            }
        };
        field("said", format_args!("{}  {}", day(source.at), printable(&squeeze(&place))))?;
    }
    for (relation, rule) in relatives {
        field(&relation.replace('-', " "), presenter.line(rule))?;
    }
    for (name, value) in record_fields(&record) {
        field(name, printable(&value))?;
    }
    for event in history {
        field(&words(event.kind), day(event.at))?;
    }
    Ok(())
}

fn field(name: &str, value: impl std::fmt::Display) -> Result<()> {
    Ok(say!("{}  {value}", style(format_args!("{name:>14}")).dim())?)
}

fn why_firm(firmness: Firmness) -> &'static str {
    match firmness {
        Firmness::Wording => "its wording leaves no doubt",
        Firmness::Repeated => "you said it on more than one occasion",
        Firmness::User => "you added or confirmed it",
        Firmness::File => "it stands in an instruction file",
        Firmness::Agent => "an agent confirmed it by quoting you",
        Firmness::Judge => "the judge confirmed it by quoting you",
    }
}
