mod display;
mod flags;
mod learn;
mod list;
mod recall;
mod remember;
mod review;
mod review_with;
mod rule;
mod show;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub(crate) enum Command {
    Learn(learn::Args),
    Recall(recall::Args),
    Rules(list::Args),
    /// Add, show or change one rule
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
            Self::Rules(args) => list::run(&args)?,
            Self::Review(args) => review::run(&args)?,
            Self::Remember(args) => remember::run(args)?,
            Self::Rule(command) => return command.run(),
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub(super) use learn::learn_with_progress;
