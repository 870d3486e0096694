use anyhow::{Result, bail};

#[derive(clap::Args)]
pub(crate) struct Args {}

pub(super) fn run(_args: Args) -> Result<()> {
    bail!("this command is not built yet")
}
