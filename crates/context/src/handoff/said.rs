//! The task at hand and what the user said before it, word for word.

use std::collections::HashSet;

use jiff::Timestamp;
use throughline_base::text::{normalize, squeeze};

use super::archive::Record;
use super::quote::{self, Clip};
use crate::message::estimate;
use crate::user_text::REFUSAL;
use crate::{Block, Message, Role, ToolKind, ToolResult, table};

const APPROVALS: &str = include_str!("../../data/approvals.txt");
/// Claude Code puts what the user types on refusing a call into the call's result, after this.
const REASON: &str = "the user said:\n";
/// A prompt of no more characters may make sense only beside what it answers.
const SHORT_REPLY: usize = 80;
/// The most characters of a proposal that the task at hand keeps. Earlier ones keep a third.
const PROPOSAL: usize = 4_500;
/// Up to here a text is what someone wrote. Past it, it is mostly a paste.
const TYPED: usize = 2_400;
const LEAST: usize = 300;

pub(super) struct Said<'a> {
    record: &'a Record,
    turns: Vec<Turn<'a>>,
    /// The latest prompt.
    task: Option<usize>,
}

struct Turn<'a> {
    message: usize,
    at: Option<Timestamp>,
    text: &'a str,
    /// An answer to a tool's question is no task of its own.
    is_prompt: bool,
    is_approval: bool,
    /// What the agent had just said, and where.
    proposal: Option<(usize, &'a str)>,
    /// A slash command's expansion, or the references of attachments.
    notes: Vec<&'a str>,
    past_rules: Vec<&'a str>,
}

/// The most characters to keep of each kind of text.
#[derive(Clone, Copy)]
struct Limits {
    prompt: usize,
    proposal: usize,
}

impl<'a> Said<'a> {
    /// `None` if nothing says what the task is.
    pub(super) fn new(record: &'a Record, past_rules: &'a [String]) -> Option<Self> {
        let mut turns = Vec::new();
        let mut questions = HashSet::new();
        let mut last_words = None;
        for (index, message) in record.messages.iter().enumerate() {
            for block in &message.blocks {
                let (text, is_prompt) = match block {
                    Block::Text(text)
                        if message.role == Role::Assistant && !text.trim().is_empty() =>
                    {
                        last_words = Some((index, text.as_str()));
                        continue;
                    }
                    Block::Call(call) if call.kind() == ToolKind::Ask => {
                        questions.insert(&call.id);
                        continue;
                    }
                    Block::Prompt { text, .. } => (text.as_str(), true),
                    Block::Result(result) => match answer(result, questions.remove(&result.call)) {
                        Some(text) => (text, false),
                        None => continue,
                    },
                    _ => continue,
                };
                let opening = text[..text.floor_char_boundary(SHORT_REPLY)].to_lowercase();
                let is_approval = is_prompt && table::opens(APPROVALS, &normalize(&opening));
                let is_reply = is_approval || text.chars().nth(SHORT_REPLY).is_none();
                let plain =
                    if past_rules.is_empty() { String::new() } else { squeeze(&normalize(text)) };
                let past = past_rules.iter().filter(|rule| plain.contains(&squeeze(rule)));
                turns.push(Turn {
                    message: index,
                    at: message.at,
                    text,
                    is_prompt,
                    is_approval,
                    proposal: last_words.take_if(|_| is_prompt).filter(|_| is_reply),
                    notes: if is_prompt {
                        notes(text, &record.messages[index..])
                    } else {
                        Vec::new()
                    },
                    past_rules: past.map(String::as_str).collect(),
                });
            }
        }
        let task = turns.iter().rposition(|turn| turn.is_prompt);
        (task.is_some() || record.inherited.is_some()).then_some(Self { record, turns, task })
    }

    /// As much as fits in `room`, and how many turns that is. Pastes give way first, then
    /// proposals, then long prompts, and last of all whole turns. The task at hand always stays.
    ///
    /// Prompts from message `repeats_from` on follow the handoff anyway, so their start is enough.
    pub(super) fn write(&self, room: u64, repeats_from: usize) -> (String, usize) {
        let texts = self.turns.iter().map(|turn| turn.text).chain(self.record.inherited.as_deref());
        // No text has many more than eight characters to a token.
        let longest = texts.map(str::len).max().unwrap_or(0).min(room.saturating_mul(8) as usize);
        let pastes = std::iter::successors(Some(longest), |limit| Some(limit * 2 / 3));
        // A paste is not worth all that the dropped steps have to say.
        let pastes = pastes
            .take_while(|&limit| limit > TYPED)
            .map(|limit| (limit, PROPOSAL, 0, room / 4 * 3));
        let typed = [(TYPED, PROPOSAL), (TYPED, PROPOSAL / 3), (TYPED, LEAST), (TYPED / 3, LEAST)];
        let typed = typed.map(|(prompt, proposal)| (prompt, proposal, 0, room));
        let omissions = (0..=16).map(|part| (LEAST, LEAST, self.turns.len() * part / 16, room));

        let mut attempt = (String::new(), 0);
        for (prompt, proposal, omitted, room) in pastes.chain(typed).chain(omissions) {
            attempt = self.write_within(Limits { prompt, proposal }, omitted, repeats_from);
            if estimate(&attempt.0) <= room {
                break;
            }
        }
        attempt
    }

