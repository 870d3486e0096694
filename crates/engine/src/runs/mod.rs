//! Scheduled runs.

mod checkpoints;

pub use throughline_runs::CurrentRun;
