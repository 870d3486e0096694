use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;
use throughline_base::text::{counted, printable};
use throughline_engine::jobs;

use super::open_project_to_run;
use crate::terminal::{self, print_json, say};

/// Manage the ledger of runs and effects
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Copy this project from the local ledger into the one in THROUGHLINE_LEDGER
    Copy {
        /// Copy every project
        #[arg(long)]
        all: bool,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    let Action::Copy { all, json } = args.action;
    let results = match all {
        true => jobs::copy_whole_ledger(&crate::commands::open_project()?)?,
        false => vec![Ok(jobs::copy_ledger(&open_project_to_run()?)?)],
    };
    let (mut copies, mut code) = (Vec::new(), ExitCode::SUCCESS);
    for result in results {
        match result {
            Ok(copy) => copies.push(copy),
            Err(error) => code = terminal::report(&error),
        }
    }
    if json {
        print_json(&copies)?;
        return Ok(code);
    }
    for copy in &copies {
        let (runs, effects) = (
            counted(copy.added.runs.try_into()?, "run"),
            counted(copy.added.effects.try_into()?, "effect"),
        );
        say!("copied {runs} and {effects} to {}", printable(&copy.shared_as))?;
    }
    Ok(code)
}
