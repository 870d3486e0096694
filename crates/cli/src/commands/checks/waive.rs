use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use throughline_engine::guard::Waivers;
use throughline_engine::local_minute;
use throughline_engine::rulebook::{Prefer, Rulebook};
use throughline_rules::Edge;
use throughline_runs::parse_span;

use crate::commands::open_project;
use crate::terminal::{hint, note, print_json};

/// Let through for a while what a rule would block
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The rule's id, the start of it, or words of the rule
    #[arg(value_name = "RULE")]
    id: String,
    /// For this long, such as 10m, 2h or 1d
    #[arg(long = "for", value_name = "SPAN", default_value = "1h", value_parser = parse_span)]
    span: Duration,
    /// Up to this date, such as 2026-06-05, friday or 2w
    #[arg(long, value_name = "DATE", conflicts_with = "span")]
    until: Option<String>,
    /// End the waiver now
    #[arg(long, conflicts_with_all = ["span", "until"])]
    end: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let project = open_project()?;
    let rule = Rulebook::open(&project)?.named(&args.id, Prefer::Active)?;
    let until = match &args.until {
        _ if args.end => None,
        Some(date) => Some(project.date(date, Edge::End)?),
        None => Some(project.time_in(args.span)?),
    };
    match until {
        Some(until) => {
            Waivers::new(&project).waive(&rule, until)?;
            note(format_args!("rule {} blocks nothing until {}", rule.id, local_minute(until)));
            hint(format_args!("`throughline rule waive {} --end` ends that sooner", rule.id));
        }
        None if Waivers::new(&project).end(&rule)? => {
            note(format_args!("the waiver of rule {} has ended", rule.id));
        }
        None => note(format_args!("rule {} is not waived", rule.id)),
    }
    if args.json {
        print_json(&json!({ "rule": rule.id, "waived_until": until }))?;
    }
    Ok(())
}
