//! Turns the slots of a reading into checks.

use std::rc::Rc;

use throughline_language::grammar::Slot;

use super::terms::{as_typed, is_marker, is_path, is_subcommand, listed_after};
use crate::check::Subject;
use crate::paths::{TESTS, is_test};
use crate::shell::CONTAINER;
use crate::table::{PROGRAMS, SOURCES};
use crate::text::language_globs;
use crate::{Check, Deny};

/// Stands for the path that was named before, as in "never edit it".
pub(super) const IT: &str = "<it>";

type Slots = [(Slot, Rc<str>)];

pub(super) fn values(slots: &Slots, wanted: Slot) -> impl Iterator<Item = &str> {
    slots.iter().filter(move |(slot, _)| *slot == wanted).map(|(_, value)| &**value)
}

pub(super) fn has(slots: &Slots, wanted: Slot) -> bool {
    values(slots, wanted).next().is_some()
}

/// The checks of each clause, whatever is said around it.
pub(super) fn deeds(slots: &Slots) -> impl Iterator<Item = Check> {
    slots.split(|(slot, _)| *slot == Slot::Clause).flat_map(clause)
}

pub(super) fn checks(slots: &Slots) -> Vec<Check> {
    let mut checks = Vec::new();
    for mut check in deeds(slots) {
        if check.pattern == IT {
            let Some(path) = only_path(values(slots, Slot::Aside)) else { continue };
            check.pattern = path;
        }
        // "Never use npm. CI may keep using npm ci" takes back more than we can follow.
        let is_taken_up = |aside: &str| {
            let mut mentions = aside.match_indices(&format!(" {}", check.pattern)).count();
            mentions += aside.matches(&format!(" `{}", check.pattern)).count();
            check.deny == Deny::Command && mentions > 0
        };
        // What came before may be the subject that a ban on some text is about.
        let has_preface = slots.first().is_some_and(|(slot, _)| *slot == Slot::Aside);
        let lacks_place = has_preface && check.deny.reads_edits() && check.within.is_empty();
        if !lacks_place && !checks.contains(&check) && !values(slots, Slot::Aside).any(is_taken_up)
        {
            checks.push(check);
        }
    }
    checks
}

/// What a clause says of places, exceptions and alternatives holds for each of its deeds.
fn clause(slots: &Slots) -> Vec<Check> {
    let all = |slot| values(slots, slot).map(path_pattern).collect::<Vec<_>>();
    let mut required: Vec<_> = commands(slots, Slot::Passed).into_iter().map(Some).collect();
    if required.is_empty() {
        required.push(None);
    }
    let mut checks = Vec::new();
    for mut check in spelled_out(slots.split(|(slot, _)| *slot == Slot::Deed).flat_map(deed)) {
        let languages: Vec<String> =
            values(slots, Slot::Language).flat_map(language_globs).collect();
        let names_files = |place: &String| place.starts_with('<') || place.contains("*.");
        // Code for debugging is kept out of commits, and not out of their messages.
        let is_committed =
            check.deny == Deny::Message && serves(&Check::new(Deny::Code, &check.pattern), "debug");
        if is_committed {
            check.deny = Deny::Code;
        }
        if check.deny.is_about_files() {
            check.within = narrow(all(Slot::In), languages);
            check.except = all(Slot::Except);
            check.except.retain(|place| place != CONTAINER);
            // The tests and all the other code are no limit at all.
            if [&check.within, &check.except].iter().all(|it| it.iter().any(|it| it == TESTS)) {
                check.within.clear();
                check.except.retain(|place| place != TESTS);
            }
            check.at_commit =
                check.deny.reads_edits() && (is_committed || has(slots, Slot::Committed));
        } else if check.deny == Deny::Sql {
            check.except = values(slots, Slot::Except).map(Into::into).collect();
        } else if matches!(check.deny.subject(), Subject::Command | Subject::Branch) {
            check.within = all(Slot::In);
            check.except = commands(slots, Slot::Except);
            check.except.retain(|text| !text.starts_with("*."));
            // No command runs "in tests" or "in Python".
            let excepts_places = check.except.iter().any(|text| text == TESTS);
            let is_foreign = values(slots, Slot::Language).any(|it| !check.is_about_tool_of(it));
            if is_foreign || excepts_places || check.within.iter().any(names_files) {
                continue;
            }
        }
        if check.deny == Deny::Code
            && !check.within.is_empty()
            && check.within.iter().all(|place| is_prose(place))
        {
            check.deny = Deny::Text;
        }
        if check.deny == Deny::Text && check.within.is_empty() && is_marker(&check.pattern) {
            check.except.push("*.md".to_owned());
            check.except.dedup();
        }
        check.asks = has(slots, Slot::Ask);
        check.instead = commands(slots, Slot::Instead).into_iter().next();
        // In "use `pytest`, not `unittest`" the word names a tool, whose parts may still be in use.
        let offers_program =
            check.instead.as_deref().is_some_and(|name| !PROGRAMS.about(name).is_empty());
        if check.deny == Deny::Code && offers_program {
            continue;
        }
        let narrowed = values(slots, Slot::Purpose).fold(vec![check], |checks, purpose| {
            checks.into_iter().flat_map(|check| for_purpose(check, purpose)).collect()
        });
        for check in narrowed {
            let waiting = |unless_passed| Check { unless_passed, ..check.clone() };
            checks.extend(required.iter().cloned().map(waiting));
        }
    }
    checks
}

