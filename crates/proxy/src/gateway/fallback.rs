//! The latest edits of the latest conversations, for when the store cannot be read.

use std::collections::VecDeque;
use std::sync::Mutex;

use throughline_base::Digest;

use super::edits::Edits;
use super::trail::Trail;
use crate::lock;

const MOST_CONVERSATIONS: usize = 256;

/// The latest first.
#[derive(Default)]
pub(super) struct Fallback(Mutex<VecDeque<Entry>>);

struct Entry {
    length: usize,
    prefix: Digest,
    edits: Edits,
}

impl Entry {
    fn lies_on(&self, trail: &Trail) -> bool {
        trail.prefix(self.length) == Some(self.prefix)
    }
}

impl Fallback {
    /// Notes the edits that the first `length` messages of a history were given.
    pub(super) fn remember(&self, trail: &Trail, length: usize, edits: &Edits) {
        let mut entries = lock(&self.0);
        entries.retain(|entry| !entry.lies_on(trail));
        if !edits.is_empty()
            && let Some(prefix) = trail.prefix(length)
        {
            entries.push_front(Entry { length, prefix, edits: edits.clone() });
            entries.truncate(MOST_CONVERSATIONS);
        }
    }

    pub(super) fn recall(&self, trail: &Trail) -> Option<Edits> {
        let entries = lock(&self.0);
        let longest =
            entries.iter().filter(|entry| entry.lies_on(trail)).max_by_key(|entry| entry.length);
        longest.map(|entry| entry.edits.clone())
    }
}
