//! The grammar as a reader: what a turn does to the rules before it.
//!
//! `compare` finds the bearing of a sentence on a rule from their wording, helped by `values` and
//! `withdrawal`. `judgements` turns bearings into judgements, as `references` does for a sentence
//! that only speaks of a rule. A bearing that is in doubt ends nothing: it raises a conflict, or
//! keeps a guess out of briefs.

mod compare;
mod evidence;
mod heard;
mod judgements;
mod references;
mod values;
pub(crate) mod weights;
mod withdrawal;

use std::ops::Range;

use throughline_base::Origin;
use throughline_base::limits::RULE_CHARS;
use throughline_base::text::{clip, range_in};
use throughline_language::Cue;

use crate::capture::{self, Statement};
use crate::reading::Reading;
use crate::{Change, Link, Refusal, Registry, Relation, Rule, Turn, Zone};
pub(crate) use evidence::says_as_much;
pub(crate) use heard::{Heard, sets_a_standard};

/// How much of each neighbouring sentence a rule keeps.
const CONTEXT_BYTES: usize = 160;
/// In sentences. A turn this short is taken to be about one thing.
const SHORT_TURN: usize = 3;
/// A longer turn is a document or a paste, in which only outright statements count.
const MOST_REMARKS: usize = 8;

/// A stretch of a turn: a statement of a rule, or else a remark, which may still change one.
struct Passage<'a> {
    span: Range<usize>,
    statement: Option<Statement<'a>>,
}

impl Registry {
    /// Captures the rules that a turn states, and applies it to those before it.
    ///
    /// Hearing a turn again changes nothing, and turns may come in any order. A withdrawal that
    /// finds no rule leaves no trace, so hear it again after learning turns older than it.
    pub fn hear(&mut self, turn: &Turn, zone: Zone) -> Vec<Change> {
        self.hear_as(turn, false, zone)
    }

    /// Like [`Registry::hear`], for a turn that has just been typed: it is later than every rule,
    /// whatever the clock says.
    pub fn hear_live(&mut self, turn: &Turn, zone: Zone) -> Vec<Change> {
        self.hear_as(turn, true, zone)
    }

    /// Gives the text of the turn before the next one to be heard, which a bare "scratch that" takes back.
    pub fn resume_after(&mut self, previous: String) {
        self.previous_turn = previous;
    }

    /// Whether a turn may take back the one before it, which [`Registry::resume_after`] then needs.
    pub fn may_look_back(&self, turn: &Turn) -> bool {
        self.rules.iter().any(|rule| references::is_fresh(rule, turn))
    }

    /// Without guessing, it keeps only what is firm by its wording.
    pub fn set_guessing(&mut self, guesses: bool) {
        self.keeps_no_guess = !guesses;
    }

    fn hear_as(&mut self, turn: &Turn, is_live: bool, zone: Zone) -> Vec<Change> {
        if matches!(turn.origin, Origin::File | Origin::Agent) {
            return Vec::new();
        }
        if !self.has_heard(&turn.source()) {
            self.read(turn, is_live, zone);
        }
        self.previous_turn.clone_from(&turn.text);
        self.changes()
    }

    fn read(&mut self, turn: &Turn, is_live: bool, zone: Zone) {
        let passages = passages(&turn.text);
        let is_short = passages.len() <= SHORT_TURN;
        let (mut kept, mut limits, mut is_spent) = (Vec::new(), Vec::new(), false);
        for (index, Passage { span, statement }) in passages.iter().enumerate() {
            let text = &turn.text[span.clone()];
            if statement.is_none() && (passages.len() > MOST_REMARKS || !may_change_a_rule(text)) {
                continue;
            }
            // Words that have named one rule must not go on to end a second.
            let context =
                if is_spent { String::new() } else { context(&turn.text, &passages, index) };
            let rule = Rule {
                likelihood: statement.map_or(0.0, |said| said.likelihood),
                firm: statement.and_then(|said| said.firm),
                ..Rule::said_in(turn, text, &context, zone)
            };
            let heard = Heard::new(rule, turn, is_live, zone);
            if heard.confines() {
                limits.push(heard);
            } else if !self.acts_on_a_rule(&heard) {
                kept.push(heard);
            } else {
                is_spent = true;
                // A ban ends one rule and is another.
                let is_a_ban = heard.reading.forbids() && !heard.reading.releases();
                kept.extend((is_a_ban && heard.rule.firm.is_some()).then_some(heard));
            }
        }
        if is_short && is_spent {
            kept.retain(|heard| !heard.is_aside());
        }
        self.admit_all(kept, is_short);
        for heard in limits {
            if !self.acts_on_a_rule(&heard) {
                _ = self.take_in(heard);
            }
        }
    }

