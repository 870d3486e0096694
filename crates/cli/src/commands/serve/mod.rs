mod mcp;
mod proxy;
mod ui;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub(crate) enum Command {
    Mcp(mcp::Args),
    Proxy(proxy::Args),
    Ui(ui::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Mcp(args) => mcp::run(args)?,
            Self::Proxy(args) => proxy::run(args)?,
            Self::Ui(args) => ui::run(args)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
