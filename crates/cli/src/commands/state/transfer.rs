use std::io::{self, BufWriter, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use throughline_base::files::stream_text;
use throughline_base::text::counted;
use throughline_engine::rulebook::Arrivals;
use throughline_engine::transfer;

use crate::commands::open_project;
use crate::terminal::note;

/// Write all rules, prompts, conversations and runs, of every project, as JSON Lines
#[derive(clap::Args)]
pub(crate) struct ExportArgs {
    /// A new file to write [default: standard output]
    file: Option<PathBuf>,
    /// Only your rules of this project, with no prompt
    #[arg(long)]
    rules: bool,
    /// Changes nothing: an export is always JSON
    #[arg(long, hide = true)]
    json: bool,
}

/// Add what an export holds; rules alone go to this project. Importing twice changes nothing
#[derive(clap::Args)]
pub(crate) struct ImportArgs {
    /// The export; `-` is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
}

pub(crate) fn export(args: &ExportArgs) -> Result<()> {
    let project = open_project()?;
    let write = |output: &mut dyn Write| -> Result<()> {
        let mut output = BufWriter::new(output);
        if args.rules {
            let rules = counted(transfer::export_rules(&project, &mut output)?, "rule");
            note(format_args!("{rules} of {}, counting those that have ended", project.title()));
        } else {
            transfer::export(&project, &mut output)?;
        }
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

pub(crate) fn import(args: &ImportArgs) -> Result<()> {
    let project = open_project()?;
    let arrivals = if args.file.as_os_str() == "-" {
        transfer::import(&project, "standard input", stream_text(io::stdin()))?
    } else {
        let file = fs_err::File::open(&args.file)?;
        transfer::import(&project, &args.file.display().to_string(), stream_text(file))?
    };
    match arrivals {
        Some(arrivals) => note(format_args!("rules of {}: {}", project.title(), summary(arrivals))),
        None => note("imported; `throughline project list` shows the projects"),
    }
    Ok(())
}

fn summary(Arrivals { added, changed, ended, newer_here, forgotten_here }: Arrivals) -> String {
    let counts = [
        (added, "added"),
        (changed, "changed"),
        (ended, "ended"),
        (newer_here, "kept as changed here since"),
        (forgotten_here, "left out as forgotten here"),
    ];
    let parts = counts.into_iter().filter(|(count, _)| *count > 0);
    let parts = parts.map(|(count, what)| format!("{count} {what}"));
    parts.reduce(|all, next| format!("{all}, {next}")).unwrap_or_else(|| "nothing new".to_owned())
}
