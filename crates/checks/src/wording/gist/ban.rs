//! Whether a clause forbids something, and which of its words name the act.

use throughline_language::list::bans;

use super::Kind;
use super::clauses::Clause;
use super::phrase::Role::*;
use super::phrase::{Phrase, Word};

/// How many clauses back an "it" may reach.
const REACH: usize = 3;

/// The ways to word the act that the clause at a place forbids, the likeliest first.
pub(super) fn acts_at<'a>(clauses: &[Clause<'a>], at: usize, kind: Kind) -> Vec<Vec<Word<'a>>> {
    let Some(act) = act_at(clauses, at, kind) else { return Vec::new() };
    let (clause, earlier) = (&clauses[at], &clauses[..at]);
    let recent = earlier.iter().rev().filter(|it| !it.words.is_empty()).take(REACH);
    let mut topical = recent.take_while(|it| !it.words.has(Allowed)).filter(|it| it.has_topic());
    let nearest = topical.next();
    let mut acts = Vec::new();
    // A rule is about one thing, which it may name well before it forbids it.
    let named = topical.find_map(|it| Some(Clause { words: it.leading_names()?, stop: it.stop }));
    for before in named
        .iter()
        .take(usize::from(kind == Kind::Rule && !nearest.is_some_and(|it| it.words.has_literal())))
        .chain(nearest)
    {
        acts.extend(taken_up(&act, clause, before, kind));
    }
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
    state.or((clause.has(Untouched) || clause.has(Verdict)).then_some("change"))
}

/// Where a clause says in what state something is to be kept.
fn kept_state(clause: &[Word]) -> Option<usize> {
    let head =
        clause.split(|it| matches!(it.role, Until | Meanwhile)).find(|it| it.has_content())?;
    let (last, rest) = head.split_last()?;
    let is_state = bans::KEPT_FROM.has(last.text)
        && rest.does("keep")
        && rest.iter().filter(|it| it.is_content()).count() > 1;
    clause.iter().position(|it| std::ptr::eq(it, last)).filter(|_| is_state)
}

/// An act as it stands and with a verb that it lacks. Files are more likely changed than used.
fn with_verb<'a>(act: Vec<Word<'a>>, verb: &'static str) -> Vec<Vec<Word<'a>>> {
    if act.has(Verb) && verb == "change" {
        return vec![act];
    }
    let done = [&[Word::of(Verb, verb)], &act[..]].concat();
    let is_changed = act.iter().any(|it| it.role != Command && it.names_files())
        && !act.has(Code)
        && !act.has(Command);
    if verb != "change" {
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
    Some(without_here(act))
}

/// The words of a clause that forbids, without those by which it does.
fn act_in<'a>(words: &[Word<'a>], kind: Kind) -> Option<Vec<Word<'a>>> {
    if words.is_empty() || words.has(Allowed) || words.has(Doubt) {
        return None;
    }
    let negation = words.iter().position(Word::is_negation);
    let start = negation.unwrap_or(0);
    let until = words[start..].at(Until).map(|at| start + at);
    let asks = words.has(Ask)
        && (until.is_some()
            || words.names("first")
            || words.names("need")
            || (kind == Kind::Rule && !words.has_content()));
    // What follows "until" is no part of the act if it is the user's word, or ends a hold.
    let end = until.filter(|_| asks || kind == Kind::Hold).unwrap_or(words.len());
    let without = |is_dropped: fn(&Word) -> bool, end: usize| {
        Vec::from_iter(words[..end].iter().filter(|word| !is_dropped(word)).cloned())
    };
    if let Some(at) = negation {
        negated(&words[..at], &words[at], &words[at + 1..end], kind)
    } else if asks && !words.names("without") {
        let is_asking =
            |it: &Word| matches!(it.role, Until | Only) || matches!(&*it.name, "first" | "need");
        Some(without(is_asking, words.len()))
    } else if let Some(state) = kept_state(words).filter(|_| {
        kind == Kind::Rule || until.is_some() || words.has(Meanwhile) || words.names("be")
    }) {
        Some(without(|word| word.is_verb("keep"), state))
    } else if words.has(Verdict) || words.has(Closing) || is_set_aside(words) {
        Some(without(
            |word| word.is_verb("keep") || word.is_verb("i'll"),
            end_of_verdict(&words[..end], kind),
        ))
    } else if kind == Kind::Hold && words[0].is_verb("skip") && words.has(Meanwhile) {
        Some(words[1..end].to_vec())
    } else if kind == Kind::Hold && !asks && is_order_without(words, until?) {
        let deed = &words[until? + 1..];
        Some(deed[..deed.at(Until).unwrap_or(deed.len())].to_vec())
    } else {
        None
    }
}

