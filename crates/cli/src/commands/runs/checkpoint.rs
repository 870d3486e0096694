use anyhow::{Context, Result};
use throughline_engine::context::Checkpoints;
use throughline_hosts::Host;
use throughline_runs::CurrentRun;

use crate::commands::open_project;

/// Note how far the work has got, for the next run or the next handoff
#[derive(clap::Args)]
pub(crate) struct Args {
    /// What is now done
    #[arg(required = true)]
    text: Vec<String>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let text = args.text.join(" ");
    // Inside a sandbox the state folder cannot be opened, and need not be.
    let saved = match CurrentRun::from_environment() {
        Some(run) => run.add_checkpoint(&text),
        None => {
            let conversation = Host::ALL.into_iter().find_map(Host::current_conversation);
            open_project()
                .and_then(|project| Checkpoints::new(&project).add(conversation.as_deref(), &text))
        }
    };
    saved.context("the checkpoint was not saved")
}
