//! The handoff: a shorter history, built without a model from the original record.
//!
//! [`plan`] decides where to cut and writes the text that stands for what came before. A host or
//! [`crate::wire::Body::shortened`] then applies the plan.

mod account;
mod archive;
mod loaded;
mod outline;
mod output;
mod quote;
mod record;
mod root;
mod said;
mod search;
mod state;
mod tail;
mod terms;

use serde::{Deserialize, Serialize};
use throughline_base::text::without_marks;
use throughline_base::{BRIEF_END, BRIEF_MARK, Redactor};

use self::account::Account;
pub use self::archive::{Archived, Dropped};
pub use self::outline::{Outlined, Outliner};
pub use self::quote::Clip;
use self::record::Record;
use self::root::Root;
use self::said::Said;
pub use self::search::{Passage, phrases};
use self::state::State;
pub use self::tail::Tail;
use crate::message::estimate;
use crate::{Block, Conversation, Message, Role, Session, ToolCall};

const OPENING: &str = "Handoff. This record replaces the earlier part of the conversation. Carry on \
    with the task at hand, and do not redo what is done. Later messages override it. Files that \
    you read are no longer in view. Before you guess at or redo anything that is missing here, \
    run `throughline search WORDS` (or the tool of that name): it searches all that was dropped. \
    `throughline expand REF` prints a step whole; ";
const RESUMING: &str = "This is a fresh conversation, perhaps with other tools. The one before was \
    cut short, so check how its last step and any background work ended, and go on from there.\n";
/// Ends the opening in every release, so that a later one finds what an old handoff stands for.
const INDEX_LABEL: &str = "the list of all dropped steps is ";

/// An estimate can be a tenth too low, and the target should be met all the same.
const FILL: f64 = 0.9;
/// The most that a handoff keeps of a record's text, unless what must be said takes more.
const SHARE_KEPT: f64 = 0.17;
/// Of the aim, what conclusions, reports and edits may take on top of it.
const OVERDRAFT_SHARE: f64 = 0.4;
/// A short record is worth this many tokens all the same.
const LEAST_AIM: u64 = 1_200;
/// A conversation that is resumed has not filled its window, and is kept up to this many.
const RESUMED_AIM: u64 = 12_000;
/// Of the aim, for the steps that are kept whole.
const TAIL_SHARE: f64 = 0.12;
/// Of the aim, what the account gets however much else must be said, if there is room.
const ACCOUNT_SHARE: f64 = 0.4;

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
    /// Whether it opens a fresh conversation, because the one that it stands for cannot go on.
    pub resumes: bool,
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
    /// The first message of the last step, if that is quoted and its images stay.
    #[serde(default)]
    pub images_from: Option<usize>,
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
    #[error("the last reply has reasoning and calls that are not answered yet, so it must stay")]
    Unanswered,
}

impl HandoffError {
    /// Whether a later step may be handed off, with nothing wrong meanwhile.
    pub fn is_too_early(&self) -> bool {
        matches!(self, Self::NothingToDrop | Self::Unanswered)
    }
}

/// The reference to what came before, if the conversation opens with a handoff of ours.
pub fn predecessor(conversation: &Conversation) -> Option<&str> {
    // A host puts messages of its own before the first prompt.
    let opening =
        conversation.messages.iter().take_while(|message| message.role != Role::Assistant);
    opening.flat_map(|message| &message.blocks).find_map(|block| match block {
        Block::Brief(text) => text.lines().next()?.split_once(INDEX_LABEL)?.1.split('.').next(),
        _ => None,
    })
}

