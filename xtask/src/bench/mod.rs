//! Benchmarks. They print figures and assert no timings.

mod context;
mod history;
mod hooks;
mod measure;
mod proxy;
mod recall;
mod runs;

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub(crate) enum Suite {
    /// Hooks and `learn` (the default)
    Hooks(hooks::Args),
    /// No history, keywords alone and verified recall, on the project's scenarios
    Recall(recall::Args),
    /// The meter, the handoff and streaming
    Context(context::Args),
    /// The wrapper and the ledgers
    Runs(runs::Args),
    /// What the proxy adds to a direct call
    Proxy(proxy::Args),
}

impl Default for Suite {
    fn default() -> Self {
        Self::Hooks(hooks::Args::default())
    }
}

impl Suite {
    pub(crate) fn run(self) -> Result<()> {
        match self {
            Self::Hooks(args) => hooks::run(&args),
            Self::Recall(args) => recall::run(args),
            Self::Context(args) => context::run(args),
            Self::Proxy(args) => proxy::run(args),
            Self::Runs(args) => runs::run(args),
        }
    }
}
