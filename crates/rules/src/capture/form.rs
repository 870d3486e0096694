//! What a clause does: order, forbid, decide, ask or report.

use super::clause::{Clause, Word};
use super::cue::Cue::*;
use super::grammar::{head, main_clause, opens_with_absolute};
use super::token::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Question,
    /// "Don't use mocks."
    Ban,
    /// "Fix the build."
    Task,
    /// "Use pnpm."
    Order,
    /// "Handlers must validate their input."
    Obligation,
    /// "We went with SQLite."
    Decision,
    /// "I'd like small commits."
    Wish,
    /// "Inline SQL is fine in reports."
    Permission,
    /// "The page is blank", "I ran it twice".
    Report,
    /// "Templates are Jinja."
    Remark,
}

impl Form {
    pub(super) fn of(clause: Clause) -> Self {
        let main = main_clause(clause);
        let (all, first, last) = (main.cues(), head(main).first_cues(), main.last_cues());
        let verb = if last.has(OrderEnding) { last } else { first };
        // "Never worked for me" forbids nothing.
        let is_idle_absolute = first.has(Absolute)
            && !opens_with_absolute(clause)
            && !last.has(OrderEnding)
            && !all.has_any(&[Banned, Duty]);
        if is_question(clause) {
            Self::Question
        } else if is_idle_absolute {
            Self::Report
        } else if first.has(Ban) || all.has(Banned) {
            Self::Ban
        } else if verb.has(TaskVerb) && !all.has(Duty) {
            Self::Task
        } else if gives_order(main) {
            Self::Order
        } else if all.has(Duty) {
            Self::Obligation
        } else if all.has(Decision) {
            Self::Decision
        } else if all.has_any(&[Wish, Preference]) {
            Self::Wish
        } else if all.has(Permit) {
            Self::Permission
        } else if narrates(main) {
            Self::Report
        } else {
            Self::Remark
        }
    }
}

fn gives_order(clause: Clause) -> bool {
    let verb = head(clause).after(&[Absolute, Only]);
    // "Commit messages are short" starts with a noun that could be a verb.
    let is_subject =
        verb.words.iter().skip(1).take(2).any(|word| word.cues.has_any(&[Copula, Duty]));
    // No list has every verb: "Interleave the runs".
    let takes_object = match verb.words {
        [word, next, ..] if word.kind == Kind::Word => {
            word.cues.is_empty() && next.cues.has_any(&[Definite, Indefinite])
        }
        _ => false,
    };
    takes_object
        || (verb.first_cues().has_any(&[Verb, TaskVerb, MannerVerb]) && !is_subject)
        || clause.last_cues().has(OrderEnding)
        || clause.after(&[Filler, Softener, Joint, Standing]).first_cues().has(Ensure)
}

/// Whether the clause tells of a fault, or of something that happened or is happening.
fn narrates(clause: Clause) -> bool {
    let is_event = |pair: &[Word]| {
        let (before, word) = (pair[0].cues, pair[1].cues);
        // "Prices are rounded" is a passive and "is rounding" an event.
        (word.has(Past)
            && !before.has_any(&[Copula, Habit, Absolute, Preposition, Definite, Indefinite])
            && !word.has(Habit))
            || (word.has(Ongoing) && before.has_any(&[Copula, Negation]))
    };
    clause.cues().has(Trouble)
        || head(clause).first_cues().has(Speaker)
        || clause.words.windows(2).take(4).any(is_event)
}

fn is_question(clause: Clause) -> bool {
    let cues = clause.cues();
    let opens_question = |part: Clause| head(part).first_cues().has(Asking);
    if cues.has(Rebuke) || (cues.has(Request) && !opens_question(clause)) {
        return false;
    }
    // "It always takes a while, is that normal"
    let last_comma = clause.words.iter().rposition(|word| word.kind == Kind::Mark(','));
    let tag = last_comma.map(|comma| head(clause.split_at(comma).1));
    clause.ends_with('?')
        || clause.ends_with('？')
        || opens_question(clause)
        || tag.is_some_and(|tag| {
            tag.words.get(1).is_some_and(|word| word.continues && word.cues.has(Asking))
        })
        || clause.last_cues().has(AskingEnding)
}
