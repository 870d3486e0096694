//! Cuts a sentence down to the clause that states the rule.

use super::clause::Clause;
use super::cue::Cue::*;
use super::form::Form;
use super::grammar;
use super::odds::Scored;
use super::run_on;
use super::token::Kind;

/// Only so many joints are tried, which keeps the work linear in the length of the sentence.
const MOST_JOINTS: usize = 6;

/// The part of `sentence` that is likeliest to be a rule and can stand alone.
pub(super) fn best_clause(sentence: Clause) -> Scored {
    let whole = Scored::new(sentence);

    let parts = without_errand(sentence.tidy()).chain(run_on::candidates(sentence.tidy()));
    parts.fold(whole, |best, part| if part.log_odds > best.log_odds { part } else { best })
}

/// Each way to drop one-off work from before or after a rule: "Fix it, and *never use tabs*".
fn without_errand(sentence: Clause<'_>) -> impl Iterator<Item = Scored<'_>> {
    let cuts = joints(sentence).filter_map(move |index| {
        let (before, after) = sentence.split_at(index);
        if is_errand(before) && stands_alone(after) {
            Some((after, before))
        } else {
            (is_errand(after) && stands_alone(before) && is_afterthought(before, after))
                .then_some((before, after))
        }
    });
    cuts.filter(|&(_, dropped)| Scored::new(dropped).log_odds < 0.0)
        .map(|(kept, _)| Scored::new(kept))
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

/// The index of each word that could begin a new clause.
fn joints(clause: Clause) -> impl Iterator<Item = usize> {
    let mut depth = 0_usize;
    let pairs = clause.words.windows(2).enumerate().filter(move |(_, pair)| {
        let (word, next) = (&pair[0], &pair[1]);
        match word.kind {
            Kind::Mark('(') => depth += 1,
            Kind::Mark(')') => depth = depth.saturating_sub(1),
            _ => {}
        }
        let after_pause = matches!(word.kind, Kind::Mark(',' | ';' | ':' | '-' | '–' | '—'));
        let after_ending =
            word.cues.has_any(&[JointEnding, OrderEnding]) && !next.is_mark() && !next.continues;
        depth == 0 && (after_pause || after_ending || (next.cues.has(Joint) && !next.continues))
    });
    pairs.map(|(index, _)| index + 1).take(MOST_JOINTS)
}

/// One-off work or a question, with nothing in it that could qualify a rule beside it.
pub(super) fn is_errand(clause: Clause) -> bool {
    let qualifies =
        [Condition, Trigger, Standing, Absolute, OneTurn, Hedge, Speech, Bound, Only, Sequel];
    let is_work = matches!(Form::of(clause), Form::Task | Form::Question)
        || (clause.last_cues().has(TaskVerb) && clause.last_cues().has(JointEnding));
    let sets_scope = grammar::head(clause).first_cues().has(Preposition);
    is_work && !sets_scope && !clause.cues().has_any(&qualifies)
}

fn stands_alone(clause: Clause) -> bool {
    let is_generic = clause
        .cues()
        .has_any(&[Standing, Absolute, Trigger, Universal, Convention, We, Topic, Marker]);
    clause.length() >= 3
        && !grammar::leans_back(clause)
        && (is_generic || Form::of(clause) == Form::Ban)
}
