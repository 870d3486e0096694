//! Dropped steps and queries, as the index takes them.

use throughline_base::text::head;

use super::archive::Archived;
use super::{output, quote};
use crate::{Block, Message, ToolCall};

/// Long enough to make sense by itself, and short enough to show several.
const PASSAGE_BYTES: usize = 900;
/// A shorter passage is joined to the next block of its step.
const SHORT_BYTES: usize = 250;
/// The words of a query past this many are ignored.
const MOST_WORDS: usize = 64;

/// A stretch of one block of a step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    /// Whose text it is, or which call it came from.
    pub source: String,
    pub text: String,
}

impl Passage {
    /// What to index.
    pub fn words(&self) -> String {
        separated(&format!("{}\n{}", self.source, self.text))
    }
}

impl Archived<'_> {
    /// The passages of a step. Lists and handoffs only repeat steps, and so do our own tools.
    pub fn passages(&self) -> Vec<Passage> {
        let Self::Step(messages) = self else { return Vec::new() };
        let mut passages: Vec<Passage> = Vec::new();
        for message in messages.iter() {
            for block in &message.blocks {
                let call = match block {
                    Block::Call(call) => Some(call),
                    Block::Result(result) => {
                        messages.iter().flat_map(Message::calls).find(|call| call.id == result.call)
                    }
                    _ => None,
                };
                if call.is_some_and(fetches_dropped_text) {
                    continue;
                }
                let (speaker, text) = quote::attributed(message.role, block);
                let (source, text) = match (block, call) {
                    (Block::Result(_), Some(call)) => {
                        let lines: Vec<&str> = output::lines(&text).collect();
                        (format!("{speaker} of {}", quote::call_label(call)), lines.join("\n"))
                    }
                    (_, Some(call)) => {
                        (format!("call {}", quote::call_label(call)), text.into_owned())
                    }
                    _ => (speaker.into_owned(), text.into_owned()),
                };
                let passage =
                    |text: &str| Passage { source: source.clone(), text: text.to_owned() };
                let mut own = split(&text).map(passage);
                // A line by itself says little, and would outrank longer passages for its brevity.
                if let Some(short) = passages.last_mut().filter(|it| it.text.len() < SHORT_BYTES)
                    && let Some(Passage { source, text }) = own.next()
                {
                    short.text += &format!("\n[{source}]\n{text}");
                }
                passages.extend(own);
            }
        }
        passages
    }
}

fn fetches_dropped_text(call: &ToolCall) -> bool {
    let name = call.command().unwrap_or_else(|| call.name.replace('_', " "));
    let mut words = name.split_whitespace().skip_while(|word| !word.ends_with("throughline"));
    matches!(words.nth(1), Some("search" | "expand"))
}

/// Breaks between paragraphs where it can, then between lines, then between words.
fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text.trim_end();
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(['\n', '\r']);
        let window = head(rest, PASSAGE_BYTES);
        let late_break = |mark: &str| window.rfind(mark).filter(|&at| at > PASSAGE_BYTES / 2);
        let end = match rest.len() {
            0 => return None,
            length if length <= PASSAGE_BYTES + PASSAGE_BYTES / 4 => length,
            _ => ["\n\n", "\n", " "].into_iter().find_map(late_break).unwrap_or(window.len()),
        };
        let (passage, after) = rest.split_at(end);
        rest = after;
        Some(passage)
    })
}

/// The phrases to look for: each word, and each pair of neighbours so that order counts too.
pub fn phrases(query: &str) -> Vec<String> {
    let words = query.split_whitespace().filter(|word| word.contains(char::is_alphanumeric));
    let words: Vec<String> = words.take(MOST_WORDS).map(separated).collect();
    let pairs: Vec<String> = words.windows(2).map(|pair| pair.join(" ")).collect();
    [words, pairs].concat()
}

/// The text with spaces where a word may start but the index would not see that: within a name in
/// camel case, and at each character of scripts that join their words or their endings.
fn separated(text: &str) -> String {
    let joins_words = |c: char| matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}');
    let (mut spaced, mut previous) = (String::with_capacity(text.len()), ' ');
    for c in throughline_base::text::normalize(text).chars() {
        if joins_words(c) || joins_words(previous) || previous.is_lowercase() && c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if c == '\0' { ' ' } else { c });
        previous = c;
    }
    spaced
}
