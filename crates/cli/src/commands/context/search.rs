use anyhow::Result;
use throughline_base::text::printable;
use throughline_engine::context::{self, USUAL_HITS};

use crate::commands::open_project;
use crate::terminal::{hint, note, print_json, say};

/// Find text that handoffs dropped in this project, best first
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Words, names or a question; a passage need not hold them all
    #[arg(value_name = "WORDS", required = true)]
    words: Vec<String>,
    /// The most passages to print
    #[arg(long, value_name = "N", default_value_t = USUAL_HITS, value_parser = clap::value_parser!(u32).range(1..=200))]
    limit: u32,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let hits = context::search(&open_project()?, &args.words.join(" "), args.limit)?;
    if args.json {
        return print_json(&hits);
    }
    if hits.0.is_empty() {
        note(hits.to_string().trim_end());
        return Ok(());
    }
    say!("{}", printable(hits.to_string().trim_end()))?;
    hint("`throughline expand REF` prints a step whole");
    Ok(())
}
