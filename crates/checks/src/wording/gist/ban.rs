//! Whether a clause forbids something, and which of its words name the act.

use throughline_language::list::bans;

use super::clauses::Clause;
use super::phrase::Role::*;
use super::phrase::{Phrase, Word};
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
    let sentence = earlier.iter().rev().take_while(|it| it.stop.is_none());
    let language = sentence.filter_map(Clause::label).find(|it| it.is_language());
    for act in acts.iter_mut().filter(|act| !act.has(Command)) {
        act.extend(language.into_iter().flat_map(|it| [Word::of(In, "in"), it.clone()]));
    }
    acts.retain(|act| kind == Kind::Hold || !clause.words.names("there") || act.has_literal());
    let Some(verb) = implied_verb(&clause.words) else { return acts };
    acts.into_iter().flat_map(|act| with_verb(act, verb)).collect()
}

/// What is not to be done to a thing that is set aside, or kept in some state.
fn implied_verb(clause: &[Word]) -> Option<&'static str> {
    let state = kept_state(clause).and_then(|at| bans::KEPT_FROM.name(clause[at].text));
    let skipped = clause.first().is_some_and(|it| it.is_verb("skip")).then_some("use");
    state.or(skipped).or((clause.has(Untouched)
        || clause.has(Verdict)
        || (clause.names("avoid") && clause.has(Pronoun)))
    .then_some("change"))
}

/// Where a clause says in what state something is to be kept.
fn kept_state(clause: &[Word]) -> Option<usize> {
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
fn with_verb<'a>(act: Vec<Word<'a>>, verb: &'static str) -> Vec<Vec<Word<'a>>> {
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
    let asks = words.has(Ask)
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
        && (words.has(Meanwhile) || words.names("until"))
    {
        Some(words[1..end].to_vec())
    } else if kind == Kind::Hold && !asks && is_order_without(words, until?) {
        let deed = &words[until? + 1..];
        Some(deed[..deed.at(Until).unwrap_or(deed.len())].to_vec())
    } else {
        None
    }
}

/// The deed that is allowed only after something that the user does.
fn allowed_later<'a>(words: &[Word<'a>]) -> Option<Vec<Word<'a>>> {
    let is_wait =
        |pair: &[Word]| ["after", "once"].contains(&&*pair[0].name) && pair[1].role == Subject;
    let (wait, leave) = (words.windows(2).position(is_wait)?, words.at(Allowed)?);
    let end = if wait > leave { wait } else { words.len() };
    Some(words[leave + 1..end].to_vec())
}

/// Whether something is to be left as it is, or the user will see to it.
fn is_set_aside(words: &[Word]) -> bool {
    let has_deed = words.has(Command) || words.all(Verb).any(|verb| verb != "i'll");
    let is_timed = words.has(Until) || words.has(Meanwhile) || words.names("for you");
    // What the user will do after something that is not the agent's work.
    let waits =
        words.at(Until).is_some_and(|at| !words[at..].names("you") && words[at].name != "before");
    if words.first().is_some_and(|it| it.is_verb("i'll") && it.text.starts_with(['i', 'I']))
        && has_deed
        && waits
    {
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

/// A negation forbids only if it is said to the agent, or of the act itself.
fn negated<'a>(
    subject: &[Word<'a>],
    negation: &Word,
    rest: &[Word<'a>],
    kind: Kind,
) -> Option<Vec<Word<'a>>> {
    // "Don't ask before pushing" and "it is not banned" forbid nothing.
    if rest.iter().any(|word| word.is_cue() && word.role != Closing || word.name == "alone") {
        return None;
    }
    let is_rule = kind == Kind::Rule;
    let is_wish = !subject.has_content() && rest.iter().take(2).any(|it| it.name == "want");
    let subject = if subject.has(Widening) || is_wish { &[] } else { subject };
    let has_subject = subject.has_content()
        || subject.has(Subject)
        || subject.has(Pronoun)
        || subject.names("is");
    // "Never creates" and "never ran" tell what something does or did.
    let is_report = rest.first().is_some_and(|it| {
        it.name == "is"
            || (negation.name == "never"
                && it.role == Verb
                && (it.has_s() || (it.is_past() && !is_rule)))
    });
    let offers_names = rest.iter().any(|word| word.is_literal() || word.is_library());
    let is_known = |it: &Word| it.names_files() || it.is_owner() || it.is_resource();
    let is_known = subject.iter().any(is_known) || !subject.iter().any(Word::is_telling);
    let is_about_work = subject.has_literal()
        || subject.has(Pronoun)
        || subject.names("you")
        || ((rest.names("be") || rest.does("publish")) && is_known);
    let is_passive = rest.first().is_some_and(|it| it.role == Verb && it.is_past());
    match negation.role {
        _ if is_rule && (subject.has(Narrowing) || subject.has(Until)) => None,
        Not | Instead if !is_rule => None,
        Not if is_passive && subject.names("is") => Some([subject, rest].concat()),
        Not if !has_subject
            && rest.first().is_none_or(|it| it.role == In && rest.has_content()) =>
        {
            None
        }
        Not if !rest.has_content() && has_subject => {
            (!subject.has(Subject)).then(|| subject.to_vec())
        }
        Not | Instead if !offers_names && (negation.role == Instead || rest.has_content()) => None,
        Ban if is_report => None,
        // Before an article, this "to" is a direction.
        Ban if negation.name == "not to" && rest.first().is_some_and(|it| it.name == "the") => None,
        Modal => (is_rule || is_about_work).then(|| [subject, rest].concat()),
        _ if !has_subject => Some(rest.to_vec()),
        // A place may stand before the order that holds in it.
        Ban if is_rule && subject[0].role == In && !subject.has(Verb) => {
            Some([rest, subject].concat())
        }
        No if negation.name == "nothing"
            && !rest.has_content()
            && matches!(subject, [verb] if verb.role == Verb && !verb.has_s() && !verb.is_past()) =>
        {
            Some([subject, rest].concat())
        }
        _ => (is_rule && !rest.has_content() && !subject.has(Subject)).then(|| subject.to_vec()),
    }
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
