//! The handoff: a shorter history, built without a model from the original record.
//!
//! [`plan`] decides where to cut and writes the text that stands for what came before. A host or
//! [`crate::wire::Body::shortened`] then applies the plan.

mod archive;
mod excerpts;
mod findings;
mod names;
mod quote;
mod said;
mod state;
mod tail;

use serde::{Deserialize, Serialize};
use throughline_base::{BRIEF_END, BRIEF_MARK, Redactor};

pub use self::archive::{Archived, Dropped};
use self::archive::{Record, Step};
pub use self::quote::Clip;
use self::said::Said;
use self::state::State;
pub use self::tail::Tail;
use crate::message::estimate;
use crate::{Block, Conversation, Message, ToolCall, meter};

const OPENING: &str = "Handoff. This record replaces the earlier part of the conversation. Carry on \
    with the task at hand, and do not redo what is done. Later messages override it. \
    `throughline expand REF` prints dropped text; the list of all dropped steps is ";

/// Of the room that the rules, the user's words and the state leave.
const TAIL_SHARE: f64 = 0.35;
const FINDINGS_SHARE: f64 = 0.15;

pub struct Request<'a> {
    pub conversation: &'a Conversation,
    /// What the handoff that opens the conversation stands for. See [`predecessor`].
    pub earlier: &'a [Message],
    /// The estimated tokens that the text and the kept messages may take together.
    pub room: u64,
    pub tail: Tail<'a>,
    /// The rules in force, ready to show.
    pub rules: &'a str,
    /// The user's words for rules that no longer hold.
    pub past_rules: &'a [String],
    pub checkpoints: &'a [String],
    pub redactor: &'a Redactor,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub cut: Cut,
    /// What the references in the text stand for.
    pub dropped: Vec<Dropped>,
    pub kept: Kept,
    /// An estimate of the text and the kept messages together.
    pub tokens: u64,
}

/// All that it takes to apply a handoff again. It holds no secrets, and may be stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cut {
    /// The first message that is kept.
    pub index: usize,
    /// How many messages there were.
    pub planned_for: usize,
    pub text: String,
    /// System messages from the dropped part, which stay.
    pub carried: Vec<usize>,
    /// The dropped message that gave the task at hand, if its attachments stay.
    pub attachments_of: Option<usize>,
    /// Set when the last step alone is too large to keep whole.
    pub clip: Option<Clip>,
}

/// What a handoff holds, in counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kept {
    pub prompts: usize,
    pub files_changed: usize,
    pub findings: usize,
    pub excerpts: usize,
    pub messages: usize,
    pub steps_dropped: usize,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum HandoffError {
    #[error("the conversation holds no prompt, so there is no task to hand off")]
    NoTask,
    #[error("the conversation has no finished step to drop")]
    NothingToDrop,
}

/// The reference to what came before, if the conversation opens with a handoff of ours.
pub fn predecessor(conversation: &Conversation) -> Option<&str> {
    let first = meter::without_system_prompt(&conversation.messages).first()?;
    first.blocks.iter().find_map(|block| match block {
        Block::Brief(text) => text.split_once(OPENING)?.1.split('.').next(),
        _ => None,
    })
}

pub fn plan(request: &Request) -> Result<Plan, HandoffError> {
    let record = Record::new(request);
    let said = Said::new(&record, request.past_rules).ok_or(HandoffError::NoTask)?;
    let mut tail = tail::Choice::shortest(&record, request)?;
    let state = State::new(&record.messages);
    let state_text = state.write(request.checkpoints, request.room / 5);
    let rules = quote::section("Rules in force", request.rules);

    let framing = 2 * estimate(OPENING) + estimate(&rules) + estimate(&state_text);
    let for_words = request.room.saturating_sub(framing + tail.tokens());
    let (words, prompts) = said.write(for_words, tail.repeats_from());

    let aim = aim(&record, request.room);
    let fixed = framing + estimate(&words);
    let share = |part: f64| (aim.saturating_sub(fixed) as f64 * part) as u64;
    tail.extend(share(TAIL_SHARE));
    let latest = tail.write();
    let dropped: &[Step] = record.steps_before(tail.start());

    let mut left = aim.saturating_sub(fixed + tail.tokens());
    let (findings, finding_count) = findings::write(
        &record,
        dropped,
        &words,
        request.past_rules,
        share(FINDINGS_SHARE).min(left),
    );
    left = left.saturating_sub(estimate(&findings));
    let shown = [&*rules, &words, &state_text, &findings, &latest];
    let (excerpts, excerpt_count) =
        excerpts::write(&record, dropped, &shown, request.past_rules, left);

    let (index, archive) = record.archive(tail.archived_to(), tail.is_clipped());
    let body = [rules, words, state_text, findings, excerpts, latest].concat();
    let text = format!("{BRIEF_MARK} {OPENING}{index}.\n{}{BRIEF_END}", quote::defuse(&body));
    let tokens = estimate(&text) + tail.message_tokens();
    let cut = tail.into_cut(text);
    let kept = Kept {
        prompts,
        files_changed: state.files_changed(),
        findings: finding_count,
        excerpts: excerpt_count,
        messages: cut.planned_for - cut.index,
        steps_dropped: dropped.len(),
    };
    Ok(Plan { cut, dropped: archive, kept, tokens })
}

/// How much of the room to fill once all that must be said has been.
fn aim(record: &Record, room: u64) -> u64 {
    let history = record.tokens(0..record.messages.len());
    // A history that already fits was still handed off to make it shorter.
    let share = if history > room { room as f64 / history as f64 } else { 3.0 / 7.0 };
    // What frames a call differs tenfold between APIs, so only text is counted on to make room.
    let frames: u64 = record.messages.iter().flat_map(Message::calls).map(ToolCall::frame).sum();
    (history.saturating_sub(frames) as f64 * share) as u64
}
