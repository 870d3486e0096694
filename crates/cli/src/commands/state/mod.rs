mod forget;
mod project;
mod transfer;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub(crate) enum Command {
    Project(project::Args),
    Forget(forget::Args),
    Export(transfer::ExportArgs),
    Import(transfer::ImportArgs),
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Project(args) => project::run(args)?,
            Self::Forget(args) => forget::run(&args)?,
            Self::Export(args) => transfer::export(&args)?,
            Self::Import(args) => transfer::import(&args)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