/// A list may name its program only once. A word that we do not know may as well be a program.
fn spelled_out(deeds: impl Iterator<Item = Check>) -> Vec<Check> {
    let mut all: Vec<Check> = Vec::new();
    for check in deeds {
        let previous = all.last().filter(|it| it.deny == Deny::Command && check.deny == it.deny);
        let whole = previous.and_then(|it| listed_after(&it.pattern, &check.pattern));
        if whole.is_none() || !(check.pattern.contains(' ') || is_subcommand(&check.pattern)) {
            all.push(check.clone());
        }
        all.extend(whole.map(|pattern| Check { pattern, ..check }));
    }
    all
}

/// The checks that ban only this purpose, which may be subcommands: "never use pip to install".
fn for_purpose(check: Check, purpose: &str) -> Vec<Check> {
    let is_spelled_out = check.deny == Deny::Command && spells_out(&check.pattern, purpose);
    if is_spelled_out || serves(&check, purpose) {
        return vec![check];
    }
    let others = PROGRAMS.about(&format!("<{purpose}>"));
    let narrower =
        |word: &str| Check { pattern: format!("{} {word}", check.pattern), ..check.clone() };
    let mut checks = vec![narrower(purpose)];
    checks.extend(others.values("subcommands").map(narrower));
    checks.retain(|check| serves(check, purpose));
    checks
}

/// Whether a command has every word of its purpose, as in "never merge PRs with `gh pr merge`".
fn spells_out(command: &str, purpose: &str) -> bool {
    let (command, purpose) = (command.to_lowercase(), purpose.to_lowercase());
    let parts = || command.split(|c: char| !c.is_alphanumeric());
    purpose.split_whitespace().all(|word| {
        let stem = word.strip_suffix("ing").or(word.strip_suffix('s')).unwrap_or(word);
        parts().any(|part| part == stem || (stem.len() > 3 && part.contains(stem)))
    })
}

/// Whether a purpose is all that the forbidden thing is good for, so that it narrows nothing.
/// "Never use `pkill` to stop processes" bans `pkill`, but "never use `cat` to edit files" spares `cat`.
fn serves(check: &Check, purpose: &str) -> bool {
    let pattern = &*check.pattern;
    let mut heads = pattern.match_indices(' ').map(|(end, _)| &pattern[..end]).chain([pattern]);
    match check.deny {
        Deny::Command => heads.any(|head| PROGRAMS.about(head).lists("serves", purpose)),
        Deny::ForcePush => purpose == "rewrite",
        Deny::Text if is_marker(pattern) => purpose == "bypass",
        Deny::Code => SOURCES.about(pattern.trim_end_matches(['(', ')'])).lists("serves", purpose),
        _ => false,
    }
}

/// Whether a place is files of a type that has no code to tell from comments.
fn is_prose(place: &str) -> bool {
    place
        .rsplit_once('.')
        .is_some_and(|(_, ending)| SOURCES.about("words").lists("extension", ending))
}

