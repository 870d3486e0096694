mod brief;
mod checkpoint;
mod effects;
mod feedback;
mod job;
mod ledger;
mod list;
mod once;
mod run;
mod settle;
mod table;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Subcommand;
use throughline_engine::Project;
use throughline_engine::jobs::Ledgers;
use throughline_runs::{Conclusion, GUARD_COMMAND, parse_span};

use crate::terminal;

#[derive(Subcommand)]
pub(crate) enum Command {
    Run(Box<run::Args>),
    Runs(list::Args),
    Job(job::Args),
    Brief(brief::Args),
    Feedback(feedback::Args),
    Checkpoint(checkpoint::Args),
    Once(once::Args),
    Effects(effects::Args),
    Settle(settle::Args),
    Ledger(ledger::Args),
    /// Kill a command whose wrapper is gone
    #[command(name = GUARD_COMMAND, hide = true)]
    Guard,
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Run(args) => return Ok(run::run(&args)),
            Self::Runs(args) => return list::run(&args),
            Self::Once(args) => return once::run(args),
            Self::Ledger(args) => return ledger::run(&args),
            Self::Job(args) => job::run(&args)?,
            Self::Brief(args) => brief::run(args)?,
            Self::Feedback(args) => feedback::run(&args)?,
            Self::Checkpoint(args) => checkpoint::run(&args)?,
            Self::Effects(args) => effects::run(args)?,
            Self::Settle(args) => settle::run(args)?,
            Self::Guard => throughline_runs::guard()?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// The project for a command that will start something.
fn open_project_to_run() -> Result<Project> {
    let project = super::open_project()?;
    if Ledgers::new(&project).is_shared_by_path()? {
        terminal::warn("the shared ledger knows this project only by its path");
        terminal::hint("set THROUGHLINE_PROJECT to the same name on every machine");
    }
    Ok(project)
}

fn conclude(conclusion: &Conclusion) -> ExitCode {
    conclusion.message.iter().for_each(terminal::note);
    conclusion.hint.iter().for_each(terminal::hint);
    ExitCode::from(conclusion.exit_code)
}

fn positive_span(text: &str) -> Result<Duration> {
    let span = parse_span(text)?;
    ensure!(!span.is_zero(), "it must be longer than zero");
    Ok(span)
}

fn lease_span(text: &str) -> Result<Duration> {
    let span = parse_span(text)?;
    ensure!(span >= Duration::from_secs(1), "a lease lasts at least a second");
    Ok(span)
}

/// An unset variable in `--verify "$CHECK"` would otherwise pass for a check that always succeeds.
fn script(text: &str) -> Result<String> {
    ensure!(!text.trim().is_empty(), "the command is empty");
    Ok(text.to_owned())
}
