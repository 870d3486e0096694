use anyhow::{Context, Result};
use throughline_engine::context::Checkpoints;
use throughline_runs::CurrentRun;

use crate::commands::open_project;

/// Where hosts tell their tools which conversation they are in.
const CONVERSATION_VARIABLES: [&str; 2] = ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"];

/// Note how far the work has got, for the next run or the next handoff
#[derive(clap::Args)]
pub(crate) struct Args {
    /// What is now done
    #[arg(required = true)]
    text: Vec<String>,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let text = args.text.join(" ");
    // Inside a sandbox the state folder cannot be opened, and need not be.
    let saved = match CurrentRun::from_environment() {
        Some(run) => run.add_checkpoint(&text),
        None => {
            let conversation =
                CONVERSATION_VARIABLES.iter().find_map(|name| std::env::var(name).ok());
            open_project()
                .and_then(|project| Checkpoints::new(&project).add(conversation.as_deref(), &text))
        }
    };
    saved.context("the checkpoint was not saved")
}
