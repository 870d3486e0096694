mod check;
mod flags;
mod github;
mod promote;
mod record;
mod waive;

use std::process::ExitCode;

use anyhow::Result;
use clap::Subcommand;
pub(super) use flags::CheckFlags;
pub(super) use record::record_fields;

pub(super) use record::moment;

#[derive(Subcommand)]
pub(crate) enum Command {
    Check(check::Args),
}

impl Command {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Check(args) => check::run(args),
        }
    }
}

/// The subcommands of `rule` that concern checks and promotion.
#[derive(Subcommand)]
pub(crate) enum RuleCommand {
    Waive(waive::Args),
    Promote(promote::PromoteArgs),
    Demote(promote::DemoteArgs),
}

impl RuleCommand {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self {
            Self::Waive(args) => waive::run(&args),
            Self::Promote(args) => promote::promote(&args),
            Self::Demote(args) => promote::demote(&args),
        }
        .map(|()| ExitCode::SUCCESS)
    }
}
