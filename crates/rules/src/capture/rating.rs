//! Decides what one sentence is, from its wording, its setting and the rest of its message.
//!
//! The grammar says how much a sentence may be, and the model how likely it is to be that.

use std::ops::Range;

use throughline_language::Cue::*;
use throughline_language::Kind;

use super::clause::{Clause, Tagged};
use super::form::Form;
use super::grammar;
use super::lasting::{self, Reach};
use super::message::{Line, Setting};
use super::model::{log_odds, probability};
use super::trim;
use crate::{Firmness, wording};

/// The least likelihood of a firm rule, of a tentative one whose words hint that it lasts, and of
/// one with no such word. Plain wording is a rule at any likelihood.
const FIRM: f32 = 0.8;
const HINTED: f32 = 0.2;
const UNHINTED: f32 = 0.55;

/// Each doubling of a message's length past this many words makes it likelier to be about the work
/// in hand.
const SHORT_MESSAGE: usize = 16;

/// A message of more words is as often a saved prompt or a paste, in which "never" binds one task.
const LONG_MESSAGE: usize = 100;

/// In words. What a "yes" this short agrees to is in the next sentence.
const BARE_ASSENT: usize = 3;

/// How a sentence relates to its neighbours.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bond {
    Free,
    /// It qualifies the sentence before: "Except in tests."
    Qualifies,
    /// It is nothing without the lines under it: "Do the following:"
    Introduces,
    /// It needs the sentence before: "Never do that again."
    LeansBack,
    /// One-off work or a question, which belongs to no rule.
    Errand,
}

pub(super) struct Rating {
    /// The clause that would be the rule.
    pub(super) span: Range<usize>,
    pub(super) likelihood: f32,
    pub(super) is_rule: bool,
    pub(super) firm: Option<Firmness>,
    pub(super) bond: Bond,
}

/// Rates the sentences of one message.
pub(super) struct Rater<'a> {
    message: &'a str,
    words: usize,
    /// Whether the message asks for a piece of work, which its other orders may only limit.
    sets_a_task: bool,
    /// Whether that work is a text, of which they may be the words.
    wants_a_text: bool,
    /// The byte before which its sentences may only describe what it complains of.
    complaint_end: usize,
    /// Whether it says that it is meant for the moment: "Just for this task."
    is_limited: bool,
    /// The byte before which they answer the agent: an opening "yes", and what goes with it.
    answer_end: usize,
}

impl<'a> Rater<'a> {
    pub(super) fn new(message: &'a str, lines: &[Line]) -> Self {
        let sentences = || lines.iter().flat_map(|line| &line.sentences).map(|it| it.clause());
        let tasks: Vec<_> = sentences().filter(|sentence| sets_a_task(*sentence)).collect();
        let end = |sentence: Option<Clause>| sentence.and_then(Clause::span).map_or(0, |it| it.end);
        let names_a_fault = sentences().any(|sentence| sentence.cues().has(Fault));
        let answer = match sentences().next() {
            Some(first) if !first.first_cues().has(Assent) => None,
            Some(first) if first.length() <= BARE_ASSENT => sentences().take(2).last(),
            first => first,
        };
        Self {
            message,
            words: sentences().map(Clause::length).sum(),
            sets_a_task: !tasks.is_empty(),
            wants_a_text: tasks.into_iter().any(grammar::commissions_a_text),
            complaint_end: end(sentences().rfind(|it| names_a_fault || objects(*it))),
            is_limited: sentences().any(grammar::only_limits),
            answer_end: end(answer),
        }
    }

    /// `None` for a sentence with no words of the writer's own.
    pub(super) fn rating(&self, sentence: Clause, setting: Setting) -> Option<Rating> {
        let marked =
            if setting == Setting::Pasted { None } else { grammar::after_marker(sentence) };
        if let Some(rule) = marked.or((setting == Setting::Remembered).then_some(sentence)) {
            return (rule.length() > 0).then_some(Rating {
                span: rule.span()?,
                likelihood: 1.0,
                is_rule: true,
                firm: Some(Firmness::User),
                bond: Bond::Free,
            });
        }
        if setting == Setting::Chat
            && let Some(rule) = grammar::dictated(sentence)
        {
            let rating = match rule.words.first() {
                Some(word) if word.kind == Kind::Quotation => {
                    self.rating(Tagged::inside(self.message, word).clause(), Setting::RuleList)
                }
                _ => self.rating(rule, Setting::RuleList),
            };
            if rating.as_ref().is_some_and(|rating| rating.is_rule) {
                return rating;
            }
        }
        if grammar::reports_speech(sentence) {
            return None;
        }
        let clause = trim::without_errand(sentence);
        let span = clause.span()?;
        let core = trim::core(clause);
        let most = if core.length() < clause.length() { Reach::Hinted } else { Reach::Plain };
        let reach = self.reach(core, setting).min(most);
        let likelihood = self.likelihood(core, setting, reach);
        let is_rule = reach == Reach::Plain
            || likelihood >= if reach == Reach::Hinted { HINTED } else { UNHINTED };
        let firm = (reach == Reach::Plain && likelihood >= FIRM).then_some(Firmness::Wording);
        Some(Rating { span, likelihood, is_rule, firm, bond: bond(clause) })
    }

