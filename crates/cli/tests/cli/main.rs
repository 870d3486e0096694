//! Tests that run the binary as a user would, each in a sealed scratch home.

#![allow(clippy::unwrap_used, reason = "the helpers of tests may panic too")]

mod checks;
mod context;
mod docs;
mod hosts;
#[cfg(feature = "serve")]
mod judge;
mod mcp;
#[cfg(feature = "serve")]
mod proxy;
mod rules;
mod runs;
mod sandbox;
mod saved_files;
mod state;
mod status;
mod teams;
mod text;
#[cfg(feature = "serve")]
mod ui;
