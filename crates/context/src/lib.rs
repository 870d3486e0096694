//! The conversation model, the meter, the gate, the handoff and the quality curve.
//!
//! Nothing here does I/O or reads a clock: the same input gives the same bytes.

mod catch_up;
mod conversation;
pub mod curve;
mod data_file;
mod files;
mod gate;
pub mod handoff;
mod message;
mod meter;
mod shell;
pub mod simulate;
mod tool;
mod user_text;
mod window;
pub mod wire;

pub use catch_up::{Diverged, Overlap};
pub use conversation::{Conversation, Entry, Session};
pub use files::FileChanges;
pub use gate::{Gate, Policy, PolicyError, Verdict};
pub use message::{Block, Message, Role, ToolCall, ToolResult, Usage};
pub use meter::{Composition, Fill, tokens_in};
pub use tool::ToolKind;
pub use user_text::user_blocks;
pub use window::{Window, WindowSource};
