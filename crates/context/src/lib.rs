//! The conversation model, the meter, the gate, the handoff and the quality curve.
//!
//! Nothing here does I/O or reads a clock: the same input gives the same bytes.

mod conversation;
mod gate;
mod message;
mod table;
mod tool;
mod user_text;
mod window;

pub use conversation::{Conversation, Entry, Session};
pub use gate::{Gate, Policy, PolicyError, Verdict};
pub use message::{Block, Message, Role, ToolCall, ToolResult, Usage};
pub use tool::ToolKind;
pub use user_text::user_blocks;
pub use window::{Window, WindowSource};
