//! Rules that forbid a thing only by finding fault with it, or by turning it down later.

use super::clauses::Clause;
use super::phrase::Role::*;
use super::phrase::{Phrase, Word};
use super::{Kind, act};

/// A clause with more words than this forbids something of its own.
const WORDS_IN_REFUSAL: usize = 2;

/// Makes a verdict of each gripe about names alone, unless the rule goes on to say how to use them.
pub(super) fn heed_gripes(clauses: &mut [Clause]) {
    let is_name = |word: &Word| word.is_library() || (word.is_literal() && word.role != Path);
    for at in 0..clauses.len() {
        let is_taken_up = clauses[at + 1..].iter().any(|it| it.words.has(Pronoun) && it.is_offer());
        let words = &mut clauses[at].words;
        let Some(gripe) = words.at(Gripe) else { continue };
        let subject = &words[..gripe];
        let is_about_names = subject.has_content() || (at == 0 && gripe == 0);
        if is_taken_up
            || !is_about_names
            || !subject.iter().all(|it| is_name(it) || matches!(it.role, Light | Or))
        {
            continue;
        }
        // After its names, the rest only gives the reason.
        if subject.has_content() {
            words.truncate(gripe + 1);
        }
        words[gripe].role = Verdict;
    }
}

/// Where the names stand that a rule turns down, and those names.
pub(super) fn turned_down<'a>(clauses: &[Clause<'a>]) -> Option<(usize, Vec<Word<'a>>)> {
    let has_names = |clause: &Clause| clause.words.iter().any(is_exact) && !clause.is_offer();
    let at = clauses.iter().position(has_names)?;
    let (own, later) = (&clauses[at].words, &clauses[at + 1..]);
    let (before, rest) = own.split_at(own.iter().position(is_exact)?);
    let count = rest.iter().take_while(|it| is_exact(it) || it.role == Or).count();
    let (names, after) = rest.split_at(count);

    let is_subject = before.iter().all(|it| it.role == Light);
    let is_told_of = (is_subject || before.has(Subject)) && !before.iter().any(Word::is_cue);
    let is_required =
        after.iter().any(|it| it.name == "must" || it.name == "should" || it.name == "need");
    let is_refused = after.has(Verdict)
        && !after.starting_at(Verdict)[1..].has_content()
        && !after.has(Narrowing);
    let is_replaced =
        |clause: &Clause| is_subject && after.has_content() && offers_another(clause, names);
    let is_plain = clauses.iter().all(|it| it.stop != Some('?') && !it.sets_condition(Kind::Rule));
    (is_plain
        && is_told_of
        && !is_required
        && (is_refused || later.iter().any(|it| refuses(it) || is_replaced(it))))
    .then(|| (at, names.to_vec()))
}

/// Whether it is a name that means one thing, whatever is said around it.
fn is_exact(word: &Word) -> bool {
    match word.role {
        Code => !act::is_everyday(&word.name) && !word.text.starts_with('"'),
        Command | Flag | Sql | Address => true,
        _ => word.is_library(),
    }
}

/// Whether it forbids, and says of nothing but what came before.
fn refuses(clause: &Clause) -> bool {
    let words = &clause.words;
    let has_own_act = |word: &Word| match word.role {
        Verb => !["use", "add", "keep"].contains(&&*word.name),
        Narrowing | Until | Meanwhile | In | With | Only | Allowed | Instead => true,
        _ => word.is_literal() || word.names_files(),
    };
    let room = if words.has(Verdict) { WORDS_IN_REFUSAL } else { 0 };
    let has_other_subject = words
        .at(Modal)
        .is_some_and(|at| at > 0 && !words[..at].has(Pronoun) && !words[..at].names("you"));
    words.iter().any(|it| (it.is_cue() && it.role != Not) || it.role == Gripe)
        && !has_other_subject
        && !words.iter().any(has_own_act)
        && words.all(Thing).count() <= room
        && !words.names("anything")
}

/// Whether it says, with no condition, to use something else.
fn offers_another(clause: &Clause, names: &[Word]) -> bool {
    let words = &clause.words;
    let is_limit =
        |word: &Word| matches!(word.role, Narrowing | Until | In | To | Pronoun | Allowed | Flag);
    let program = |word: &Word| word.name.split(' ').next().map(str::to_owned);
    let is_same =
        |word: &Word| word.is_content() && names.iter().any(|it| program(it) == program(word));
    clause.is_offer()
        && (words.names("instead") || words.has(Only))
        && words
            .iter()
            .filter(|it| it.is_content() && !it.is_verb("use") && it.name != "instead")
            .count()
            == 1
        && !words.iter().any(|it| is_limit(it) || is_same(it))
}
