use anyhow::Result;
use serde_json::json;
use throughline_engine::rules::{Proposal, Verdict};

use super::flags::ScopeFlags;
use crate::commands::open_engine;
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

pub(super) fn run(args: Args) -> Result<()> {
    let engine = open_engine()?;
    let verdict = engine.propose(Proposal {
        quote: args.quote,
        replaces: args.replaces.map(Into::into),
        scope: args.scope.scope(),
        starts: args.scope.starts(&engine)?,
        expires: args.scope.expires(&engine)?,
        topics: Vec::new(),
    })?;
    if !args.json {
        return Ok(say!("{verdict}")?);
    }
    print_json(&match verdict {
        Verdict::Applied(notices) => json!({ "outcome": "applied", "changes": notices }),
        Verdict::Queued(reason) => json!({ "outcome": "queued", "reason": reason }),
    })
}
