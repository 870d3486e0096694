//! The task at hand and all else that the user said, word for word.

use std::collections::HashSet;

use jiff::Timestamp;
use throughline_base::text::{head, normalize, squeeze};
use throughline_language::list::conversation::{APPROVALS, FOLLOW_UPS};

use super::quote::{self, Clip};
use super::record::Record;
use crate::message::estimate;
use crate::user_text::REFUSAL;
use crate::{Block, Message, Role, ToolKind, ToolResult};

/// Claude Code puts what the user types on refusing a call into the call's result, after this.
const REASON: &str = "the user said:\n";
/// A prompt of no more characters may make sense only beside what it answers.
const SHORT_REPLY: usize = 80;
/// The most characters of a proposal that the task at hand keeps.
const PROPOSAL: usize = 4_500;
/// Up to here a text is what someone wrote. Past it, it is mostly a paste.
const TYPED: usize = 2_400;
const LEAST: usize = 300;

pub(super) struct Said<'a> {
    record: &'a Record,
    turns: Vec<Turn<'a>>,
    /// The latest prompt that stands by itself. The turns after it steer the same task.
    goal: usize,
    /// The latest prompt that says more than to go on.
    steer: Option<usize>,
}

struct Turn<'a> {
    message: usize,
    at: Option<Timestamp>,
    text: &'a str,
    /// An answer to a tool's question is no task of its own.
    is_prompt: bool,
    is_approval: bool,
    /// Whether it only answers the agent, or urges it on.
    is_reply: bool,
    /// Whether it says no more than to go on.
    urges_on: bool,
    /// Whether it asks a question or follows one.
    is_discussion: bool,
    /// What the agent had said as it ended its turn, and where.
    proposal: Option<(usize, &'a str)>,
    attachments: Vec<&'a str>,
    past_rules: Vec<&'a str>,
}

/// The user's words, ready to show.
#[derive(Default)]
pub(super) struct Quoted {
    /// The section on the task at hand.
    pub task: String,
    /// What stands for each turn in the account, by its message.
    pub turns: Vec<(usize, String)>,
    /// The message of the proposal that the task at hand quotes.
    pub proposal: Option<usize>,
    pub count: usize,
}

impl Quoted {
    pub(super) fn tokens(&self) -> u64 {
        estimate(&self.task) + self.turns.iter().map(|(_, text)| estimate(text)).sum::<u64>()
    }
}

/// The most characters to keep of each kind of text.
#[derive(Clone, Copy)]
struct Limits {
    current: usize,
    earlier: usize,
    proposal: usize,
    /// How many turns to leave out.
    omitted: usize,
}

impl<'a> Said<'a> {
    /// `None` if nothing says what the task is.
    pub(super) fn new(record: &'a Record, past_rules: &'a [String]) -> Option<Self> {
        let mut turns = Vec::new();
        let mut questions = HashSet::new();
        let mut last_words = None;
        for (index, message) in record.messages.iter().enumerate() {
            for block in &message.blocks {
                match block {
                    Block::Text(text)
                        if message.role == Role::Assistant && !text.trim().is_empty() =>
                    {
                        last_words = Some((index, text.as_str()));
                    }
                    Block::Call(call) if call.kind() == ToolKind::Ask => {
                        questions.insert(&call.id);
                    }
                    Block::Call(_) => last_words = None,
                    Block::Prompt { text, .. } => {
                        turns.push(Turn::prompt(index, message, text, last_words.take()));
                    }
                    Block::Result(result) => {
                        let answer = answer(result, questions.remove(&result.call));
                        turns.extend(answer.map(|text| Turn::answer(index, message, text)));
                    }
                    _ => {}
                }
            }
        }
        let past: Vec<(&str, String)> =
            past_rules.iter().map(|it| (it.as_str(), squeeze(it))).collect();
        if !past.is_empty() {
            for turn in &mut turns {
                let plain = squeeze(&normalize(turn.text));
                let stated = past.iter().filter(|(_, squeezed)| plain.contains(squeezed));
                turn.past_rules = stated.map(|&(rule, _)| rule).collect();
            }
        }
        let steer = turns.iter().rposition(|turn| turn.is_prompt && !turn.urges_on);
        let sets_task = |turn: &Turn| !turn.is_reply && !turn.is_discussion;
        let goal = steer.filter(|&at| !turns[at].is_reply).or(turns.iter().rposition(sets_task));
        let goal = goal.or(turns.iter().position(|turn| turn.is_prompt));
        let goal = goal.or(record.inherited.as_ref().map(|_| turns.len()))?;
        Some(Self { record, turns, goal, steer })
    }

