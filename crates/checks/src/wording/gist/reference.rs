//! What an act leaves to earlier clauses: its "it", its object, its verb or all of it.

use throughline_language::list::bans;

use super::Kind;
use super::clauses::Clause;
use super::phrase::Role::*;
use super::phrase::{Phrase, Word};

/// How many clauses back an "it" may reach.
const REACH: usize = 3;
/// A subject has at most this many words.
const SUBJECT_WORDS: usize = 7;

/// The ways to complete the act of a clause, the likeliest first.
pub(super) fn completed<'a>(
    act: &[Word<'a>],
    clause: &Clause,
    earlier: &[Clause<'a>],
    kind: Kind,
) -> Vec<Vec<Word<'a>>> {
    let recent = earlier.iter().rev().filter(|it| !it.words.is_empty()).take(REACH);
    let mut topical =
        recent.take_while(|it| !it.words.has(Allowed) || act.has(Flag)).filter(|it| it.has_topic());
    let Some(nearest) = topical.next() else { return Vec::new() };
    let mut acts = Vec::new();
    // A rule is about one thing, which it may name well before it forbids it.
    if kind == Kind::Rule
        && !nearest.words.has_literal()
        && let Some(named) =
            topical.find_map(|it| Some(Clause { words: it.leading_names()?, stop: it.stop }))
    {
        acts = taken_up(act, clause, &named, kind);
    }
    acts.extend(taken_up(act, clause, nearest, kind));
    acts
}

/// The ways to complete an act from one earlier clause.
fn taken_up<'a>(
    act: &[Word<'a>],
    clause: &Clause,
    before: &Clause<'a>,
    kind: Kind,
) -> Vec<Vec<Word<'a>>> {
    let content = || act.iter().filter(|word| word.is_content());
    let does_only =
        |verbs: &[&str]| content().all(|it| it.role == Verb && verbs.contains(&&*it.name));
    let is_name = |word: &Word| word.is_literal() && word.role != Flag;
    let is_bare = content().all(|word| word.is_verb("use") || word.role == Flag);
    let lacks_object = !is_bare
        && (does_only(&["change", "create", "add", "read"])
            || content().all(|it| it.role == Verb && it.is_past()))
        && !act.names("anything");
    let is_named = act.iter().take_while(|it| it.role != In || !act.has(Pronoun)).any(is_name);
    if kind == Kind::Hold {
        // What a hold keeps from git is all of the work.
        let is_for_git = !is_bare && does_only(&["commit", "push", "stage"]);
        let is_timed =
            clause.words.has(Meanwhile) || clause.words.has(Until) || clause.words.has(Verdict);
        if is_for_git || (before.stop.is_some() && !act.has_content() && !is_timed) {
            return Vec::new();
        }
    }
    if !act.has_content() && before.is_offer() && !before.words.has(Path) {
        return Vec::new();
    }
    // What has just been ordered changed is only not to be changed in some way.
    let order = before.words.iter().find(|it| it.role != Light).filter(|it| it.is_order());
    if act.does("change") && order.is_some_and(|it| it.name == "change" || it.name == "upgrade") {
        return Vec::new();
    }
    // In "edit this, never that", the verb is said once, and "that" is something else.
    if let Some(verb) = order.filter(|_| before.stop.is_none() && kind == Kind::Rule)
        && (clause.words[0].name == "never" || verb.name == "import")
        && !act.has(Verb)
    {
        return Vec::from_iter(act.has(Path).then(|| [std::slice::from_ref(verb), act].concat()));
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
            None if is_bare
                && is_whole
                && (!clause.words.has(Modal) || clause.words[0].role == Modal) =>
            {
                0..0
            }
            _ => return None,
        };
        Some([&act[..place.start], &topic, &act[place.end..]].concat())
    };
    before.topics(is_bare && !act.does("use")).into_iter().filter_map(filled).collect()
}

impl<'a> Clause<'a> {
    /// Whether a later "it" may stand for something in it, and not for what its own "it" does.
    fn has_topic(&self) -> bool {
        self.words.has_literal() || (self.words.has_content() && !self.words.has(Pronoun))
    }

