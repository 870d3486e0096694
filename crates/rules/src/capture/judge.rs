//! Decides what one sentence is, from its wording, its setting and the rest of its message.
//!
//! The grammar says how much a sentence may be. The model can only lower that.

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

/// The least likelihood of a firm rule, and of a tentative one by its reach.
const FIRM: f32 = 0.7;
const HINTED: f32 = 0.2;
const IMPLIED: f32 = 0.4;
const DESCRIBED: f32 = 0.7;

/// What a list of rules adds to the log-odds of its items.
const RULE_LIST: f32 = 2.0;

/// Each doubling of a message's length past this many words makes it likelier to be about the work
/// in hand, and lowers the log-odds of its sentences by their reach.
const SHORT_MESSAGE: usize = 16;
const PER_DOUBLING_HINTED: f32 = -0.2;
const PER_DOUBLING_IMPLIED: f32 = -1.2;

/// A message of more words is as often a saved prompt or a paste, in which "never" binds one task.
const LONG_MESSAGE: usize = 100;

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

pub(super) struct Verdict {
    /// The clause that would be the rule.
    pub(super) span: Range<usize>,
    pub(super) likelihood: f32,
    pub(super) is_rule: bool,
    pub(super) firm: Option<Firmness>,
    pub(super) bond: Bond,
}

/// Judges the sentences of one message.
pub(super) struct Judge<'a> {
    message: &'a str,
    words: usize,
    /// Whether the message asks for a piece of work, which its other orders may only limit.
    sets_a_task: bool,
    /// Whether it complains of something, which its other sentences may only describe.
    reports_a_fault: bool,
    /// Whether it says that it is meant for the moment: "Just for this task."
    is_limited: bool,
    /// Whether it opens with "yes", and so answers the agent.
    assents: bool,
}

impl<'a> Judge<'a> {
    pub(super) fn new(message: &'a str, lines: &[Line]) -> Self {
        let sentences = || lines.iter().flat_map(|line| &line.sentences).map(|it| it.clause());
        Self {
            message,
            words: sentences().map(Clause::length).sum(),
            sets_a_task: sentences().any(sets_a_task),
            reports_a_fault: sentences()
                .any(|sentence| sentence.cues().has(Fault) || objects(sentence)),
            is_limited: sentences().any(grammar::only_limits),
            assents: sentences().next().is_some_and(|first| first.first_cues().has(Assent)),
        }
    }

    /// `None` for a sentence with no words of the writer's own.
    pub(super) fn verdict(&self, sentence: Clause, setting: Setting) -> Option<Verdict> {
        let marked = grammar::after_marker(sentence).filter(|_| setting != Setting::Pasted);
        if let Some(rule) = marked.or((setting == Setting::Remembered).then_some(sentence)) {
            return (rule.length() > 0).then_some(Verdict {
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
            let verdict = match rule.words.first() {
                Some(word) if word.kind == Kind::Quotation => {
                    self.verdict(Tagged::inside(self.message, word).clause(), Setting::RuleList)
                }
                _ => self.verdict(rule, Setting::RuleList),
            };
            if verdict.as_ref().is_some_and(|verdict| verdict.is_rule) {
                return verdict;
            }
        }
        if grammar::reports_speech(sentence) {
            return None;
        }
        let clause = trim::without_errand(sentence);
        let span = clause.span()?;
        let core = trim::core(clause);
        let most = if core.length() < clause.length() { Reach::Implied } else { Reach::Plain };
        let reach = self.reach(core, setting).min(most);
        let likelihood = self.likelihood(core, setting, reach);
        let is_rule = match reach {
            Reach::Moment => false,
            Reach::Described => likelihood >= DESCRIBED,
            Reach::Implied => likelihood >= IMPLIED,
            Reach::Hinted | Reach::Plain => likelihood >= HINTED,
        };
        let firm = (reach == Reach::Plain && likelihood >= FIRM).then_some(Firmness::Wording);
        Some(Verdict { span, likelihood, is_rule, firm, bond: bond(clause) })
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
        let text = clause.span().map_or("", |span| &self.message[span]);
        let is_unscoped = cues.has(Session) && !wording::names_a_session(text);
        if setting == Setting::Pasted || is_unscoped || !clause.is_understood() {
            return Reach::Moment;
        }
        if cues.has(Standing) && !self.is_limited {
            return worded;
        }
        let is_order = matches!(form, Form::Order | Form::Wish);
        let is_answer = setting == Setting::Answers || self.assents;
        // What "should" be is wished for, and so is not the fault.
        let may_be_the_fault = self.reports_a_fault
            && (form == Form::Remark || (form == Form::Obligation && cues.has(Must)));
        let is_about_the_task = match worded {
            Reach::Described => self.sets_a_task || self.reports_a_fault,
            Reach::Implied if form == Form::Ban => self.sets_a_task && grammar::fences_off(clause),
            Reach::Implied if is_order => self.sets_a_task,
            Reach::Implied => may_be_the_fault,
            _ => may_be_the_fault && (cues.has(Fault) || !lasting::concerns_the_work(clause)),
        };
        let may_be_a_requirement =
            (self.sets_a_task || self.reports_a_fault) && !lasting::concerns_the_work(clause);
        match setting {
            _ if self.is_limited || is_about_the_task => Reach::Moment,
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

    fn likelihood(&self, clause: Clause, setting: Setting, reach: Reach) -> f32 {
        let doublings = (self.words.max(SHORT_MESSAGE) as f32 / SHORT_MESSAGE as f32).log2();
        let prior = match reach {
            Reach::Moment => return 0.0,
            _ if setting == Setting::RuleList => RULE_LIST,
            _ if Form::of(clause) == Form::Ban => PER_DOUBLING_HINTED * doublings,
            Reach::Described | Reach::Implied => PER_DOUBLING_IMPLIED * doublings,
            Reach::Hinted | Reach::Plain => PER_DOUBLING_HINTED * doublings,
        };
        probability(log_odds(clause) + prior)
    }
}

fn sets_a_task(sentence: Clause) -> bool {
    let cues = sentence.cues();
    let asks = match Form::of(sentence) {
        Form::Task => true,
        Form::Order if Reach::of(sentence) == Reach::Moment => true,
        _ => cues.has_any(&[Request, Proposal, OneTurn]),
    };
    asks && Reach::of(sentence) <= Reach::Implied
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
