use anyhow::{Result, anyhow};
use clap::ArgGroup;
use throughline_base::Hint;
use throughline_engine::jobs::Effects;
use throughline_runs::CurrentRun;
use throughline_runs::ledger::{EffectKey, EffectState, JobName, Slot};

use crate::commands::open_project;
use crate::terminal::note;

/// Say whether an effect with an unknown outcome happened
#[derive(clap::Args)]
#[command(group = ArgGroup::new("finding").required(true))]
pub(crate) struct Args {
    /// The effect's key
    key: EffectKey,
    /// It happened: `once` will skip it
    #[arg(long, group = "finding")]
    done: bool,
    /// It did not happen: `once` will run it again
    #[arg(long, group = "finding")]
    not_done: bool,
    /// The job, if the key is unknown in several
    #[arg(long)]
    job: Option<JobName>,
    /// The slot, if the key is unknown in several
    #[arg(long, value_name = "KEY")]
    slot: Option<Slot>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    if CurrentRun::from_environment().is_some() {
        return Err(anyhow!("a run cannot settle an effect by its own word")
            .hint("a person must find out whether it happened, and settle it outside the run"));
    }
    let state = if args.done { EffectState::Done } else { EffectState::NotDone };
    let effect =
        Effects::new(&open_project()?).settle(&args.key, args.job, args.slot.as_ref(), state)?;
    let slot = effect.slot.map(|slot| format!(" for slot {slot}")).unwrap_or_default();
    let consequence =
        if args.done { "is done, and will be skipped" } else { "is not done, and may run again" };
    note(format_args!("`{}`{slot} {consequence}", effect.key));
    Ok(())
}
