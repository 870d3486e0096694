//! Metering conversations and handing them off.

mod checkpoints;
mod curve;
mod handoff;
mod inspect;
mod meter;
mod resume;
mod search;
mod shorten;
mod source;
mod standing;

use std::path::Path;

pub use throughline_store::context::{ConversationRecord, HandoffRecord, StepRecord};

pub use checkpoints::Checkpoints;
pub use curve::{Curves, curves};
pub use handoff::{HandedOff, Handoff, HandoffOptions, Handoffs};
pub use inspect::{Inspection, inspect, report};
pub use meter::{ConversationHistory, MESSAGES_JUDGED, Meter, Reading};
pub use resume::{Resumption, resume};
pub use search::{Hit, Hits, USUAL_HITS, search};
pub use shorten::{Shortened, shorten};
pub use source::{Source, latest_conversation};

/// The host under which the conversations that pass through the proxy are listed.
pub const PROXY_HOST: &str = "proxy";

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
    /// The window that the API lists for the model, which the user's settings outrank.
    pub listed_window: Option<u64>,
    /// A window that the user gave, which outranks any other.
    pub given_window: Option<u64>,
    /// The count at which the host would compact by itself.
    pub host_limit: Option<u64>,
}

impl<'a> Subject<'a> {
    fn session(&self) -> &'a str {
        self.session.unwrap_or(self.id)
    }
}
