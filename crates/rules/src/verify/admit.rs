//! Takes a heard rule into the registry, as a rule of its own or as a restatement.

use jiff::SignedDuration;

use super::Heard;
use super::compare::{Clarity, Verdict};
use super::findings::Finding;
use super::heard::SURE;
use crate::words::Cue;
use crate::{Firmness, LIKELY, Registry, Rule, Source, Status};

/// The same words again within this time are a resend, and no second occasion.
const RESEND: SignedDuration = SignedDuration::from_secs(60);
/// In bytes. A longer rule mentions too much for a remark to be aimed at it.
const LONGEST_FOR_A_REMARK: usize = 200;

impl Registry {
    /// Merges a rule into one that it restates or else adds it, and returns where it went.
    pub(crate) fn admit(&mut self, heard: Heard, replaces: Option<usize>) -> usize {
        let mut findings = self.findings(&heard);
        findings.retain(|finding| Some(finding.slot) != replaces);
        let ending = heard.rule.as_ending();
        let slot = self.take_in(heard, findings);
        if let Some(replaced) = replaces {
            self.supersede(slot, replaced, ending);
        }
        slot
    }

    /// A sentence that is not shaped like a rule is one all the same if it plainly changes a rule.
    pub(super) fn admit_remark(&mut self, heard: Heard) {
        let mut findings = self.findings(&heard);
        let reading = &heard.reading;
        let is_decision = reading.has_near(Cue::Change) || !reading.is_request;
        findings.retain(|finding| {
            let old = &self.rules[finding.slot];
            let is_plain = match &finding.verdict {
                // Numbers come up all the time: test 3, port 3001.
                Verdict::Contradicts(Clarity::Stated, Some(clash))
                    if clash.matter.is_a_number() =>
                {
                    !reading.is_request && clash.evidence >= 1.2 && old.confidence() >= SURE
                }
                Verdict::Contradicts(Clarity::Stated, Some(_)) => is_decision,
                Verdict::Contradicts(Clarity::Stated, None) => {
                    is_decision && (reading.gives_up_a_standard() || old.confidence() >= SURE)
                }
                Verdict::Contradicts(Clarity::Implied, Some(clash)) => {
                    !reading.is_request
                        && (!reading.has(Cue::Concludes) || reading.has_near(Cue::Decides))
                        && !clash.matter.is_a_number()
                        && old.confidence() >= SURE
                }
                Verdict::Restates => reading.has_near(Cue::Reminds),
                Verdict::Excepts => reading.has(Cue::Permits) && old.confidence() >= SURE,
                _ => false,
            };
            // To give up the very tool that a doubtful rule names shows that it was one.
            let is_named = reading.gives_up_a_standard()
                && matches!(finding.verdict, Verdict::Contradicts(Clarity::Stated, _));
            is_plain
                && !finding.is_later
                && (old.confidence() >= LIKELY || is_named)
                && old.text.len() <= LONGEST_FOR_A_REMARK
        });
        if !findings.is_empty() {
            self.take_in(heard, findings);
        }
    }

    fn take_in(&mut self, mut heard: Heard, findings: Vec<Finding>) -> usize {
        for finding in findings.iter().filter(|finding| !finding.is_later) {
            heard.inherit(&self.rules[finding.slot], &finding.verdict);
        }
        let mut restated = findings.iter().filter(|finding| finding.verdict == Verdict::Restates);
        let slot = match restated.find(|finding| heard.merges_into(&self.rules[finding.slot])) {
            // A script, or a paste of an instruction file, has no say in the rule that it repeats.
            Some(finding)
                if heard.rule.is_unattended() || self.rules[finding.slot].file().is_some() =>
            {
                return finding.slot;
            }
            Some(finding) => {
                self.repeat(finding.slot, &heard);
                finding.slot
            }
            None => self.insert(heard.rule),
        };
        for finding in findings.into_iter().filter(|finding| finding.slot != slot) {
            let (newer, older) =
                if finding.is_later { (finding.slot, slot) } else { (slot, finding.slot) };
            if self.rules[older].status == Status::Active && self.rules[newer].file().is_none() {
                self.relate(newer, older, finding.verdict);
            }
        }
        slot
    }

    fn repeat(&mut self, slot: usize, heard: &Heard) {
        let (known, again) = (&self.rules[slot], &heard.rule);
        let Some(source) = again.sources.last() else { return };
        if known.sources.contains(source) {
            return;
        }
        let is_repeated =
            is_second_occasion(known, again, source) && heard.insists(known.likelihood);
        let firm = again.firm.or(is_repeated.then_some(Firmness::Repeated));
        self.merge(slot, &Rule { firm, ..again.clone() }, heard.follows(known.said_at()));
    }
}

fn is_second_occasion(known: &Rule, again: &Rule, source: &Source) -> bool {
    let is_same_turn = |said: &Source| said.session == source.session && said.turn == source.turn;
    // A log without times has them all equal, which says nothing.
    let is_moments_ago = |said: &Source| {
        said.session == source.session
            && said.at != source.at
            && said.at.duration_since(source.at).abs() < RESEND
    };
    let is_resend = again.text == known.text && known.sources.iter().all(is_moments_ago);
    // The same sentence among the same neighbours was pasted twice.
    let is_pasted =
        again.text == known.text && !again.context.is_empty() && again.context == known.context;
    !is_resend && !is_pasted && !known.sources.iter().any(is_same_turn)
}
