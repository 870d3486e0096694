//! Whether a clause forbids something, and which of its words name the act.

use throughline_language::list::bans;

use super::Kind;
use super::clauses::Clause;
use super::phrase::Role::*;
use super::phrase::{Phrase, Word};

/// The words for the act that the clause at a place forbids, unless those around it set a condition.
pub(super) fn act_at<'a>(clauses: &[Clause<'a>], at: usize, kind: Kind) -> Option<Vec<Word<'a>>> {
    let (clause, earlier) = (&clauses[at], &clauses[..at]);
    let mut act = act_in(&clause.words, kind)?;
    let sentence = || earlier.iter().rev().take_while(|it| it.stop.is_none());
    let next = clauses.get(at + 1).filter(|_| clause.stop.is_none() && kind == Kind::Rule);
    let is_request =
        clause.words.iter().any(|it| it.role == Ban && it.name == "would you mind not");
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
    act = without_here(act);
    if let Some(before) = earlier.iter().rfind(|it| !it.words.is_empty()) {
        take_up(&mut act, clause, before, kind);
    }
    if let Some(language) = sentence().filter_map(Clause::label).find(|it| it.is_language())
        && !act.has(Command)
    {
        act.extend([Word { role: In, text: "in", name: "in".to_owned() }, language.clone()]);
    }
    let lacks_place = kind == Kind::Rule && clause.words.names("there") && !act.has_literal();
    (!lacks_place).then_some(act)
}

/// The words of a clause that forbids, without those by which it does.
fn act_in<'a>(words: &[Word<'a>], kind: Kind) -> Option<Vec<Word<'a>>> {
    if words.is_empty() || words.has(Allowed) || words.has(Doubt) {
        return None;
    }
    let negation = words.iter().position(Word::is_negation);
    let start = negation.unwrap_or(0);
    let until = words[start..].at(Until).map(|at| start + at);
    let asks = words.has(Ask) && (until.is_some() || words.names("first") || words.names("need"));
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
    } else if words.has(Verdict) || words.has(Closing) || is_set_aside(words) {
        Some(without(
            |word| word.is_verb("keep") || word.is_verb("i'll"),
            end_of_verdict(&words[..end]),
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
    words.has(Untouched) && (words.does("keep") || (words.does("i'll") && has_deed))
}

/// Only a place or a time follows a verdict on what came before it.
fn end_of_verdict(words: &[Word]) -> usize {
    let goes_on = |word: &Word| matches!(word.role, In | Narrowing | Light | Meanwhile);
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
    let is_about_work = subject.has_literal()
        || subject.has(Pronoun)
        || subject.names("you")
        || (subject.iter().any(Word::names_files) && rest.names("be"));
    match negation.role {
        _ if is_rule && (subject.has(Narrowing) || subject.has(Until)) => None,
        Not | Instead if !is_rule => None,
        Not if !rest.has_content() && has_subject => {
            (!subject.has(Subject)).then(|| subject.to_vec())
        }
        Not | Instead if !offers_names && (negation.role == Instead || rest.has_content()) => None,
        Ban if is_report => None,
        // Before an article, this "to" is a direction.
        Ban if negation.name == "not to" && rest.first().is_some_and(|it| it.name == "the") => None,
        Modal => (is_rule || is_about_work).then(|| [subject, rest].concat()),
        _ if !has_subject => Some(rest.to_vec()),
        _ => (is_rule && !rest.has_content() && !subject.has(Subject)).then(|| subject.to_vec()),
    }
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

/// "On this machine" or "from my laptop" is wherever the agent is.
fn without_here(mut words: Vec<Word<'_>>) -> Vec<Word<'_>> {
    let is_here = |phrase: &[Word]| {
        let [at, whose, place] = phrase else { return false };
        let is_known = place.names_files()
            || place.is_resource()
            || place.is_setting()
            || ["branch", "folder"].contains(&&*place.name);
        (at.role == In || at.name == "for")
            && (whose.name == "this" || (at.name != "in" && whose.is_spelled_in(bans::OWN)))
            && place.role == Thing
            && !is_known
    };
    while let Some(at) = words.windows(3).position(is_here) {
        words.drain(at..at + 3);
    }
    words
}

/// Fills in what an act leaves to the clause before it: its "it", its object, or all of it.
fn take_up<'a>(act: &mut Vec<Word<'a>>, clause: &Clause, before: &Clause<'a>, kind: Kind) {
    let content = || act.iter().filter(|word| word.is_content());
    let is_bare = content().all(|word| word.is_verb("use") || word.role == Flag);
    let lacks_object = !is_bare
        && content().all(|word| ["change", "create", "read"].iter().any(|verb| word.is_verb(verb)))
        && !act.names("anything");
    let is_named = content().any(|word| word.is_literal() && word.role != Flag);
    let topic = before.topic(is_bare);
    // A ban on what was said of one place may hold only there.
    let is_whole = topic.has(Path) || !before.words.has(In);
    let place = match act.at(Pronoun) {
        _ if topic.is_empty() => return,
        Some(at) if !is_named => at..at + 1,
        None if act.has(Flag) && !topic.has(Command) => return,
        None if lacks_object && (kind == Kind::Rule || topic.has(Path)) => act.len()..act.len(),
        None if is_bare && is_whole && !clause.words.has(Modal) => 0..0,
        _ => return,
    };
    act.splice(place, topic);
}
