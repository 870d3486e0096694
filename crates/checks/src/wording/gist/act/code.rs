//! Acts that put some text in a file, a query or a command line.

use throughline_language::list::bans;

use super::{commands, has_unknown_place, paths, unknown_names, uses};
use crate::paths::TESTS;
use crate::table::{PROGRAMS, SOURCES};
use crate::wording::gist::phrase::Role::*;
use crate::wording::gist::phrase::{Phrase, Word};
use crate::wording::terms::{has_hump, is_marker};
use crate::{Check, Deny};

/// The statements, code and addresses that it names.
pub(super) fn of_names(act: &[Word]) -> Option<Vec<Check>> {
    let each = |role, deny| Vec::from_iter(act.all(role).map(|name| Check::new(deny, name)));
    let mut checks = Vec::new();
    if uses(act, Sql) && !act.iter().any(|it| it.is_spelled_in(bans::BARE)) {
        let runs = act.split(|word| word.role != Sql).filter(|run| !run.is_empty());
        let statements = runs.map(|run| run.spelled().to_lowercase());
        let within = Vec::from_iter(act.starting_at(In).iter().flat_map(Word::files));
        if !within.is_empty() {
            let written = |it| Check { within: within.clone(), ..Check::new(Deny::Text, it) };
            checks.extend(statements.map(written));
        } else if !has_unknown_place(act) && !act.has(Path) {
            checks.extend(statements.map(|it| Check::new(Deny::Sql, it)));
        }
    }
    // An everyday word in backticks is banned only in the sense that the words around it give.
    let has_other_words = act.iter().any(|word| word.is_telling() && !word.names_files());
    if uses(act, Code) && !act.names("from") && !(has_other_words && act.all(Code).any(is_everyday))
    {
        if act.iter().any(|word| PROGRAMS.about(&word.name).has("queries")) {
            checks.extend(act.all(Code).map(|it| Check::new(Deny::Sql, it.trim_end_matches("()"))));
        } else if !act.has(Path) || act.has(In) {
            // What follows "to" is only a value.
            let named =
                act[..act.at(To).filter(|at| act[..*at].has(Code)).unwrap_or(act.len())].all(Code);
            checks.extend(placed(named.map(of_code).collect(), act)?);
            checks.extend(act.all(Code).filter(|_| !act.has(In)).filter_map(as_argument));
            // One list may hold commands too.
            if act.has(Or) {
                checks.extend(commands::of_names(act).unwrap_or_default());
            }
        }
    }
    if act.has(Address) && !act.does("delete") && !act.does("change") && paths(act).is_empty() {
        let programs = Vec::from_iter(act.all(Command).map(|program| format!("{program} ")));
        for program in programs.iter().map(String::as_str).chain(programs.is_empty().then_some(""))
        {
            let using = |address| Check::new(Deny::Command, format!("<use {program}{address}>"));
            checks.extend(act.all(Address).map(using));
        }
        if !act.does("connect") && !act.does("use") && programs.is_empty() {
            checks.extend(placed(each(Address, Deny::Text), act)?);
        }
    }
    Some(checks)
}

/// Modules whose names look like paths, such as `next/router`.
pub(super) fn of_modules(act: &[Word]) -> Option<Vec<Check>> {
    let is_imported =
        act.all(Verb).eq(["import"]) || (act.all(Verb).eq(["use"]) && !act.has(Thing));
    if !is_imported {
        return None;
    }
    let is_part = |part: &str| {
        !part.is_empty() && part.bytes().all(|it| it.is_ascii_lowercase() || it == b'-')
    };
    let is_module = |word: &&Word| {
        word.role != Command
            && word.name.contains('/')
            && word.name.trim_start_matches('@').split('/').all(is_part)
    };
    let end = act.iter().position(|it| it.role == In && it.name != "from").unwrap_or(act.len());
    let modules = act[..end].iter().filter(is_module);
    let checks = modules.map(|word| Check::new(Deny::Import, &word.name)).collect();
    placed(checks, &act[end..])
}

/// A path or an address that is only text, not to be written in some files.
pub(super) fn of_written_places(act: &[Word]) -> Option<Vec<Check>> {
    let is_exact = |word: &&Word| word.is_literal() || word.role == Verb || word.names_files();
    let [verb, written, place] = Vec::from_iter(act.iter().filter(is_exact))[..] else {
        return None;
    };
    let is_text = written.role == Address || (written.role == Path && act.names("path"));
    (verb.is_verb("add") && is_text && act.starting_at(In).names(&place.name))
        .then(|| vec![Check { within: place.files(), ..Check::new(Deny::Text, &written.name) }])
}

/// A name that breaks off is the start of some text, which may well stand in a string.
fn of_code(name: &str) -> Check {
    let start = name.trim_end_matches("...").trim_end_matches('…');
    let start = start.strip_suffix("}}").filter(|it| it.ends_with("{{")).unwrap_or(start);
    Check::new(
        if start.ends_with('_') && !start.contains('.') { Deny::Text } else { Deny::Code },
        start,
    )
}

