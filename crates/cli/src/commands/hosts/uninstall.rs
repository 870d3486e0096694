use std::process::ExitCode;

use anyhow::Result;
use throughline_engine::setup::{Reach, Setup, own_program};
use throughline_engine::state::{purge, state_files};
use throughline_hosts::Host;

use super::plan;
use crate::commands::{open_project, throwaway_project};
use crate::terminal::{hint, note, say};

/// Take throughline's entries out of the hosts' settings. Rules and runs are kept
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A host to disconnect; may be repeated [default: all]
    #[arg(long = "host", value_name = "HOST", value_parser = super::host_parser())]
    hosts: Vec<Host>,
    /// Disconnect every project, not only this one
    #[arg(long)]
    user: bool,
    /// Only take out the hooks that `init --team` wrote
    #[arg(long, conflicts_with_all = ["user", "purge"])]
    team: bool,
    /// Disconnect every project, and delete the rules, prompts and runs of all of them
    #[arg(long, conflicts_with = "hosts")]
    purge: bool,
    #[command(flatten)]
    flags: plan::Flags,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let mut project = throwaway_project()?;
    let environment = project.environment.clone();
    let state = state_files(&environment);
    // The store knows a project that has moved, but a damaged one must not stand in the way.
    if !state.is_empty() && !args.purge {
        project = open_project().unwrap_or(project);
    }
    let hosts = if args.hosts.is_empty() { Host::ALL.into() } else { super::in_order(&args.hosts) };
    let reach = super::reach(args.team, args.user || args.purge);
    let plan = Setup::new(&project).plan_disconnection(&hosts, reach, &own_program()?)?;
    let doomed = if args.purge { &state[..] } else { &[] };
    let mut report = plan::to_json(&plan);
    report["purged"] = serde_json::to_value(doomed)?;
    if !args.flags.json {
        plan::show(&project, &plan, plan::Direction::Disconnect)?;
        if !doomed.is_empty() {
            say!("Rules, prompts and runs, for every project")?;
        }
        doomed.iter().try_for_each(|path| say!("  delete {}", plan::short(&project, path)))?;
    }
    let has_work = !(plan.hosts.is_empty() && doomed.is_empty());
    if !has_work {
        let place = if reach == Reach::User { "" } else { " to this project" };
        note(format_args!("nothing is connected{place}"));
    }
    args.flags.carry_out(report, has_work, |_| {
        if !has_work {
            return Ok(());
        }
        plan.apply(&environment)?;
        if args.purge {
            purge(&environment)?;
            note("disconnected, and all state deleted");
        } else {
            note("disconnected; rules and runs are kept");
            hint("`throughline uninstall --purge` deletes those of every project");
        }
        Ok(())
    })
}