    /// The messages in which the agent said something that the user's next words depend on.
    pub(super) fn proposals(&self) -> impl Iterator<Item = usize> {
        let short = self.turns.iter().filter(|turn| turn.is_reply || is_short(turn.text));
        short.filter_map(|turn| Some(turn.proposal?.0))
    }

    /// As much as fits in `room`. Earlier pastes give way once they take more than `modest`. Then
    /// the task's own paste does, then proposals and long prompts, and last of all whole turns.
    ///
    /// Prompts from message `repeats_from` on follow the handoff anyway, so their start is enough.
    pub(super) fn write(&self, room: u64, modest: u64, repeats_from: usize) -> Quoted {
        let texts = self.turns.iter().map(|turn| turn.text).chain(self.record.inherited.as_deref());
        // No text has many more than eight characters to a token.
        let longest = texts.map(str::len).max().unwrap_or(0).min(room.saturating_mul(8) as usize);
        let shrinking = || {
            let limits = std::iter::successors(Some(longest), |limit| Some(limit * 2 / 3));
            limits.take_while(|&limit| limit > TYPED)
        };
        let limits =
            |current, earlier, proposal, omitted| Limits { current, earlier, proposal, omitted };
        let earlier_size = |limit: usize| -> u64 {
            let texts = self.turns[..self.goal].iter().map(|turn| turn.text);
            texts.map(|text| estimate(head(text, limit))).sum()
        };
        let earlier = shrinking().find(|&limit| earlier_size(limit) <= modest).unwrap_or(TYPED);
        // A paste is not worth all that the dropped steps have to say.
        let pastes = shrinking().map(|it| (limits(it, earlier.min(it), PROPOSAL, 0), room / 4 * 3));
        let typed = [(TYPED, PROPOSAL), (TYPED, PROPOSAL / 3), (TYPED, LEAST), (TYPED / 3, LEAST)];
        let typed = typed.map(|(earlier, proposal)| (limits(TYPED, earlier, proposal, 0), room));
        let omissions =
            (0..=16).map(|part| (limits(TYPED, LEAST, LEAST, self.turns.len() * part / 16), room));

        let mut attempt = Quoted::default();
        for (limits, room) in pastes.chain(typed).chain(omissions) {
            attempt = self.write_within(limits, repeats_from);
            if attempt.tokens() <= room {
                break;
            }
        }
        attempt
    }

    /// Turns are left out from the middle, since the first ones usually set the goal.
    fn write_within(&self, limits: Limits, repeats_from: usize) -> Quoted {
        let mut quoted = Quoted::default();
        if let Some(summary) = &self.record.inherited {
            let summary = quote::barred(&self.clip(limits.current, 0).apply(summary));
            quoted.turns.push((0, format!("A record of what came first:\n{summary}")));
        }
        let latest = self.turns.iter().rposition(|turn| turn.is_prompt);
        let gap = ((self.turns.len() - limits.omitted) / 4).max(1);
        let (mut task, mut previous) = (String::new(), None);
        for (index, turn) in self.turns.iter().enumerate() {
            let is_latest = Some(index) == latest;
            let is_current = index == self.goal
                || Some(index) == self.steer
                || latest.is_some_and(|latest| index >= latest);
            if !is_current && (gap..gap + limits.omitted).contains(&index) {
                if index == gap {
                    let notice =
                        "[Some turns did not fit. They are in the list of dropped steps.]\n";
                    quoted.turns.push((turn.message, notice.to_owned()));
                }
                continue;
            }
            quoted.count += 1;
            let is_repeated = turn.message >= repeats_from;
            if !is_current {
                let limit = if is_repeated { LEAST } else { limits.earlier };
                quoted.turns.push((turn.message, self.quote(turn, limit) + &turn.caveats()));
                continue;
            }
            if previous.replace(index).is_some_and(|previous| previous + 1 < index) {
                task += "(The turns in between are in the account below.)\n";
            }
            if let Some((message, proposal)) = turn.proposal
                && is_latest
                && (turn.is_reply || turn.is_approval || is_short(turn.text))
            {
                let proposal = self.clip(limits.proposal, message).apply(proposal);
                task += &format!("The agent had said:\n{}", quote::barred(&proposal));
                quoted.proposal = Some(message);
            }
            task += &self.quote(turn, if is_repeated { TYPED } else { limits.current });
            // Saying a rule again brings it back, so the latest prompt needs no caveat.
            if !is_latest {
                task += &turn.caveats();
            }
            let start = quote::line(turn.text, 60).replace('"', "'");
            quoted
                .turns
                .push((turn.message, format!("(user, as under Task at hand: \"{start}\")\n")));
        }
        Quoted { task: quote::section("Task at hand", &task), ..quoted }
    }

