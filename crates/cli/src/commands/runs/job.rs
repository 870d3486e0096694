use anyhow::Result;
use clap::Subcommand;
use throughline_engine::jobs::Jobs;
use throughline_runs::ledger::JobName;

use crate::commands::open_project;
use crate::terminal::note;

/// Manage a job
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Stop reporting a job as overdue or failing, until it is started again; its history is kept
    Retire {
        /// The job's name
        name: JobName,
    },
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let Action::Retire { name } = &args.action;
    Jobs::new(&open_project()?).retire(name)?;
    note(format_args!("job `{name}` is retired until it is started again"));
    Ok(())
}
