use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use console::{style, truncate_str};
use throughline_base::text::{one_line, printable, squeeze};
use throughline_engine::local_minute;
use throughline_engine::rulebook::{Prefer, Rulebook};
use throughline_engine::status::{self, LogFilter, LogKind, Logged};
use throughline_runs::parse_span;

use super::open_project;
use crate::terminal::{note, print_json, say};

const EXCERPT_WIDTH: usize = 72;

/// Show what throughline did, newest first
#[derive(clap::Args)]
pub(crate) struct Args {
    /// How far back, such as 2h or 30d
    #[arg(long, value_name = "SPAN", default_value = "7d", value_parser = parse_span)]
    since: Duration,
    /// Only this rule: its id, the start of it, or words of the rule
    #[arg(long)]
    rule: Option<String>,
    /// Only this kind; may be repeated
    #[arg(long = "kind", value_name = "KIND", value_delimiter = ',', value_parser = kind_parser())]
    kinds: Vec<LogKind>,
    /// At most this many entries
    #[arg(long, value_name = "N")]
    limit: Option<u32>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn kind_parser() -> impl TypedValueParser<Value = LogKind> {
    PossibleValuesParser::new(LogKind::ALL.map(LogKind::name)).try_map(|name| {
        LogKind::ALL.into_iter().find(|kind| kind.name() == name).ok_or("no such kind")
    })
}

pub(super) fn run(args: &Args) -> Result<()> {
    let project = open_project()?;
    let named = |name| Rulebook::open(&project)?.named(name, Prefer::Active);
    let rule = args.rule.as_deref().map(named).transpose()?;
    let filter = LogFilter {
        since: Some(project.time_ago(args.since)?),
        rule: rule.as_ref().map(|rule| &rule.id),
        kinds: &args.kinds,
        most: args.limit,
    };
    let entries = status::log(&project, filter)?;
    if args.json {
        return print_json(&entries);
    }
    if entries.is_empty() {
        note("nothing in that time; `--since 30d` looks further back");
    }
    for (index, logged) in entries.iter().enumerate() {
        let entry = &logged.entry;
        let rule = entry.rule.as_ref().map(|id| format!("{id}  ")).unwrap_or_default();
        let (time, kind) = (style(local_minute(entry.at)).dim(), style(entry.kind.name()).bold());
        say!("{time}  {kind:10}  {rule}{}", one_line(&entry.summary))?;
        // What led to several entries is given once, below the last.
        if entries.get(index + 1).is_none_or(|next| grounds(next) != grounds(logged)) {
            for (label, text) in grounds(logged) {
                let Some(text) = text.map(squeeze) else { continue };
                say!("{:18}{label}: {}", "", truncate_str(&printable(&text), EXCERPT_WIDTH, "…"))?;
            }
        }
    }
    Ok(())
}

fn grounds(logged: &Logged) -> [(&'static str, Option<&str>); 2] {
    [("prompt", logged.prompt.as_deref()), ("cause", logged.entry.cause.as_deref())]
}
