//! The command line: a folder for each area, a file for each command.

mod checks;
mod context;
mod help;
pub(crate) mod hosts;
mod log;
mod manual;
mod pause;
mod rules;
mod runs;
#[cfg(feature = "serve")]
mod serve;
mod state;
mod status;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use throughline_engine::session::inbox;
use throughline_engine::state::prune_in_passing;
use throughline_engine::{Access, Environment, Project};

/// Keeps coding agents on course: standing rules, context handoff and scheduled runs
#[derive(Parser)]
#[command(name = "throughline", version, max_term_width = 100)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Hosts(hosts::Command),
    Status(status::Args),
    Log(log::Args),
    Pause(pause::Args),
    #[command(flatten)]
    Rules(rules::Command),
    #[command(flatten)]
    Checks(checks::Command),
    #[command(flatten)]
    Context(context::Command),
    #[command(flatten)]
    Runs(runs::Command),
    #[cfg(feature = "serve")]
    #[command(flatten)]
    Serve(serve::Command),
    #[command(flatten)]
    State(state::Command),
    Completions(manual::CompletionsArgs),
    Man(manual::ManArgs),
}

impl Cli {
    /// Exits if they are wrong, or ask for help.
    pub(crate) fn from_arguments() -> Self {
        let matches = help::grouped(Self::command()).get_matches();
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }

    pub(crate) fn run(self) -> Result<ExitCode> {
        match self.command {
            Command::Hosts(command) => command.run(),
            Command::Log(args) => log::run(&args).map(|()| ExitCode::SUCCESS),
            Command::Pause(args) => pause::run(&args).map(|()| ExitCode::SUCCESS),
            Command::Status(args) => status::run(args).map(|()| ExitCode::SUCCESS),
            #[cfg(feature = "serve")]
            Command::Serve(command) => command.run(),
            Command::Rules(command) => command.run(),
            Command::Checks(command) => command.run(),
            Command::Context(command) => command.run(),
            Command::Runs(command) => command.run(),
            Command::State(command) => command.run(),
            Command::Completions(args) => manual::completions(&args).map(|()| ExitCode::SUCCESS),
            Command::Man(args) => manual::man(&args).map(|()| ExitCode::SUCCESS),
        }
    }
}

/// The project in the current folder, once the store has caught up.
fn open_project() -> Result<Project> {
    open_project_for(Access::Command)
}

fn open_project_for(access: Access) -> Result<Project> {
    let project = inbox::open_project(Environment::from_process()?, &current_folder()?, access)?;
    project.settings.warnings().for_each(crate::terminal::warn);
    // A store that cannot be written to can still be read.
    let _ = prune_in_passing(&project);
    Ok(project)
}

fn current_folder() -> Result<std::path::PathBuf> {
    std::env::current_dir().context("cannot read the current folder")
}
