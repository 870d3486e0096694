use std::io::{self, BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use throughline_base::files::stream_text;
use throughline_engine::transfer;

use crate::commands::open_project;
use crate::terminal::note;

/// Write all rules, turns, conversations and runs, of every project, as JSON Lines
#[derive(clap::Args)]
pub(crate) struct ExportArgs {
    /// A new file to write [default: standard output]
    file: Option<PathBuf>,
    /// Changes nothing: an export is always JSON
    #[arg(long, hide = true)]
    json: bool,
}

/// Add what an export holds. Importing twice changes nothing
#[derive(clap::Args)]
pub(crate) struct ImportArgs {
    /// The export; `-` is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
}

pub(super) fn export(args: &ExportArgs) -> Result<()> {
    let project = open_project()?;
    let write = |output: &mut dyn Write| -> Result<()> {
        let mut output = BufWriter::new(output);
        transfer::export(&project, &mut output)?;
        Ok(output.flush()?)
    };
    let Some(path) = args.file.as_ref().filter(|path| path.as_os_str() != "-") else {
        return write(&mut io::stdout());
    };
    let file = std::fs::File::options().write(true).create_new(true).mode(0o600).open(path);
    let mut file = file.with_context(|| format!("cannot create {}", path.display()))?;
    let written = write(&mut file).and_then(|()| Ok(file.sync_all()?));
    // Half an export could be taken for a backup.
    written
        .inspect_err(|_| drop(fs_err::remove_file(path)))
        .with_context(|| format!("cannot export to {}", path.display()))
}

pub(super) fn import(args: &ImportArgs) -> Result<()> {
    let project = open_project()?;
    if args.file.as_os_str() == "-" {
        transfer::import(&project, "standard input", stream_text(io::stdin()))?;
    } else {
        transfer::import(
            &project,
            &args.file.display().to_string(),
            stream_text(fs_err::File::open(&args.file)?),
        )?;
    }
    note("imported; `throughline project list` shows the projects");
    Ok(())
}
