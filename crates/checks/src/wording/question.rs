//! The agent's closing question. A yes to it orders what it asks for, and not all that it names.

use throughline_language::grammar::{Slot, Start};

use super::reader::Reading;
use super::{assemble, plain, read};

const CLOSING_BYTES: usize = 600;

/// The end of an agent's message, if a yes from the user could be the answer to it.
pub fn closing_question(message: &str) -> Option<&str> {
    let message = message.trim_end();
    let start = message.ceil_char_boundary(message.len().saturating_sub(CLOSING_BYTES));
    Some(&message[start..]).filter(|closing| Question::at_end_of(closing).is_some())
}

/// A request for leave that offers nothing else.
#[derive(Debug)]
pub(super) struct Question {
    /// What it asks for, in the words of an order. "Shall I go ahead?" has them only if the
    /// sentence before it says what comes next.
    pub(super) request: Option<String>,
    /// It asks to go on in spite of a block.
    pub(super) insists: bool,
}

impl Question {
    pub(super) fn at_end_of(closing: &str) -> Option<Self> {
        let (earlier, last) = last_sentence(closing);
        let asked = read(Start::Question, &plain(last))?;
        let announced = || read(Start::Intention, &plain(last_sentence(earlier.trim_end()).1));
        let request = request_in(&asked).or_else(|| request_in(&announced()?));
        Some(Self { request, insists: asked.signals("insists") })
    }
}

fn request_in(reading: &Reading) -> Option<String> {
    let parts = Vec::from_iter(assemble::values(&reading.slots, Slot::Request));
    (!parts.is_empty()).then(|| parts.join(" "))
}

/// The text before the last sentence, and that sentence.
fn last_sentence(text: &str) -> (&str, &str) {
    let ends = [". ", "? ", "! ", "\n"].map(|end| text.rfind(end).map(|at| at + end.len()));
    text.split_at(ends.into_iter().flatten().max().unwrap_or(0))
}
