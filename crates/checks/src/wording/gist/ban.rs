//! Whether a clause forbids something, and which of its words name the act.

use throughline_language::list::bans;

use super::clauses::Clause;
use super::negation::negated;
use super::phrase::Role::*;
use super::phrase::{Phrase, Word};
use super::set_aside::{allowed_later, implied_verb, is_set_aside, kept_state, with_verb};
use super::{Kind, reference};

/// The ways to word the act that the clause at a place forbids, the likeliest first.
pub(super) fn acts_at<'a>(clauses: &[Clause<'a>], at: usize, kind: Kind) -> Vec<Vec<Word<'a>>> {
    let Some(act) = act_at(clauses, at, kind) else { return Vec::new() };
    let (clause, earlier) = (&clauses[at], &clauses[..at]);
    let mut acts = reference::completed(&act, clause, earlier, kind);
    // For a short while, little is lost by holding back the deed whatever it is done to.
    if acts.is_empty() || kind == Kind::Hold {
        acts.push(act);
    }
    let language =
        earlier.iter().rev().take_while(|it| it.stop.is_none()).find_map(Clause::language);
    for act in acts.iter_mut().filter(|act| !act.has(Command)) {
        act.extend(language.into_iter().flat_map(|it| [Word::of(In, "in"), it.clone()]));
    }
    acts.retain(|act| kind == Kind::Hold || !clause.words.names("there") || act.has_literal());
    let Some(verb) = implied_verb(&clause.words) else { return acts };
    acts.into_iter().flat_map(|act| with_verb(act, verb)).collect()
}

/// The words that a clause has for what it forbids, unless those around it set a condition.
fn act_at<'a>(clauses: &[Clause<'a>], at: usize, kind: Kind) -> Option<Vec<Word<'a>>> {
    let (clause, earlier) = (&clauses[at], &clauses[..at]);
    let mut act = act_in(&clause.words, kind)?;
    let sentence = || earlier.iter().rev().take_while(|it| it.stop.is_none());
    let next = clauses.get(at + 1).filter(|_| clause.stop.is_none() && kind == Kind::Rule);
    let is_request = clause.words.names("would you mind not") || clause.words.names("polite");
    if (clause.stop == Some('?') && !is_request)
        || sentence().chain(next).any(|it| it.sets_condition(kind))
        || sentence().any(|it| it.words.has(Doubt))
    {
        return None;
    }
    if kind == Kind::Hold {
        act = without_time(act, clause.words.iter().any(|it| it.is_cue() && !it.text.is_ascii()));
    }
    act.retain(|word| (word.role == Verdict || !word.is_cue()) && word.name != "is");
    // "Or any other" and "or otherwise" only add what we cannot tell.
    let is_limit = |it: &Word| {
        matches!(it.role, In | To | Until) || ["if", "for"].contains(&&*it.name) || it.is_setting()
    };
    let adds_others = |it: &[Word]| it[0].text.ends_with("otherwise") || it[2].name == "other";
    let others = act.windows(3).position(|it| it[0].role == Or && adds_others(it));
    let ends_list = |at: &usize| act[..*at].has_literal() && !act[*at..].iter().any(is_limit);
    act.truncate(others.filter(ends_list).unwrap_or(act.len()));
    Some(without_here(in_active_order(act)))
}

/// The words of a clause that forbids, without those by which it does.
fn act_in<'a>(words: &[Word<'a>], kind: Kind) -> Option<Vec<Word<'a>>> {
    if words.is_empty() || words.has(Doubt) {
        return None;
    } else if words.has(Allowed) {
        return if kind == Kind::Hold { allowed_later(words) } else { None };
    }
    let negation = words.iter().position(Word::is_negation);
    let start = negation.unwrap_or(0);
    let until = words[start..].at(Until).map(|at| start + at);
    // To be told afterwards is not to be asked.
    let is_report = until
        .is_some_and(|at| words[..at].has(Ask) && ["after", "once"].contains(&&*words[at].name));
    let asks = words.has(Ask)
        && !is_report
        && (until.is_some()
            || words.has(Only)
            || words.names("first")
            || words.names("need")
            || (kind == Kind::Rule && !words.has_content()));
    // What follows "until" is no part of the act if it is the user's word, or ends a hold.
    let end = until.filter(|_| asks || kind == Kind::Hold).unwrap_or(words.len());
    let without = |is_dropped: fn(&Word) -> bool, end: usize| {
        Vec::from_iter(words[..end].iter().filter(|word| !is_dropped(word)).cloned())
    };
    if (asks || kind == Kind::Hold) && words[0].role == Not && until == Some(1) {
        Some(Vec::new())
    } else if let Some(at) = negation {
        negated(&words[..at], &words[at], &words[at + 1..end], kind)
    } else if asks && !words.names("without") && !(words[..end].has(Only) && words[..end].has(Flag))
    {
        let is_asking = |it: &Word| {
            matches!(it.role, Until | Only) || matches!(&*it.name, "first" | "need" | "i'll")
        };
        Some(without(is_asking, words.len()))
    } else if let Some(state) = kept_state(words) {
        Some(without(|word| word.is_verb("keep"), state))
    } else if words.has(Only) && words.names("by me") {
        Some(without(|word| word.role == Only, end))
    } else if words.has(Verdict) || words.has(Closing) || is_set_aside(words) {
        Some(without(
            |word| word.is_verb("keep") || word.is_verb("i'll"),
            end_of_verdict(&words[..end], kind),
        ))
    } else if kind == Kind::Hold
        && words[0].is_verb("skip")
        && (words.has(Meanwhile) || (words.names("until") && words.has_literal()))
    {
        Some(words[1..end].to_vec())
    } else if kind == Kind::Hold && !asks && is_order_without(words, until?) {
        let deed = &words[until? + 1..];
        Some(deed[..deed.at(Until).unwrap_or(deed.len())].to_vec())
    } else {
        None
    }
}

