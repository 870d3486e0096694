//! The grammar of directives: what form a clause has, and whether its wording leaves any doubt.

use super::clause::{Clause, Word};
use super::cue::Cue::{self, *};
use super::cue::Cues;
use super::token::Kind;

/// What may stand before the verb of an order.
const PREAMBLE: &[Cue] =
    &[Filler, Softener, Joint, Request, Wish, Ensure, Proposal, Standing, Stress, Marker];

/// Wording that ties a clause to the moment, or to someone else.
pub(super) const DOUBT: &[Cue] = &[OneTurn, Hedge, Speech, Revoke];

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
        if is_question(clause) {
            Self::Question
        } else if first.has(Absolute)
            && !first.has(Banned)
            && !opens_with_absolute(clause)
            && !last.has(OrderEnding)
            && !all.has_any(&[Banned, Duty])
        {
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

fn gives_order(clause: Clause) -> bool {
    let verb = head(clause).after(&[Absolute, Only]);
    // "Commit messages are short" starts with a noun that could be a verb.
    let is_subject =
        verb.words.iter().skip(1).take(2).any(|word| word.cues.has_any(&[Copula, Duty]));
    // No list has every verb: "Interleave the runs".
    let takes_object = matches!(verb.words, [word, next, ..] if word.kind == Kind::Word && word.cues.is_empty() && next.cues.has_any(&[Definite, Indefinite]));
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

/// Whether any word of the clause reaches beyond the work in hand.
pub(super) fn generalises(clause: Clause) -> bool {
    // "Every handler" and "your function names", but not "all the tests".
    let names_a_kind = |words: &[Word]| {
        let mut noun =
            words[1..].iter().take(2).take_while(|word| !word.cues.has_any(&[Definite, Pointer]));
        words[0].cues.has_any(&[Universal, Addressee])
            && !words[0].cues.has(Subject)
            && noun.any(|word| word.cues.has(Practice))
    };
    clause
        .cues()
        .has_any(&[Standing, Absolute, Trigger, Convention, Enshrine, Rebuke, Decision, Marker])
        || (0..clause.words.len()).any(|index| names_a_kind(&clause.words[index..]))
}

/// Whether the wording alone says that the clause is an instruction and that it lasts.
pub(super) fn leaves_no_doubt(clause: Clause) -> bool {
    let (form, cues) = (Form::of(clause), clause.cues());
    if form == Form::Question || cues.has_any(DOUBT) {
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
            opens_with_trigger || cues.has_any(&[Absolute, Convention, Rebuke])
        }
        _ => cues.has_any(&[Absolute, Trigger, Convention, Rebuke, Enshrine]),
    };
    let is_customary = match form {
        Form::Decision => true,
        Form::Ban if cues.has(MannerVerb) && !cues.has(Duty) => true,
        _ => subject.has(Habit) || (cues.has_any(&[Absolute, Only, Convention]) && !cues.has(Past)),
    };
    let is_our_way =
        subject.has(We) && is_customary && !cues.has_any(&[Trouble, Pointer, Particular]);
    let binds_all =
        subject.has(Universal) && form == Form::Obligation && !cues.has_any(&[Pointer, Particular]);
    cues.has(Standing) || is_lasting || is_our_way || binds_all
}

/// "Always squash", whether or not the verb is listed; but not "always crashes" or "never worked".
fn opens_with_absolute(clause: Clause) -> bool {
    let opening = head(main_clause(clause));
    opening.first_cues().has(Absolute)
        && !opening
            .after(&[Absolute])
            .first_cues()
            .has_any(&[Past, Plural, Ongoing, Trouble, Definite])
}

/// Whether the clause passes on someone else's words: `Their guide says "never use tabs"`.
pub(super) fn reports_speech(clause: Clause) -> bool {
    let is_all_quoted =
        clause.words.iter().all(|word| word.is_mark() || word.kind == Kind::Quotation);
    clause.has(Kind::Quotation) && (is_all_quoted || clause.cues().has(Speech))
}

/// What follows `remember:` at the start of the clause, which may be nothing.
pub(super) fn after_marker(clause: Clause) -> Option<Clause> {
    let opening = clause.after(&[Filler, Softener, Joint]);
    let colon = opening
        .words
        .iter()
        .take(5)
        .position(|word| matches!(word.kind, Kind::Mark(':' | '：')))?;
    let (marker, rest) = opening.split_at(colon);
    let is_marker = colon > 0 && marker.words.iter().all(|word| word.cues.has(Marker));
    is_marker.then(|| rest.split_at(1).1)
}

/// The rule in a request to write one down: "add to AGENTS.md that *releases are signed*".
pub(super) fn dictated(clause: Clause) -> Option<Clause> {
    let request = clause.words.iter().position(|word| word.cues.has(Enshrine))?;
    let after = clause.split_at(request).1;
    let opens = |word: &Word| {
        word.cues.has(Dictation) || matches!(word.kind, Kind::Mark(':') | Kind::Quotation)
    };
    let rule = after.split_at(after.words.iter().take(8).position(opens)?).1.after(&[Dictation]);
    let has_subject = !rule.first_cues().has_any(&[Plural, Copula, Habit, Auxiliary])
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
