//! Splits words into clauses, and tells what a clause is to those around it.

use throughline_language::list::bans;

use super::Kind;
use super::phrase::Role::*;
use super::phrase::{Phrase, Word};

/// An item of a list has at most this many words.
pub(super) const ITEM_WORDS: usize = 3;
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
            // What a deed is done for is no condition.
            Break if word.text.starts_with("to ") && !rest.has(Narrowing) => {
                clauses.push(clause.end(None));
                clause.words.push(word.in_role(Widening));
            }
            Mark(_) | Break => clauses.push(clause.end(None)),
            Or if opens_ban()
                || (word.name == "and"
                    && rest
                        .iter()
                        .find(|it| it.role != Light)
                        .is_some_and(|it| it.is_verb("keep") || it.role == Verdict)) =>
            {
                clauses.push(clause.end(None));
            }
            Or if word.name == "and"
                && clause.words.last().is_some_and(|it| it.role == Untouched)
                && rest.first().is_some_and(Word::is_order) =>
            {
                clauses.push(clause.end(None));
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
    fn label(&self) -> Option<&Word<'a>> {
        let mut words = self.words.iter().filter(|word| word.role != Light);
        words.next().filter(|_| words.next().is_none())
    }

    /// The language whose files it names, if it says no more.
    pub(super) fn language(&self) -> Option<&Word<'a>> {
        let is_about_files = |word: &Word| {
            matches!(word.role, Light | In) || ["file", "code", "template"].contains(&&*word.name)
        };
        let mut words = self.words.iter().filter(|word| !is_about_files(word));
        words.next().filter(|word| word.is_language() && words.next().is_none())
    }

    /// Whether a ban in the same sentence holds only at some times or in some places.
    pub(super) fn sets_condition(&self, kind: Kind) -> bool {
        let is_subject = |word: &Word| word.name.ends_with("thing") || word.name == "its";
        let mut words = self.words.iter().skip_while(|it| it.role == Light && !is_subject(it));
        let Some(first) = words.next() else { return false };
        match first.role {
            _ if kind == Kind::Hold => first.name == "if",
            Narrowing => {
                self.words.last().is_none_or(|it| it.name != "instead") || first.name == "if"
            }
            Meanwhile => first.name != "now",
            In if self.words.get(1).is_some_and(|it| it.text == "any") => false,
            In if self.language().is_some() => false,
            In | Until => words.any(Word::is_content),
            Subject | Pronoun | Widening => false,
            _ if self.label().is_some() => first.is_spelled_in(bans::ENVIRONMENTS),
            _ => words.any(|word| word.name == "if"),
        }
    }

    /// Whether it says what to use.
    pub(super) fn is_offer(&self) -> bool {
        let first = self.words.iter().find(|word| word.is_content());
        let is_told = first.is_some_and(|it| it.is_spelled_in(bans::OFFERING));
        let is_chosen = self
            .words
            .iter()
            .any(|it| it.role == Only || it.name == "instead" || it.name == "always");
        !self.has_cue() && (is_told || is_chosen || self.words.has(Allowed))
    }
}
