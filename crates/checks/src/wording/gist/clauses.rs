//! Splits words into clauses, and tells what a clause is to those around it.

use throughline_language::list::bans;

use super::Kind;
use super::phrase::Role::*;
use super::phrase::{Phrase, Word};

/// An item of a list has at most this many words.
pub(super) const ITEM_WORDS: usize = 3;
/// A subject has at most this many words.
const SUBJECT_WORDS: usize = 5;
/// Brackets with more words than this beside their names are an aside.
const WORDS_IN_EXAMPLE: usize = 2;

#[derive(Debug, Default)]
pub(super) struct Clause<'a> {
    pub(super) words: Vec<Word<'a>>,
    /// The mark that ends it, if that also ends its sentence.
    pub(super) stop: Option<char>,
}

pub(super) fn clauses(words: Vec<Word<'_>>) -> Vec<Clause<'_>> {
    let words = without_brackets(words);
    let (mut clauses, mut clause) = (Vec::new(), Clause::default());
    for (at, word) in words.iter().enumerate() {
        let rest = &words[at + 1..];
        let opens_ban = || rest.iter().find(|it| it.role != Light).is_some_and(Word::is_negation);
        match word.role {
            Mark(',') if continues_list(rest) => clause.words.push(word.in_role(Or)),
            Mark('/' | '&' | '+') => clause.words.push(word.in_role(Or)),
            Mark(stop @ ('.' | '!' | '?')) => clauses.push(clause.end(Some(stop))),
            Mark(_) | Break => clauses.push(clause.end(None)),
            Or if opens_ban()
                || (word.name == "and" && rest.first().is_some_and(|it| it.is_verb("keep"))) =>
            {
                clauses.push(clause.end(None))
            }
            Light if word.name == "please" && opens_ban() => clauses.push(clause.end(None)),
            Verb if word.name == "i'll" && clause.has_cue() && !clause.words.has(Until) => {
                clauses.push(clause.end(None));
                clause.words.push(word.clone());
            }
            Instead | Widening => {
                clauses.push(clause.end(None));
                clause.words.push(word.clone());
            }
            Closing => {
                clause.words.push(word.clone());
                clauses.push(clause.end(None));
            }
            _ => clause.words.push(word.clone()),
        }
    }
    clauses.push(clause);
    clauses.retain(|clause| !clause.words.is_empty() || clause.stop.is_some());
    clauses
}

/// Brackets around names give examples of what stands before them. Other brackets are an aside,
/// which is dropped unless it forbids, allows or narrows.
fn without_brackets(words: Vec<Word<'_>>) -> Vec<Word<'_>> {
    let (mut kept, mut rest) = (Vec::new(), &words[..]);
    while let Some(open) = rest.at(Mark('(')) {
        let close = rest[open..].at(Mark(')')).map_or(rest.len(), |at| open + at);
        let (inside, end) = (&rest[open + 1..close], rest.len().min(close + 1));
        let bears_on_ban = |word: &Word| match word.role {
            No => inside.has_literal(),
            role => word.is_cue() || matches!(role, Allowed | Only),
        };
        let others = inside.iter().filter(|it| it.is_content() && !it.is_literal()).count();
        kept.extend_from_slice(&rest[..open]);
        if inside.iter().any(bears_on_ban)
            || inside.first().is_some_and(|it| matches!(it.role, Narrowing | In))
        {
            kept.extend_from_slice(&rest[open..end]);
        } else if inside.has_literal() && others <= WORDS_IN_EXAMPLE && !inside.names("see") {
            kept.push(Word::of(With, "with"));
            kept.extend(
                inside
                    .iter()
                    .map(|it| if let Mark(_) = it.role { it.in_role(Or) } else { it.clone() }),
            );
        }
        rest = &rest[end..];
    }
    [&kept[..], rest].concat()
}

/// Whether short items follow, of which the last comes after an "or".
fn continues_list(rest: &[Word]) -> bool {
    let is_item = |word: &&Word| word.is_content() || matches!(word.role, Light | Mark(','));
    let (items, after) = rest.split_at(rest.iter().take_while(is_item).count());
    after.first().is_some_and(|word| word.role == Or && word.name != "and")
        && items.split(|word| word.role == Mark(',')).all(|item| item.len() <= ITEM_WORDS)
}

impl<'a> Clause<'a> {
    fn end(&mut self, stop: Option<char>) -> Self {
        Self { stop, ..std::mem::take(self) }
    }

    pub(super) fn has_cue(&self) -> bool {
        self.words.iter().any(Word::is_cue)
    }

    /// Its word, if it has only one that tells anything, as before a colon.
    pub(super) fn label(&self) -> Option<&Word<'a>> {
        let mut words = self.words.iter().filter(|word| word.role != Light);
        words.next().filter(|_| words.next().is_none())
    }

    /// Whether a ban in the same sentence holds only at some times or in some places.
    pub(super) fn sets_condition(&self, kind: Kind) -> bool {
        let mut words =
            self.words.iter().skip_while(|it| it.role == Light && !it.name.ends_with("thing"));
        let Some(first) = words.next() else { return false };
        match first.role {
            _ if kind == Kind::Hold => first.name == "if",
            Narrowing => true,
            Meanwhile => first.name != "now",
            In | Until => words.any(Word::is_content),
            Subject | Pronoun | Widening => false,
            _ if self.label().is_some() => first.is_spelled_in(bans::ENVIRONMENTS),
            _ => words.any(|word| word.name == "if"),
        }
    }

    /// Whether a later "it" may stand for something in it, and not for what its own "it" does.
    pub(super) fn has_topic(&self) -> bool {
        self.words.has_literal() || (self.words.has_content() && !self.words.has(Pronoun))
    }

    /// The names that it opens with.
    pub(super) fn leading_names(&self) -> Option<Vec<Word<'a>>> {
        let first = self.words.iter().find(|word| word.is_content())?;
        names(&self.words, false).filter(|_| first.is_literal() || first.is_library())
    }

    /// What a later "it" may stand for, the likeliest first. `with_verb` lets that be a deed.
    pub(super) fn topics(&self, with_verb: bool) -> Vec<Vec<Word<'a>>> {
        let ends_subject = |word: &Word| word.name == "is" || word.is_cue() || word.role == Gripe;
        let words = match self.words.iter().position(ends_subject) {
            Some(end) if self.words[..end].has_content() => &self.words[..end],
            _ => &self.words[..],
        };
        let mut topics = Vec::from_iter(openings(words, with_verb).map(<[Word]>::to_vec));
        // A program's name may only describe the noun after it.
        if let Some(names) = names(words, with_verb).or_else(|| names(&self.words, with_verb)) {
            let is_program = |it: &Word| it.role == Command && !it.name.contains([' ', '.']);
            topics.insert(if names.iter().any(is_program) { topics.len() } else { 0 }, names);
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
        && !(with_verb && verb.is_progressive())
    {
        (rest, is_noun) = (&rest[1..], true);
    }
    let is_over = |word: &Word| word.is_cue() || matches!(word.role, Until | Subject | Untouched);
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
            && rest
                .get(*end)
                .is_none_or(|it| !matches!(it.role, In | With | Narrowing | Or) || is_noun)
    };
    let longest =
        if is_about_person && !is_noun && !with_verb { 0 } else { verb.map_or(reach, |at| at + 1) };
    (1..=longest).rev().filter(is_whole).map(move |end| &rest[..end])
}

/// The one run of names among some words.
fn names<'a>(words: &[Word<'a>], with_verb: bool) -> Option<Vec<Word<'a>>> {
    let is_named = |word: &Word| word.is_literal() || word.is_library();
    let (before, after) = words.split_at(words.iter().position(is_named)?);
    let (names, rest) =
        after.split_at(after.iter().take_while(|it| is_named(it) || it.role == Or).count());
    let is_its_verb = |word: &&Word| {
        with_verb && word.role == Verb && (word.is_progressive() || before.names("if you must"))
    };
    let verb = before.iter().find(|word| word.is_content()).filter(is_its_verb);
    let is_example = before.has_content() && names.iter().any(|it| it.text.starts_with('"'));
    (!rest.has_literal() && !is_example).then(|| verb.into_iter().chain(names).cloned().collect())
}
