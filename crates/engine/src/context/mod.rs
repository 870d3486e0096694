//! Metering conversations and handing them off.

mod curve;
mod handoff;
mod inspect;
mod meter;
mod settings;
mod source;
mod standing;

use std::path::Path;

pub use curve::Curves;
pub use handoff::{HandedOff, Handoff, HandoffOptions};
pub use inspect::{Report, Shortened};
pub(crate) use meter::MESSAGES_JUDGED;
pub use meter::{History, Reading};
pub use settings::{ContextSettings, HandoffMode};
pub use source::Source;
pub use throughline_store::context::{ConversationRecord, HandoffRecord, StepRecord};

/// A conversation, as its host describes it. What is left out is taken from earlier calls.
#[derive(Clone, Copy, Debug, Default)]
pub struct Subject<'a> {
    /// The session's id. A subagent has its own context, so it needs an id of its own.
    pub id: &'a str,
    pub host: &'a str,
    /// The session whose rules and checkpoints apply, if that is not `id`.
    pub session: Option<&'a str>,
    pub job: Option<&'a str>,
    pub transcript: Option<&'a Path>,
    pub model: Option<&'a str>,
    /// The window, if the host reports it.
    pub window: Option<u64>,
    /// A window that the user gave, which outranks any other.
    pub given_window: Option<u64>,
    /// The count at which the host would compact by itself.
    pub host_limit: Option<u64>,
}
