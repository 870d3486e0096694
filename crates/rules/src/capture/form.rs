//! What a clause does: order, forbid, decide, ask or report.

use throughline_language::Cue::*;
use throughline_language::Kind;

use super::clause::{Clause, Word};
use super::grammar::{head, main_clause, opens_with_absolute};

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
        // An absolute that leads into no order tells of the past, and forbids nothing.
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
        } else if verb.has(TaskVerb) && !all.has(Duty) && !is_a_noun(head(main)) {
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
        } else if all.has(Trouble) || first.has(Speaker) {
            Self::Report
        } else {
            Self::Remark
        }
    }
}

fn gives_order(clause: Clause) -> bool {
    let verb = head(clause).after(&[Absolute, Only]);
    // No list has every verb, so an unknown word before an article counts as one.
    let takes_object = match verb.words {
        [word, next, ..] if word.kind == Kind::Word => {
            word.cues.is_empty() && next.cues.has_any(&[Definite, Indefinite])
        }
        _ => false,
    };
    takes_object
        || (verb.first_cues().has_any(&[Verb, TaskVerb, MannerVerb]) && !is_a_noun(verb))
        || clause.last_cues().has(OrderEnding)
        || clause.after(&[Opener, Softener, Joint, Standing]).first_cues().has(Ensure)
}

/// Whether the first word, which could be a verb, opens a subject: "Commit messages are short".
fn is_a_noun(clause: Clause) -> bool {
    let is_object = |word: &Word| word.cues.has_any(&[Definite, Pronoun, Pointer]);
    let mut rest = clause.words.iter().skip(1).take(2).take_while(|word| !is_object(word));
    rest.any(|word| word.cues.has_any(&[Copula, Duty, Custom, Permit]))
}

fn is_question(clause: Clause) -> bool {
    let cues = clause.cues();
    if cues.has(Rebuke) || (cues.has(Request) && !opens_question(clause)) {
        return false;
    }
    let last_comma = clause.words.iter().rposition(|word| word.kind == Kind::Mark(','));
    let tag = last_comma.map(|comma| clause.split_at(comma).1);
    clause.ends_with('?')
        || clause.ends_with('？')
        || opens_question(clause)
        || tag.is_some_and(|tag| is_inverted(head(tag)) || is_tag(tag))
        || clause.last_cues().has(AskingEnding)
        || clause.words.last().is_some_and(|last| last.cues.has(AskingEnding))
}

/// ", right", ", no".
fn is_tag(clause: Clause) -> bool {
    clause.length() == 1 && clause.last_cues().has(Tag)
}

fn opens_question(clause: Clause) -> bool {
    head(clause).first_cues().has(Asking) || is_inverted(head(clause))
}

/// Whether a helping verb stands before its subject, as it does only in a question.
fn is_inverted(clause: Clause) -> bool {
    let subjects =
        [Subject, Pronoun, Pointer, Definite, Universal, We, Speaker, Addressee, Plural, Practice];
    let is_subject = |word: &Word| word.cues.is_empty() || word.cues.has_any(&subjects);
    matches!(clause.words, [verb, next, ..] if verb.cues.has(Inverts) && is_subject(next))
}
