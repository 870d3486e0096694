use std::path::PathBuf;

use anyhow::Result;
use throughline_engine::Environment;

use crate::commands::current_folder;

/// Serve recall, remember, checkpoint, search, expand and status to an MCP client, over stdio
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A folder of the project [default: the current one]
    #[arg(long, value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    throughline_serve::mcp::serve(
        Environment::from_process()?,
        args.folder.map_or_else(current_folder, Ok)?,
    )
}
