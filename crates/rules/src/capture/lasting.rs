//! How far a clause's wording reaches beyond the work in hand.
//!
//! The grammar knows the words that say that a clause lasts, and those that tie it to the moment.
//! Between the two, only the model can tell.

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
    /// It tells of something or asks for work, as nearly all that people type does.
    Unmarked,
    /// It forbids, obliges, chooses or decides, but no word says that it lasts.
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
            && !clause.cues().has(Practice)
            && matches!(form, Form::Remark | Form::Report | Form::Decision);
        if form == Form::Question || clause.length() < 2 || is_doubtful(clause) || is_chatter {
            Self::Moment
        } else if is_plain(clause, form) {
            Self::Plain
        } else if is_hinted(clause, form) {
            Self::Hinted
        } else if is_about_the_work_in_hand(clause, form) {
            Self::Moment
        } else if matches!(form, Form::Ban | Form::Obligation | Form::Decision | Form::Wish)
            || head(main_clause(clause)).first_cues().has_any(&[Uses, Favours])
        {
            Self::Implied
        } else {
            Self::Unmarked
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
    let is_general = cues.has_any(&[Convention, Workflow, Adopts])
        || (subject.has(Favours) && !cues.has(Definite));
    if (names_one_thing || is_one_case) && !is_general {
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
        && (cues.has_any(&[Adopts, Only]) || (cues.has(Uses) && cues.has(Convention)))
        && !cues.has_any(&[Duty, Time])
        && (cues.has(Adopts) || !cues.has(Indefinite));
    let compares_kinds = cues.has(Contrast) && is_generic(main.after(&[Preference]));
    let prefers =
        (subject.has(Favours) || (subject.has(Preference) && compares_kinds)) && !cues.has(Pronoun);
    let is_fed_up = subject.has(Ban) && subject.has(Rebuke) && is_generic(main.after(&[Ban]));
    is_absolute || is_routine || binds_all || is_our_way || prefers || is_fed_up
}

fn is_hinted(clause: Clause, form: Form) -> bool {
    let cues = clause.cues();
    let subject = head(main_clause(clause)).first_cues();
    let is_your_practice = |pair: &[Word]| pair[0].cues.has(Yours) && pair[1].cues.has(Practice);
    let says_it_lasts = cues.has_any(&[Standing, Workflow, Marker, Convention, Adopts])
        || opens_with_absolute(clause)
        || clause.words.windows(2).any(is_your_practice)
        || (cues.has_any(&[Norms, Stress]) && cues.has(Practice));
    let is_absolute = cues.has(Absolute) && cues.has_any(&[Practice, Custom, Permit, Wish, Area]);
    match form {
        Form::Report => (says_it_lasts || is_absolute) && !cues.has(Trouble),
        _ if says_it_lasts || names_an_area(clause) => true,
        Form::Obligation if subject.has(Universal) && cues.has(Must) => true,
        Form::Remark if !subject.has(We) => is_absolute,
        Form::Task | Form::Order => cues.has_any(&[Trigger, Absolute]) && concerns_the_work(clause),
        Form::Decision if subject.has(We) => !cues.has_any(&[Indefinite, Pointer]),
        _ => cues.has_any(&[Absolute, Trigger, Enshrine]),
    }
}

/// Whether the clause asks for a piece of work, or speaks of the one in hand.
fn is_about_the_work_in_hand(clause: Clause, form: Form) -> bool {
    let cues = clause.cues();
    let verb = head(main_clause(clause)).first_cues();
    let says_how = verb.has(MannerVerb)
        || clause.last_cues().has(OrderEnding)
        || cues.has_any(&[Contrast, Condition, Trigger, Only, Bound, Ensure]);
    let is_joined_step = |pair: &[Word]| {
        (pair[0].cues.has(Joint) || pair[0].kind == Kind::Mark(','))
            && pair[1].cues.has_any(&[Step, TaskVerb])
    };
    let is_a_chain = !cues.has_any(&[Condition, Trigger, Ban, Banned, Duty, We, Absolute])
        && main_clause(clause).length() == clause.length()
        && clause.words.windows(2).any(is_joined_step);
    clause.has(Kind::Link)
        || cues.has_any(&[Request, Remainder])
        || form == Form::Task
        || (form == Form::Order && !says_how)
        || (form == Form::Remark
            && clause.last_cues().has(Step)
            && !cues.has_any(&[Topic, Copula, Custom, Condition]))
        || is_a_chain
}

/// Whether it opens with the place where it holds: "On the release branch, …".
fn names_an_area(clause: Clause) -> bool {
    let place = clause.split_at(clause.words.len() - main_clause(clause).words.len()).0;
    head(place).first_cues().has(Preposition) && place.cues().has(Area)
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
