//! Connecting hosts, answering their hooks, and finding out whether that works.

mod connections;
mod doctor;
mod gate;
mod history;
mod hook;
mod instructions;
mod log;
mod setup;

pub use doctor::{Depth, Finding, Level, Topic, diagnose};
pub use history::Histories;
pub use hook::{HOOKS_VARIABLE, Hook};
pub use log::{LogEntry, log_fault};
pub use setup::{Plan, Reach, own_program, purge, state_files};
