use anyhow::Result;
use serde_json::json;
use throughline_engine::judge::{Proposal, Proposals, Weighed};

use super::flags::ScopeFlags;
use crate::commands::open_project;
use crate::terminal::{print_json, say};

/// For agents: confirm a rule by quoting the user. What cannot be verified waits for `review`
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The user's exact words
    quote: String,
    /// The id of the rule that they replace
    #[arg(long, value_name = "ID")]
    replaces: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scope: ScopeFlags,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let project = open_project()?;
    let weighed = Proposals::new(&project).propose(Proposal {
        quote: args.quote,
        replaces: args.replaces.map(Into::into),
        scope: args.scope.scope(),
        starts: args.scope.starts(&project)?,
        expires: args.scope.expires(&project)?,
        topics: Vec::new(),
    })?;
    if !args.json {
        return Ok(say!("{weighed}")?);
    }
    print_json(&match weighed {
        Weighed::Applied(notices) => json!({ "outcome": "applied", "changes": notices }),
        Weighed::Queued(reason) => json!({ "outcome": "queued", "reason": reason }),
    })
}
