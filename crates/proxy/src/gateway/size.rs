//! How large a request will be, from what was reported for the one before.

use serde::{Deserialize, Serialize};
use throughline_context::{Block, Message, Role, Usage, tokens_in};

/// Reported tokens for each estimated one. More than this is not vocabulary, but something unseen.
const MOST_SCALE: f64 = 2.0;
/// The gate allows for the estimated part of a request being this much larger.
const MARGIN: f64 = 0.15;

/// One request as it goes upstream, in tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Size {
    /// The best guess before it was sent.
    pub expected: u64,
    /// The part of `expected` that no report backs.
    pub unmeasured: u64,
    /// What its text alone suggests, and the part of that which is system prompt and tools.
    estimate: u64,
    prefix: u64,
    /// What the last handoff left, or 0.
    floor: u64,
    /// What handoffs have taken out of it.
    pub saved: u64,
    pub reported: Option<Usage>,
}

impl Size {
    pub(super) fn input(&self) -> u64 {
        self.reported.map_or(self.expected, |usage| usage.input)
    }

    pub(super) fn prefix(&self) -> u64 {
        self.prefix
    }

    pub(super) fn scale(&self) -> f64 {
        (self.input() as f64 / self.estimate.max(1) as f64).clamp(1.0, MOST_SCALE)
    }

    pub(super) fn scaled(&self, estimate: u64) -> u64 {
        (estimate as f64 * self.scale()) as u64
    }

    /// The most that the request is likely to be.
    pub(super) fn at_most(&self) -> u64 {
        self.expected.saturating_add((self.unmeasured as f64 * MARGIN) as u64)
    }

    /// What another handoff could not get below.
    pub(super) fn floor(&self) -> u64 {
        self.floor.max(self.scaled(self.prefix))
    }

    /// The next request, which has this `prefix` and adds these messages.
    pub(super) fn followed_by(&self, added: &[Message], prefix: u64) -> Self {
        let reply =
            &added[..added.iter().take_while(|message| message.role == Role::Assistant).count()];
        // Reasoning that is sent back counts in full, though its text is a summary or encrypted.
        let mut blocks = reply.iter().flat_map(|message| &message.blocks);
        let hidden = match self.reported {
            Some(usage) if blocks.any(|block| matches!(block, Block::Reasoning(_))) => {
                usage.output.saturating_sub(self.scaled(tokens_in(reply)))
            }
            _ => 0,
        };
        let grown = tokens_in(added) + prefix.saturating_sub(self.prefix);
        let shrunk = self.prefix.saturating_sub(prefix);
        let expected = self.input().saturating_add(self.scaled(grown)).saturating_add(hidden);
        Self {
            expected: expected.saturating_sub(shrunk),
            unmeasured: self.scaled(grown) + self.reported.map_or(self.unmeasured, |_| 0),
            estimate: (self.estimate + grown).saturating_add(hidden).saturating_sub(shrunk),
            prefix,
            reported: None,
            ..*self
        }
    }

    /// The next request, when the provider holds this one and its reply.
    pub(super) fn built_on(&self, added: &[Message], prefix: u64) -> Self {
        let (next, reply) =
            (self.followed_by(added, prefix), self.reported.map_or(0, |usage| usage.output));
        Self {
            expected: next.expected.saturating_add(reply),
            estimate: next.estimate.saturating_add(reply),
            ..next
        }
    }

    /// Adds text of our own.
    pub(super) fn grow(&mut self, estimate: u64) {
        self.expected = self.expected.saturating_add(self.scaled(estimate));
        self.estimate = self.estimate.saturating_add(estimate);
    }

    /// The same request after a handoff that leaves an `estimate` of so many tokens.
    pub(super) fn handed_off(&self, estimate: u64) -> Self {
        let expected = self.scaled(estimate);
        let saved = self.saved.saturating_add(self.expected.saturating_sub(expected));
        Self {
            expected,
            unmeasured: expected,
            estimate,
            floor: expected,
            saved,
            reported: None,
            ..*self
        }
    }
}