    /// Applies a sentence that ends, revives or confines a rule, and says whether it did.
    fn acts_on_a_rule(&mut self, heard: &Heard) -> bool {
        if let Some(act) = self.reference(heard) {
            return self.judge(heard, act).is_ok();
        }
        let reading = &heard.reading;
        (reading.releases() || reading.has(Cue::Concludes)) && {
            let findings = self.findings(heard);
            self.withdraw(heard, &findings)
        }
    }

    /// In a short turn, the asides hang on the main statement: they hold where and while it does.
    fn admit_all(&mut self, mut sentences: Vec<Heard>, is_short: bool) {
        if is_short && let [first, rest @ ..] = &mut sentences[..] {
            // A turn that opens with a branch goes on about that branch.
            for heard in rest.iter_mut().filter(|heard| !heard.reading.has(Cue::Universal)) {
                let scope = &mut heard.rule.scope;
                scope.branch = scope.branch.take().or_else(|| first.rule.scope.branch.clone());
            }
        }
        sentences.sort_by_key(|heard| (!heard.is_statement(), is_short && heard.is_aside()));
        let mut main: Option<usize> = None;
        for mut heard in sentences {
            if is_short
                && heard.is_statement()
                && heard.is_aside()
                && let Some(main) = main
            {
                let (aside, main) = (&mut heard.rule, &self.rules[main]);
                aside.scope = aside.scope.clone().or(main.scope.clone());
                aside.starts = aside.starts.or(main.starts);
                aside.expires = aside.expires.or(main.expires);
                aside.links.push(Link { relation: Relation::DependsOn, rule: main.id.clone() });
            }
            let slot = self.take_in(heard);
            main = main.or(slot.ok());
        }
    }

    /// Compares a sentence with the rules, applies what follows, and says which rule it became.
    pub(crate) fn take_in(&mut self, mut heard: Heard) -> Result<usize, Refusal> {
        let findings = self.findings(&heard);
        let slot = self.admit(&mut heard, &findings);
        self.cast_doubt(&heard, &findings);
        slot
    }

    /// The links that the wording of a rule suggests to those before it.
    pub(crate) fn suggested_links(&mut self, heard: &Heard) -> Vec<Link> {
        let findings = self.findings(heard);
        self.links(heard, &findings)
    }
}

fn passages(text: &str) -> Vec<Passage<'_>> {
    let message = capture::Message::new(text);
    let stated = message.statements().into_iter();
    let mut passages: Vec<_> = stated
        .map(|statement| Passage {
            span: range_in(text, statement.text),
            statement: Some(statement),
        })
        .collect();
    let statements = passages.len();
    for mut span in message.sentences().into_iter().map(|own| range_in(text, own)) {
        // What comes before a statement in its sentence is a remark too.
        let overlaps =
            |passage: &&Passage| passage.span.start < span.end && span.start < passage.span.end;
        if let Some(stated) = passages[..statements].iter().find(overlaps) {
            span.end = stated.span.start.max(span.start);
        }
        if text[span.clone()].contains(char::is_alphanumeric) {
            passages.push(Passage { span, statement: None });
        }
    }
    passages.sort_by_key(|passage| passage.span.start);
    passages
}

/// The remarks on either side of a passage, and a statement before it that it may lean on.
fn context(text: &str, passages: &[Passage], index: usize) -> String {
    const BRIEF_BYTES: usize = 48;
    let may_lean = passages.len() <= SHORT_TURN || passages[index].span.len() < BRIEF_BYTES;
    let before = passages[..index].last().filter(|before| before.statement.is_none() || may_lean);
    let after = passages.get(index + 1).filter(|after| after.statement.is_none());
    let sentences = before.into_iter().chain(after);
    let sentences = sentences.map(|passage| clip(text[passage.span.clone()].trim(), CONTEXT_BYTES));
    sentences.collect::<Vec<_>>().join("\n")
}

/// Whether a remark is worth comparing with the rules. Most are requests, and are not.
fn may_change_a_rule(text: &str) -> bool {
    const CUES: [Cue; 9] = [
        Cue::Returns,
        Cue::Resumes,
        Cue::Repeats,
        Cue::DropsNext,
        Cue::DropsPrevious,
        Cue::Change,
        Cue::Concludes,
        Cue::Narrows,
        Cue::Denies,
    ];
    if text.len() > RULE_CHARS || text.trim_end().ends_with('?') {
        return false;
    }
    let reading = Reading::of(text, "");
    !reading.has(Cue::OneTurn)
        && !reading.has(Cue::Hedge)
        && (!reading.claims.is_empty()
            || reading.releases()
            || (reading.has(Cue::Regrets) && reading.main_terms().next().is_none())
            || CUES.into_iter().any(|cue| reading.has(cue)))
}
