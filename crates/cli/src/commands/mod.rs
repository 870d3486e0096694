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
use throughline_engine::jobs::JobRules;
use throughline_engine::session::inbox;
use throughline_engine::state::prune_in_passing;
use throughline_engine::{Access, Environment, Project};
use throughline_hosts::install::Route;

use crate::terminal::{warn, warn_of};

/// Keeps coding agents on course: standing rules, context handoff and scheduled runs
#[derive(Parser)]
#[command(name = "throughline", version, max_term_width = 100)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Init(hosts::init::Args),
    Uninstall(hosts::uninstall::Args),
    Doctor(hosts::doctor::Args),
    Hook(hosts::hook::Args),
    Status(status::Args),
    Log(log::Args),
    Pause(pause::Args),
    Learn(rules::learn::Args),
    Recall(rules::recall::Args),
    Rules(rules::list::Args),
    /// Add, show, change or share rules
    #[command(subcommand)]
    Rule(rules::rule::Command),
    Review(rules::review::Args),
    Remember(rules::remember::Args),
    Check(checks::check::Args),
    Context(context::meter::Args),
    Handoff(context::handoff::Args),
    Resume(context::resume::Args),
    Search(context::search::Args),
    Expand(context::expand::Args),
    Simulate(context::simulate::Args),
    Curve(context::curve::Args),
    Run(Box<runs::run::Args>),
    Runs(runs::list::Args),
    Job(runs::job::Args),
    Brief(runs::brief::Args),
    Feedback(runs::feedback::Args),
    Checkpoint(runs::checkpoint::Args),
    Once(runs::once::Args),
    Effects(runs::effects::Args),
    Settle(runs::settle::Args),
    Ledger(runs::ledger::Args),
    /// Kill a command whose wrapper is gone
    #[command(name = throughline_runs::WATCHDOG_COMMAND, hide = true)]
    Watchdog,
    #[cfg(feature = "serve")]
    Mcp(serve::mcp::Args),
    #[cfg(feature = "serve")]
    Proxy(serve::proxy::Args),
    #[cfg(feature = "serve")]
    Ui(serve::ui::Args),
    Project(state::project::Args),
    Forget(state::forget::Args),
    Export(state::transfer::ExportArgs),
    Import(state::transfer::ImportArgs),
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
            // These choose their own exit code.
            Command::Init(args) => return hosts::init::run(args),
            Command::Uninstall(args) => return hosts::uninstall::run(args),
            Command::Doctor(args) => return hosts::doctor::run(args),
            Command::Hook(args) => return Ok(hosts::hook::run(args.host.name(), Route::Init)),
            Command::Check(args) => return checks::check::run(args),
            Command::Run(args) => return Ok(runs::run::run(&args)),
            Command::Runs(args) => return runs::list::run(&args),
            Command::Once(args) => return runs::once::run(args),
            Command::Ledger(args) => return runs::ledger::run(&args),

            Command::Status(args) => status::run(args)?,
            Command::Log(args) => log::run(&args)?,
            Command::Pause(args) => pause::run(&args)?,
            Command::Learn(args) => rules::learn::run(args)?,
            Command::Recall(args) => rules::recall::run(args)?,
            Command::Rules(args) => with_shared_rules(|project| rules::list::run(project, &args))?,
            Command::Rule(command) => command.run()?,
            Command::Review(args) => {
                with_shared_rules(|project| rules::review::run(project, &args))?;
            }
            Command::Remember(args) => rules::remember::run(args)?,
            Command::Context(args) => context::meter::run(args)?,
            Command::Handoff(args) => context::handoff::run(args)?,
            Command::Resume(args) => context::resume::run(args)?,
            Command::Search(args) => context::search::run(args)?,
            Command::Expand(args) => context::expand::run(args)?,
            Command::Simulate(args) => context::simulate::run(args)?,
            Command::Curve(args) => context::curve::run(args)?,
            Command::Job(args) => runs::job::run(&args)?,
            Command::Brief(args) => runs::brief::run(args)?,
            Command::Feedback(args) => runs::feedback::run(&args)?,
            Command::Checkpoint(args) => runs::checkpoint::run(&args)?,
            Command::Effects(args) => runs::effects::run(args)?,
            Command::Settle(args) => runs::settle::run(args)?,
            Command::Watchdog => throughline_runs::watchdog()?,
            #[cfg(feature = "serve")]
            Command::Mcp(args) => serve::mcp::run(args)?,
            #[cfg(feature = "serve")]
            Command::Proxy(args) => serve::proxy::run(args)?,
            #[cfg(feature = "serve")]
            Command::Ui(args) => serve::ui::run(args)?,
            Command::Project(args) => state::project::run(args)?,
            Command::Forget(args) => state::forget::run(&args)?,
            Command::Export(args) => state::transfer::export(&args)?,
            Command::Import(args) => state::transfer::import(&args)?,
            Command::Completions(args) => manual::completions(&args)?,
            Command::Man(args) => manual::man(&args)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// The project in the current folder, once the store has caught up.
fn open_project() -> Result<Project> {
    open_project_for(Access::Command)
}

fn open_project_for(access: Access) -> Result<Project> {
    let project = inbox::open_project(Environment::from_process()?, &current_folder()?, access)?;
    project.settings.warnings().for_each(warn);
    // A store that cannot be written to can still be read.
    let _ = prune_in_passing(&project);
    Ok(project)
}

/// Runs `work` between two exchanges of jobs' rules with the shared ledger, if one is in use.
fn with_shared_rules(work: impl FnOnce(&Project) -> Result<()>) -> Result<()> {
    let project = open_project()?;
    JobRules::new(&project).sharing(warn_of, || work(&project))
}

/// A project that neither needs the store nor changes it.
fn throwaway_project() -> Result<Project> {
    Project::in_memory(Environment::from_process()?, &current_folder()?)
}

fn current_folder() -> Result<std::path::PathBuf> {
    std::env::current_dir().context("cannot read the current folder")
}
