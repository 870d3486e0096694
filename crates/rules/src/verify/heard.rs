//! A sentence on its way to becoming a rule.

use jiff::Timestamp;

use super::compare::{Clarity, Verdict};
use crate::reading::{Claim, Reading};
use crate::words::Cue;
use crate::{Firmness, LIKELY, Rule, Status, Turn, Zone};

/// The least likelihood of a sentence that visibly changes a rule.
const CHANGES_A_RULE: f32 = 0.7;
/// The likelihood from which a sentence is a rule whatever stands beside it.
pub(super) const SURE: f32 = 0.8;

pub(crate) struct Heard {
    pub rule: Rule,
    pub reading: Reading,
    pub order: Order,
}

/// How to tell whether something was said after the rules that are known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    ByDate,
    /// It is being said now, which is later even if the clock has gone back since.
    Latest,
}

impl Heard {
    pub(super) fn new(text: &str, context: String, turn: &Turn, order: Order, zone: Zone) -> Self {
        let rule = Rule::said_in(turn, text, &context, zone);
        Self { reading: Reading::of_rule(&rule), rule, order }
    }

    /// Whether this came no earlier than what happened at `time`.
    pub(super) fn follows(&self, time: Timestamp) -> bool {
        self.order == Order::Latest || time <= self.rule.said_at()
    }

    /// Whether `rule` was in force at some time since this was said, and where this could reach it.
    pub(super) fn meets(&self, rule: &Rule) -> bool {
        let said = self.rule.said_at();
        let had_ended = rule.status != Status::Active
            && rule.ended.as_ref().is_none_or(|ending| self.follows(ending.at));
        let is_elsewhere = rule.scope.session.is_some()
            && !self.rule.was_said_in(rule.scope.session.as_deref().unwrap_or_default());
        !had_ended && !is_elsewhere && rule.expires.is_none_or(|end| said < end)
    }

    /// Whether it has the very words of a rule, or is a piece of an instruction file.
    pub(super) fn is_word_for_word(&self, known: &Rule, reading: &Reading) -> bool {
        let same_subjects = || {
            self.reading
                .claims
                .iter()
                .zip(&reading.claims)
                .all(|(one, other)| one.subjects == other.subjects)
        };
        self.is_quoted_from(known) || (known.text == self.rule.text && same_subjects())
    }

    fn is_quoted_from(&self, known: &Rule) -> bool {
        // "Use yarn" is no piece of "Never use yarn".
        let piece = self.rule.text.trim_end_matches('.');
        let opens_a_clause =
            |(at, _)| !known.text[..at].trim_end().ends_with(char::is_alphanumeric);
        known.file().is_some() && known.text.match_indices(piece).any(opens_a_clause)
    }

    /// Whether a rule that this restates makes it needless as a rule of its own.
    pub(super) fn merges_into(&self, known: &Rule) -> bool {
        let (new, scope) = (&self.rule, &self.rule.scope);
        if known.file().is_some() {
            return new.firm != Some(Firmness::User)
                && (self.is_quoted_from(known) || known.scope.contains(scope));
        }
        let is_covered =
            known.scope.contains(scope) && (scope.contains(&known.scope) || new.is_unattended());
        is_covered
            && known.starts == new.starts
            && (known.expires.is_some() || new.expires.is_none())
    }

    /// "Drop the Tailwind class" is a piece of work, and changes no rule by itself.
    pub(super) fn is_mere_request(&self, gives_a_value: bool) -> bool {
        let offers_nothing =
            !gives_a_value && !self.reading.has(Cue::Toward) && self.rule.firm.is_none();
        self.reading.is_request
            && !self.reading.has_near(Cue::Change)
            && (self.rule.confidence() < LIKELY || offers_nothing)
    }

    /// "Never add screenshots any more" ends one rule and is another.
    pub(super) fn outlasts_withdrawal(&self) -> bool {
        let lets_off = [Cue::Excuses, Cue::Retracts, Cue::Returns, Cue::Permits];
        self.rule.confidence() >= CHANGES_A_RULE
            && !lets_off.into_iter().any(|cue| self.reading.has(cue))
            && (self.reading.forbids() || self.reading.drops_any())
    }

    /// Whether, next to a rule, this is likelier its reason than a second rule: "Use RTT. The UART
    /// is taken."
    pub(super) fn is_aside(&self) -> bool {
        let (reading, is_likely) = (&self.reading, self.rule.confidence() >= LIKELY);
        let is_directive = reading.is_request
            || reading.forbids()
            || reading.wanted().any(|claim| !claim.matter.is_a_number());
        self.rule.confidence() < SURE && !reading.has(Cue::Obliges) && !(is_likely && is_directive)
    }

    /// Whether saying this again makes it a rule. A request such as "commit and push" does not
    /// turn into one by being made often.
    pub(super) fn insists(&self, earlier_likelihood: f32) -> bool {
        let (reading, likelihood) = (&self.reading, self.rule.likelihood.max(earlier_likelihood));
        if self.rule.text.ends_with('?') {
            return false;
        }
        let is_routine = reading.is_request && reading.has(Cue::Steps);
        // A long sentence that comes twice is likelier a saved prompt than a correction.
        let is_short = self.rule.text.len() <= 60 && self.rule.context.is_empty();
        let sets_a_standard = reading.forbids() || reading.wanted().any(Claim::is_a_standard);
        (sets_a_standard && likelihood >= LIKELY)
            || (!is_routine
                && (reading.has(Cue::Repeats) || likelihood >= if is_short { SURE } else { 0.97 }))
    }

    /// To change a rule in so many words is to state one, and as firmly as the first was meant.
    pub(super) fn inherit(&mut self, old: &Rule, verdict: &Verdict) {
        let reading = &self.reading;
        let is_sure = self.rule.likelihood >= SURE;
        let is_announced = self.rule.likelihood >= LIKELY
            && (reading.has(Cue::Change) || reading.has(Cue::Decides) || reading.drops_any());
        let (is_change, is_stated) = match verdict {
            Verdict::Echoes
                if self.rule.likelihood >= LIKELY
                    && old.confidence() >= LIKELY
                    && !old.is_unattended()
                    && !self.rule.is_unattended()
                    && self.insists(0.0) =>
            {
                self.rule.firm.get_or_insert(Firmness::Repeated);
                return;
            }
            Verdict::Excepts => {
                (true, reading.has(Cue::Permits) && !self.rule.scope.contains(&old.scope))
            }
            Verdict::Contradicts(Clarity::Stated, clash) => {
                let is_of_a_standard =
                    clash.as_ref().is_some_and(|clash| !clash.matter.is_a_number());
                (true, is_sure || is_announced || is_of_a_standard || reading.gives_up_a_standard())
            }
            Verdict::Contradicts(Clarity::Implied, _) => (true, is_announced),
            _ => (false, false),
        };
        if is_change {
            self.rule.likelihood = self.rule.likelihood.max(old.confidence().min(CHANGES_A_RULE));
        }
        if is_stated
            && old.firm.is_some()
            && !reading.has_near(Cue::Once)
            && !reading.has(Cue::Muses)
        {
            self.rule.firm.get_or_insert(Firmness::Wording);
        }
    }
}
