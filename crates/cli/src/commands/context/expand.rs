use anyhow::Result;
use serde_json::json;
use throughline_base::text::printable;
use throughline_engine::context::Handoffs;

use crate::commands::open_project;
use crate::terminal::{print_json, say};

/// Print what a handoff dropped
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A reference from the handoff's text
    #[arg(value_name = "REF")]
    reference: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let text = Handoffs::new(&open_project()?).expand(&args.reference)?;
    if args.json {
        return print_json(&json!({ "reference": args.reference, "text": text }));
    }
    Ok(say!("{}", printable(text.replace("\r\n", "\n").trim_end()))?)
}
