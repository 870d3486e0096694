//! How far a clause's wording reaches beyond the work in hand.
//!
//! Nearly all that people type is about that work, so a clause needs a reason to count as more:
//! a word that says it lasts, or a kind of thing where a task would name one thing.

use throughline_language::Cue::*;
use throughline_language::Kind;

use super::clause::{Clause, Word};
use super::form::Form;
use super::grammar::{head, main_clause, opens_with_absolute};

/// In words, up to and with its head: "public API responses".
const LONGEST_NOUN: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    /// It is about the work in hand, or it is no instruction.
    Moment,
    /// It says how some one thing is, which is seldom how it must be.
    Described,
    /// It is shaped like a rule, but no word says that it lasts.
    Implied,
    /// A word says that it lasts, but may be meant otherwise.
    Hinted,
    /// It can only be an instruction that lasts.
    Plain,
}

impl Reach {
    pub(super) fn of(clause: Clause) -> Self {
        let form = Form::of(clause);
        let is_chatter = clause.cues().has(Personal)
            && matches!(form, Form::Remark | Form::Report | Form::Decision);
        if form == Form::Question || clause.length() < 2 || is_doubtful(clause) || is_chatter {
            Self::Moment
        } else if is_plain(clause, form) {
            Self::Plain
        } else if is_hinted(clause, form) {
            Self::Hinted
        } else if is_implied(clause, form) {
            Self::Implied
        } else if describes(clause, form) {
            Self::Described
        } else {
            Self::Moment
        }
    }
}

/// Whether something in the clause ties it to the moment, or only muses.
pub(super) fn is_doubtful(clause: Clause) -> bool {
    let cues = clause.cues();
    let muses = cues.has(Hedge) && !cues.has_any(&[Absolute, Convention]);
    (muses || cues.has_any(&[OneTurn, Retracts])) && !cues.has(Standing)
}

/// Whether the clause is about how the agent works, and not about what the product does.
pub(super) fn concerns_the_work(clause: Clause) -> bool {
    clause.cues().has_any(&[Standing, Convention, Workflow, Practice, Uses, Rebuke])
}

fn is_plain(clause: Clause, form: Form) -> bool {
    let cues = clause.cues();
    if form == Form::Report || cues.has_any(&[Hedge, Speech, Retracts, OneTurn, Asking, Session]) {
        return false;
    }
    if cues.has(Standing) {
        return form != Form::Remark || !cues.has_any(&[Speaker, Trouble, Time]);
    }
    let main = head(main_clause(clause));
    let subject = main.first_cues();
    let binds_all = subject.has(Universal) && cues.has(Must) && is_generic(main);
    let names_one_thing = cues.has(Pointer)
        || clause.has(Kind::Link)
        || (cues.has_any(&[Particular, Product]) && cues.has(Definite) && !binds_all);
    let is_one_case = head(clause).first_cues().has(Condition) || clause.last_cues().has(Joint);
    if (names_one_thing || is_one_case) && !cues.has_any(&[Convention, Workflow]) {
        return false;
    }
    let is_directive = matches!(form, Form::Ban | Form::Order | Form::Task);
    let binds_us = subject.has_any(&[We, Addressee]) && !cues.has_any(&[Past, Trouble]);
    let ends_in_directive = clause.last_cues().has_any(&[OrderEnding, Banned, Duty]);
    let is_absolute = opens_with_absolute(clause)
        || (cues.has(Absolute)
            && (ends_in_directive
                || (subject.has(We) && binds_us)
                || (cues.has_any(&[Duty, Banned])
                    && (binds_us || is_generic(main) || subject.has(Absolute)))));
    let is_routine = is_directive && cues.has(Workflow);
    let is_our_way = binds_us
        && subject.has(We)
        && (cues.has(Adopts) || cues.has(Only) || (cues.has(Uses) && cues.has(Convention)))
        && !cues.has_any(&[Indefinite, Duty, Time]);
    let compares_kinds = cues.has(Contrast) && is_generic(main.after(&[Preference]));
    let prefers =
        (subject.has(Favours) || (subject.has(Preference) && compares_kinds)) && !cues.has(Pronoun);
    let is_fed_up = subject.has(Ban) && subject.has(Rebuke) && is_generic(main.after(&[Ban]));
    is_absolute || is_routine || binds_all || is_our_way || prefers || is_fed_up
}

