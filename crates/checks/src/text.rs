//! Finding a banned text in prose and in source code.

use std::path::Path;

use fast_glob::glob_match;

use crate::Deny;
use crate::table::{Facts, SOURCES};

/// Stands for any emoji.
const EMOJI: &str = "<emoji>";
/// Stands for a line that credits an agent, and not a person.
const AGENT_CREDIT: &str = "<agent-credit>";

/// A library stands among this many parts of a path, after its host and its maker.
const LIBRARY_DEPTH: usize = 3;

/// Whether a pattern stands for a kind of text and not for its own letters.
pub(crate) fn is_class(pattern: &str) -> bool {
    matches!(pattern, EMOJI | AGENT_CREDIT)
}

pub(crate) fn is_word_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The lines of `text`, counted from 0, on which `pattern` stands: one entry for each time.
pub(crate) fn lines_with(deny: Deny, pattern: &str, text: &str, file: Option<&Path>) -> Vec<usize> {
    let syntax = file.map(file_type).unwrap_or_default();
    let count: Box<dyn Fn(&str) -> usize> = match deny {
        _ if pattern == EMOJI => Box::new(|line| emoji(line).count()),
        _ if pattern == AGENT_CREDIT => Box::new(|line| usize::from(credits_an_agent(line))),
        Deny::Code | Deny::Import if !syntax.has("comment") => return Vec::new(),
        Deny::Code if syntax.lists("own", pattern) => return Vec::new(),
        Deny::Code if syntax.has("any-case") && !pattern.contains('(') => {
            Box::new(|line| occurrences(&fold(line), &fold(pattern)).count())
        }
        Deny::Import => Box::new(|line| usize::from(imports(line, pattern))),
        Deny::Code => {
            // `eval()` bans every call, with or without arguments.
            let is_inside = |(head, rest): &(&str, &str)| head.contains('(') || *rest == "}}";
            let elided = pattern.split_once("...").filter(is_inside);
            let needle = match (elided, pattern.ends_with("()")) {
                (Some((head, _)), _) => head.to_owned(),
                (None, true) => pattern[..pattern.len() - 1].to_owned(),
                (None, false) => pattern.to_owned(),
            };
            let words = SOURCES.about("words");
            let is_global = words.lists("global", needle.trim_end_matches('('));
            let is_type = words.lists("type", &needle);
            Box::new(move |line| {
                let is_member =
                    |at: &usize| line[..*at].ends_with('.') && !line[..*at].ends_with("window.");
                occurrences(line, &needle)
                    .filter(|at| !(is_global && is_member(at)))
                    .filter(|at| !is_type || may_follow_type(&line[at + needle.len()..]))
                    .count()
            })
        }
        Deny::Message | Deny::PullRequest | Deny::Output if pattern.starts_with('^') => {
            let (text, needle) = (fold(text), fold(&pattern[1..]));
            return occurrences(&text, &needle).take(1).filter(|at| *at == 0).collect();
        }
        // `sk_live_` is only the start of a word.
        Deny::Text if pattern.ends_with('_') => Box::new(|line| line.matches(pattern).count()),
        // `TODO` is a marker, and `todo` a word.
        Deny::Text if !pattern.contains(char::is_lowercase) => {
            Box::new(|line| occurrences(line, pattern).count())
        }
        _ => {
            let needle = fold(pattern);
            Box::new(move |line| {
                let line = fold(line);
                let is_file_name = |at: &usize| line[at + needle.len()..].starts_with(".md");
                occurrences(&line, &needle).filter(|at| !is_file_name(at)).count()
            })
        }
    };
    let code;
    let text = match deny {
        Deny::Code | Deny::Import => {
            code =
                without_prose(text, &syntax, deny == Deny::Import || pattern.contains(['"', '\'']));
            &code
        }
        _ => text,
    };
    text.lines().enumerate().flat_map(|(number, line)| vec![number; count(line)]).collect()
}

/// A bracket shows a call, as in Python's `any(…)`, and a further word the prose of a template.
fn may_follow_type(rest: &str) -> bool {
    let next_word = rest.strip_prefix(' ').filter(|next| next.starts_with(char::is_alphabetic));
    !rest.starts_with('(') && next_word.is_none_or(|next| next.starts_with("as "))
}

fn fold(text: &str) -> String {
    throughline_base::text::squeeze(&text.to_lowercase().replace('’', "'"))
}

/// Where `needle` stands as whole words.
fn occurrences<'a>(text: &'a str, needle: &'a str) -> impl Iterator<Item = usize> + 'a {
    text.match_indices(needle).map(|(at, _)| at).filter(move |at| {
        let joins_before = needle.starts_with(is_word_part) && text[..*at].ends_with(is_word_part);
        let joins_after =
            needle.ends_with(is_word_part) && text[at + needle.len()..].starts_with(is_word_part);
        let is_sign = |c: char| "=!<>".contains(c);
        let is_in_operator = needle.chars().all(is_sign)
            && (text[..*at].ends_with(is_sign) || text[at + needle.len()..].starts_with('='));
        !needle.is_empty() && !joins_before && !joins_after && !is_in_operator
    })
}

/// The characters that are drawn as pictures. Arrows, ticks and `©` are text.
fn emoji(line: &str) -> impl Iterator<Item = char> {
    line.chars().filter(|c| {
        matches!(c, '\u{1f1e6}'..='\u{1f1ff}' | '\u{1f300}'..='\u{1faff}' | '\u{fe0f}')
            || "⌚⌛⏩⏪⏰⏳☔☕♿⚓⚡⚪⚫⚽⛔✅✊✋✨❌❎❓❔❕❗❤➕➖➗⬛⬜⭐⭕🆕🆗".contains(*c)
    })
}