/// Without more context, `key=value` may as well be an argument.
fn as_argument(name: &str) -> Option<Check> {
    let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || "_:=".contains(c));
    (is_bare && name.trim_matches('=').contains('='))
        .then(|| Check::new(Deny::Command, format!("<use {name}>")))
}

pub(in crate::wording::gist) fn is_everyday(code: &str) -> bool {
    code.chars().all(|c| c.is_alphabetic() || c == ' ')
        && !code.chars().skip(1).any(char::is_uppercase)
        && !SOURCES.about("words").lists("code", code)
        && !SOURCES.about("words").lists("phrase", &code.replace(' ', "_"))
}

/// Libraries, keywords and identifiers that stand without backticks.
pub(super) fn of_unknown_names(act: &[Word]) -> Option<Vec<Check>> {
    let names = unknown_names(act)?;
    let is_list = names.len() == 1 || act.has(Or);
    let speaks_of_code = act.iter().any(|it| it.is_language() || it.is_spelled_in(bans::KEYWORD));
    let is_keyword = speaks_of_code && SOURCES.about("words").lists("keyword", &names[0].name);
    let is_identifier = |word: &Word| {
        let is_inflected =
            word.has_s() || word.is_past() || word.is_progressive() || word.text.ends_with("ed");
        (has_hump(word.text) || (word.text.contains('-') && !is_inflected))
            && !word.names_files()
            && !word.text.ends_with("Case")
    };
    let are_imported = act[..act.at(In).unwrap_or(act.len())].does("import") && !names.has(Verb);
    let checks = match &names[..] {
        _ if act.does("add") && names.iter().all(|word| word.text.starts_with('"')) => {
            let words = names.iter().map(|it| Check::new(Deny::Text, it.text.trim_matches('"')));
            return (!act.has(In)).then(|| words.collect());
        }
        _ if is_list && (names.iter().all(Word::is_library) || are_imported) => {
            names.iter().map(|word| Check::new(Deny::Import, word.text.to_lowercase())).collect()
        }
        [keyword] if is_keyword => vec![Check::new(Deny::Code, &keyword.name)],
        [_, _] if is_keyword => vec![Check::new(Deny::Code, names.spelled())],
        _ if is_list && names.iter().all(is_identifier) => {
            names.iter().map(|word| Check::new(Deny::Code, word.text)).collect()
        }
        _ => return None,
    };
    placed(checks, act)
}

/// Checks on text, limited to the files that the act names. A kind of file that we do not know is
/// looked for in the names of files.
pub(super) fn placed(mut checks: Vec<Check>, act: &[Word]) -> Option<Vec<Check>> {
    if act.names("message")
        || act.starting_at(In).iter().any(|it| it.is_verb("commit") && !it.is_past())
    {
        return Some(checks.into_iter().map(|it| Check::new(Deny::Message, it.pattern)).collect());
    }
    let is_place = |word: &&Word| {
        !word.is_library() && checks.iter().all(|it| !it.pattern.eq_ignore_ascii_case(word.text))
    };
    let known = act
        .iter()
        .filter(is_place)
        .rfind(|word| word.names_files() && (word.name != "sql" || act.has(In)));
    let phrase = act.iter().skip_while(|word| !matches!(word.role, In | Untouched));
    let places = Vec::from_iter(
        phrase
            .filter(is_place)
            .filter(|it| it.is_telling() || it.role == Path || it.name == "folder"),
    );
    let is_call = |check: &Check| check.pattern.ends_with("()") && has_hump(&check.pattern);
    let (mut within, mut except) = (Vec::new(), Vec::new());
    match (known, &places[..]) {
        _ if act.starting_at(In).has(Or) => {
            if places.iter().all(|word| word.names_files()) {
                within.extend(places.iter().flat_map(|word| word.files()));
            }
        }
        (_, [name, kind]) if ["folder", "dependency"].contains(&&*kind.name) && !kind.has_s() => {
            within.push(format!("{}/", name.text));
        }
        (Some(known), _) => within = known.files(),
        (None, places) if places.iter().all(|it| bans::WHOLE_PROJECT.has(&it.name)) => {}
        // What a method is called on is no place.
        (None, _) if act.iter().any(|it| it.text == "on") && checks.iter().all(is_call) => {}
        (None, [place]) if place.name == "production" => except.push(TESTS.to_owned()),
        (None, [.., place])
            if place.name.is_ascii()
                && places.len() <= 2
                && (place.has_s()
                    || act
                        .starting_at(In)
                        .get(1)
                        .is_some_and(|it| ["a", "any"].contains(&it.text))) =>
        {
            let (first, rest) = place.name.split_at_checked(1)?;
            within.push(format!("*[{first}{}]{rest}*", first.to_uppercase()));
        }
        _ => return None,
    }
    for check in &mut checks {
        (check.within, check.except) = (within.clone(), except.clone());
        check.at_commit = act.does("commit");
        if check.deny == Deny::Code && is_marker(&check.pattern) {
            check.deny = Deny::Text;
        }
        if check.deny == Deny::Text && within.is_empty() && check.pattern.is_ascii() {
            check.except.push("*.md".to_owned());
        }
    }
    Some(checks)
}
