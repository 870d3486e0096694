use std::path::PathBuf;

use anyhow::Result;
use throughline_base::text::{counted, grouped, printable};
use throughline_engine::{Access, context};

use super::figures::parse_window;
use super::with_source;
use crate::commands::open_project_for;
use crate::terminal::{hint, note, print_json, say, warn};

/// Shorten a conversation to the gate's target, with no model call. The file is not changed
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A transcript, message array or request body; `-` is standard input [default: this project's
    /// latest conversation]
    file: Option<PathBuf>,
    /// The model's window in tokens [default: what the host reported, else assumed from the model]
    #[arg(long, value_name = "N", value_parser = parse_window)]
    window: Option<u64>,
    /// Print JSON, with the new history under `messages`
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let project = open_project_for(Access::Repeatable)?;
    let shortened = with_source(&project, args.file.as_deref(), |source| {
        context::shorten(&project, source, args.window)
    })?;
    shortened.warning.iter().for_each(warn);
    if args.json {
        return print_json(&shortened);
    }
    let Some((text, kept)) = shortened.text.zip(shortened.kept) else {
        note("a handoff would be no shorter than this history, so it is left as it is");
        return Ok(());
    };
    say!("{}", printable(&text))?;
    note(format_args!(
        "{} tokens become about {}: this text, then the last {}",
        grouped(shortened.tokens_before),
        grouped(shortened.tokens_after),
        counted(kept.messages, "message")
    ));
    hint("--json prints the whole new history");
    Ok(())
}
