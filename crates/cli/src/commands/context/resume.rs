use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use throughline_base::text::printable;
use throughline_base::{Hint, files};
use throughline_engine::context;
use throughline_hosts::{Host, Opening};

use super::with_source;
use crate::commands::{current_folder, open_project};
use crate::terminal::{note, print_json, say};

/// Go on with the latest conversation in a fresh one, in the same host or another
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A host's transcript [default: this project's latest conversation]
    file: Option<PathBuf>,
    /// The host to start [default: the conversation's own]
    #[arg(long)]
    host: Option<Host>,
    /// Print the opening prompt and start nothing, as is done without a terminal or ARGS
    #[arg(long, conflicts_with = "arguments")]
    print: bool,
    /// Print JSON and start nothing
    #[arg(long, conflicts_with = "arguments")]
    json: bool,
    /// Arguments for the host, which go before the prompt
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let project = open_project()?;
    let resumed = match args.file.as_deref() {
        None => context::resume(&project, None)?,
        file => with_source(&project, file, |source| context::resume(&project, Some(source)))?,
    };
    drop(project);
    if args.json {
        return print_json(&resumed);
    }
    let (id, from) = (printable(&resumed.conversation), resumed.host.title());
    note(format_args!("going on from conversation {id} in {from}"));
    if let Some(folder) =
        resumed.folder.as_ref().filter(|it| current_folder().is_ok_and(|here| here != **it))
    {
        note(format_args!("it was working in {}", printable(&folder.to_string_lossy())));
    }
    let is_attended = io::stdin().is_terminal() && io::stdout().is_terminal();
    if args.print || !is_attended && args.arguments.is_empty() {
        return Ok(say!("{}", printable(&resumed.prompt))?);
    }
    let host = args.host.unwrap_or(resumed.host);
    let paste = "`throughline resume --print` prints the prompt, to paste into any agent";
    let opening = host.opening(&resumed.prompt, &args.arguments);
    let opening = opening
        .with_context(|| format!("cannot start {} with a prompt", host.title()))
        .hint(paste)?;
    let mut command = Command::new(host.program());
    command.args(args.arguments);
    match opening {
        Opening::Input => command.stdin(files::as_input(&resumed.prompt)?),
        Opening::Arguments(arguments) => command.args(arguments),
    };
    let error = command.exec();
    Err(error).with_context(|| format!("cannot start `{}`", host.program())).hint(paste)
}
