//! Decides what one sentence is, from the model, the grammar and its setting.

use std::ops::Range;

use super::clause::{Clause, Tagged};
use super::cue::Cue;
use super::grammar::{self, Form};
use super::message::Setting;
use super::model::probability;
use super::odds::Scored;
use super::token::Kind;
use super::trim;
use crate::Firmness;

/// Below this likelihood a sentence is not worth keeping.
const TENTATIVE: f32 = 0.35;

/// Wording makes a rule firm only if the model is at least this sure as well.
const FIRM: f32 = 0.8;

/// What a setting adds to the log-odds.
const PASTED: f32 = -3.0;
const AGENDA: f32 = -1.0;
const RULE_LIST: f32 = 2.0;

/// A message longer than this, in words, is mostly about the work in hand. Each doubling costs
/// a little where the wording generalises, and more where only the model sees a rule.
const SHORT_MESSAGE: usize = 16;
const PER_DOUBLING: f32 = -0.25;
const PER_DOUBLING_WITHOUT_CUE: f32 = -0.9;

/// How a sentence relates to its neighbours.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bond {
    Free,
    /// It qualifies the sentence before: "Except in tests."
    Qualifies,
    /// It limits the sentence before to the moment: "Just for today."
    Limits,
    /// It is nothing without the lines under it: "Do the following:"
    Introduces,
    /// It needs the sentence before: "Never do that again."
    LeansBack,
    /// One-off work or a question, which belongs to no rule.
    Errand,
}

pub(super) struct Verdict {
    /// The clause that would be the rule.
    pub(super) span: Range<usize>,
    pub(super) likelihood: f32,
    pub(super) firm: Option<Firmness>,
    pub(super) bond: Bond,
}

impl Verdict {
    pub(super) fn is_rule(&self) -> bool {
        self.likelihood >= TENTATIVE
    }
}

pub(super) struct Judge<'a> {
    message: &'a str,
    doublings: f32,
}

impl<'a> Judge<'a> {
    pub(super) fn new(message: &'a str) -> Self {
        let words = message.split_whitespace().count().max(SHORT_MESSAGE);
        Self { message, doublings: (words as f32 / SHORT_MESSAGE as f32).log2() }
    }

    /// `None` for a sentence with no words of the writer's own.
    pub(super) fn verdict(&self, span: Range<usize>, setting: Setting) -> Option<Verdict> {
        let tagged = Tagged::new(self.message, span.clone());
        let sentence = tagged.clause();
        let marked = grammar::after_marker(sentence).filter(|_| setting != Setting::Pasted);
        if let Some(rule) = marked.or((setting == Setting::Remembered).then_some(sentence)) {
            let start = rule.span().filter(|_| rule.length() > 0)?.start;
            let firm = Some(Firmness::User);
            return Some(Verdict {
                span: start..span.end,
                likelihood: 1.0,
                firm,
                bond: Bond::Free,
            });
        }
        if let Some(rule) = grammar::dictated(sentence).filter(|_| setting == Setting::Chat) {
            let rule = self.verdict(unquoted(self.message, rule)?, Setting::RuleList);
            if rule.as_ref().is_some_and(Verdict::is_rule) {
                return rule;
            }
        }
        if grammar::reports_speech(sentence) {
            return None;
        }
        let Scored { clause, log_odds } = trim::best_clause(sentence);
        let per_doubling =
            if grammar::generalises(clause) { PER_DOUBLING } else { PER_DOUBLING_WITHOUT_CUE };
        let prior = match setting {
            Setting::Pasted => PASTED + per_doubling * self.doublings,
            Setting::Agenda => AGENDA + per_doubling * self.doublings,
            Setting::RuleList => RULE_LIST,
            _ => per_doubling * self.doublings,
        };
        let likelihood = probability(log_odds + prior);
        let is_plain = match setting {
            Setting::Pasted => false,
            Setting::RuleList => !clause.cues().has_any(grammar::DOUBT),
            _ => grammar::leaves_no_doubt(clause),
        };
        let firm = (is_plain && likelihood >= FIRM).then_some(Firmness::Wording);
        Some(Verdict { span: clause.span()?, likelihood, firm, bond: bond(clause) })
    }
}

/// The bytes of `clause`, or of what is between the marks if it opens with a quotation.
fn unquoted(message: &str, clause: Clause) -> Option<Range<usize>> {
    let Some(quotation) = clause.words.first().filter(|word| word.kind == Kind::Quotation) else {
        return clause.span();
    };
    let mut marks = message[quotation.span.clone()].chars().map(char::len_utf8);
    Some(quotation.span.start + marks.next()?..quotation.span.end - marks.next_back()?)
}

fn bond(clause: Clause) -> Bond {
    let form = Form::of(clause);
    if grammar::only_introduces(clause) {
        Bond::Introduces
    } else if form == Form::Remark && clause.length() <= 4 && clause.cues().has(Cue::OneTurn) {
        Bond::Limits
    } else if form != Form::Question && clause.first_cues().has(Cue::Sequel) {
        Bond::Qualifies
    } else if trim::is_errand(clause) {
        Bond::Errand
    } else if grammar::leans_back(clause) {
        Bond::LeansBack
    } else {
        Bond::Free
    }
}
