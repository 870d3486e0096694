//! Decides what a turn does to the rules before it.
//!
//! [`compare`] judges the wording of two rules. [`admit`] adds their scopes, dates and authority
//! and changes the registry. [`withdraw`] handles sentences that state no rule but end one.

mod admit;
mod compare;
mod evidence;
mod values;
mod withdraw;

use std::ops::Range;

use throughline_base::Origin;
use throughline_base::limits::RULE_CHARS;
use throughline_base::text::clip;

use crate::capture::{self, Statement};
use crate::reading::Reading;
use crate::wording::{self, Here};
use crate::words::Cue;
use crate::{Change, LIKELY, Link, Registry, Relation, Rule, Turn, Zone};

/// How much of each neighbouring sentence a rule keeps.
const CONTEXT_BYTES: usize = 160;
/// In sentences. A turn this short is taken to be about one thing.
const SHORT_TURN: usize = 3;
const MOST_TOUCHED: usize = 6;
/// A longer turn is a document or a paste, in which only outright statements count.
const MOST_REMARKS: usize = 12;

/// A would-be rule that is not in the registry yet.
pub(crate) struct Heard {
    pub rule: Rule,
    pub reading: Reading,
}

/// A stretch of a turn: a statement of a rule, or else a remark, which may still change one.
struct Passage<'a> {
    span: Range<usize>,
    statement: Option<Statement<'a>>,
}

impl Registry {
    /// Captures the rules that a turn states, and applies it to those before it.
    ///
    /// Hearing a turn again changes nothing, and turns may come in any order.
    pub fn hear(&mut self, turn: &Turn, zone: Zone) -> Vec<Change> {
        if matches!(turn.origin, Origin::File | Origin::Agent) || self.has_heard(&turn.source()) {
            return Vec::new();
        }
        let passages = passages(&turn.text);
        let is_short = passages.len() <= SHORT_TURN;
        let has_remarks = passages.len() <= MOST_REMARKS && !self.rules.is_empty();
        let mut heard = Vec::new();
        let mut has_withdrawn = false;
        for (index, Passage { span, statement }) in passages.iter().enumerate() {
            let text = &turn.text[span.clone()];
            if statement.is_some() || (has_remarks && may_change_a_rule(text)) {
                // What has withdrawn one rule is spent, or "Snapshots are useless. Stop it." would end two.
                let context = if has_withdrawn {
                    String::new()
                } else {
                    context(&turn.text, &passages, index)
                };
                let mut one = Heard::new(text, context, turn, zone);
                (one.rule.likelihood, one.rule.firm) =
                    statement.map_or((0.0, None), |said| (said.likelihood, said.firm));
                let withdraws = self.withdraw(&one);
                has_withdrawn |= withdraws;
                if !withdraws || one.is_a_ban() {
                    heard.push((one, statement.is_some()));
                }
            }
        }

        // The main statement comes first, so that the asides of a short turn can hang on it.
        heard.sort_by(|(one, _), (other, _)| {
            other.rule.confidence().total_cmp(&one.rule.confidence())
        });
        let mut main = None;
        for (mut one, is_statement) in heard {
            let is_aside = is_short && one.is_aside();
            if is_aside && has_withdrawn {
                continue;
            } else if !is_statement {
                self.admit_remark(one);
            } else if let Some(main) = main.filter(|_| is_aside) {
                let Rule { id, scope, starts, expires, .. } = &self.rules[main];
                one.rule.scope = one.rule.scope.or(scope.clone());
                (one.rule.starts, one.rule.expires) =
                    (one.rule.starts.or(*starts), one.rule.expires.or(*expires));
                one.rule.links.push(Link { relation: Relation::DependsOn, rule: id.clone() });
                self.admit(one, None);
            } else {
                let slot = self.admit(one, None);
                main.get_or_insert(slot);
            }
        }
        self.changes()
    }
}

impl Heard {
    fn new(text: &str, context: String, turn: &Turn, zone: Zone) -> Self {
        let here = Here {
            branch: turn.branch.as_deref(),
            job: turn.job.as_deref(),
            session: &turn.session,
        };
        let mut scope = wording::scope(text, here);
        if turn.origin != Origin::Typed {
            (scope.user, scope.session) = (false, Some(turn.session.clone()));
        }
        let period = wording::period(text, &context, turn.at, zone);
        let rule = Rule {
            scope,
            starts: period.starts,
            expires: period.expires,
            touched: turn.touched.iter().take(MOST_TOUCHED).cloned().collect(),
            context,
            ..Rule::new(text, turn.source())
        };
        Self { reading: Reading::of_rule(&rule), rule }
    }

    /// "Never add screenshots any more" ends one rule and is another.
    fn is_a_ban(&self) -> bool {
        let lets_off = [Cue::Excuses, Cue::Retracts, Cue::Returns, Cue::Permits]
            .into_iter()
            .any(|cue| self.reading.has(cue));
        self.rule.confidence() >= 0.7
            && !lets_off
            && (self.reading.forbids() || self.reading.drops_any())
    }

    /// Whether, next to a rule, this is likelier its reason than a second rule: "Use RTT. The UART is taken."
    fn is_aside(&self) -> bool {
        let is_order = self.reading.is_request && self.rule.likelihood >= LIKELY;
        let confidence = self.rule.confidence();
        let prescribes =
            self.reading.prescribes() && (confidence >= LIKELY || self.reading.has(Cue::Obliges));
        confidence < 0.8 && !is_order && !prescribes
    }
}

fn passages(text: &str) -> Vec<Passage<'_>> {
    let span = |part: &str| {
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        start..start + part.len()
    };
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
    let cues = [Cue::Returns, Cue::Repeats, Cue::DropsNext, Cue::DropsPrevious, Cue::Change];
    !reading.has(Cue::Once)
        && !reading.has(Cue::Muses)
        && (!reading.claims.is_empty()
            || reading.releases()
            || cues.into_iter().any(|cue| reading.has(cue)))
}
