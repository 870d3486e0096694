//! What a prompt lets the agent do although a check forbids it.

use throughline_language::grammar::{Slot, Start};

use super::reader::Reading;
use super::stance::{Stance, covers};
use super::{assemble, plain, read};
use crate::{Check, Hold, Offence};

/// A longer prompt is read no further, which lifts nothing.
const SENTENCES: usize = 64;
const CLOSING_BYTES: usize = 600;

/// How far a prompt goes towards allowing a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Leave {
    None,
    /// It may ask for the call, which is reason enough to put the question to the user.
    Perhaps,
    /// It cannot be read in another way.
    Given,
}

/// What a prompt may be the answer to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Before<'a> {
    /// The end of the agent's last message, if that puts a question: see [`closing_question`].
    pub question: Option<&'a str>,
    /// The rule stopped this very call in the turn before.
    pub stopped_this_call: bool,
    /// It stopped some call in the turn before.
    pub stopped_a_call: bool,
}

/// What the user allowed in one prompt.
#[derive(Debug, Default)]
pub struct Permission {
    /// The things that the user plainly asked for, as the checks that would forbid them.
    pub(super) ordered: Vec<Check>,
    /// The sentences that make an exception in so many words.
    exemptions: Vec<String>,
    sentences: Vec<String>,
    /// The prompt is a yes, and nothing more.
    pub(super) assents: bool,
    /// It has a yes in it.
    agrees: bool,
    /// It says to go on in spite of a block.
    insists: bool,
    /// It says to skip what has to pass first.
    skips: bool,
}

impl Permission {
    pub fn read<'a>(sentences: impl IntoIterator<Item = &'a str>) -> Self {
        let sentences: Vec<String> = sentences.into_iter().map(plain).collect();
        if sentences.len() > SENTENCES {
            return Self::default();
        }
        let mut permission = Self::default();
        let for_now = said_for_now(&sentences);
        let mut says_more = for_now.len() < sentences.len();
        for sentence in for_now {
            if read(Start::Afterthought, sentence).is_some_and(|it| !it.signals("introduces")) {
                permission = Self::default();
            }
            let Some(order) = read(Start::Order, sentence) else {
                says_more = true;
                continue;
            };
            permission.ordered.extend(assemble::deeds(&order.slots));
            permission.agrees |= order.signals("yes");
            permission.insists |= order.signals("insists");
            permission.skips |= order.signals("skips");
            says_more |= assemble::values(&order.slots, Slot::Aside).any(|text| !text.is_empty());
            if read(Start::Exemption, sentence).is_some() {
                permission.exemptions.push(sentence.clone());
            }
        }
        permission.assents = permission.agrees && !says_more && permission.ordered.is_empty();
        Self { sentences, ..permission }
    }

    pub fn leave(&self, offence: Offence, before: Before) -> Leave {
        let check = offence.check;
        let is_mentioned = |text: &String| Stance::of(text).mentions(check);
        // Beside another deed, "do it anyway" may be about that one.
        let digresses = |text: &String| Stance::of(text).names_other_than(check);
        // An answer to a block stands for the call that was blocked, and for no other.
        let is_same_call = before.stopped_this_call || !before.stopped_a_call;
        let is_asked = || before.question.is_some_and(|it| asks_for(it, offence, before));
        if self.orders(offence)
            || self.exemptions.iter().any(is_mentioned)
            || (self.insists && before.stopped_this_call && !self.sentences.iter().any(digresses))
            || (self.assents && is_same_call && is_asked())
        {
            Leave::Given
        } else if self.sentences.iter().any(is_mentioned)
            || ((self.agrees || self.insists) && (before.stopped_this_call || is_asked()))
        {
            Leave::Perhaps
        } else {
            Leave::None
        }
    }

    fn orders(&self, offence: Offence) -> bool {
        let skipped = offence.check.unless_passed.as_ref();
        self.ordered.iter().filter(|order| !offence.exceeds(order)).any(|order| match skipped {
            Some(_) if self.skips => {
                covers(&Check { unless_passed: skipped.cloned(), ..order.clone() }, offence)
            }
            _ => covers(order, offence),
        })
    }
}

/// The sentences of a prompt that may order something now: none if one of them says to wait, and
/// none in a list that is only handed over.
pub(super) fn said_for_now(sentences: &[String]) -> &[String] {
    let mut end = sentences.len();
    for (at, sentence) in sentences.iter().enumerate() {
        let Some(reading) = read(Start::Afterthought, sentence) else { continue };
        // A sentence that names what is to wait sets a hold on just that.
        if reading.signals("waits") && Hold::read(&[sentence]).is_empty() {
            return &[];
        } else if reading.signals("introduces") {
            end = end.min(at + 1);
        }
    }
    &sentences[..end]
}

/// Whether a text is, from its first word to its last, a lasting rule to ask before some deed.
pub fn asks_first(text: &str) -> bool {
    read(Start::AskingFirst, &plain(text)).is_some()
}

/// The end of an agent's message, if a yes from the user could be the answer to it.
pub fn closing_question(message: &str) -> Option<&str> {
    let message = message.trim_end();
    let start = message.ceil_char_boundary(message.len().saturating_sub(CLOSING_BYTES));
    let closing = &message[start..];
    read(Start::Question, &plain(last_sentence(closing).1)).map(|_| closing)
}

/// The text before the last sentence, and that sentence.
fn last_sentence(text: &str) -> (&str, &str) {
    let ends = [". ", "? ", "! ", "\n"].map(|end| text.rfind(end).map(|at| at + end.len()));
    text.split_at(ends.into_iter().flatten().max().unwrap_or(0))
}

/// The last sentence of a closing, if it asks for leave and offers nothing else.
#[derive(Debug)]
pub(super) struct Question {
    reading: Reading,
    stance: Stance,
}

impl Question {
    pub(super) fn at_end_of(closing: &str) -> Option<Self> {
        let text = plain(last_sentence(closing).1);
        Some(Self { reading: read(Start::Question, &text)?, stance: Stance::of(&text) })
    }

    /// Whether it asks for leave to edit, or just to go on.
    pub(super) fn is_about_work(&self) -> bool {
        self.reading.signals("yes") || !self.reading.signals("no-work")
    }

    pub(super) fn is_about(&self, check: &Check) -> bool {
        let edits_them = self.is_about_work() && !self.reading.signals("refers");
        let asks =
            if check.deny.protects_files() { edits_them } else { self.may_ask_to_break(check) };
        asks && self.stance.mentions(check)
    }

    fn may_ask_to_break(&self, check: &Check) -> bool {
        !self.reading.signals("no-deed") || (check.deny.is_about_files() && self.is_about_work())
    }
}

/// Whether the agent asked for leave to do this. "Shall I go ahead?" takes its subject from the
/// sentence before it, and "anyway" from the block.
fn asks_for(closing: &str, offence: Offence, before: Before) -> bool {
    let Some(question) = Question::at_end_of(closing) else { return false };
    let earlier = last_sentence(last_sentence(closing).0.trim_end()).1;
    (question.may_ask_to_break(offence.check) && question.stance.proposes(offence))
        || (question.reading.signals("insists") && before.stopped_this_call)
        || (question.reading.signals("yes") && Stance::of(earlier).proposes(offence))
}
