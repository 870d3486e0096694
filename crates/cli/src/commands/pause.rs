use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use throughline_engine::pause::Pause;
use throughline_runs::parse_span;

use super::open_project;
use crate::terminal::{note, print_json};

/// Stop capture, briefs, checks and the judge in this project for a while
#[derive(clap::Args)]
pub(crate) struct Args {
    /// For this long, such as 10m, 2h or 1d [default: 1h]
    #[arg(value_parser = parse_span)]
    span: Option<Duration>,
    /// End the pause now
    #[arg(long, conflicts_with = "span")]
    end: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let project = open_project()?;
    let pause = Pause::new(&project);
    if !args.end {
        pause.start(args.span.unwrap_or(Pause::USUAL_SPAN), "throughline pause")?;
        pause.notice()?.into_iter().for_each(note);
        note("no rule is learned, delivered or checked in this project, nor in its jobs");
    } else if pause.end("throughline pause --end")? {
        note("the pause has ended");
    } else {
        note("this project is not paused");
    }
    if args.json {
        print_json(&json!({ "paused_until": pause.until()? }))?;
    }
    Ok(())
}
