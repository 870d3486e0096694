//! Text, secrets, files and errors, shared by throughline's crates.
//!
//! Only [`files`] and [`lines`] do I/O.

mod digest;
pub mod files;
mod hint;
pub mod json;
pub mod limits;
pub mod lines;
mod origin;
mod redact;
pub mod text;
pub mod time;
pub mod tokens;

pub use digest::Digest;
pub use hint::{Hint, hint_of};
pub use origin::Origin;
pub use redact::{REDACTED, Redactor};

/// Opens every text that throughline puts in front of a model, so that it is never learned from.
pub const BRIEF_MARK: &str = "[throughline]";

/// Closes a brief that other text may follow. Without it, a brief runs to the end of its message.
pub const BRIEF_END: &str = "[/throughline]";
