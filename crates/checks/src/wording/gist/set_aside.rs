//! Clauses that forbid with no negation: they put a deed off, or have a thing left as it is.

use throughline_language::list::bans;

use super::phrase::Role::*;
use super::phrase::{Phrase, Word};

/// The deed that is allowed only after something that the user does.
pub(super) fn allowed_later<'a>(words: &[Word<'a>]) -> Option<Vec<Word<'a>>> {
    let is_wait =
        |pair: &[Word]| ["after", "once"].contains(&&*pair[0].name) && pair[1].role == Subject;
    let (wait, leave) = (words.windows(2).position(is_wait)?, words.at(Allowed)?);
    let end = if wait > leave { wait } else { words.len() };
    Some(words[leave + 1..end].to_vec())
}

/// Whether something is to be left as it is, or the user will see to it.
pub(super) fn is_set_aside(words: &[Word]) -> bool {
    let has_deed = words.has(Command) || words.all(Verb).any(|verb| verb != "i'll");
    let is_timed = words.has(Until) || words.has(Meanwhile) || words.names("for you");
    // What the user will do after something that is not the agent's work.
    let waits =
        words.at(Until).is_some_and(|at| !words[at..].names("you") && words[at].name != "before");
    if words.first().is_some_and(|it| it.is_spelled_in(bans::PROMISES)) && has_deed && waits {
        return true;
    }
    let is_so = |pair: &[Word]| {
        pair[0].name == "is" && pair[1].role == Untouched && pair[1].name != "out of"
    };
    let is_put_off = matches!(words, [thing, when] if thing.is_content() && when.name == "later");
    words.has(Untouched)
        && (is_put_off
            || words.does("keep")
            || (is_timed && words.windows(2).any(is_so))
            || (words.does("i'll") && has_deed))
}

/// What is not to be done to a thing that is set aside, or kept in some state.
pub(super) fn implied_verb(clause: &[Word]) -> Option<&'static str> {
    let state = kept_state(clause).and_then(|at| bans::KEPT_FROM.name(clause[at].text));
    let is_skipped = clause.first().is_some_and(|it| it.is_verb("skip"));
    let is_avoided = clause.names("avoid") && clause.has(Pronoun);
    let is_left = clause.has(Untouched) || clause.has(Verdict) || is_avoided;
    state.or(is_skipped.then_some("use")).or(is_left.then_some("change"))
}

/// Where a clause says in what state something is to be kept.
pub(super) fn kept_state(clause: &[Word]) -> Option<usize> {
    let head =
        clause.split(|it| matches!(it.role, Until | Meanwhile)).find(|it| it.has_content())?;
    let (last, rest) = head.split_last()?;
    let is_state = bans::KEPT_FROM.has(last.text)
        && !clause.iter().any(Word::is_negation)
        && rest.does("keep")
        && rest.iter().filter(|it| it.is_content()).count() > 1;
    clause.iter().position(|it| std::ptr::eq(it, last)).filter(|_| is_state)
}

/// An act as it stands and with a verb that it lacks. Files are more likely changed than used.
pub(super) fn with_verb<'a>(act: Vec<Word<'a>>, verb: &'static str) -> Vec<Vec<Word<'a>>> {
    if !act.has_content() || (act.has(Verb) && ["change", "use"].contains(&verb)) {
        return vec![act];
    }
    let done = [&[Word::of(Verb, verb)], &act[..]].concat();
    let is_changed = act.iter().any(|it| it.role != Command && it.names_files())
        && !act.has(Code)
        && !act.has(Command);
    if !["change", "use"].contains(&verb) {
        vec![done]
    } else if is_changed {
        vec![done, act]
    } else {
        vec![act, done]
    }
}