    /// The reach of the clause's wording, less what its surroundings take from it.
    fn reach(&self, clause: Clause, setting: Setting) -> Reach {
        let (cues, form) = (clause.cues(), Form::of(clause));
        let worded = match setting {
            Setting::RuleList
                if form != Form::Question && !lasting::is_doubtful(clause) && !cues.has(Hedge) =>
            {
                Reach::Plain
            }
            _ => Reach::of(clause),
        };
        let span = clause.span().unwrap_or_default();
        let is_complained_of = span.start < self.complaint_end;
        let is_unscoped =
            cues.has(Session) && !wording::names_a_session(&self.message[span.clone()]);
        if setting == Setting::Pasted || is_unscoped || !clause.is_understood() {
            return Reach::Moment;
        }
        if cues.has(Standing) && !self.is_limited {
            return worded;
        }
        let may_be_the_text = self.wants_a_text && grammar::opens_with_absolute(clause);
        let is_answer = setting == Setting::Answers || span.start < self.answer_end;
        // What "should" be is wished for, and so is not the fault.
        let may_be_the_fault = is_complained_of
            && (form == Form::Remark || (form == Form::Obligation && cues.has(Must)));
        let is_about_the_task = match worded {
            Reach::Implied if form == Form::Ban => self.sets_a_task && grammar::fences_off(clause),
            Reach::Unmarked | Reach::Implied => may_be_the_fault,
            _ => may_be_the_fault && (cues.has(Fault) || !lasting::concerns_the_work(clause)),
        };
        let may_be_a_requirement =
            (self.sets_a_task || is_complained_of) && !lasting::concerns_the_work(clause);
        match setting {
            _ if self.is_limited || is_about_the_task => Reach::Moment,
            Setting::Chat if may_be_the_text && !lasting::concerns_the_work(clause) => {
                Reach::Moment
            }
            Setting::Answers | Setting::Agenda if !lasting::concerns_the_work(clause) => {
                Reach::Moment
            }
            Setting::Answers | Setting::Agenda if worded <= Reach::Implied => Reach::Moment,
            Setting::Agenda => worded.min(Reach::Hinted),
            Setting::RuleList if !self.sets_a_task => worded,
            _ if is_answer || may_be_a_requirement || self.words > LONG_MESSAGE => {
                worded.min(Reach::Hinted)
            }
            _ => worded,
        }
    }

    /// The model's view of the clause, with log-odds added for the message that it stands in.
    fn likelihood(&self, clause: Clause, setting: Setting, reach: Reach) -> f32 {
        let doublings = (self.words.max(SHORT_MESSAGE) as f32 / SHORT_MESSAGE as f32).log2();
        let (base, per_doubling, beside_a_task) = match reach {
            Reach::Moment => return 0.0,
            _ if setting == Setting::RuleList => (2.0, 0.0, 0.0),
            Reach::Unmarked => (-0.3, -1.3, -1.5),
            Reach::Implied => (0.3, -0.3, -0.5),
            Reach::Hinted | Reach::Plain => (0.0, -0.2, 0.0),
        };
        let prior = base + per_doubling * doublings + beside_a_task * f32::from(self.sets_a_task);
        probability(log_odds(clause) + prior)
    }
}

/// Whether the sentence reads as a rule, whatever stands around it.
pub(super) fn seems_a_rule(sentence: Clause) -> bool {
    match Reach::of(sentence) {
        Reach::Moment => false,
        Reach::Unmarked | Reach::Implied => log_odds(sentence) > 0.0,
        Reach::Hinted | Reach::Plain => true,
    }
}

fn sets_a_task(sentence: Clause) -> bool {
    let (cues, form) = (sentence.cues(), Form::of(sentence));
    let asks = form == Form::Task
        || (form == Form::Order && !sentence.last_cues().has(Social))
        || cues.has_any(&[Request, Proposal, OneTurn]);
    asks && !seems_a_rule(sentence.tidy())
}

/// "Fix it", "I want to lift that": what is to be changed stands in the other sentences.
fn objects(sentence: Clause) -> bool {
    let verb = grammar::head(sentence);
    let is_bare = verb.first_cues().has(TaskVerb)
        && verb.after(&[TaskVerb, Pronoun, Pointer, Softener]).length() == 0;
    let points_back = verb.words.get(1).is_some_and(|object| object.cues.has(Dictation));
    is_bare || (sentence.first_cues().has(Wish) && points_back)
}

fn bond(clause: Clause) -> Bond {
    if grammar::only_introduces(clause) {
        Bond::Introduces
    } else if Form::of(clause) == Form::Question || sets_a_task(clause) {
        Bond::Errand
    } else if clause.first_cues().has(Sequel) {
        Bond::Qualifies
    } else if grammar::leans_back(clause) {
        Bond::LeansBack
    } else {
        Bond::Free
    }
}