fn is_hinted(clause: Clause, form: Form) -> bool {
    let cues = clause.cues();
    let subject = head(main_clause(clause)).first_cues();
    let says_it_lasts = cues.has_any(&[Standing, Workflow, Marker])
        || opens_with_absolute(clause)
        || names_a_practice(clause);
    let speaks_of_norms =
        cues.has(Convention) || (cues.has_any(&[Norms, Stress]) && cues.has(Practice));
    match form {
        Form::Question => false,
        Form::Report => {
            (cues.has_any(&[Standing, Adopts]) || speaks_of_norms) && !cues.has(Trouble)
        }
        _ if cues.has(Product) && !says_it_lasts && !speaks_of_norms && !subject.has(Universal) => {
            false
        }
        Form::Ban if cues.has(Uses) && !cues.has_any(&[Pointer, Definite, Pronoun]) => true,
        Form::Order if cues.has(Particular) && cues.has(Universal) => {
            says_it_lasts || speaks_of_norms
        }
        Form::Task => says_it_lasts || (cues.has(Trigger) && concerns_the_work(clause)),
        Form::Order if !cues.has(Trigger) && subject.has(Step) => says_it_lasts || speaks_of_norms,
        Form::Remark if !subject.has(We) => says_it_lasts || speaks_of_norms,
        Form::Decision if subject.has(We) => !cues.has_any(&[Indefinite, Pointer]),
        _ => says_it_lasts || speaks_of_norms || cues.has_any(&[Absolute, Trigger, Enshrine]),
    }
}

/// "Your functions", "for all classes".
fn names_a_practice(clause: Clause) -> bool {
    clause.words.windows(2).any(|pair| pair[0].cues.has(Yours) && pair[1].cues.has(Practice))
}

fn is_implied(clause: Clause, form: Form) -> bool {
    let cues = clause.cues();
    let main = head(main_clause(clause));
    let has_topic = cues.has(Topic) && !main.first_cues().has(Pointer);
    let is_news = cues.has(Time) && !cues.has_any(&[Bound, Duty, Custom, Universal]);
    if clause.has(Kind::Link) {
        return false;
    }
    match form {
        Form::Question | Form::Report | Form::Task => false,
        Form::Ban | Form::Order if cues.has(Remainder) && !has_topic => false,
        Form::Ban => {
            let object = main.after(&[Ban, Verb, TaskVerb, MannerVerb]);
            !object.first_cues().has(Pointer) && (object.length() > 0 || cues.has(Banned))
        }
        Form::Order if main.last_cues().has(OrderEnding) => {
            has_topic || cues.has_any(&[Contrast, Duty, Stress, Rebuke, Decision])
        }
        Form::Order if main.first_cues().has_any(&[Uses, Favours]) => {
            !main.cues().has_any(&[Pointer, Particular])
        }
        Form::Order if main.first_cues().has(Step) && !cues.has(Contrast) => false,
        Form::Order => {
            let object = main.split_at(main.words.len().min(1)).1;
            let is_manner = main.first_cues().has(MannerVerb) || cues.has(Contrast);
            let is_general = is_generic(object) || (is_manner && cues.has(Universal));
            let is_one_job = cues.has(Pointer)
                || clause.last_cues().has(Step)
                || (cues.has(Indefinite) && !is_manner)
                || (cues.has(Definite) && !(is_manner && is_generic(object)));
            let has_verb = main.first_cues().has_any(&[Verb, MannerVerb]);
            has_verb && is_general && !is_one_job && clause.length() > 3
        }
        Form::Wish => cues.has(Preference) && !cues.has_any(&[Pointer, Pronoun]),
        _ if is_news || main.first_cues().has_any(&[Speaker, Addressee, Pointer]) => false,
        Form::Decision => !cues.has_any(&[Addressee, Pointer, Indefinite]),
        Form::Permission => has_topic || !main.first_cues().has_any(&[Permit, We]),
        Form::Obligation | Form::Remark => {
            has_topic || is_generic(main) || cues.has_any(&[Custom, Bound, Uses, Rebuke])
        }
    }
}

fn describes(clause: Clause, form: Form) -> bool {
    let subject = head(main_clause(clause)).first_cues();
    matches!(form, Form::Remark | Form::Obligation)
        && !subject.has_any(&[Speaker, Addressee, Pronoun, Step])
        && !clause.last_cues().has(Step)
        && !clause.cues().has_any(&[Pointer, Particular, Product, Time, Social, Past])
        && !clause.has(Kind::Link)
}

/// Whether the noun phrase that opens `clause` names a kind: "logs" or "every handler", but not
/// "the logs", "all of them" or "a handler".
fn is_generic(clause: Clause) -> bool {
    let is_particular = |word: &Word| word.cues.has_any(&[Definite, Indefinite, Pointer, Pronoun]);
    if clause.first_cues().has(Universal) {
        return !clause.after(&[Universal, Partitive]).words.first().is_none_or(is_particular);
    }
    let ends_the_noun = |word: &Word| {
        is_particular(word) || word.cues.has_any(&[Preposition, Copula, Speaker, Addressee, We])
    };
    let mut noun = clause.words.iter().take(LONGEST_NOUN).take_while(|word| !ends_the_noun(word));
    noun.any(|word| word.cues.has_any(&[Plural, Practice]))
}
