use anyhow::Result;
use throughline_base::text::clip;
use throughline_engine::jobs::Ledgers;
use throughline_engine::local_minute;
use throughline_runs::ledger::{Effect, EffectFilter, EffectState, JobName};

use super::table::{self, or_blank};
use crate::commands::open_project;
use crate::terminal::{hint, note, print_json};

const COMMAND_BYTES: usize = 60;

/// Show what `once` has run, newest first
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only those of this job
    #[arg(long)]
    job: Option<JobName>,
    /// Only those whose outcome is unknown
    #[arg(long)]
    unknown: bool,
    /// How many [default: 20, or all with --json]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let filter = EffectFilter {
        job: args.job,
        key: None,
        state: args.unknown.then_some(EffectState::Unknown),
    };
    let ledger = Ledgers::new(&open_project()?).in_use()?;
    let effects = ledger.effects(&filter, table::row_limit(args.limit, args.json))?;
    if args.json {
        return print_json(&effects);
    }
    if effects.is_empty() {
        note(if args.unknown {
            "no effect's outcome is unknown"
        } else {
            "no effect has been run"
        });
        return Ok(());
    }
    table::print(
        ["STARTED", "KEY", "JOB", "SLOT", "STATE", "EXIT", "COMMAND"],
        &effects.iter().map(row).collect::<Vec<_>>(),
    )?;
    if effects.iter().any(|effect| effect.state == EffectState::Unknown) {
        hint(
            "find out whether an unknown one happened, then run `throughline settle KEY` with --done or --not-done",
        );
    }
    Ok(())
}

fn row(effect: &Effect) -> [String; 7] {
    [
        local_minute(effect.started_at),
        effect.key.to_string(),
        or_blank(effect.job.as_ref()),
        or_blank(effect.slot.as_ref()),
        effect.state.to_string(),
        or_blank(effect.exit_code),
        clip(&effect.command, COMMAND_BYTES).into_owned(),
    ]
}
