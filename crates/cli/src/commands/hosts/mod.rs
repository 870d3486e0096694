use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub(crate) enum Command {}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {}
    }
}

/// Answers the hook if that is what the arguments ask for.
pub(crate) fn run_if_hook() -> Option<ExitCode> {
    None
}
