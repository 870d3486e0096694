use anyhow::Result;
use throughline_engine::Project;
use throughline_engine::rulebook::{InstructionFiles, Rulebook};
use throughline_rules::Status;

use super::display::Presenter;
use crate::terminal::{hint, note};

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

pub(crate) fn run(project: &Project, args: &Args) -> Result<()> {
    InstructionFiles::new(project).search()?;
    let now = project.now();
    let rulebook = Rulebook::new(project);
    let mut rules = if args.all { rulebook.rules()? } else { rulebook.distinct_rules()? };
    rules.retain(|rule| {
        args.all || (rule.status_at(now) == Status::Active && rule.scope.session.is_none())
    });
    if !args.json {
        rules.sort_by_key(|rule| (rule.status_at(now) != Status::Active, rule.firm.is_none()));
        if rules.is_empty() {
            note("this project has no rules yet");
            hint("`throughline learn` reads its history; `throughline rule add TEXT` adds one");
        }
    }
    Presenter::new(project)?.print(&rules, args.json)
}
