mod project;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub(crate) enum Command {
    Project(project::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Project(args) => project::run(args)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
