//! The handoff: a shorter history, built without a model from the original record.
//!
//! [`plan`] decides where to cut and writes the text that stands for what came before. A host or
//! [`crate::wire::Body::shortened`] then applies the plan.

mod archive;
mod excerpts;
mod findings;
mod names;
mod quote;
mod recalled;
mod said;
mod state;
mod tail;

use std::panic::resume_unwind;
use std::sync::OnceLock;
use std::thread;

use serde::{Deserialize, Serialize};
use throughline_base::text::without_marks;
use throughline_base::{BRIEF_END, BRIEF_MARK, Redactor};

pub use self::archive::{Archived, Dropped, Record};
use self::excerpts::Passages;
pub use self::quote::Clip;
use self::recalled::Recalled;
use self::said::Said;
use self::state::State;
pub use self::tail::Tail;
use crate::message::estimate;
use crate::{Block, Conversation, Message, ToolCall, meter};

const OPENING: &str = "Handoff. This record replaces the earlier part of the conversation. Carry on \
    with the task at hand, and do not redo what is done. Later messages override it. \
    `throughline expand REF` prints dropped text; the list of all dropped steps is ";

/// An estimate can be a tenth too low, and the target should be met all the same.
const FILL: f64 = 0.9;
/// Of the room that the rules, the user's words and the state leave.
const TAIL_SHARE: f64 = 0.35;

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
    let record = Record::new(request.conversation, request.earlier, request.redactor);
    plan_while(&record, request, |_| ()).map(|(plan, ())| plan)
}

/// Like [`plan`] from a record that is made already, and calls `keep` with nearly all that the plan drops while another thread is
/// still writing its text. Storing that takes about as long.
pub fn plan_while<T>(
    record: &Record,
    request: &Request,
    keep: impl FnOnce(&[Dropped]) -> T,
) -> Result<(Plan, T), HandoffError> {
    let gathered = OnceLock::new();
    let passages = || gathered.get_or_init(|| Passages::of(record));
    thread::scope(|scope| {
        // They take longest and are needed last.
        scope.spawn(passages);
        compose(record, &passages, request, keep)
    })
}

fn compose<'a, T>(
    record: &Record,
    passages: &(dyn Fn() -> &'a Passages<'a> + Sync),
    request: &Request,
    keep: impl FnOnce(&[Dropped]) -> T,
) -> Result<(Plan, T), HandoffError> {
    let said = Said::new(record, request.past_rules).ok_or(HandoffError::NoTask)?;
    let mut tail = tail::Choice::shortest(record, request)?;
    let state = State::new(&record.messages);
    let state_text = state.write(request.checkpoints, request.room / 5);
    let rules = quote::section("Rules in force", request.rules);
    let setting = setting(record, request);

    let framing = 2 * estimate(OPENING)
        + [&rules, &state_text, &setting].map(|t| estimate(t)).iter().sum::<u64>();
    let for_words = request.room.saturating_sub(framing + tail.tokens());
    let (words, prompts) = said.write(for_words, tail.repeats_from());
    let essentials = [rules, words, state_text, setting].concat();

    let spare = aim(record, request).saturating_sub(2 * estimate(OPENING) + estimate(&essentials));
    tail.extend((spare as f64 * TAIL_SHARE) as u64);
    let (archived_to, is_clipped) = (tail.archived_to(), tail.is_clipped());
    let (recalled, mut archive, kept_early) = thread::scope(|scope| {
        let recalling = scope
            .spawn(|| Recalled::beside(&mut tail, record, passages, request, &essentials, spare));
        let archive = record.archive(archived_to, is_clipped);
        let kept_early = keep(&archive.1);
        (recalling.join().unwrap_or_else(|panic| resume_unwind(panic)), archive, kept_early)
    });
    if tail.archived_to() != archived_to {
        archive = record.archive(tail.archived_to(), is_clipped);
    }

    let (index, dropped) = archive;
    let body = without_marks(essentials + &recalled.text);
    let text = format!("{BRIEF_MARK} {OPENING}{index}.\n{body}{BRIEF_END}");
    let tokens = estimate(&text) + tail.message_tokens();
    let steps_dropped = record.steps_before(tail.start()).len();
    let cut = tail.into_cut(text);
    let kept = Kept {
        prompts,
        files_changed: state.files_changed(),
        findings: recalled.findings,
        excerpts: recalled.excerpts,
        messages: cut.planned_for - cut.index,
        steps_dropped,
    };
    Ok((Plan { cut, dropped, kept, tokens }, kept_early))
}

/// What the client put beside the first prompt, such as instruction files. A host repeats its own.
fn setting(record: &Record, request: &Request) -> String {
    let opening = record.steps.first().filter(|_| matches!(request.tail, Tail::Messages));
    let Some(step) = opening else { return String::new() };
    let notes = record.blocks(step).filter_map(|(_, block)| match block {
        Block::Note(text) if text.starts_with('<') => Some(text.as_str()),
        _ => None,
    });
    let notes = notes.collect::<Vec<_>>().join("\n");
    let clip = Clip::new(request.room as usize / 2, record.reference(step));
    quote::section("What the conversation opened with", &quote::barred(&clip.apply(&notes)))
}

/// How much of the room to fill once all that must be said has been.
fn aim(record: &Record, request: &Request) -> u64 {
    let (conversation, history) = (request.conversation, record.tokens(0..record.messages.len()));
    let in_context = match conversation.compactions[..] {
        [] => record.tokens(record.own_from..record.messages.len()),
        _ => conversation.fill().tokens().saturating_sub(conversation.prefix()),
    };
    // A context that already fits was still handed off to make it shorter.
    let goal = if in_context > request.room { request.room } else { in_context * 3 / 7 };
    let share = (goal as f64 / history.max(1) as f64).min(1.0);
    // What frames a call differs tenfold between APIs, so only text is counted on to make room.
    let frames: u64 = record.messages.iter().flat_map(Message::calls).map(ToolCall::frame).sum();
    (history.saturating_sub(frames) as f64 * share * FILL) as u64
}
