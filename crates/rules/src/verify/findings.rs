//! Compares a heard rule with those in the registry that are nearest to it.

use super::Heard;
use super::compare::{Clarity, Clash, Verdict, compare};
use super::withdraw::revocation;
use crate::words::Cue;
use crate::{LIKELY, Registry, Relation};

/// How much weaker than the best a match for a new value may be, and still count.
const MARGIN: f32 = 0.2;
/// A name that more rules than this have is the project's vocabulary, and no choice to give up.
const MOST_BY_NAME: usize = 3;

/// What a heard rule and one in the registry are to each other.
pub(super) struct Finding {
    pub slot: usize,
    pub verdict: Verdict,
    /// Whether the one in the registry was said later, as when an old log is learned late.
    pub is_later: bool,
}

impl Finding {
    fn clash(&self) -> Option<&Clash> {
        match &self.verdict {
            Verdict::Contradicts(_, clash) => clash.as_ref(),
            _ => None,
        }
    }

    fn is_by_name(&self) -> bool {
        matches!(self.verdict, Verdict::Contradicts(_, None))
    }
}

impl Registry {
    pub(super) fn findings(&mut self, heard: &Heard) -> Vec<Finding> {
        let nearest = self.nearest(&heard.reading, |rule| heard.meets(rule));
        let mut findings: Vec<_> =
            nearest.into_iter().filter_map(|slot| self.finding(heard, slot)).collect();

        // A new value stands for one thing: the best match, and others that had the same value.
        let clashes: Vec<_> = findings.iter().filter_map(Finding::clash).cloned().collect();
        let is_outdone = |own: &Clash| {
            let rivals = clashes.iter().filter(|other| other.matter.key() == own.matter.key());
            let best = rivals.max_by(|one, other| one.evidence.total_cmp(&other.evidence));
            best.is_some_and(|best| {
                best.value != own.value && best.evidence > own.evidence + MARGIN
            })
        };
        findings.retain(|finding| !finding.clash().is_some_and(is_outdone));

        let by_name = findings.iter().filter(|finding| finding.is_by_name()).count();
        if by_name > MOST_BY_NAME && !heard.reading.gives_up_a_standard() {
            findings.retain(|finding| !finding.is_by_name());
        }
        findings
    }

    fn finding(&self, heard: &Heard, slot: usize) -> Option<Finding> {
        let (known, reading) = (&self.rules[slot], self.reading(slot));
        let is_later = known.file().is_none() && !heard.follows(known.said_at());
        let is_withdrawn = || {
            known.scope.contains(&heard.rule.scope)
                && revocation(reading, &heard.reading, &heard.rule).is_some()
        };
        let verdict = if heard.is_word_for_word(known, reading) {
            Verdict::Restates
        } else if is_later && is_withdrawn() {
            Verdict::Revokes
        } else if is_later {
            compare(reading, &heard.reading)?
        } else {
            // "Redis is down again" has the words of "use Redis", and does not say it again.
            let is_meant =
                heard.rule.confidence() >= LIKELY || heard.reading.has_near(Cue::Reminds);
            compare(&heard.reading, reading)
                .filter(|verdict| is_meant || *verdict != Verdict::Restates)?
        };
        let is_same_turn = known.sources.last() == heard.rule.sources.last();
        let verdict = match verdict {
            // Within one turn, two values are a list and not a change of mind.
            Verdict::Contradicts(..) | Verdict::Echoes if is_same_turn => return None,
            Verdict::Contradicts(_, clash)
                if !is_later && heard.is_mere_request(clash.is_some()) =>
            {
                Verdict::contradicts(Clarity::Unclear)
            }
            Verdict::Contradicts(Clarity::Implied, clash @ Some(_))
                if !is_later && self.returns_to_a_value(heard, slot) =>
            {
                Verdict::Contradicts(Clarity::Stated, clash)
            }
            verdict => verdict,
        };
        Some(Finding { slot, verdict, is_later })
    }

    /// Whether it asks for what the rule in `slot` had replaced, which nobody does by accident.
    fn returns_to_a_value(&self, heard: &Heard, slot: usize) -> bool {
        let mut replaced = self.targets(&self.rules[slot], Relation::Replaces);
        replaced.any(|past| {
            heard.reading.wanted().any(|claim| {
                self.reading(past).sets(claim.value) && !self.reading(slot).sets(claim.value)
            })
        })
    }
}
