mod display;
mod flags;
pub(super) mod judge;
mod learn;
mod list;
mod recall;
mod remember;
mod review;
mod rule;
mod show;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;
use throughline_engine::Project;
use throughline_engine::jobs::JobRules;

use crate::terminal::warn;
pub(super) use learn::learn_with_progress;

#[derive(Subcommand)]
pub(crate) enum Command {
    Learn(learn::Args),
    Recall(recall::Args),
    Rules(list::Args),
    /// Add, show, change or share rules
    #[command(subcommand)]
    Rule(rule::Command),
    Review(review::Args),
    Remember(remember::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Learn(args) => learn::run(args)?,
            Self::Recall(args) => recall::run(args)?,
            Self::Rules(args) => with_shared_rules(|project| list::run(project, &args))?,
            Self::Review(args) => with_shared_rules(|project| review::run(project, &args))?,
            Self::Remember(args) => remember::run(args)?,
            Self::Rule(command) => return command.run(),
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Runs `work` between two exchanges of jobs' rules with the shared ledger, if one is in use.
fn with_shared_rules(work: impl FnOnce(&Project) -> Result<()>) -> Result<()> {
    let project = super::open_project()?;
    JobRules::new(&project).sharing(|error| warn(format_args!("{error:#}")), || work(&project))
}