fn credits_an_agent(line: &str) -> bool {
    let line = fold(line);
    let credited = ["co-authored-by", "generated with", "generated by"]
        .iter()
        .find_map(|lead| line.split_once(lead));
    let words = SOURCES.about("words");
    credited.is_some_and(|(_, name)| {
        name.split(|c| !is_word_part(c)).any(|word| words.lists("agent", word))
    })
}

fn imports(line: &str, module: &str) -> bool {
    let line = line.trim_start();
    if module.contains('*') {
        let mut quoted = line.split(['"', '\'']).skip(1).step_by(2);
        let is_inside =
            |name: &&str| [module, &format!("{module}/**")].iter().any(|it| glob_match(it, name));
        return quoted
            .find(is_inside)
            .is_some_and(|name| !name.contains('*') && imports(line, name));
    }
    qualified_import(line, module).is_some_and(|path| is_in_path(module, path))
        || occurrences(line, module).any(|at| {
            let (before, after) = (line[..at].trim_end(), &line[at + module.len()..]);
            let lead = before.trim_end_matches(['"', '\'', '(', ' ']);
            let is_quoted = before.ends_with(['"', '\'']);
            let is_whole =
                !after.starts_with('-') && (!is_quoted || after.starts_with(['"', '\'', '/']));
            let opens_line = ["import", "from", "use", "pub use", "extern crate"].contains(&lead);
            let is_loaded =
                is_quoted && ["from", "require", "import"].iter().any(|word| lead.ends_with(word));
            let is_listed = !is_quoted
                && line.starts_with("import ")
                && before.ends_with(',')
                && !line.contains(['"', '\'', '{']);
            is_whole && (opens_line || is_loaded || is_listed)
        })
}

/// What a line imports, in the languages that name a library by its host, its maker or its folder.
fn qualified_import<'a>(line: &'a str, module: &str) -> Option<&'a str> {
    let line = line.trim_end();
    if let Some(path) = line.strip_prefix("#include <") {
        return path.strip_suffix('>');
    }
    if let Some(path) = line.strip_prefix("import 'package:") {
        return path.split('/').next();
    }
    // With no semicolon, only its publisher tells a path of Kotlin from one of Python.
    let is_qualified = |path: &&str| match path.split_once('.') {
        Some((top, _)) => SOURCES.about("words").lists("publisher", top) && !path.ends_with(';'),
        None => path.chars().all(is_word_part),
    };
    if let Some(path) = line.strip_prefix("import ").filter(is_qualified) {
        return Some(path);
    }
    if let Some(path) = line.strip_suffix(';') {
        let path =
            ["import static ", "import ", "using "].iter().find_map(|it| path.strip_prefix(it))?;
        return Some(path).filter(|it| !it.contains([' ', '"', '\'']));
    }
    let path = line.trim_start_matches("import ").strip_prefix('"')?.strip_suffix('"')?;
    let (host, _) = path.split_once('/')?;
    (path == module || (host.contains('.') && !host.starts_with('.'))).then_some(path)
}

/// Whether a library is named near the start of such a path.
fn is_in_path(library: &str, path: &str) -> bool {
    let separator = if path.contains('/') { '/' } else { '.' };
    path == library
        || path.split(separator).take(LIBRARY_DEPTH).any(|part| part.eq_ignore_ascii_case(library))
}

fn file_type(file: &Path) -> Facts {
    let name = file.extension().or(file.file_name()).unwrap_or_default();
    SOURCES.about(&format!(".{}", name.to_string_lossy().to_lowercase()))
}

/// Where the tests begin in a source file that holds its own.
pub(crate) fn tests_start(file: &Path, text: &str) -> Option<usize> {
    file_type(file).values("tests").filter_map(|mark| text.find(mark)).min()
}

/// The globs of a language's source files.
pub(crate) fn language_globs(language: &str) -> Vec<String> {
    let facts = SOURCES.about(&language.to_lowercase());
    facts.values("files").map(str::to_owned).collect()
}

/// The code with its comments, and the insides of its strings, left out. Lines keep their numbers.
fn without_prose(code: &str, syntax: &Facts, keep_strings: bool) -> String {
    let comments = syntax.values("comment").map(|marks| (marks, true));
    let spans: Vec<(&str, &str, bool)> = comments
        .chain(syntax.values("string").map(|marks| (marks, false)))
        .map(|(marks, is_comment)| {
            let (open, close) = marks.split_once('…').unwrap_or((marks, "\n"));
            (open, close, is_comment)
        })
        .collect();
    let (mut kept, mut rest) = (String::with_capacity(code.len()), code);
    while let Some(next) = rest.chars().next() {
        let span = spans.iter().find(|(open, ..)| rest.starts_with(open));
        let length = match span {
            Some((open, close, is_comment)) => {
                let length = open.len() + span_length(&rest[open.len()..], close, *is_comment);
                if keep_strings && !is_comment {
                    kept.push_str(&rest[..length]);
                } else {
                    kept.push(' ');
                    kept.extend(rest[..length].matches('\n'));
                }
                length
            }
            None => {
                kept.push(next);
                next.len_utf8()
            }
        };
        rest = &rest[length..];
    }
    kept
}

/// How far a comment or string reaches. A plain quote that is left open ends with its line.
fn span_length(text: &str, close: &str, is_comment: bool) -> usize {
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        if text[at..].starts_with(close) {
            return at + close.len();
        } else if character == '\n' && matches!(close, "\"" | "'") {
            return at;
        } else if character == '\\' && !is_comment {
            characters.next();
        }
    }
    text.len()
}
