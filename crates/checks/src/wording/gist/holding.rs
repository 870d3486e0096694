//! What only a hold does: it keeps the agent from all files, or from all but some.

use super::act::{self, paths};
use super::phrase::Role::*;
use super::phrase::{Phrase, Word};
use crate::wording::hold::NAMED;
use crate::{Check, Deny};

const PROSE: [&str; 4] = ["*.md", "*.mdx", "*.rst", "*.txt"];

fn all_files_but(except: Vec<String>) -> Check {
    Check { except, ..Check::new(Deny::Write, "*") }
}

fn within_only(words: &[Word]) -> Option<Check> {
    Some(all_files_but(paths(words))).filter(|check| !check.except.is_empty())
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
        if act.names("outside") {
            return Vec::from_iter(within_only(act));
        } else if is_of_any_file && act.names("other") {
            return vec![all_files_but(vec![NAMED.to_owned()])];
        } else if is_of_any_file && !is_limited && act.names("code") {
            return vec![all_files_but(PROSE.map(Into::into).to_vec())];
        } else if is_of_any_file && !is_limited && act.does("change") {
            return vec![all_files_but(Vec::new())];
        }
    }
    // "No tests" and "no build" may be reports.
    let names_deed =
        act.iter().any(Word::is_progressive) || act.does("create") || act.does("change");
    if clause.has(No) && !is_timed && !names_deed {
        return Vec::new();
    }
    // To read a file later keeps nobody from it.
    act::checks(act).into_iter().filter(|check| check.deny != Deny::Read || is_order).collect()
}

/// The check of a clause that keeps changes to the files that it names.
pub(super) fn boundary(clause: &[Word]) -> Option<Check> {
    let is_kept = clause.does("keep") && (clause.has(In) || clause.has(To));
    let is_about_work = clause.does("change")
        || clause.names("work")
        || clause.names("diff")
        || clause.has(Meanwhile);
    let is_limited = clause.does("confine") || (is_about_work && (clause.has(Only) || is_kept));
    let is_beside_the_point = |word: &Word| match word.role {
        Verb => !["change", "keep", "confine", "use"].contains(&&*word.name),
        Subject => !clause.names("want"),
        role => word.is_negation() || matches!(role, Closing | Doubt | Narrowing),
    };
    let things = clause.iter().filter(|word| word.is_telling()).count();
    (is_limited && things <= 1 && !clause.iter().any(is_beside_the_point))
        .then(|| within_only(clause))?
}
