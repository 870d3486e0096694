//! The histories of the latest requests, as they were parsed. A client sends nearly the same bytes
//! again with its next request, and parsing and hashing them anew would be most of the proxy's work.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Mutex;

use serde_json::Value;
use throughline_base::Digest;

use super::lock;

/// Of JSON. Parsed, it takes about five times as much.
const MOST_BYTES: usize = 12 << 20;
const MOST_HISTORIES: usize = 64;

#[derive(Default)]
pub(super) struct History {
    /// From the opening bracket to the end of the last message.
    pub text: String,
    /// Where each message stands in `text`.
    pub spans: Vec<Range<usize>>,
    pub messages: Vec<Value>,
    /// As far as [`super::fingerprint::prefixes`] has got.
    pub prefixes: Vec<Digest>,
}

impl History {
    /// How many of its messages `text` opens with.
    fn shared_with(&self, text: &str) -> usize {
        let mut start = 0;
        self.spans
            .iter()
            .map(|span| std::mem::replace(&mut start, span.end)..span.end)
            // Only a brace shows that a message has ended: `7` may go on as `70`.
            .take_while(|part| {
                text.get(part.clone())
                    .is_some_and(|it| it.ends_with('}') && *it == self.text[part.clone()])
            })
            .count()
    }

    fn truncate(&mut self, length: usize) {
        self.spans.truncate(length);
        self.messages.truncate(length);
        self.prefixes.truncate(length + 1);
        self.text.truncate(self.spans.last().map_or(0, |span| span.end));
        self.text.shrink_to(2 * self.text.len());
        self.messages.shrink_to(2 * length);
        self.spans.shrink_to(2 * length);
        self.prefixes.shrink_to(2 * length);
    }
}

/// The latest first.
#[derive(Default)]
pub(super) struct Recent(Mutex<VecDeque<History>>);

impl Recent {
    /// As much of the history in `text` as is known. One that merely opens alike is left for its own client.
    pub(super) fn take(&self, text: &str) -> History {
        let mut histories = lock(&self.0);
        let continued = histories.iter().enumerate().find_map(|(index, history)| {
            let shared = history.shared_with(text);
            (shared * 2 > history.spans.len()).then_some((index, shared))
        });
        let taken = continued.and_then(|(index, shared)| Some((histories.remove(index)?, shared)));
        drop(histories);
        let (mut history, shared) = taken.unwrap_or_default();
        history.truncate(shared);
        history
    }

    pub(super) fn keep(&self, history: History) {
        if !(1..=MOST_BYTES).contains(&history.text.len()) {
            return;
        }
        let mut histories = lock(&self.0);
        histories.push_front(history);
        let mut bytes = 0;
        let fits = histories.iter().take(MOST_HISTORIES).take_while(|history| {
            bytes += history.text.len();
            bytes <= MOST_BYTES
        });
        let kept = fits.count();
        let _freed_outside_the_lock = histories.split_off(kept);
        drop(histories);
    }
}