/// Only a place or a time follows a verdict on what came before it.
fn end_of_verdict(words: &[Word], kind: Kind) -> usize {
    let goes_on = |word: &Word| {
        word.role == In
            || word.name == "git"
            || (kind == Kind::Rule && matches!(word.role, Narrowing | Light | Meanwhile))
    };
    match words.at(Verdict) {
        Some(at)
            if words[..at].iter().any(|it| it.is_content() && !it.is_verb("keep"))
                && !words.get(at + 1).is_some_and(goes_on) =>
        {
            at + 1
        }
        _ => words.len(),
    }
}

/// Whether the words order something to be done without the deed after `at`.
fn is_order_without(words: &[Word], at: usize) -> bool {
    let is_imperative = |it: &Word| matches!(it.role, Verb | Thing) && !it.has_s() && !it.is_past();
    (is_imperative(&words[0]) || words[0].name == "try" || words[0].name == "do")
        && words[at].name == "without"
        && words.get(at + 1).is_some_and(Word::is_progressive)
}

/// The verbs of a passive clause go before its subject, which is their object.
fn in_active_order(mut act: Vec<Word<'_>>) -> Vec<Word<'_>> {
    let is_deed = |it: &Word| it.role == Verb && !it.has_s();
    let first = act.iter().position(|it| it.name == "be" || is_deed(it));
    let Some(be) = first.filter(|at| act[*at].name == "be" || act[*at].is_past()) else {
        return act;
    };
    let is_verb = |it: &&Word| matches!(it.role, Verb | Or | Light) || it.is_past();
    let verbs = act[be..].iter().take_while(is_verb).count();
    act[..be + verbs].rotate_left(be);
    act
}

/// What follows a word of time only tells how long. Where the verb comes last, so does what leads up to it.
fn without_time(mut act: Vec<Word<'_>>, has_verb_last: bool) -> Vec<Word<'_>> {
    let mut times = (0..act.len()).filter(|at| act[*at].role == Meanwhile);
    if !has_verb_last {
        let end = times.find(|at| act[..*at].has_content());
        act.truncate(end.unwrap_or(act.len()));
    } else if let Some(at) = times.next_back() {
        let rest = act.split_off(at);
        act.retain(|word| word.role != Thing || word.name.is_ascii());
        act.extend(rest);
    }
    // For a short while, little is lost by holding back the new with the old.
    act.retain(|word| word.role != Meanwhile && word.name != "existing");
    act
}

/// "On this machine", "on any project" and "locally" are wherever the agent is.
fn without_here(mut words: Vec<Word<'_>>) -> Vec<Word<'_>> {
    let is_known = |place: &Word| {
        place.names_files()
            || place.is_resource()
            || place.is_setting()
            || ["branch", "folder"].contains(&&*place.name)
    };
    let here = |start: usize, words: &[Word]| {
        let [at, whose, rest @ ..] = &words[start..] else { return None };
        let place = &rest[..rest.iter().take_while(|it| it.role == Thing).count()];
        let is_any = whose.name == "this"
            || whose.name == "all"
            || (at.name != "in" && (whose.is_spelled_in(bans::OWN) || whose.text == "any"));
        let is_here =
            (at.role == In || at.name == "for" || (at.name == "during" && whose.name == "this"))
                && is_any
                && !place.is_empty();
        (is_here && !place.iter().any(is_known)).then_some(start..start + 2 + place.len())
    };
    while let Some(phrase) = (0..words.len()).find_map(|start| here(start, &words)) {
        words.drain(phrase);
    }
    if words.does("use") || words.does("build") {
        words.retain(|word| word.name != "locally");
    }
    words
}
