//! What every host's hooks are turned into, and what they are answered with.

use std::path::PathBuf;

use throughline_base::Origin;
use throughline_checks::Action;
use throughline_context::{Block, Message, user_blocks};

use crate::model::ModelAnswer;
use crate::transcript::Fill;
use crate::{Host, Stored};

pub struct Event {
    /// The host's own name for it.
    pub name: String,
    /// The conversation that the user is in, even when a subagent is at work.
    pub session: String,
    pub subagent: Option<String>,
    /// Whether another program, which borrows this host's hooks, sent it.
    pub is_guest: bool,
    /// Whether the host would put a [`Decision::Ask`] to a person.
    pub has_dialog: bool,
    /// The host whose form the answer takes, if that is not the hook's own.
    pub(crate) answered_as: Option<Host>,
    /// Whether a mod sent it. A host loads one copy of ours, however many sets of hooks it has.
    pub is_from_mod: bool,
    /// How many bytes of handoff the answer can take, in a host with no event after its summary.
    pub handoff_room: Option<usize>,
    /// Where the agent is now.
    pub folder: PathBuf,
    /// Where the host was started, if it says.
    pub started_in: Option<PathBuf>,
    pub model: Option<String>,
    pub window: Option<u64>,
    /// The tokens at which the host would compact by itself.
    pub host_limit: Option<u64>,
    /// Absent where it is not written yet, or would take too long to read.
    pub transcript: Option<Stored>,
    /// What the person has lately typed outside a prompt. Some may have been heard before.
    pub remarks: Vec<Remark>,
    /// Prompts that the model has scheduled for itself, and that will arrive as if typed.
    pub scheduled: Vec<String>,
    pub moment: Moment,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Remark {
    pub id: String,
    pub text: String,
    pub origin: Origin,
}

#[derive(Debug, PartialEq)]
pub enum Moment {
    /// A conversation is starting or has ended.
    Boundary,
    /// The host can ask its small model for us. It may bring back what an earlier call gave, or why
    /// that failed.
    OffersModel {
        answered: Option<(i64, Result<ModelAnswer, String>)>,
    },
    SubagentStart,
    Prompt {
        id: Option<String>,
        /// Empty if the host sent only a notification, or a brief of ours.
        text: String,
        origin: Origin,
        /// With all that the host and throughline added.
        sent: String,
    },
    BeforeTool(Vec<Action>),
    AfterTool {
        actions: Vec<Action>,
        /// `None` where the host does not say.
        succeeded: Option<bool>,
    },
    /// The host asks at what counts it should compact.
    Calibrate(Vec<Sizing>),
    /// A request to the model is next, and watching the gate is up to us.
    BeforeStep {
        /// `None` where only the transcript tells.
        fill: Option<Fill>,
        /// Names the latest reply, for a host that applies the handoff to each request anew.
        latest_reply: Option<String>,
        /// Names the host's own summary, for a host that does not say when it has written one.
        summary: Option<String>,
    },
    /// The host would write its summary ahead of time.
    Anticipating,
    /// The host is about to summarise these messages, and takes a handoff instead.
    Compacting {
        held: Vec<Message>,
        reported: Option<u64>,
        requested: bool,
    },
    /// The history has been shortened, and the model cannot be told anything yet.
    Compacted,
    /// The history has been shortened, and a brief can follow.
    AfterCompaction {
        /// How many bytes of handoff may follow, in a host that always writes its own summary.
        room: Option<usize>,
    },
    /// The turn has ended because of [`Decision::Pause`], and the work must go on.
    Paused,
    /// The agent has finished its answer.
    Stop {
        output: Option<String>,
        /// Whether a hook has already sent it back to work in this turn.
        was_prolonged: bool,
    },
}

/// What a gate is worked out from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sizing {
    pub model: Option<String>,
    pub window: u64,
    pub host_limit: Option<u64>,
}

/// An answer. The default says nothing and decides nothing.
#[derive(Debug, Default, PartialEq)]
pub struct Reply {
    /// For the model.
    pub brief: Option<String>,
    /// For the user.
    pub notice: Option<String>,
    pub decision: Option<Decision>,
}

/// There is no way to allow a call: that stays with the user's own permissions.
#[derive(Debug, PartialEq)]
pub enum Decision {
    /// Has the host ask its small model, and come back with the answer.
    AskModel { call: i64, prompt: String },
    /// Refuses a tool call, for this reason.
    Deny(String),
    /// Has the user confirm a tool call, with this text for them. Only for an event that has a dialog.
    Ask(String),
    /// Sends the agent back to work with this text.
    Correct(String),
    /// The trigger for each [`Sizing`] that was asked about.
    Triggers(Vec<u64>),
    /// Ends the turn, so that a handoff can follow it.
    Pause,
    /// Leaves the history as it is for now.
    Postpone,
    /// Replaces all but the last `keep` of the held messages.
    HandOff { text: String, keep: usize },
    /// Replaces the messages up to and including the one named, in this request.
    Cut { text: String, through: String },
}

impl Event {
    pub(crate) fn new(name: String, session: String, folder: PathBuf, moment: Moment) -> Self {
        Self {
            name,
            session,
            subagent: None,
            is_guest: false,
            answered_as: None,
            is_from_mod: false,
            handoff_room: None,
            has_dialog: false,
            folder,
            started_in: None,
            model: None,
            window: None,
            host_limit: None,
            transcript: None,
            remarks: Vec::new(),
            scheduled: Vec::new(),
            moment,
        }
    }

    /// Names the context that this event is about. A subagent has one of its own.
    pub fn conversation(&self) -> String {
        match &self.subagent {
            Some(subagent) => format!("{}/{subagent}", self.session),
            None => self.session.clone(),
        }
    }
}

impl Moment {
    pub(crate) fn prompt(id: Option<String>, sent: &str, origin: Origin) -> Self {
        Self::Prompt { id, text: prompt_in(sent), origin, sent: sent.to_owned() }
    }
}

/// A user's message without what the host and throughline put around it.
pub(crate) fn prompt_in(message: &str) -> String {
    let prompt = user_blocks(message, Origin::Typed).into_iter().find_map(|block| match block {
        Block::Prompt { text, .. } => Some(text),
        _ => None,
    });
    prompt.unwrap_or_default()
}

impl From<Decision> for Reply {
    fn from(decision: Decision) -> Self {
        Self { decision: Some(decision), ..Self::default() }
    }
}
