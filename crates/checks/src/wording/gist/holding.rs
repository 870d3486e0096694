//! What only a hold does: it keeps the agent from all files, or from all but some.

use throughline_language::list::bans;

use super::act::{self, paths};
use super::clauses::Clause;
use super::phrase::Role::*;
use super::phrase::{Phrase, Word};
use crate::wording::hold::NAMED;
use crate::{Check, Deny};

const PROSE: [&str; 4] = ["*.md", "*.mdx", "*.rst", "*.txt"];

fn all_files_but(except: Vec<String>) -> Check {
    Check { except, ..Check::new(Deny::Write, "*") }
}

/// The checks of an act that a clause of a prompt forbids.
pub(super) fn checks(act: &[Word], clause: &[Word]) -> Vec<Check> {
    let is_order = clause.has(Ban) || clause.has(Closing) || clause.names("without");
    let is_timed = clause.has(Meanwhile) || clause.has(Until);
    let is_editing = act.has(Verb) && act.all(Verb).all(|verb| matches!(verb, "change" | "add"));
    let is_of_any_file = !act.has_literal() && !act.iter().any(Word::is_telling);
    // "Nothing is deployed yet" tells how things stand.
    let is_done = |word: &Word| word.name == "is" || word.is_past();
    if clause.has(No) && !clause.names("until") && clause.iter().any(is_done) && !clause.names("be")
    {
        return Vec::new();
    } else if is_of_any_file
        && !act.has(Verb)
        && act.names("file")
        && clause.does("keep")
        && !act.has(Narrowing)
    {
        return vec![all_files_but(Vec::new())];
    } else if is_editing && (is_order || is_timed) && !clause.has(Untouched) {
        let is_limited = act.has(Pronoun) || act.has(Narrowing) || act.has(Only);
        if is_of_any_file && !is_limited && act.names("code") {
            return vec![all_files_but(PROSE.map(Into::into).to_vec())];
        } else if is_of_any_file && !is_limited && act.does("change") {
            return vec![all_files_but(Vec::new())];
        }
    }
    // "No tests" and "no build" may be reports.
    let names_deed = act.iter().any(|it| {
        it.is_progressive() || (it.has_s() && bans::DEEDS.has(&it.name) && !act.has(Thing))
    }) || act.does("create")
        || act.does("change");
    if clause.has(No) && !is_timed && !names_deed {
        return Vec::new();
    }
    if act.does("delete")
        && !act.has(Pronoun)
        && act.iter().all(|it| !it.is_content() || it.is_verb("delete"))
    {
        return vec![Check::new(Deny::Delete, "*"), Check::new(Deny::Command, "<delete>")];
    }
    // To keep out of git is not to do without looking at it.
    if act.all(Command).eq(["git"]) && act.iter().filter(|it| it.is_content()).count() == 1 {
        return act::checks_of("change git");
    }
    // To lay off some files is not to change them.
    if clause.has(Ban) && !act.has(Verb) && act.names("file") {
        return act::checks(&[&[Word::of(Verb, "change")], act].concat());
    }
    // To read a file later keeps nobody from it.
    act::checks(act).into_iter().filter(|check| check.deny != Deny::Read || is_order).collect()
}

/// The check of a sentence that keeps changes to certain files.
pub(super) fn boundary(clauses: &[Clause]) -> Option<Check> {
    if clauses.iter().any(|it| it.sets_condition(super::Kind::Hold)) {
        return None;
    }
    let open = (0..clauses.len()).find_map(|at| {
        let words = &clauses[at].words;
        // "Apart from this file" may stand before its clause.
        let lead = clauses[..at].last().filter(|it| it.words.first().is_some_and(is_excepting));
        let whole = [&words[..], lead.map_or(&[][..], |it| &it.words)].concat();
        kept_to(words).or_else(|| shut_but(&whole))
    })?;
    Some(all_files_but(open))
}

fn is_excepting(word: &Word) -> bool {
    word.name == "outside" || word.name == "except"
}

/// The files to which a clause confines the work.
fn kept_to(clause: &[Word]) -> Option<Vec<String>> {
    let is_timed = clause.has(Meanwhile) || clause.has(Until);
    let clause = &clause[..clause.at(Until).unwrap_or(clause.len())];
    let is_kept = clause.does("keep") && (clause.has(In) || clause.has(To));
    let is_about_work = clause.does("change")
        || clause.names("work")
        || clause.names("diff")
        || clause.names("please")
        || is_timed;
    let is_limited = clause.does("confine") || (is_about_work && (clause.has(Only) || is_kept));
    let is_beside_the_point = |word: &Word| match word.role {
        Verb => {
            !["change", "add", "keep", "confine", "use"].contains(&&*word.name)
                || word.is_spelled_in(bans::LAUNCHING)
        }
        Subject => !clause.names("want"),
        role => word.is_cue() || matches!(role, Doubt | Narrowing | Untouched),
    };
    let things = clause.iter().filter(|it| it.is_telling() && it.name != "work").count();
    if !is_limited || things > 1 || clause.iter().any(is_beside_the_point) {
        return None;
    }
    let is_named_before =
        clause.has(Only) && clause.has(Pronoun) && clause.names("file") && things == 0;
    Some(paths(clause))
        .filter(|it| !it.is_empty())
        .or_else(|| is_named_before.then(|| vec![NAMED.to_owned()]))
}

/// The files that a clause leaves open, if it shuts the agent out of all the others.
fn shut_but(clause: &[Word]) -> Option<Vec<String>> {
    let clause = &clause[..clause.at(Until).unwrap_or(clause.len())];
    let at = clause
        .iter()
        .position(|it| is_excepting(it) || it.name == "other" || it.name == "nothing else")?;
    let is_shut = clause.iter().any(|it| matches!(it.role, Ban | No | Verdict | Closing))
        || (clause.does("keep") && clause.has(Untouched))
        || clause[at].role == Only;
    // Some languages name the exception before the word for it.
    let start = if clause[at].text.is_ascii() { at } else { 0 };
    let named = paths(&clause[start..]);
    let is_beside_the_point = |(place, word): (usize, &Word)| match word.role {
        Verb => {
            !["change", "keep", "add"].contains(&&*word.name)
                || word.is_past() && !clause.names("be")
        }
        Thing => {
            word.is_telling() && (place < start || !(word.names_files() || clause.names("folder")))
        }
        Path => place < start && clause[at].role != Only,
        Light => place == at + 1 && word.has_s() && word.name != "is" && word.name != "things",
        Subject => true,
        _ => word.is_literal(),
    };
    if !is_shut || clause.iter().enumerate().any(is_beside_the_point) {
        return None;
    }
    match (is_excepting(&clause[at]), named.is_empty()) {
        (true, false) => Some(named),
        (_, true) => Some(vec![NAMED.to_owned()]),
        (false, false) => None,
    }
}