/// Whether something is to be left as it is, or the user will see to it.
fn is_set_aside(words: &[Word]) -> bool {
    let has_deed = words.has(Command) || words.all(Verb).any(|verb| verb != "i'll");
    let is_timed = words.has(Until) || words.has(Meanwhile) || words.names("for you");
    let is_so = |pair: &[Word]| {
        pair[0].name == "is" && pair[1].role == Untouched && pair[1].name != "out of"
    };
    words.has(Untouched)
        && (words.does("keep")
            || (is_timed && words.windows(2).any(is_so))
            || (words.does("i'll") && has_deed))
}

/// Only a place or a time follows a verdict on what came before it.
fn end_of_verdict(words: &[Word], kind: Kind) -> usize {
    let goes_on = |word: &Word| {
        word.role == In
            || (kind == Kind::Rule && matches!(word.role, Narrowing | Light | Meanwhile))
    };
    match words.at(Verdict) {
        Some(at) if words[..at].has_content() && !words.get(at + 1).is_some_and(goes_on) => at + 1,
        _ => words.len(),
    }
}

/// Whether the words order something to be done without the deed after `at`.
fn is_order_without(words: &[Word], at: usize) -> bool {
    let is_imperative = |it: &Word| matches!(it.role, Verb | Thing) && !it.has_s() && !it.is_past();
    is_imperative(&words[0])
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
    let subject = if subject.has(Widening) { &[] } else { subject };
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
    let is_known = |it: &Word| !it.is_telling() || it.names_files() || it.is_owner();
    let is_about_work = subject.has_literal()
        || subject.has(Pronoun)
        || subject.names("you")
        || ((rest.names("be") || rest.does("publish")) && subject.iter().all(is_known));
    match negation.role {
        _ if is_rule && (subject.has(Narrowing) || subject.has(Until)) => None,
        Not | Instead if !is_rule => None,
        Not if rest.is_empty() && !has_subject => None,
        Not if !rest.has_content() && has_subject => {
            (!subject.has(Subject)).then(|| subject.to_vec())
        }
        Not | Instead if !offers_names && (negation.role == Instead || rest.has_content()) => None,
        Ban if is_report => None,
        // Before an article, this "to" is a direction.
        Ban if negation.name == "not to" && rest.first().is_some_and(|it| it.name == "the") => None,
        Modal => (is_rule || is_about_work).then(|| in_active_order(subject, rest)),
        _ if !has_subject => Some(rest.to_vec()),
        _ => (is_rule && !rest.has_content() && !subject.has(Subject)).then(|| subject.to_vec()),
    }
}

/// The verbs of a passive clause go before its subject, which is their object.
fn in_active_order<'a>(subject: &[Word<'a>], rest: &[Word<'a>]) -> Vec<Word<'a>> {
    let is_passive = rest.first().is_some_and(|it| it.name == "be");
    let verbs =
        rest.iter().take_while(|it| is_passive && matches!(it.role, Verb | Or | Light)).count();
    [&rest[..verbs], subject, &rest[verbs..]].concat()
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

/// An act with what it leaves to an earlier clause filled in: its "it", its object, its verb or all of it.
fn taken_up<'a>(
    act: &[Word<'a>],
    clause: &Clause,
    before: &Clause<'a>,
    kind: Kind,
) -> Vec<Vec<Word<'a>>> {
    let content = || act.iter().filter(|word| word.is_content());
    let does_only =
        |verbs: &[&str]| content().all(|it| it.role == Verb && verbs.contains(&&*it.name));
    let is_bare = content().all(|word| word.is_verb("use") || word.role == Flag);
    let lacks_object = !is_bare
        && does_only(&["change", "create", "add", "read", "regenerate"])
        && !act.names("anything");
    let is_named = content().any(|word| word.is_literal() && word.role != Flag);
    if kind == Kind::Hold {
        // What a hold keeps from git is all of the work.
        let is_for_git = !is_bare && does_only(&["commit", "push", "stage"]);
        let is_timed =
            clause.words.has(Meanwhile) || clause.words.has(Until) || clause.words.has(Verdict);
        if is_for_git || (before.stop.is_some() && !act.has_content() && !is_timed) {
            return Vec::new();
        }
    }
    if clause.words.names("not to") && act.has_content() && !act.has(Verb) && before.stop.is_none()
    {
        let verb = before.words.iter().find(|it| it.role == Verb);
        return Vec::from_iter(
            verb.map(|verb| [&[verb.clone(), Word::of(To, "to")], act].concat()),
        );
    }
    let filled = |topic: Vec<Word<'a>>| {
        // A ban on what was said of one place may hold only there.
        let is_whole = topic.has(Path) || !before.words.has(In);
        let is_file = topic.iter().any(Word::names_files);
        let place = match act.at(Pronoun) {
            Some(at) if !is_named => at..at + 1,
            None if act.has(Flag) && !topic.has(Command) => return None,
            None if lacks_object && (kind == Kind::Rule || is_file) => act.len()..act.len(),
            None if is_bare && is_whole && !clause.words.has(Modal) => 0..0,
            _ => return None,
        };
        Some([&act[..place.start], &topic, &act[place.end..]].concat())
    };
    before.topics(is_bare).into_iter().filter_map(filled).collect()
}
