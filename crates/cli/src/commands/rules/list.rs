use anyhow::Result;
use throughline_engine::rules::RuleSummary;
use throughline_rules::Status;

use super::display;
use crate::commands::open_engine;
use crate::terminal::{hint, note, print_json, say};

/// List the project's rules
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Also those that no longer hold, and those that bind only one conversation
    #[arg(long)]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let engine = open_engine()?;
    engine.find_instruction_files()?;
    let now = engine.now();
    let mut rules = engine.rules()?;
    rules.retain(|rule| {
        args.all || (rule.status_at(now) == Status::Active && rule.scope.session.is_none())
    });
    if args.json {
        return print_json(
            &rules.iter().map(|rule| RuleSummary::new(rule, now)).collect::<Vec<_>>(),
        );
    }
    if rules.is_empty() {
        note("this project has no rules yet");
        hint("`throughline learn` reads its history; `throughline rule add TEXT` adds one");
    }
    rules.sort_by_key(|rule| (rule.status_at(now) != Status::Active, rule.firm.is_none()));
    for rule in &rules {
        say!("{}", display::line(rule, now))?;
    }
    Ok(())
}