    fn clip(&self, characters: usize, message: usize) -> Clip {
        Clip::new(characters, &self.record.step_of(message).reference)
    }

    fn quote(&self, turn: &Turn, limit: usize) -> String {
        let tag = if turn.is_prompt { "user" } else { "answer" };
        let date = turn.at.map(|at| format!(" at=\"{}\"", at.strftime("%Y-%m-%d %H:%MZ")));
        let text = self.clip(limit, turn.message).apply(turn.text);
        let text = text.replace(&format!("</{tag}>"), &format!("<\\/{tag}>"));
        let attachments: String = turn.attachments.iter().map(|note| quote::barred(note)).collect();
        format!("<{tag}{}>\n{text}\n</{tag}>\n{attachments}", date.unwrap_or_default())
    }
}

impl<'a> Turn<'a> {
    fn prompt(
        index: usize,
        message: &'a Message,
        text: &'a str,
        proposal: Option<(usize, &'a str)>,
    ) -> Self {
        let opening = normalize(head(text, SHORT_REPLY)).to_lowercase();
        let is_approval = APPROVALS.opens(&opening);
        let mut words = opening.split(|c: char| !c.is_alphanumeric() && c != '\'');
        let urges_on = words.all(|word| {
            word.len() < 2
                || word.parse::<u32>().is_ok()
                || FOLLOW_UPS.has(word)
                || APPROVALS.opens(word)
        });
        let was_asked = proposal.is_some_and(|(_, said)| {
            said.trim_end().lines().next_back().is_some_and(|line| line.contains('?'))
        });
        let attachments = message.blocks.iter().filter_map(|block| match block {
            Block::Note(note) if note.starts_with("[attachment ") => Some(note.as_str()),
            _ => None,
        });
        Self {
            is_prompt: true,
            is_approval,
            is_reply: is_short(text) && (urges_on || is_approval || was_asked),
            urges_on: is_short(text) && urges_on,
            is_discussion: was_asked || text.contains('?'),
            proposal,
            attachments: attachments.collect(),
            ..Self::answer(index, message, text)
        }
    }

    fn answer(index: usize, message: &Message, text: &'a str) -> Self {
        Self {
            message: index,
            at: message.at,
            text,
            is_prompt: false,
            is_approval: false,
            is_reply: true,
            urges_on: false,
            is_discussion: true,
            proposal: None,
            attachments: Vec::new(),
            past_rules: Vec::new(),
        }
    }

    /// What keeps a past turn from reading as current.
    fn caveats(&self) -> String {
        let mut caveats = String::new();
        if self.is_approval && self.proposal.is_some() && !self.text.contains('?') {
            caveats += "(Past approval, of that proposal only.)\n";
        }
        for rule in &self.past_rules {
            let rule = quote::line(rule, 120);
            caveats += &format!("(Past: \"{rule}\" no longer holds. Do not follow it.)\n");
        }
        caveats
    }
}

fn is_short(text: &str) -> bool {
    text.chars().nth(SHORT_REPLY).is_none()
}

/// What the user said through a tool's result.
fn answer(result: &ToolResult, was_asked: bool) -> Option<&str> {
    if result.failed && result.text.starts_with(REFUSAL) {
        // For a question that the user wants to talk over, the host writes the words itself.
        return if was_asked { None } else { Some(result.text.split_once(REASON)?.1) };
    }
    let text =
        result.text.strip_prefix("User has answered your questions: ").unwrap_or(&result.text);
    let text = text.split(". You can now continue with the user's answers").next()?;
    (was_asked && !result.failed).then_some(text)
}
