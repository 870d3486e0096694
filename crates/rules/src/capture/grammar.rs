//! The parts of a directive: its preamble, its condition, its verb, and what it leans on.

use throughline_language::Cue::{self, *};
use throughline_language::Cues;
use throughline_language::Kind;

use super::clause::{Clause, Word};
use super::form::Form;

/// What may stand before the verb of an order.
const PREAMBLE: &[Cue] =
    &[Opener, Softener, Joint, Request, Wish, Ensure, Proposal, Standing, Stress, Marker];

/// The clause from its verb or subject on.
pub(super) fn head(clause: Clause) -> Clause {
    let head = clause.after(PREAMBLE);
    if head.words.is_empty() { clause } else { head }
}

/// What follows an opening condition or scope: "before a release, *run the tests*".
pub(super) fn main_clause(clause: Clause) -> Clause {
    let opening = head(clause);
    if !opening.first_cues().has_any(&[Condition, Trigger, Preposition]) {
        return clause;
    }
    let comma = opening.words.iter().position(|word| matches!(word.kind, Kind::Mark(',' | ':')));
    let directive = || {
        let starts_order = |cues: Cues| cues.has_any(&[Ban, Absolute, Ensure, Request, MannerVerb]);
        opening.words.iter().skip(2).position(|word| starts_order(word.cues)).map(|index| index + 2)
    };
    comma.or_else(directive).map_or(clause, |index| opening.split_at(index).1)
}

/// "Always squash", whether or not the verb is listed; but not "always crashes" or "never worked".
pub(super) fn opens_with_absolute(clause: Clause) -> bool {
    let opening = head(main_clause(clause));
    let next = opening.after(&[Absolute]).first_cues();
    let is_no_order = next.has_any(&[
        Past, Plural, Ongoing, Trouble, Definite, Indefinite, Inverts, Asking, Condition,
    ]);
    opening.first_cues().has(Absolute) && (next.has(TaskVerb) || !is_no_order)
}

/// Whether the clause passes on someone else's words: `Their guide says "never use tabs"`.
pub(super) fn reports_speech(clause: Clause) -> bool {
    let is_all_quoted =
        clause.words.iter().all(|word| word.is_mark() || word.kind == Kind::Quotation);
    clause.has(Kind::Quotation) && (is_all_quoted || clause.cues().has(Speech))
}

/// The sentence up to and with its first colon.
pub(super) fn before_colon(sentence: Clause) -> Clause {
    let colon = sentence.words.iter().position(|word| word.kind == Kind::Mark(':'));
    colon.map_or(sentence, |index| sentence.split_at(index + 1).0)
}

/// Whether the clause presents a text as another's, or asks for one to be judged, edited or written.
pub(super) fn hands_over(clause: Clause) -> bool {
    let (cues, form) = (clause.cues(), Form::of(clause));
    let asks = matches!(form, Form::Task | Form::Question) || cues.has(Judging);
    let points = clause.ends_with(':') || cues.has(Presents);
    let is_about_text = cues.has(Speech) || (asks && cues.has_any(&[Writing, Judging]));
    points && is_about_text && !speaks_of_own_rules(clause)
}

/// Whether the prose after the clause may be such a text, since the clause speaks of one, or points
/// at something that it does not name.
pub(super) fn may_hand_over(clause: Clause) -> bool {
    let (cues, form) = (clause.cues(), Form::of(clause));
    let is_noun = |word: &Word| word.cues.has_any(&[Particular, Practice, Area]);
    let points = clause.words.iter().enumerate().any(|(index, word)| {
        word.cues.has(Presents) && !clause.words.get(index + 1).is_some_and(is_noun)
    });
    let is_label =
        clause.length() == 1 || (form == Form::Remark && !cues.has_any(&[Pointer, Preposition]));
    let asks = form == Form::Question && clause.ends_with(':');
    let speaks_of_text = cues.has_any(&[Speech, Judging]) || (cues.has(Writing) && !is_label);
    (asks || speaks_of_text || (points && !cues.has_any(&[Convention, Norms, Stress])))
        && !speaks_of_own_rules(clause)
}

fn speaks_of_own_rules(clause: Clause) -> bool {
    let cues = clause.cues();
    (cues.has_any(&[Wish, We]) && cues.has_any(&[Norms, Convention]))
        || cues.has_any(&[Enshrine, Marker, Standing, Absolute, Workflow, Rebuke, Yours])
}

