//! A sentence on its way to becoming a judgement.

use jiff::{SignedDuration, Timestamp};
use throughline_language::Cue;

use super::weights::{LIKELY, SURE};
use crate::judgement::Impression;
use crate::reading::{Claim, Reading};
use crate::{Act, Judgement, Reader, Rule, RuleId, Source, Status, Turn, Zone};

pub(crate) struct Heard<'a> {
    pub turn: &'a Turn,
    /// The sentence as a rule. One that is only a remark has no likelihood.
    pub rule: Rule,
    pub reading: Reading,
    /// It is being said now, which is later than every rule even if the clock has gone back.
    pub is_live: bool,
    /// A rule that it is not compared with, since it replaces or rewords it.
    pub apart_from: Option<RuleId>,
    pub zone: Zone<'a>,
}

impl<'a> Heard<'a> {
    pub(crate) fn new(rule: Rule, turn: &'a Turn, is_live: bool, zone: Zone<'a>) -> Self {
        Self { turn, reading: Reading::of_rule(&rule), rule, is_live, apart_from: None, zone }
    }

    pub(super) fn reader(&self) -> Reader {
        Reader::Grammar(Impression { rule: Box::new(self.rule.clone()), is_live: self.is_live })
    }

    pub(super) fn judgement(&self, act: Act) -> Judgement {
        Judgement { reader: self.reader(), quote: self.rule.text.clone(), act }
    }

    pub(super) fn is_statement(&self) -> bool {
        self.rule.confidence() > 0.0
    }

    /// Whether this came no earlier than what happened at `time`.
    pub(super) fn follows(&self, time: Timestamp) -> bool {
        self.is_live || time <= self.turn.at
    }

    /// Whether `rule` was in force at some time since this was said, and where this could reach it.
    pub(super) fn meets(&self, rule: &Rule) -> bool {
        let had_ended = rule.status != Status::Active
            && rule.ended.as_ref().is_none_or(|ending| rule.dismissed || self.follows(ending.at));
        let is_elsewhere = rule.scope.session.as_ref().is_some_and(|own| *own != self.turn.session);
        !had_ended
            && !is_elsewhere
            && self.apart_from.as_ref() != Some(&rule.id)
            && rule.expires.is_none_or(|end| self.turn.at < end)
    }

    /// Whether `rule` came before this, and this speaks with authority for all of its scope.
    pub(super) fn may_reach(&self, rule: &Rule) -> bool {
        let is_earlier = rule.file().is_some()
            || (self.follows(rule.said_at()) && !rule.is_stated_in(self.turn));
        is_earlier && self.rule.scope.contains(&rule.scope) && rule.priority <= 0
    }

    /// Whether it is for the moment only, or no decision at all.
    pub(super) fn is_passing(&self) -> bool {
        self.reading.has_near(Cue::OneTurn)
            || self.reading.has(Cue::Hedge)
            || self.rule.text.ends_with('?')
    }

    /// Whether it has the very words of a rule, or is a piece of an instruction file.
    pub(super) fn is_word_for_word(&self, known: &Rule, reading: &Reading) -> bool {
        let mut claims = self.reading.claims.iter().zip(&reading.claims);
        self.is_quoted_from(known)
            || (known.text == self.rule.text
                && claims.all(|(one, other)| one.subjects == other.subjects))
    }

    fn is_quoted_from(&self, known: &Rule) -> bool {
        // A piece from within a clause may have lost its negation.
        let opens_a_clause =
            |(at, _)| !known.text[..at].trim_end().ends_with(char::is_alphanumeric);
        let piece = self.rule.text.trim_end_matches('.');
        known.file().is_some() && known.text.match_indices(piece).any(opens_a_clause)
    }

    /// Whether a rule that this restates makes it needless as a rule of its own.
    pub(super) fn merges_into(&self, known: &Rule) -> bool {
        let (new, scope) = (&self.rule, &self.rule.scope);
        if known.file().is_some() {
            return !new.is_protected()
                && (self.is_quoted_from(known) || known.scope.contains(scope));
        }
        known.scope.contains(scope)
            && (scope.contains(&known.scope) || new.is_unattended())
            && known.starts == new.starts
            && (known.expires.is_some() || new.expires.is_none())
    }

    /// Whether, next to a rule, this is likelier its reason than a second rule.
    pub(super) fn is_aside(&self) -> bool {
        let reading = &self.reading;
        let is_directive = reading.is_request
            || reading.forbids()
            || reading.wanted().any(|claim| !claim.matter.is_a_number());
        self.rule.confidence() < SURE
            && !reading.has(Cue::Obliges)
            && !(self.rule.confidence() >= LIKELY && is_directive)
    }

    /// Whether saying `known` again makes it firm. That takes a ban or a standard, and either a
    /// complaint or another conversation: chatter and orders come often, and are no rules for it.
    pub(super) fn insists_on(&self, known: &Rule) -> bool {
        /// A log without times has them all equal, which says nothing.
        const RESEND: SignedDuration = SignedDuration::from_secs(60);
        let (again, turn) = (&self.rule, self.turn);
        let is_moments_ago = |said: &Source| {
            said.session == turn.session
                && said.at != turn.at
                && said.at.duration_since(turn.at).abs() < RESEND
        };
        // The same sentence among the same neighbours is a saved prompt.
        let is_a_copy = again.text == known.text
            && (known.sources.iter().all(is_moments_ago)
                || (!again.context.is_empty() && again.context == known.context));
        let is_a_second_occasion = self.reading.has_near(Cue::Repeats)
            || (!known.was_said_in(&turn.session)
                && again.likelihood.max(known.likelihood) >= LIKELY);
        sets_a_standard(&self.reading)
            && is_a_second_occasion
            && !is_a_copy
            && !self.is_passing()
            && !known.is_stated_in(turn)
    }
}

/// Whether it says how work is to be done, as opposed to asking for some or telling of it.
pub(crate) fn sets_a_standard(reading: &Reading) -> bool {
    let is_routine = reading.is_request && reading.has(Cue::Step);
    reading.turns_down()
        || reading.has(Cue::Obliges)
        || (!is_routine && reading.wanted().any(Claim::is_a_standard))
        || (!reading.is_request && reading.has_near(Cue::Rebuke))
}
