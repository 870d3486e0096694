//! The `throughline` command.

mod child;
mod commands;
mod terminal;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    // A host reads clap's usage errors as "block", so hooks never reach it.
    if let Some(code) = commands::hosts::run_if_hook() {
        return code;
    }
    commands::Cli::parse().run().unwrap_or_else(|error| terminal::report(&error))
}
