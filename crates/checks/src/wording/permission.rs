//! What a prompt lets the agent do although a check forbids it.

use throughline_language::grammar::{Slot, Start};

use super::question::Question;
use super::stance::{Stance, covers};
use super::{assemble, gist, plain, read};
use crate::{Check, Hold, Offence};

/// A longer prompt is read no further, which lifts nothing.
const SENTENCES: usize = 64;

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
    /// The end of the agent's last message, if that puts a question: see [`super::closing_question`].
    pub question: Option<&'a str>,
    /// The rule stopped this very call in the turn before.
    pub stopped_this_call: bool,
    /// It stopped some call in the turn before.
    pub stopped_a_call: bool,
}

/// A thing that the user plainly asked for.
#[derive(Debug)]
pub(super) struct Order {
    /// As the check that would forbid it.
    pub(super) deed: Check,
    /// Where it is to be done, as in "on staging".
    targets: Vec<String>,
}

impl Order {
    fn anywhere(deed: Check) -> Self {
        Self { deed, targets: Vec::new() }
    }

    fn reaches(&self, offence: Offence) -> bool {
        !offence.exceeds(&self.deed) && self.targets.iter().all(|it| offence.is_aimed_at(it))
    }
}

/// What the user allowed in one prompt.
#[derive(Debug, Default)]
pub struct Permission {
    pub(super) ordered: Vec<Order>,
    /// The sentences that make an exception in so many words.
    exemptions: Vec<String>,
    sentences: Vec<String>,
    /// The prompt is a yes, and at most says what to do next.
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
            for clause in order.slots.split(|(slot, _)| *slot == Slot::Clause) {
                let targets = || assemble::values(clause, Slot::Target).map(Into::into).collect();
                let orders = assemble::deeds(clause).map(|deed| Order { deed, targets: targets() });
                permission.ordered.extend(orders);
            }
            permission.assents = sentences.len() == 1 && order.signals("affirms");
            permission.agrees |= order.signals("yes");
            permission.insists |= order.signals("insists");
            permission.skips |= order.signals("skips");
            says_more |= assemble::values(&order.slots, Slot::Aside).any(|text| !text.is_empty());
            if read(Start::Exemption, sentence).is_some() {
                permission.exemptions.push(sentence.clone());
            }
        }
        permission.assents |= permission.agrees && !says_more && permission.ordered.is_empty();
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
        // A yes that goes on to name the deed allows it only as it is named.
        let names_it = || self.sentences.iter().any(is_mentioned);
        if self.orders(offence)
            || self.exemptions.iter().any(is_mentioned)
            || (self.insists && before.stopped_this_call && !self.sentences.iter().any(digresses))
            || (self.assents && is_same_call && is_asked() && !names_it())
        {
            Leave::Given
        } else if names_it()
            || ((self.agrees || self.assents || self.insists)
                && (before.stopped_this_call || is_asked()))
        {
            Leave::Perhaps
        } else {
            Leave::None
        }
    }

    fn orders(&self, offence: Offence) -> bool {
        let skipped = offence.check.unless_passed.as_ref();
        let mut orders = self.ordered.iter().filter(|order| order.reaches(offence));
        orders.any(|Order { deed, .. }| match skipped {
            Some(_) if self.skips => {
                covers(&Check { unless_passed: skipped.cloned(), ..deed.clone() }, offence)
            }
            _ => covers(deed, offence),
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

/// Whether the agent asked for leave to do this.
fn asks_for(closing: &str, offence: Offence, before: Before) -> bool {
    match Question::at_end_of(closing) {
        Some(Question { request: Some(request), insists }) => {
            let mut asked = Permission::read([&*request]);
            asked.skips |= insists;
            asked.ordered.extend(gist::ordered_runs(&request).map(Order::anywhere));
            asked.orders(offence)
        }
        Some(Question { insists, .. }) => insists && before.stopped_this_call,
        None => false,
    }
}
