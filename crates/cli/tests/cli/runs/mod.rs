//! The commands for runs.