    /// The names that it opens with.
    fn leading_names(&self) -> Option<Vec<Word<'a>>> {
        let first = self.words.iter().find(|word| word.is_content())?;
        names(&self.words, false).filter(|_| first.is_literal() || first.is_library())
    }

    /// What a later "it" may stand for, the likeliest first. `with_verb` lets that be a deed.
    fn topics(&self, with_verb: bool) -> Vec<Vec<Word<'a>>> {
        let ends_subject =
            |word: &Word| bans::AUXILIARIES.has(&word.name) || word.is_cue() || word.role == Gripe;
        let words = match self.words.iter().position(ends_subject) {
            Some(end) if self.words[..end].has_content() => &self.words[..end],
            _ => &self.words[..],
        };
        let mut topics = Vec::from_iter(openings(words, with_verb).map(<[Word]>::to_vec));
        if let Some(names) = names(words, with_verb).or_else(|| names(&self.words, with_verb)) {
            // A program's name may only describe the noun after it.
            let describes = |at: usize| {
                let Some(next) = words.get(at + 1) else { return false };
                !words[at].name.contains(' ')
                    && (next.is_resource() || (next.role == Verb && words[..at].has(Thing)))
            };
            topics.insert(
                if words.at(Command).is_some_and(describes) { topics.len() } else { 0 },
                names,
            );
        }
        let mut kinds = words.iter().filter(|word| word.role == Thing && word.names_files());
        topics.extend(kinds.next().filter(|_| kinds.next().is_none()).map(|it| vec![it.clone()]));
        topics
    }
}

/// The phrases that may be a subject, or the object of an order, the longest first. We may not know
/// the verb that ends a subject.
fn openings<'a, 'b>(
    words: &'b [Word<'a>],
    with_verb: bool,
) -> impl Iterator<Item = &'b [Word<'a>]> {
    let is_about_person =
        words.iter().find(|it| it.role != Light).is_some_and(|it| it.role == Subject);
    let mut rest = &words[words.iter().take_while(|it| !it.is_content()).count()..];
    let mut is_noun = words[..words.len() - rest.len()].last().is_some_and(Word::is_determiner);
    if let [verb, object, ..] = rest
        && !verb.is_literal()
        && (object.is_determiner() || (verb.role == Verb && object.is_literal()))
        && !(with_verb && verb.role == Verb && !bans::MAKING.has(&verb.name))
    {
        (rest, is_noun) = (&rest[1..], true);
    }
    let is_over =
        |word: &Word| word.is_cue() || matches!(word.role, Until | Subject | Untouched | Doubt);
    let reach = rest.iter().take(SUBJECT_WORDS).take_while(|it| !is_over(it)).count();
    let verb = (1..reach).find(|at| rest[*at].role == Verb && rest[..*at].has_content());
    let is_whole = move |end: &usize| {
        let is_told = |it: &Word| {
            it.is_literal()
                || it.is_telling()
                || (it.role == Verb && (with_verb || is_noun || it.has_s()))
        };
        rest[end - 1].is_content()
            && rest[..*end].iter().any(is_told)
            && (is_noun || !goes_on(&rest[*end..]))
    };
    let longest =
        if is_about_person && !is_noun && !with_verb { 0 } else { verb.map_or(reach, |at| at + 1) };
    (1..=longest).rev().filter(is_whole).map(move |end| &rest[..end])
}

/// Whether the words belong to the phrase before them.
fn goes_on(words: &[Word]) -> bool {
    match words {
        [manner, to, ..] if (manner.role, to.role) == (Light, To) => manner.name != "is",
        _ => words.first().is_some_and(|it| matches!(it.role, In | With | Narrowing | Or)),
    }
}

/// The one run of names among some words.
fn names<'a>(words: &[Word<'a>], with_verb: bool) -> Option<Vec<Word<'a>>> {
    let is_named = |word: &Word| word.is_literal() || word.is_library();
    // Examples say more than the name that they are examples of.
    let examples = words.windows(2).position(|it| it[0].role == With && it[1].role == Command);
    let start = examples.map(|at| at + 1).filter(|_| words[0].role != Verb);
    let (before, after) = words.split_at(start.or_else(|| words.iter().position(is_named))?);
    let (names, rest) =
        after.split_at(after.iter().take_while(|it| is_named(it) || it.role == Or).count());
    let is_its_verb = |word: &&Word| {
        with_verb && word.role == Verb && (word.is_progressive() || before.names("if you must"))
    };
    let verb = before.iter().find(|word| word.is_content()).filter(is_its_verb);
    let is_example = before.has(With) && names.iter().any(|it| it.text.starts_with('"'));
    let is_cut_short = names.last().is_some_and(|it| it.role == Or && it.name == "or");
    (!rest.has_literal() && !is_example && !is_cut_short)
        .then(|| verb.into_iter().chain(names).cloned().collect())
}
