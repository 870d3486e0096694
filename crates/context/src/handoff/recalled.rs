//! The sections that share the spare room with the tail.

use super::archive::Record;
use super::excerpts::Passages;
use super::{Request, excerpts, findings, tail};
use crate::message::estimate;

/// Of the spare room.
const FINDINGS_SHARE: f64 = 0.15;

pub(super) struct Recalled {
    pub text: String,
    pub findings: usize,
    pub excerpts: usize,
    unspent: u64,
}

impl Recalled {
    /// What the dropped steps have no use for goes to keeping more of them whole.
    pub(super) fn beside<'a>(
        tail: &mut tail::Choice,
        record: &Record,
        passages: &dyn Fn() -> &'a Passages<'a>,
        request: &Request,
        shown: &str,
        spare: u64,
    ) -> Self {
        let recalled = Self::new(record, passages, request, tail, shown, spare);
        if recalled.unspent <= spare / 10 {
            return recalled;
        }
        tail.extend(tail.tokens() + recalled.unspent);
        Self::new(record, passages, request, tail, shown, spare)
    }

    fn new<'a>(
        record: &Record,
        passages: &dyn Fn() -> &'a Passages<'a>,
        request: &Request,
        tail: &tail::Choice,
        shown: &str,
        spare: u64,
    ) -> Self {
        let (dropped, latest) = (record.steps_before(tail.start()), tail.write());
        let left = spare.saturating_sub(tail.tokens());
        let for_findings = left.min((spare as f64 * FINDINGS_SHARE) as u64);
        let (found, findings) =
            findings::write(record, dropped, shown, request.past_rules, for_findings);
        let left = left.saturating_sub(estimate(&found));
        let (lines, excerpts) = excerpts::write(
            record,
            passages(),
            dropped,
            &[shown, &found, &latest],
            request.past_rules,
            left,
        );
        let unspent = left.saturating_sub(estimate(&lines));
        Self { text: [found, lines, latest].concat(), findings, excerpts, unspent }
    }
}
