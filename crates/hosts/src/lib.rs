//! Hooks, transcripts and installation for each agent CLI.

pub mod claude_code;
pub mod transcript;
