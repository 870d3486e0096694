//! Decides what one sentence is, from the model, the grammar and its setting.

use std::ops::Range;

use super::clause::{Clause, Tagged};
use super::cue::Cue;
use super::form::Form;
use super::grammar;
use super::lasting;
use super::message::Setting;
use super::model::probability;
use super::odds::Scored;
use super::token::{Kind, tokens};
use super::trim;
use crate::Firmness;

/// Wording makes a rule firm only if the model is at least this sure as well.
const FIRM: f32 = 0.8;

/// What a setting adds to the log-odds.
const PASTED: f32 = -3.0;
const AGENDA: f32 = -1.0;
const RULE_LIST: f32 = 2.0;

/// A message longer than this, in words, is mostly about the work in hand.
const SHORT_MESSAGE: usize = 16;

/// What each degree of busyness costs: a little where the wording generalises, and more where only
/// the model sees a rule.
const PER_DEGREE: f32 = -0.2;
const PER_DEGREE_WITHOUT_CUE: f32 = -0.8;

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
    pub(super) is_rule: bool,
    pub(super) firm: Option<Firmness>,
    pub(super) bond: Bond,
}

pub(super) struct Judge<'a> {
    message: &'a str,
    busyness: f32,
}

impl<'a> Judge<'a> {
    pub(super) fn new(message: &'a str) -> Self {
        Self { message, busyness: busyness(message) }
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
                is_rule: true,
                firm,
                bond: Bond::Free,
            });
        }
        if let Some(rule) = grammar::dictated(sentence).filter(|_| setting == Setting::Chat) {
            let rule = self.verdict(unquoted(self.message, rule)?, Setting::RuleList);
            if rule.as_ref().is_some_and(|rule| rule.is_rule) {
                return rule;
            }
        }
        if grammar::reports_speech(sentence) {
            return None;
        }
        let Scored { clause, log_odds } = trim::best_clause(sentence);
        let per_degree =
            if lasting::generalises(clause) { PER_DEGREE } else { PER_DEGREE_WITHOUT_CUE };
        let prior = match setting {
            Setting::Pasted => PASTED + per_degree * self.busyness,
            Setting::Agenda => AGENDA + per_degree * self.busyness,
            Setting::RuleList => RULE_LIST,
            _ => per_degree * self.busyness,
        };
        let likelihood = probability(log_odds + prior);
        let is_rule = likelihood >= worth_keeping(clause);
        let is_plain = match setting {
            Setting::Pasted => false,
            Setting::RuleList => !lasting::is_doubtful(clause),
            _ => lasting::leaves_no_doubt(clause) && !lasting::is_one_case(clause),
        };
        let firm = (is_plain && likelihood >= FIRM).then_some(Firmness::Wording);
        Some(Verdict { span: clause.span()?, likelihood, is_rule, firm, bond: bond(clause) })
    }
}

/// How taken up a message is with the work in hand: a degree for each doubling of its length, for
/// pointing at a file or page, and for asking something.
fn busyness(message: &str) -> f32 {
    let words = message.split_whitespace();
    let doublings = (words.clone().count().max(SHORT_MESSAGE) as f32 / SHORT_MESSAGE as f32).log2();
    let points = words.clone().any(|word| word.starts_with('@') || word.contains("://"));
    doublings + f32::from(points) + f32::from(message.contains('?')) / 2.0
}

/// The likelihood from which a clause is kept. The more it is shaped like a rule, the more a miss would surprise.
fn worth_keeping(clause: Clause) -> f32 {
    match Form::of(clause) {
        _ if lasting::is_doubtful(clause) => 0.5,
        Form::Question | Form::Report => 0.5,
        _ if lasting::generalises(clause) => 0.15,
        Form::Ban if clause.cues().has(Cue::MannerVerb) => 0.15,
        Form::Task | Form::Wish => 0.5,
        _ => 0.33,
    }
}

/// The bytes of `clause`, or of what is between the marks if it opens with a quotation.
fn unquoted(message: &str, clause: Clause) -> Option<Range<usize>> {
    let Some(quotation) = clause.words.first().filter(|word| word.kind == Kind::Quotation) else {
        return clause.span();
    };
    let quoted =
        tokens(&message[quotation.span.clone()]).find(|token| token.kind == Kind::Quotation)?;
    let (start, end) =
        (quotation.span.start + quoted.span.start, quotation.span.start + quoted.span.end);
    Some(message.ceil_char_boundary(start + 1)..message.floor_char_boundary(end - 1))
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