    /// Leaves out `omitted` turns from the middle, since the first ones usually set the goal.
    fn write_within(&self, limits: Limits, omitted: usize, repeats_from: usize) -> (String, usize) {
        let (mut now, mut before, mut count) = (String::new(), String::new(), 0);
        if let Some(summary) = &self.record.inherited {
            let clip = Clip::new(limits.prompt, self.record.reference(self.record.step_of(0)));
            before +=
                &format!("A record of what came first:\n{}", quote::barred(&clip.apply(summary)));
        }
        let gap = ((self.turns.len() - omitted) / 4).max(1);
        for (index, turn) in self.turns.iter().enumerate() {
            let is_task = Some(index) == self.task;
            if !is_task && (gap..gap + omitted).contains(&index) {
                if index == gap {
                    before += "[Some turns did not fit. They are in the list of dropped steps.]\n";
                }
                continue;
            }
            let limits = match is_task {
                _ if turn.message >= repeats_from => {
                    Limits { prompt: limits.prompt.min(TYPED), ..limits }
                }
                true => Limits { prompt: limits.prompt.max(TYPED), ..limits },
                false => Limits { proposal: (limits.proposal / 3).max(LEAST / 2), ..limits },
            };
            let is_current = self.task.is_some_and(|task| index >= task);
            *(if is_current { &mut now } else { &mut before }) +=
                &self.quote(turn, limits, is_current);
            count += 1;
        }
        let earlier =
            "What the user said earlier, oldest first (where two disagree, the later holds)";
        (quote::section("Task at hand", &now) + &quote::section(earlier, &before), count)
    }

    fn quote(&self, turn: &Turn, limits: Limits, is_current: bool) -> String {
        let clip =
            |limit, message| Clip::new(limit, self.record.reference(self.record.step_of(message)));
        let mut quoted = String::new();
        if let Some((message, proposal)) = turn.proposal {
            let proposal = clip(limits.proposal, message).apply(proposal);
            quoted += &format!("The agent had said:\n{}", quote::barred(&proposal));
        }
        let tag = if turn.is_prompt { "user" } else { "answer" };
        let date = turn.at.map(|at| format!(" at=\"{}\"", at.strftime("%Y-%m-%d %H:%MZ")));
        let text = clip(limits.prompt, turn.message).apply(turn.text);
        let text = text.replace(&format!("</{tag}>"), &format!("<\\/{tag}>"));
        quoted += &format!("<{tag}{}>\n{text}\n</{tag}>\n", date.unwrap_or_default());
        for note in &turn.notes {
            quoted += &quote::barred(&clip(limits.proposal, turn.message).apply(note));
        }
        if turn.is_approval && !is_current {
            quoted += "(Past approval, of that proposal only. It approves nothing asked since.)\n";
        }
        // Saying a rule again brings it back.
        for rule in turn.past_rules.iter().filter(|_| !is_current) {
            let rule = quote::line(rule, 120);
            quoted += &format!("(Past: \"{rule}\" no longer holds. Do not follow it.)\n");
        }
        quoted
    }
}

/// What the user said through a tool's result.
fn answer(result: &ToolResult, was_asked: bool) -> Option<&str> {
    if result.failed && result.text.starts_with(REFUSAL) {
        // For a question that the user wants to talk over, the host writes the words itself.
        return result.text.split_once(REASON).map(|(_, said)| said).filter(|_| !was_asked);
    }
    (was_asked && !result.failed).then_some(&result.text)
}

/// The notes that belong to the prompt in the first of `messages`.
fn notes<'a>(prompt: &str, messages: &'a [Message]) -> Vec<&'a str> {
    let of = |message: &'a Message| {
        message.blocks.iter().filter_map(|block| match block {
            Block::Note(text) => Some(text.as_str()),
            _ => None,
        })
    };
    let attachments =
        messages.iter().take(1).flat_map(of).filter(|note| note.starts_with("[attachment "));
    let expansion =
        messages.get(1).filter(|_| prompt.starts_with('/')).and_then(|next| of(next).next());
    attachments.chain(expansion).collect()
}
