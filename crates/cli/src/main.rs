//! The `throughline` command.

mod child;
mod commands;
mod terminal;

use std::process::ExitCode;

use throughline_hosts::Host;

fn main() -> ExitCode {
    // In a run, this binary may have been started under a host's name, with that host's arguments.
    if let Err(error) = throughline_runs::launch_if_host(&Host::unattended()) {
        return terminal::report(&error);
    }
    // A host reads clap's usage errors as "block", so hooks never reach it.
    if let Some(code) = commands::hosts::run_if_hook() {
        return code;
    }
    commands::Cli::from_arguments().run().unwrap_or_else(|error| terminal::report(&error))
}
