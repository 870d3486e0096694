//! Decides what a turn does to the rules before it.
//!
//! `compare` judges the wording of two rules, `relate` weighs that against their scopes, dates and
//! authority, and `admit` changes the registry. `withdraw` handles sentences that only end a rule,
//! and `bounds` those that limit one.

mod admit;
mod bounds;
mod compare;
mod evidence;
mod findings;
mod heard;
mod relate;
mod successor;
mod values;
mod withdraw;

use std::ops::Range;

use throughline_base::Origin;
use throughline_base::limits::RULE_CHARS;
use throughline_base::text::clip;

use crate::capture::{self, Statement};
use crate::judgement::span_in;
use crate::reading::Reading;
use crate::words::Cue;
use crate::{Change, Link, Registry, Relation, Turn, Zone};
pub(crate) use heard::{Heard, Order};

/// How much of each neighbouring sentence a rule keeps.
const CONTEXT_BYTES: usize = 160;
/// In sentences. A turn this short is taken to be about one thing.
const SHORT_TURN: usize = 3;
/// A longer turn is a document or a paste, in which only outright statements count.
const MOST_REMARKS: usize = 12;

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
        self.hear_in(Order::ByDate, turn, zone)
    }

    /// Like [`Registry::hear`], for a turn that has just been typed: it is later than every rule,
    /// whatever the clock says.
    pub fn hear_live(&mut self, turn: &Turn, zone: Zone) -> Vec<Change> {
        self.hear_in(Order::Latest, turn, zone)
    }

    fn hear_in(&mut self, order: Order, turn: &Turn, zone: Zone) -> Vec<Change> {
        if matches!(turn.origin, Origin::File | Origin::Agent) || self.has_heard(&turn.source()) {
            return Vec::new();
        }
        let passages = passages(&turn.text);
        let are_remarks_heard = passages.len() <= MOST_REMARKS
            && (!self.rules.is_empty()
                || passages.iter().any(|passage| passage.statement.is_some()));
        let (mut statements, mut remarks, mut has_withdrawn) = (Vec::new(), Vec::new(), false);
        let mut limits = Vec::new();
        for (index, Passage { span, statement }) in passages.iter().enumerate() {
            let text = &turn.text[span.clone()];
            if statement.is_none() && !(are_remarks_heard && may_change_a_rule(text)) {
                continue;
            }
            // Words that have named one rule are spent, or "Snapshots are useless. Stop." ends two.
            let context =
                if has_withdrawn { String::new() } else { context(&turn.text, &passages, index) };
            let mut heard = Heard::new(text, context, turn, order, zone);
            (heard.rule.likelihood, heard.rule.firm) =
                statement.map_or((0.0, None), |said| (said.likelihood, said.firm));
            self.conclude(&heard);
            if heard.narrows() {
                limits.push((heard, statement.is_some()));
                continue;
            }
            let withdraws = self.withdraw(&heard);
            has_withdrawn |= withdraws;
            if !withdraws || heard.outlasts_withdrawal() {
                if statement.is_some() { &mut statements } else { &mut remarks }.push(heard);
            }
        }

        let is_short = passages.len() <= SHORT_TURN;
        if is_short && has_withdrawn {
            statements.retain(|heard| !heard.is_aside());
            remarks.clear();
        }
        self.admit_statements(statements, is_short);
        for (heard, is_statement) in limits {
            if !self.narrow(&heard) && is_statement {
                self.admit(heard, None);
            }
        }
        remarks.into_iter().for_each(|heard| self.admit_remark(heard));
        self.changes()
    }

    /// In a short turn, the asides hang on the main statement: they hold where and while it does.
    fn admit_statements(&mut self, mut statements: Vec<Heard>, is_short: bool) {
        if is_short {
            // A turn that opens with a branch goes on about that branch.
            if let [first, rest @ ..] = &mut statements[..] {
                for heard in rest.iter_mut().filter(|heard| !heard.reading.has(Cue::Sweeps)) {
                    let scope = &mut heard.rule.scope;
                    scope.branch = scope.branch.take().or_else(|| first.rule.scope.branch.clone());
                }
            }
            statements
                .sort_by(|one, other| other.rule.confidence().total_cmp(&one.rule.confidence()));
        }
        let mut main: Option<usize> = None;
        for mut heard in statements {
            if let Some(main) = main.filter(|_| is_short && heard.is_aside()) {
                let (aside, main) = (&mut heard.rule, &self.rules[main]);
                aside.scope = aside.scope.clone().or(main.scope.clone());
                aside.starts = aside.starts.or(main.starts);
                aside.expires = aside.expires.or(main.expires);
                aside.links.push(Link { relation: Relation::DependsOn, rule: main.id.clone() });
            }
            let slot = self.admit(heard, None);
            main.get_or_insert(slot);
        }
    }
}

fn passages(text: &str) -> Vec<Passage<'_>> {
    let span = |part: &str| span_in(text, part);
    let stated = capture::statements(text).into_iter();
    let mut passages: Vec<_> = stated
        .map(|statement| Passage { span: span(statement.text), statement: Some(statement) })
        .collect();
    let statements = passages.len();
    for mut span in capture::sentences(text).into_iter().map(span) {
        // What a statement leaves of its sentence is a remark too: "npm is out, so always use pnpm".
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
    let before = index.checked_sub(1).map(|index| &passages[index]).filter(|_| passages.len() > 1);
    let before = before.filter(|before| {
        before.statement.is_none()
            || passages.len() <= SHORT_TURN
            || passages[index].span.len() < 48
    });
    let after = passages.get(index + 1).filter(|after| after.statement.is_none());
    let sentences = before
        .into_iter()
        .chain(after)
        .map(|passage| clip(&text[passage.span.clone()], CONTEXT_BYTES));
    sentences.collect::<Vec<_>>().join("\n")
}

/// Whether a remark is worth comparing with the rules. Most are requests, and are not.
fn may_change_a_rule(text: &str) -> bool {
    if text.len() > RULE_CHARS || text.trim_end().ends_with('?') {
        return false;
    }
    let reading = Reading::of(text, "");
    let cues = [
        Cue::Returns,
        Cue::Resumes,
        Cue::Repeats,
        Cue::DropsNext,
        Cue::DropsPrevious,
        Cue::Change,
        Cue::Concludes,
        Cue::Narrows,
        Cue::Regrets,
    ];
    !reading.has(Cue::Once)
        && !reading.has(Cue::Muses)
        && (!reading.claims.is_empty()
            || reading.releases()
            || cues.into_iter().any(|cue| reading.has(cue)))
}