/// Whether a ban is of the kind that bounds a task: it says what not to work on or which step to
/// leave out, and not how to work.
pub(super) fn fences_off(ban: Clause) -> bool {
    let reason = ban.words.iter().skip(2).position(|word| word.kind == Kind::Mark(','));
    let ban = head(reason.map_or(ban, |index| ban.split_at(index + 2).0));
    let (opening, cues) = (ban.first_cues(), ban.cues());
    let names_a_way =
        cues.has_any(&[Uses, Addressee]) || (cues.has(Practice) && !cues.has(Definite));
    let is_a_step = ban.after(&[Ban]).first_cues().has_any(&[TaskVerb, Step]) || cues.has(Definite);
    opening.has(Negation)
        || cues.has_any(&[Meddles, Pronoun])
        || (cues.has(Particular) && cues.has(Definite) && !cues.has(Practice))
        || (opening.has(Ban) && !names_a_way && (is_a_step || ban.length() <= 3))
}

/// Whether the clause asks for a new text, whose words the sentences after it may give.
pub(super) fn commissions_a_text(clause: Clause) -> bool {
    let names_a_text = |words: &[Word]| {
        words[0].cues.has(Indefinite) && words.iter().take(3).any(|word| word.cues.has(Writing))
    };
    let mut phrases = (0..clause.words.len()).map(|start| &clause.words[start..]);
    phrases.any(names_a_text) && !clause.cues().has_any(&[Yours, Marker, Standing])
}

/// Whether the sentence does nothing but tie its message to the moment: "Just for this task."
pub(super) fn only_limits(sentence: Clause) -> bool {
    let is_limit = |word: &Word| word.cues.has_any(&[OneTurn, Session, Time]);
    let is_idle = |word: &Word| {
        word.is_mark()
            || word.cues.has_any(&[Opener, Softener, Joint, Only, Pointer, Preposition, Definite])
            || word.cues.has_any(&[Copula, Pronoun, Remainder])
    };
    let words = before_colon(sentence).words;
    words.iter().any(|word| word.cues.has_any(&[OneTurn, Session]))
        && words.iter().all(|word| is_limit(word) || is_idle(word))
}

/// What follows `remember:` at the start of the clause, which may be nothing.
pub(super) fn after_marker(clause: Clause) -> Option<Clause> {
    let opening = clause.after(&[Opener, Softener, Joint]);
    let colon = opening.words.iter().take(5).position(|word| word.kind == Kind::Mark(':'))?;
    let (marker, rest) = opening.split_at(colon);
    let is_marker = colon > 0 && marker.words.iter().all(|word| word.cues.has(Marker));
    is_marker.then(|| rest.split_at(1).1)
}

/// The rule in a request to write one down: "add to AGENTS.md that *releases are signed*".
pub(super) fn dictated(clause: Clause) -> Option<Clause> {
    let request = clause.words.iter().position(|word| word.cues.has(Enshrine))?;
    let (lead, after) = clause.split_at(request);
    if head(lead).first_cues().has_any(&[Past, Presents]) || lead.cues().has_any(&[Speech, Judging])
    {
        return None;
    }
    let opens = |word: &Word| {
        word.cues.has(Dictation) || matches!(word.kind, Kind::Mark(':') | Kind::Quotation)
    };
    let rule = after.split_at(after.words.iter().take(8).position(opens)?).1.after(&[Dictation]);
    let has_subject = !rule.first_cues().has_any(&[Plural, Copula, Custom, Auxiliary])
        || rule.first_cues().has(Practice);
    (has_subject && (rule.length() >= 3 || rule.has(Kind::Quotation))).then_some(rule)
}

/// Whether the clause cannot be understood without the sentence before it.
pub(super) fn leans_back(clause: Clause) -> bool {
    let opening = head(clause);
    let object = opening.after(&[Ban, Absolute, Verb, TaskVerb, MannerVerb]);
    clause.cues().has(Echo)
        || opening.first_cues().has_any(&[Sequel, Pronoun])
        || object.first_cues().has(Pronoun)
}

/// Whether the items under `lead` mean something else without it: "Never:", "Before a release:".
pub(super) fn governs_a_list(lead: Clause) -> bool {
    lead.cues().has_any(&[Ban, Banned, Taboo, Negation, Absolute, Trigger, Duty])
        || is_condition(lead)
}

/// "Before a release", "배포할 때".
pub(super) fn is_condition(clause: Clause) -> bool {
    (head(clause).first_cues() | clause.last_cues()).has_any(&[Condition, Trigger])
}

/// Whether the clause is nothing without what follows its colon: "Run the following:".
pub(super) fn only_introduces(clause: Clause) -> bool {
    clause.ends_with(':')
        && !clause.has(Kind::Code)
        && (clause.length() <= 5 || clause.cues().has(Pointer))
}
