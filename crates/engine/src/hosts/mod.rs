//! What this machine's hosts have to do with a project: connections, histories, instruction files
//! and the faults of their hooks.

pub(crate) mod connections;
mod history;
mod instructions;
pub(crate) mod log;

pub use connections::connected_hosts;
pub(crate) use history::conversations_of;
pub use history::{Histories, histories};
pub(crate) use instructions::{instruction_files_to_write, user_instruction_files};
pub use log::log_fault;

/// In the state folder: where the judge keeps its lock, and starts a host away from any project.
pub(crate) const JUDGE_FOLDER: &str = "throughline-judge";
/// Set to `off` for an agent that throughline itself starts.
pub const HOOKS_VARIABLE: &str = "THROUGHLINE_HOOKS";