pub fn plan(request: &Request) -> Result<Plan, HandoffError> {
    let record = Record::new(request.conversation, request.earlier, request.redactor);
    let said = Said::new(&record, request.past_rules).ok_or(HandoffError::NoTask)?;
    let mut tail = tail::Choice::shortest(&record, request)?;
    let aim = aim(&record, request);
    let share = |share: f64| (aim as f64 * share) as u64;

    let (root, state) = (Root::of(request.conversation, &record), State::new(&record));
    let resuming = if request.resumes { RESUMING } else { "" };
    let rules = resuming.to_owned() + &quote::section("Rules in force", request.rules);
    let state_text = state.write(&root, &place(request), request.checkpoints, request.room / 4);
    // Instructions are the same size whatever the length of the work, so the aim leaves them out.
    let instructions = setting(&record, request) + &loaded::skills(&record, request.room / 4);
    let framing = estimate(OPENING) + estimate(&rules) + estimate(&state_text) + 100;
    let for_words = request.room.saturating_sub(framing + estimate(&instructions) + tail.tokens());
    let words = said.write(for_words, aim / 2, tail.repeats_from());

    let essentials = framing + words.tokens();
    let ceiling =
        ((request.room as f64 * FILL) as u64).saturating_sub(essentials + estimate(&instructions));
    tail.extend(share(TAIL_SHARE).min(ceiling));
    let spare = aim.saturating_sub(essentials + tail.text_tokens()).max(share(ACCOUNT_SHARE));
    let account = Account {
        record: &record,
        steps: record.steps_before(tail.start()).len(),
        root: &root,
        said: &words,
        proposals: said.proposals().collect(),
        past_rules: request.past_rules,
    };
    let latest = tail.quoted();
    let shown = [rules.as_str(), &words.task, &state_text, &latest];
    let left = ceiling.saturating_sub(tail.tokens());
    let overdraft =
        (aim + share(OVERDRAFT_SHARE)).saturating_sub(essentials + tail.text_tokens() + spare);
    let written = account.write(&shown, spare.min(left), overdraft.min(left.saturating_sub(spare)));

    let index = record.index(tail.archived_to());
    let body = [&rules, &words.task, &state_text, &instructions, &written.text, &tail.write()];
    let body = without_marks(body.map(String::as_str).concat());
    let text =
        format!("{BRIEF_MARK} {OPENING}{INDEX_LABEL}{}.\n{body}{BRIEF_END}", index.reference);
    let tokens = estimate(&text) + tail.message_tokens();
    let cut = tail.into_cut(text);
    let kept = Kept {
        prompts: words.count,
        files_changed: state.files_changed(),
        findings: written.findings,
        excerpts: written.excerpts,
        messages: cut.planned_for - cut.index,
        steps_dropped: account.steps,
    };
    drop(state);
    Ok(Plan { cut, dropped: record.into_dropped().chain([index]).collect(), kept, tokens })
}

/// Claude Code leaves its own account of this out of the first request after a handoff.
fn place(request: &Request) -> String {
    let Session { cwd: Some(folder), branch, .. } = &request.conversation.session else {
        return String::new();
    };
    let branch = branch.as_ref().map(|name| format!(", on branch {name}")).unwrap_or_default();
    let place = format!("Working folder: {}{branch}", folder.display());
    quote::line(&request.redactor.redact(&place), 600) + "\n"
}

/// What the client put beside the first prompt, such as instruction files. A host repeats its own.
fn setting(record: &Record, request: &Request) -> String {
    let (Some(step), Tail::Messages) = (record.steps.first(), request.tail) else {
        return String::new();
    };
    let notes = record.blocks(step).filter_map(|(_, block)| match block {
        Block::Note(text) if text.starts_with('<') => Some(text.as_str()),
        _ => None,
    });
    let notes = notes.collect::<Vec<_>>().join("\n");
    let clip = Clip::new(request.room as usize / 2, &step.reference);
    quote::section("What the conversation opened with", &quote::barred(&clip.apply(&notes)))
}

/// The most tokens of text that the handoff should take.
fn aim(record: &Record, request: &Request) -> u64 {
    let (conversation, history) = (request.conversation, record.tokens(0..record.messages.len()));
    let in_context = match conversation.compactions[..] {
        [] => record.tokens(record.own_from..record.messages.len()),
        _ => conversation.fill().tokens().saturating_sub(conversation.prefix()),
    };
    // What frames a call differs tenfold between APIs, so only text is counted on to make room.
    let frames: u64 = record.messages.iter().flat_map(Message::calls).map(ToolCall::frame).sum();
    let aim = (history.saturating_sub(frames) as f64 * SHARE_KEPT) as u64;
    if request.resumes {
        return aim.max(RESUMED_AIM).min(request.room);
    }
    // A context that already fits was still handed off to make it shorter.
    aim.max(LEAST_AIM).min(in_context * 3 / 10).min(request.room)
}
