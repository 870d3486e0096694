pub(super) mod brief;
pub(super) mod checkpoint;
pub(super) mod effects;
pub(super) mod feedback;
pub(super) mod job;
pub(super) mod ledger;
pub(super) mod list;
pub(super) mod once;
pub(super) mod run;
pub(super) mod settle;
mod table;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use throughline_engine::Project;
use throughline_engine::jobs::Ledgers;
use throughline_runs::{Conclusion, parse_span};

use crate::terminal;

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
