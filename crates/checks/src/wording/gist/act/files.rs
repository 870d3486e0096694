//! Acts that are done to files.

use throughline_language::list::bans;

use super::{UNKNOWN_WORDS, is_means, uses};
use crate::wording::gist::phrase::Role::*;
use crate::wording::gist::phrase::{Phrase, Word};
use crate::wording::terms::is_program_file;
use crate::{Check, Deny};

/// Whether the word at a place is the name of a folder, as the next word says.
fn is_folder(act: &[Word], at: usize) -> bool {
    let word = &act[at];
    act.get(at + 1).is_some_and(|next| next.name == "folder")
        && matches!(word.role, Thing | Verb)
        && word.text.chars().all(|c| c.is_ascii_graphic())
}

/// The tool whose configuration a word names.
fn configured_tool<'a>(word: &'a Word) -> Option<&'a str> {
    word.name.strip_suffix(" config")
}

/// Its paths, or else the files that its other words stand for.
pub(in crate::wording::gist) fn paths(act: &[Word]) -> Vec<String> {
    let mut paths = Vec::new();
    for (at, word) in act.iter().enumerate() {
        let says_files = act.get(at + 1).is_some_and(|it| it.role == Thing && !it.is_telling());
        let is_only_language = word.is_language() && word.name != "css" && !says_files;
        if is_folder(act, at) {
            paths.push(format!("{}/", word.text));
        } else if let Some(tool) = configured_tool(word) {
            return vec![
                format!("{tool}.config.*"),
                format!(".{tool}*"),
                format!("{tool}.{{conf,ini,json,toml,yml,yaml}}"),
            ];
        } else if word.role == Path || (!act.has(Path) && !is_only_language) {
            paths.extend(word.files());
        }
    }
    paths.dedup();
    paths
}

fn denied_by(verb: &str) -> Option<&'static [Deny]> {
    Some(match verb {
        "change" | "add" | "upgrade" | "format" | "regenerate" => &[Deny::Write],
        "create" | "keep" => &[Deny::Create],
        "delete" | "rename" | "flush" | "discard" => &[Deny::Delete],
        "read" | "open" => &[Deny::Read],
        "access" => &[Deny::Read, Deny::Write],
        "commit" | "stage" | "push" => &[Deny::Stage],
        _ => return None,
    })
}

/// Whether the word at a place is a verb of the act, and not one that describes a noun.
fn is_deed(act: &[Word], at: usize) -> bool {
    let (word, last) = (&act[at], act[..at].last());
    let is_in_object = |it: &Word| it.role == Thing && act[..at].has(Verb);
    let follows = last.is_some_and(|it| it.role == Verb || it.is_determiner() || is_in_object(it));
    let describes = follows && (word.is_past() || denied_by(&word.name).is_none());
    word.role == Verb && !describes && !is_folder(act, at)
}

/// Whether its words are about the files themselves, and not about something in them.
fn is_about_whole_files(act: &[Word]) -> bool {
    let first = act.iter().position(|word| word.names_files() || word.name == "folder");
    let is_unknown = |at: &usize| {
        let word = &act[*at];
        let is_other = word.is_literal()
            || (word.is_telling() && !(word.is_past() && act.has(Path)))
            || (word.role == Verb && !is_deed(act, *at) && !word.is_past());
        is_other
            && !word.names_files()
            && !is_folder(act, *at)
            && configured_tool(word).is_none()
            && !(act.has(Path) && bans::CONTENTS.has(&word.name))
    };
    // To read a part of a file is to read it.
    let is_part = |at: &usize| {
        let lies_in = act.get(at + 1).is_some_and(|next| matches!(next.role, In | To | Untouched));
        (act[*at].is_literal() && act.get(at + 1).is_none_or(|it| it.name != "file"))
            || (lies_in && Some(*at) < first && !act.does("read"))
    };
    let unknown = Vec::from_iter((0..act.len()).filter(is_unknown));
    let room = match act.at(Path) {
        Some(at) if is_means(act, at) || act.does("read") => UNKNOWN_WORDS,
        Some(_) => usize::from(act.has(Verb)),
        None => usize::from(unknown.iter().all(|at| act[*at].is_brand())),
    };
    unknown.len() <= room && !unknown.iter().any(is_part)
}

/// Whether it only names a file, as one that there may be.
fn is_any_such(act: &[Word]) -> bool {
    act.windows(2).any(|pair| pair[0].text == "a" && pair[1].role == Path)
        && act.iter().filter(|it| it.is_content()).count() == 1
}

/// The words for what an act puts into git, if that is all it does.
fn put_into_git<'a>(act: &[Word<'a>]) -> Option<Vec<Word<'a>>> {
    let at = act.windows(2).position(|pair| {
        matches!(pair[0].role, In | To | Verdict | Untouched) && pair[1].name == "git"
    })?;
    let is_put =
        |word: &&Word| ["add", "use", "keep", "change"].iter().any(|verb| word.is_verb(verb));
    (!act[at + 2..].has_content())
        .then(|| act[..at].iter().filter(|it| !is_put(it)).cloned().collect())
}

pub(super) fn of_paths(act: &[Word]) -> Option<Vec<Check>> {
    if let Some(files) = put_into_git(act) {
        return of_paths(&[&[Word::of(Verb, "stage")], &files[..]].concat());
    } else if act.all(Verb).eq(["use"]) && act.all(Path).all(is_program_file) {
        let scripts = act.all(Path).map(|script| Check::new(Deny::Command, script));
        return (uses(act, Path) && !act.has(Command)).then(|| scripts.collect());
    } else if let [files @ .., top] = act
        && top.name == "toplevel"
    {
        let at_top = |it: Check| Check { pattern: format!("./{}", it.pattern), ..it };
        let of_a_kind = of_paths(files)?.into_iter().filter(|it| it.pattern.starts_with("*."));
        return Some(of_a_kind.map(at_top).collect());
    } else if !is_about_whole_files(act) {
        return None;
    }
    let (mut paths, mut denies) = (paths(act), Vec::new());
    for at in (0..act.len()).filter(|at| is_deed(act, *at)) {
        denies.extend(denied_by(&act[at].name)?);
    }
    let has_kind = paths.iter().any(|path| path.starts_with("*."));
    if paths.is_empty()
        && act.names("file")
        && !denies.iter().any(|it| matches!(it, Deny::Write | Deny::Read))
    {
        paths.push("*".to_owned());
    } else if denies.is_empty()
        && ((has_kind && (act.names("file") || act.names("script"))) || is_any_such(act))
    {
        denies.push(Deny::Create);
    }
    denies.dedup();
    let folders = act.starting_at(In).iter().flat_map(Word::files).filter(|it| it.ends_with('/'));
    let within = if has_kind { folders.collect() } else { Vec::new() };
    paths.retain(|path| !within.contains(path));
    let checks =
        denies.into_iter().flat_map(|deny| paths.iter().map(move |it| Check::new(deny, it)));
    Some(checks.map(|check| Check { within: within.clone(), ..check }).collect())
}
