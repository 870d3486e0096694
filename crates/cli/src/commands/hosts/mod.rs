mod deadline;
mod doctor;
mod hook;
mod init;
mod plan;
mod uninstall;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use throughline_engine::{Environment, Project};
use throughline_hosts::Host;
use throughline_hosts::install::Route;

pub(crate) use hook::run_if_hook;

#[derive(Subcommand)]
pub(crate) enum Command {
    Init(init::Args),
    Uninstall(uninstall::Args),
    Doctor(doctor::Args),
    Hook(hook::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Init(args) => init::run(args),
            Self::Uninstall(args) => uninstall::run(args),
            Self::Doctor(args) => doctor::run(args),
            Self::Hook(args) => Ok(hook::run(args.host.name(), Route::Init)),
        }
    }
}

fn host_parser() -> impl TypedValueParser<Value = Host> {
    PossibleValuesParser::new(Host::ALL.map(Host::name)).try_map(|name| name.parse::<Host>())
}

/// Each host once, in the usual order.
fn in_order(hosts: &[Host]) -> Vec<Host> {
    Host::ALL.into_iter().filter(|host| hosts.contains(host)).collect()
}

/// A project that neither needs the store nor changes it.
fn throwaway_project() -> Result<Project> {
    Project::in_memory(Environment::from_process()?, &super::current_folder()?)
}
