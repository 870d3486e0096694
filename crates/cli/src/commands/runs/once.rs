use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use throughline_engine::jobs::Effects;
use throughline_runs::ledger::EffectKey;
use throughline_runs::{CurrentRun, OncePlan, once_in_run};

use super::{conclude, lease_span, open_project_to_run, positive_span, script};

/// Run a command unless it has been run, or may have been
///
/// In a run that has a slot, the key belongs to that job and slot. Otherwise it belongs to the
/// project for good. Exits with the command's code; 0 if it is already done; 75 if it is under way,
/// an earlier attempt's outcome is unknown or the run's agent was kept from its work; 124 on a timeout.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Names the effect
    key: EffectKey,
    /// Settles an unknown outcome: a shell command that exits 0 if the effect has happened and 1 if not
    #[arg(long, value_name = "CMD", value_parser = script)]
    verify: Option<String>,
    /// Exit codes that mean that the command had no effect
    #[arg(long, value_name = "CODES", value_delimiter = ',', value_parser = clap::value_parser!(i32).range(1..=255))]
    retry_on: Vec<i32>,
    /// End the command after this long
    #[arg(long, value_name = "SPAN", value_parser = positive_span)]
    timeout: Option<Duration>,
    /// With a shared ledger and outside a run, how long a silent runner keeps the effect
    #[arg(long, value_name = "SPAN", default_value = "60s", value_parser = lease_span)]
    lease: Duration,
    /// In a run: the key belongs to the project, and every later run is meant to skip it
    #[arg(long)]
    for_good: bool,
    /// In a run: go ahead even if its agent was kept from its work
    #[arg(long)]
    anyway: bool,
    /// The command [default: the one that the job declared]
    #[arg(last = true, value_name = "CMD")]
    command: Vec<OsString>,
}

pub(crate) fn run(
    Args { key, verify, retry_on, timeout, lease, for_good, anyway, command }: Args,
) -> Result<ExitCode> {
    let plan = OncePlan { key, command, verify, retry_on, timeout, lease, for_good, anyway };
    // Inside a sandbox the state folder cannot be opened, and need not be.
    let conclusion = match CurrentRun::from_environment() {
        Some(run) => once_in_run(plan, &run)?,
        None => Effects::new(&open_project_to_run().context("nothing was run")?).once(&plan)?,
    };
    Ok(conclude(&conclusion))
}
