//! Cuts a sentence down to the clause that states the rule.

use throughline_language::Cue::*;
use throughline_language::Kind;

use super::clause::Clause;
use super::form::Form;
use super::grammar;
use super::lasting::Reach;

/// Only so many joints are tried, which keeps the work linear in the length of the sentence.
const MOST_JOINTS: usize = 6;

/// `sentence` without the one-off work before or after its rule: "Fix it, and *never use tabs*".
pub(super) fn without_errand(sentence: Clause) -> Clause {
    let sentence = sentence.tidy();
    let cut = joints(sentence).find_map(|index| {
        let (before, after) = sentence.split_at(index);
        if is_errand(before) && stands_alone(after) {
            Some(after)
        } else if is_errand(after) && stands_alone(before) && is_afterthought(before, after) {
            Some(before)
        } else {
            None
        }
    });
    cut.map_or(sentence, Clause::tidy)
}

/// The clause that says that it lasts, in a sentence that also gives a cause or asks for work.
pub(super) fn core(sentence: Clause) -> Clause {
    let is_open = Reach::of(sentence) < Reach::Hinted
        && Form::of(sentence) != Form::Question
        && !sentence.cues().has_any(&[Speech, Fault, Hedge, OneTurn]);
    if !is_open {
        return sentence;
    }
    let mut parts = joints(sentence).map(|index| sentence.split_at(index).1.tidy());
    // With no verb of an order, "never" only goes on about the same subject.
    let goes_on = |part: Clause| {
        grammar::head(part).first_cues().has(Absolute)
            && !part.cues().has_any(&[Verb, MannerVerb, TaskVerb])
    };
    parts.find(|part| stands_alone(*part) && !goes_on(*part)).unwrap_or(sentence)
}

/// Whether `errand` is a new thought, and not the rest of "whenever…" or of a list of things to do.
fn is_afterthought(rule: Clause, errand: Clause) -> bool {
    let turns_away = rule.ends_with(',')
        && errand.first_cues().has(Joint)
        && errand.cues().has_any(&[Definite, Pointer]);
    let is_complete = !grammar::is_condition(rule);
    is_complete
        && (errand.cues().has(Request)
            || errand.ends_with('?')
            || (turns_away && Form::of(rule) == Form::Ban))
}

/// The index of each word that could begin a new clause. What follows a colon belongs to its lead.
fn joints(clause: Clause) -> impl Iterator<Item = usize> {
    let mut depth = 0_usize;
    let pairs = clause.words.windows(2).take_while(|pair| pair[0].kind != Kind::Mark(':'));
    let pairs = pairs.enumerate().filter(move |(_, pair)| {
        let (word, next) = (&pair[0], &pair[1]);
        match word.kind {
            Kind::Mark('(') => depth += 1,
            Kind::Mark(')') => depth = depth.saturating_sub(1),
            _ => {}
        }
        let after_pause = matches!(word.kind, Kind::Mark(',' | ';' | '-' | '–' | '—'));
        let after_ending =
            word.cues.has_any(&[JointEnding, OrderEnding]) && !next.is_mark() && !next.continues;
        depth == 0 && (after_pause || after_ending || (next.cues.has(Joint) && !next.continues))
    });
    pairs.map(|(index, _)| index + 1).take(MOST_JOINTS)
}

/// One-off work or a question, with nothing in it that could qualify a rule beside it.
fn is_errand(clause: Clause) -> bool {
    let qualifies =
        [Condition, Trigger, Standing, Absolute, OneTurn, Hedge, Speech, Bound, Only, Sequel];
    let is_work = matches!(Form::of(clause), Form::Task | Form::Question)
        || (clause.last_cues().has(TaskVerb) && clause.last_cues().has(JointEnding));
    let sets_scope = grammar::head(clause).first_cues().has(Preposition);
    is_work && !sets_scope && !clause.cues().has_any(&qualifies)
}

fn stands_alone(clause: Clause) -> bool {
    clause.length() >= 3 && !grammar::leans_back(clause) && Reach::of(clause) >= Reach::Hinted
}
