//! How `checkpoint` and `once` reach their run's wrapper.
//!
//! A host's sandbox may refuse every socket and put each command in its own process namespace, so
//! calls are plain files: the caller leaves `ID.call`, and the wrapper leaves `ID.reply` once the
//! ledger has the record. A caller keeps its call locked while it lives, which is how the wrapper
//! learns that one was killed in the middle of an effect.

mod client;
mod server;

use crate::ledger::{Effect, EffectState, SettledBy};
use serde::{Deserialize, Serialize};

pub(crate) use client::Client;
pub(crate) use server::Server;

const CALL: &str = "call";
const REPLY: &str = "reply";
const CHECKPOINT_CHARS: usize = 2_000;

#[derive(Serialize, Deserialize)]
enum Call {
    Checkpoint(String),
    Claim(Effect, Terms),
    Finish(Effect),
    Settle(Effect, EffectState, SettledBy),
}

/// What a `once` in a run says about its claim.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Terms {
    /// The key belongs to the project, and is meant to be skipped from then on.
    pub(crate) for_good: bool,
    /// It is to be granted even if an agent was kept from its work.
    pub(crate) anyway: bool,
}

/// An error, on its way back to the caller.
#[derive(Serialize, Deserialize)]
struct Refusal {
    message: String,
    hint: Option<String>,
}

/// Refuses a note that is empty or too long to be one.
pub fn check_checkpoint(text: &str) -> anyhow::Result<()> {
    anyhow::ensure!(!text.trim().is_empty(), "a checkpoint cannot be empty");
    anyhow::ensure!(
        text.chars().count() <= CHECKPOINT_CHARS,
        "a checkpoint is limited to {CHECKPOINT_CHARS} characters"
    );
    Ok(())
}
