//! The agent CLIs: what their hooks say, where their history is, and how they are connected.
//!
//! Each host is a folder that implements `Adapter`, and a line in [`Host`].

pub mod claude_code;
mod codex;
mod command_hook;
mod copilot;
mod cursor;
mod event;
mod gemini_cli;
mod host;
pub mod install;
mod machine;
pub mod model;
mod opencode;
#[cfg(test)]
mod plugins;
mod stored;
pub mod transcript;
mod unattended;

pub use event::{Decision, Event, Moment, Remark, Reply, Sizing};
pub use host::{Host, Opening, SettingsFault};
pub use machine::find_program;
pub use stored::Stored;
