//! Whether a clause's wording reaches beyond the work in hand, and whether that is beyond doubt.

use super::clause::{Clause, Word};
use super::cue::Cue::*;
use super::form::Form;
use super::grammar::{head, main_clause, opens_with_absolute};

/// Whether something in the clause ties it to the moment, or to someone else.
pub(super) fn is_doubtful(clause: Clause) -> bool {
    clause.cues().has_any(&[OneTurn, Hedge, Speech, Revoke])
}

/// Whether it is one branch or one step of a design, with no word to say that it lasts: "if the
/// file is there, we use it", "then we go back to the list".
pub(super) fn is_one_case(clause: Clause) -> bool {
    let opening = clause.first_cues();
    (opening.has(Condition) || (opening.has(Joint) && !opening.has(Filler)))
        && !clause
            .cues()
            .has_any(&[Standing, Absolute, Trigger, Convention, Rebuke, Ban, Banned, Duty])
}

/// Whether any word of the clause reaches beyond the work in hand.
pub(super) fn generalises(clause: Clause) -> bool {
    // "Every handler" and "your tests", but not "all the tests".
    let names_a_kind = |words: &[Word]| {
        let mut noun =
            words[1..].iter().take(2).take_while(|word| !word.cues.has_any(&[Definite, Pointer]));
        words[0].cues.has_any(&[Universal, Addressee])
            && !words[0].cues.has(Subject)
            && noun.any(|word| word.cues.has(Practice))
    };
    // "List the tests in this repo" and "explain why we switched" are tasks all the same.
    let is_task = head(clause).first_cues().has(TaskVerb);
    clause.cues().has_any(&[Standing, Absolute, Trigger, Enshrine, Marker])
        || (!is_task && clause.cues().has_any(&[Convention, Rebuke, Decision]))
        || clause.words.iter().any(|word| word.cues.has(Norms) && word.cues.has(Practice))
        || (0..clause.words.len()).any(|index| names_a_kind(&clause.words[index..]))
}

/// Whether the wording alone says that the clause is an instruction and that it lasts.
pub(super) fn leaves_no_doubt(clause: Clause) -> bool {
    // In "write about why you should never…", what follows "why" is a subject and binds nobody.
    let asking = clause.words.iter().position(|word| word.cues.has(Asking));
    let (form, cues) =
        (Form::of(clause), asking.map_or(clause, |index| clause.split_at(index).0).cues());
    if form == Form::Question || is_doubtful(clause) {
        return false;
    }
    let subject = head(main_clause(clause)).first_cues();
    let opens_with_trigger = head(clause).first_cues().has(Trigger);
    let is_lasting = match form {
        // In "find out why it never starts" and "it need not always run", the word binds nobody.
        Form::Task => opens_with_absolute(clause) || opens_with_trigger,
        Form::Report | Form::Remark | Form::Permission => opens_with_absolute(clause),
        _ if cues.has(Trouble) => opens_with_absolute(clause) || cues.has(Rebuke),
        Form::Obligation | Form::Wish => {
            (opens_with_trigger && cues.has(We)) || cues.has_any(&[Absolute, Convention, Rebuke])
        }
        _ => cues.has_any(&[Absolute, Trigger, Convention, Rebuke, Enshrine]),
    };
    let is_customary = match form {
        // "We went with SQLite", but not "we moved to a new office".
        Form::Decision => clause.length() >= 4 && !cues.has(Indefinite),
        Form::Ban if cues.has(MannerVerb) && !cues.has(Duty) => true,
        _ => subject.has(Habit) || (cues.has_any(&[Absolute, Only, Convention]) && !cues.has(Past)),
    };
    let is_our_way =
        subject.has(We) && is_customary && !cues.has_any(&[Trouble, Pointer, Particular]);
    let binds_all =
        subject.has(Universal) && form == Form::Obligation && !cues.has_any(&[Pointer, Particular]);
    cues.has(Standing) || is_lasting || is_our_way || binds_all
}
