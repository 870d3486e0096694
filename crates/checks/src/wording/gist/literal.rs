//! What a word is if no list has it: a command, a path, code or the like.

use throughline_language::grammar::Term;
use throughline_language::list::bans;

use super::phrase::Role::*;
use super::phrase::Word;
use crate::shell::singular;
use crate::table::{PROGRAMS, SOURCES};
use crate::text::is_word_part;
use crate::wording::terms::{self, has_hump, is_subcommand};

/// The name, unknown word or mark that a text begins with.
pub(super) fn literal(text: &str) -> Word<'_> {
    let word = |role, (length, name): (usize, String)| Word { role, text: &text[..length], name };
    let (first, known) = (text.chars().next().unwrap_or_default(), SOURCES.about("words"));
    let chunk = text.split(' ').next().unwrap_or_default();
    let opens = |phrase: &String| {
        text.split_at_checked(phrase.len()).is_some_and(|(head, rest)| {
            head.eq_ignore_ascii_case(phrase) && !rest.starts_with(is_word_part)
        })
    };
    let spelled = |fact, initial: char| {
        let entries = known.values(fact).filter(move |it| it.starts_with(initial));
        entries.map(|it| it.replace('_', " "))
    };
    if let Some(phrase) = spelled("phrase", first.to_ascii_lowercase()).find(opens) {
        return word(Code, (phrase.len(), text[..phrase.len()].to_owned()));
    } else if let Some(statement) = spelled("statement", first).find(|it| text.starts_with(it)) {
        return word(Sql, (statement.len(), statement.to_lowercase().replace(' ', "_")));
    } else if known.lists("operator", chunk) {
        return word(Code, (chunk.len(), chunk.to_owned()));
    } else if let Some(tag) = html_tag(chunk.strip_prefix('`').unwrap_or(chunk)) {
        let end = chunk.rfind(['>', '`']).unwrap_or_default();
        return word(Code, (end + 1, tag.to_owned()));
    } else if let Some(name) = bans::WITH.name(chunk).filter(|_| chunk.contains(['.', '/'])) {
        return word(With, (chunk.len(), name.to_owned()));
    }
    let is_name =
        |name: &str| name.contains(char::is_alphanumeric) || (first == '`' && name.is_ascii());
    let Some((length, name)) =
        terms::mention(text).filter(|it| !"()".contains(first) && is_name(it.1))
    else {
        return word(
            Mark(first),
            (text.len() - text.trim_start_matches(first).len(), String::new()),
        );
    };
    let (as_written, lower) = ((length, name.to_owned()), name.to_lowercase());
    let read = |term| terms::read(term, " ", text).pop();
    if known.lists("query", name) {
        word(Sql, as_written)
    } else if name.ends_with(|c: char| c.is_ascii_digit()) && known.lists("code", &lower) {
        word(Code, (length, lower))
    } else if is_marked_code(name, first) {
        word(Code, as_written)
    } else if known.lists("sql", &lower) && !name.contains(char::is_lowercase) {
        word(Sql, (length, lower))
    } else if is_address(name) {
        word(Address, as_written)
    } else if let Some(command) = command(text) {
        word(Command, command)
    } else if PROGRAMS.about("git").lists("named-alone", name) {
        word(Command, (length, format!("git {name}")))
    } else if PROGRAMS.about("<any>").lists("settings", name) {
        word(Thing, as_written)
    } else if let Some(flag) = read(Term::Flag) {
        word(Flag, flag)
    } else if let Some(path) = read(Term::Path).filter(|_| !known.lists("code", name)) {
        word(Path, path)
    } else if let Some(code) = read(Term::Code).or(has_signs_of_code(name).then_some(as_written)) {
        word(Code, code)
    } else {
        word(Thing, (length, singular(&lower).to_owned()))
    }
}

/// The longest command that a text begins with, short of what is not one of its arguments.
fn command(text: &str) -> Option<(usize, String)> {
    let is_apart = |word: &str| {
        let is_choice = word.contains('/') && word.split('/').all(is_subcommand);
        matches!(word, "/" | "=") || is_choice || is_host(word)
    };
    let mut readings = terms::read(Term::SureCommand, " ", text).into_iter();
    readings
        .rfind(|(_, command)| text.starts_with('`') || !command.split(' ').skip(1).any(is_apart))
}

/// The opening of a tag such as `<img>`, which in use goes on with attributes.
fn html_tag(text: &str) -> Option<&str> {
    let (tag, _) = text.split_once('>')?;
    SOURCES.about("words").lists("tag", tag.strip_prefix('<')?).then_some(tag)
}

/// Whether it is code that would otherwise pass for a path or a command.
fn is_marked_code(name: &str, opening: char) -> bool {
    let is_method =
        name.strip_prefix('.').is_some_and(|it| has_hump(it) && !it.contains(['.', '/']));
    is_method || (opening == '"' && name.contains(' ') && !name.contains(" -"))
}

fn has_signs_of_code(name: &str) -> bool {
    let is_part =
        |part: &str| part.starts_with(char::is_alphabetic) && part.chars().all(is_word_part);
    (name.contains('.') && name.split('.').all(is_part))
        || (name.starts_with(['@', '#', ':', '$']) && name.contains(char::is_alphabetic))
        || name.contains(['=', '_', '(', '{'])
        || name.contains("::")
}

fn is_address(name: &str) -> bool {
    let is_part = |part: &str| {
        !part.is_empty() && part.bytes().all(|it| matches!(it, b'a'..=b'z' | b'-' | b'_'))
    };
    is_host(name) || (name.contains(':') && name.split(':').all(is_part) && !terms::is_marker(name))
}

fn is_host(name: &str) -> bool {
    let host = name.split(['/', ':']).next().unwrap_or(name);
    let is_domain = |(_, domain)| SOURCES.about("words").lists("domain", domain);
    !name.contains(' ')
        && (name.contains("://")
            || host == "localhost"
            || host.parse::<std::net::Ipv4Addr>().is_ok()
            || (host.starts_with(is_word_part) && host.rsplit_once('.').is_some_and(is_domain)))
}
