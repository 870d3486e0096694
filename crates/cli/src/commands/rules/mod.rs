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
use throughline_engine::Engine;

use crate::terminal::warn;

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
            Self::Rules(args) => with_shared_rules(|engine| list::run(engine, &args))?,
            Self::Review(args) => with_shared_rules(|engine| review::run(engine, &args))?,
            Self::Remember(args) => remember::run(args)?,
            Self::Rule(command) => return command.run(),
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub(super) use learn::learn_with_progress;

/// Runs `work` between two exchanges of jobs' rules with the shared ledger, if one is in use.
fn with_shared_rules(work: impl FnOnce(&Engine) -> Result<()>) -> Result<()> {
    let engine = super::open_engine()?;
    let share = || {
        // Personal rules stay usable while the ledger is out of reach.
        engine
            .share_job_rules()
            .unwrap_or_else(|error| warn(format_args!("jobs' rules were not shared: {error:#}")));
    };
    share();
    work(&engine)?;
    share();
    Ok(())
}