/// "Python files in `src/`" are those that are both.
fn narrow(places: Vec<String>, kinds: Vec<String>) -> Vec<String> {
    let (mut files, folders): (Vec<_>, Vec<_>) =
        places.into_iter().partition(|place| place.starts_with("*."));
    files.extend(kinds);
    if files.is_empty() || folders.iter().any(|folder| folder.starts_with('<')) {
        return folders;
    } else if folders.is_empty() {
        return files;
    }
    let inside = |folder: &String| {
        let folder = folder.trim_end_matches(['/', '*']).to_owned();
        files.iter().map(move |file| format!("{folder}/**/{file}"))
    };
    folders.iter().flat_map(inside).collect()
}

fn deed(slots: &Slots) -> Vec<Check> {
    let denies: Vec<Deny> =
        values(slots, Slot::Deny).filter_map(|name| name.parse().ok()).collect();
    let each = |subject, patterns: Vec<String>| {
        let fitting = denies.iter().filter(move |deny| deny.subject() == subject);
        fitting.flat_map(move |deny| {
            patterns.clone().into_iter().map(|pattern| Check::new(*deny, pattern))
        })
    };
    let all = |slot| values(slots, slot).map(str::to_owned).collect::<Vec<_>>();
    let mut branches = all(Slot::Branch);
    if branches.is_empty() && denies == [Deny::ForcePush] {
        branches.push("*".to_owned());
    }
    let mut hosts = commands(slots, Slot::On);
    if hosts.is_empty() {
        hosts.push(String::new());
    }
    let flagged = values(slots, Slot::Flag)
        .flat_map(|flag| hosts.iter().map(move |host| format!("{host} {flag}").trim().to_owned()));
    let operations = values(slots, Slot::Verb).map(|verb| {
        format!(
            "<{}>",
            Vec::from_iter([verb].into_iter().chain(values(slots, Slot::Noun))).join(" ")
        )
    });
    let run = commands(slots, Slot::Command).into_iter().chain(flagged).chain(operations);
    let mut checks: Vec<Check> = run.map(|command| Check::new(Deny::Command, command)).collect();
    checks.extend(values(slots, Slot::Act).flat_map(super::gist::checks_of));
    checks.extend(each(Subject::Branch, branches));
    checks.extend(each(Subject::Path, values(slots, Slot::Path).map(path_pattern).collect()));
    checks.extend(each(Subject::Text, all(Slot::Text)));
    checks.extend(each(Subject::Text, all(Slot::Code)).map(|check| match check.deny {
        Deny::Text if !is_marker(&check.pattern) => Check { deny: Deny::Code, ..check },
        _ => check,
    }));
    checks.extend(values(slots, Slot::Library).map(|name| Check::new(Deny::Import, name)));
    checks
}

/// The values of a slot, each with the arguments that follow it.
fn commands(slots: &Slots, wanted: Slot) -> Vec<String> {
    let runs = slots.chunk_by(|_, (next, _)| *next == Slot::Argument);
    let runs = runs.filter(|run| run[0].0 == wanted);
    runs.map(|run| Vec::from_iter(run.iter().map(|(_, word)| as_typed(word))).join(" ")).collect()
}

pub(super) fn paths_in(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_ascii_graphic() || "`\"',;:()@".contains(c));
    let paths = words.map(|word| word.trim_end_matches(['.', '!', '?'])).filter(|it| is_path(it));
    paths.map(path_pattern)
}

/// The path that some texts name, if they name just one.
pub(super) fn only_path<'a>(texts: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut paths = texts.flat_map(paths_in);
    let first = paths.next()?;
    paths.all(|other| other == first).then_some(first)
}

pub(super) fn path_pattern(path: &str) -> String {
    let (words, name) = (SOURCES.about("words"), path.trim_end_matches('/'));
    let extension = path
        .strip_prefix('.')
        .filter(|_| !path.contains('/') && !words.lists("path", path))
        .filter(|extension| {
            words.lists("extension", extension)
                || words.lists("lone-extension", extension)
                || SOURCES.about(path).has("comment")
                || extension
                    .rfind('.')
                    .is_some_and(|at| SOURCES.about(&extension[at..]).has("comment"))
        });
    let is_folder_name =
        !path.contains(['.', '/', '*', '<']) && !path.starts_with(char::is_uppercase);
    match extension {
        Some(extension) => format!("*.{extension}"),
        None if words.lists("anywhere", name) => name.to_owned(),
        None if path.starts_with('_') && !path.contains('/') && is_test(path) => format!("*{path}"),
        None if is_folder_name => format!("{path}/"),
        None => path.to_owned(),
    }
}
