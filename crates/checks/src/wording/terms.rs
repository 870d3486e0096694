//! The names that a rule mentions, which look the same in every language.

use throughline_language::grammar::Term;
use throughline_language::{Kind, enclosed_tokens, tokens};

use crate::shell::{assignment, is_resource};
use crate::table::{PROGRAMS, SOURCES};
use crate::text::is_word_part;

/// A quoted text, or else the ASCII tokens up to a space, without the punctuation of the sentence.
struct Mention<'a> {
    text: &'a str,
    length: usize,
    quote: Option<char>,
}

impl<'a> Mention<'a> {
    fn at(text: &'a str) -> Option<Self> {
        let first = text.chars().next()?;
        if matches!(first, '`' | '"' | '\'') {
            let inner = text.get(1..enclosed_tokens(text).next()?.span.end - 1)?;
            let token = Self { text: inner.trim(), length: inner.len() + 2, quote: Some(first) };
            return Some(token).filter(|token| !token.text.is_empty());
        }
        if first == '['
            && let Some(end) = text.find(']')
        {
            return Some(Self { text: &text[..=end], length: end + 1, quote: None });
        }
        let mut end = 0;
        for token in tokens(text) {
            let parts = matches!(token.kind, Kind::Mark(',' | ';' | '`' | '"'));
            if parts || token.span.start > end || !text[token.span.clone()].is_ascii() {
                break;
            }
            end = token.span.end;
        }
        let mut word = text[..end].trim_end_matches(['.', ':', '?']);
        // `dbg!` keeps its mark, and "not npm!" does not.
        let name = word.trim_end_matches('!');
        if name != word && !SOURCES.about("words").lists("macro", name) {
            word = name;
        }
        while word.ends_with(['.', ')']) && word.matches(')').count() > word.matches('(').count() {
            word = word[..word.len() - 1].trim_end_matches('.');
        }
        if word.is_empty()
            && (matches!(text, "." | "..") || text.starts_with(". ") || text.starts_with(".,"))
        {
            word = ".";
        }
        // "npm/yarn" is a list, and no path.
        if let Some((first, _)) = word.split_once('/')
            && word.split('/').all(is_only_a_program)
        {
            word = first;
        }
        Some(Self { text: word, length: word.len(), quote: None }).filter(|_| !word.is_empty())
    }
}

/// The length of the name that a text begins with, and that name without its quotes.
pub(super) fn mention(text: &str) -> Option<(usize, &str)> {
    Mention::at(text).map(|mention| (mention.length, mention.text))
}

/// Each way in which `text` begins with `term`: its length and its value.
pub(super) fn read(term: Term, before: &str, text: &str) -> Vec<(usize, String)> {
    if term == Term::Piece {
        return piece(text).map(|length| (length, String::new())).into_iter().collect();
    }
    let Some(token) = Mention::at(text).filter(|_| !before.ends_with(is_word_part)) else {
        return Vec::new();
    };
    let (word, is_quoted) = (token.text, token.quote.is_some());
    let words = || SOURCES.about("words");
    // "Main is protected" has its capital from the sentence.
    let opening_branch = || {
        let is_capitalised = before.is_empty() && !is_quoted && !is_shouted(word);
        Some(word.to_lowercase()).filter(|name| is_capitalised && words().lists("branch", name))
    };
    let fits = match term {
        Term::Command | Term::SureCommand if !is_quoted => return bare_command(term, text),
        Term::Command | Term::SureCommand => is_command(word),
        Term::Flag => is_flag(word) || assignment(word).is_some_and(|(name, _)| is_shouted(name)),
        Term::Path => is_path(word),
        Term::Script => is_program_file(word),
        Term::Resource => is_resource(&word.to_lowercase()),
        Term::Compound => {
            word.contains('_') && word.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_'))
        }
        Term::Subcommand => is_subcommand(word),
        Term::Branch => is_branch(word) || opening_branch().is_some(),
        Term::Code
            if token.quote == Some('`')
                || (is_quoted && word.contains(['(', '#', '@', '_', '='])) =>
        {
            !(is_flag(word) || is_path(word) || word.contains(' ') && is_command(word))
        }
        Term::Code => {
            is_bare_code(word)
                || words().lists("code", word)
                || (is_quoted && words().lists("global", word))
                || is_marker(word)
        }
        Term::Library => words().lists("library", &word.to_lowercase()),
        Term::Language => SOURCES.about(&word.to_lowercase()).has("files"),
        Term::Quoted => is_quoted,
        Term::Unknown => {
            !is_quoted
                && word.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_' | '-'))
                && !is_flag(word)
        }
        Term::Tag => is_tag(word),
        Term::Proper => word.contains(char::is_uppercase),
        Term::Name | Term::Opening => {
            is_quoted || word.starts_with(|c: char| is_word_part(c) || c == '@')
        }
        Term::Inflected => {
            let has_ending = ["ed", "ing", "s"].iter().any(|ending| word.ends_with(ending));
            !is_quoted && has_ending && !word.ends_with("ss") && !is_program(word)
        }
        Term::Piece => false,
    };
    let value = match term {
        Term::Library => word.to_lowercase().trim_end_matches(".js").to_owned(),
        Term::Opening => format!("^{word}"),
        Term::Branch => opening_branch().unwrap_or_else(|| word.to_owned()),
        // "No console.logs".
        Term::Code if !is_quoted => word
            .strip_suffix('s')
            .filter(|one| words().lists("code", one))
            .unwrap_or(word)
            .to_owned(),
        Term::Command | Term::SureCommand => with_program(word),
        _ => word.to_owned(),
    };
    fits.then_some((token.length, value)).into_iter().collect()
}

/// A program that we know, with as many of the next words as can only be its arguments.
fn bare_command(term: Term, text: &str) -> Vec<(usize, String)> {
    let Some(first) = Mention::at(text) else { return Vec::new() };
    let program =
        if is_script(first.text) { first.text.to_owned() } else { first.text.to_lowercase() };
    let is_word = PROGRAMS.about(&program).has("word");
    // "Python" is a language and "MySQL" a database.
    if !is_program(&program) || (is_word && program != first.text) {
        return Vec::new();
    }
    let is_doubtful = term == Term::SureCommand && is_word;

    let mut readings = vec![(first.length, program)];
    while let Some((length, command)) = readings.last()
        && let Some(next) = text[*length..].strip_prefix(' ').and_then(Mention::at)
        && next.quote.is_none()
        // Before a flag, a slash means "or".
        && !text[*length..].starts_with(" / -")
        && (is_subcommand(next.text) || is_argument(next.text))
    {
        readings.push((length + 1 + next.length, format!("{command} {}", next.text)));
    }
    // No full stop follows a space.
    if let [.., _, (_, last)] = &readings[..]
        && last.ends_with(" .")
    {
        readings.swap_remove(readings.len() - 2);
    }
    readings.split_off(usize::from(is_doubtful))
}

fn piece(text: &str) -> Option<usize> {
    let first = text.chars().next()?;
    Some(match Mention::at(text) {
        Some(token) if token.quote == Some('`') => token.length,
        Some(token) if token.quote.is_none() && first != '(' && token.text != "." => token.length,
        _ => first.len_utf8(),
    })
}

fn is_program(word: &str) -> bool {
    let unversioned = word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    is_script(word)
        || (!word.starts_with(['<', '.', '-']) && !PROGRAMS.about(word).is_empty())
        || PROGRAMS.about(unversioned).has("versioned")
}

fn is_only_a_program(word: &str) -> bool {
    let facts = PROGRAMS.about(word);
    word != "." && !facts.is_empty() && !facts.has("word")
}

/// Whether it is a file that an interpreter runs.
pub(super) fn is_program_file(word: &str) -> bool {
    is_path(word)
        && [".py", ".js", ".mjs", ".ts", ".rb", ".php"].iter().any(|it| word.ends_with(it))
}

fn is_script(word: &str) -> bool {
    let folders = ["./", "script/", "scripts/", "bin/"];
    word.ends_with(".sh")
        || (folders.iter().any(|folder| word.starts_with(folder)) && !word.ends_with(['/', '*']))
}

pub(super) fn is_command(text: &str) -> bool {
    let mut words = text.split_whitespace().skip_while(|word| assignment(word).is_some());
    let is_plain =
        |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
    let is_code = text.contains('(')
        || text.contains(" = ")
        || ["export default", "using "].iter().any(|it| text.starts_with(it));
    words.next().is_some_and(|first| {
        !is_code
            && (is_program(first)
                || (is_plain(first)
                    && !is_flag(first)
                    && words
                        .enumerate()
                        .any(|(at, word)| is_flag(word) || (at == 0 && is_subcommand(word)))))
    })
}

pub(super) fn is_subcommand(word: &str) -> bool {
    PROGRAMS.about("<any>").lists("subcommands", word)
}

/// The whole of a command in a list that names its program only once: `terraform state rm`, `state mv`.
pub(super) fn listed_after(previous: &str, item: &str) -> Option<String> {
    let words = Vec::from_iter(previous.split(' ').take_while(|word| !word.starts_with('-')));
    let first = item.split(' ').next()?;
    let is_word = first == item && item.bytes().all(|it| it.is_ascii_lowercase());
    if words.len() < 2 || is_only_a_program(first) {
        return None;
    }
    let kept = match words.iter().skip(1).position(|word| *word == first) {
        Some(at) => at + 1,
        None if is_subcommand(item) => 1,
        None if is_word && !is_program(item) => words.len() - 1,
        None => return None,
    };
    Some(format!("{} {item}", words[..kept].join(" ")))
}

/// A subcommand that is shouted is still typed in lower case.
pub(super) fn as_typed(word: &str) -> String {
    let lower = word.to_lowercase();
    if is_shouted(word) && is_subcommand(&lower) { lower } else { word.to_owned() }
}

/// People leave out the `git` of `reset --hard`.
fn with_program(command: &str) -> String {
    let first = command.split(' ').next().unwrap_or_default();
    let is_gits = PROGRAMS.about("git").lists("stands-alone", first) && command.contains(" -");
    if is_gits { format!("git {command}") } else { command.trim_start_matches("$ ").to_owned() }
}

fn is_argument(word: &str) -> bool {
    is_flag(word)
        || word == "|"
        || (word.contains(['/', '=', ':', '.', '~', '*']) && !word.starts_with('('))
        || word.bytes().all(|byte| byte.is_ascii_digit())
        || is_program(word) && !PROGRAMS.about(word).has("word")
}

fn is_flag(word: &str) -> bool {
    word.starts_with('-') && word.trim_start_matches('-').starts_with(is_word_part)
}

fn is_tag(word: &str) -> bool {
    let is_trailer = word.to_lowercase().ends_with("-by") || word.ends_with("-Id");
    is_trailer || (word.starts_with('[') && word.ends_with(']'))
}

fn is_shouted(word: &str) -> bool {
    !word.contains(char::is_lowercase)
}

pub(super) fn is_path(word: &str) -> bool {
    let extension = word.rsplit_once('.').map(|(_, extension)| extension);
    let is_file = extension.is_some_and(|extension| {
        SOURCES.about("words").lists("extension", extension)
            || SOURCES.about(&format!(".{extension}")).has("comment")
    });
    let is_plain = !word.contains(['(', ' ', ':', '=', '<', '@', '$', '!'])
        && !is_flag(word)
        && !word.starts_with("//")
        && word.contains(char::is_alphanumeric);
    let is_hidden = word.starts_with('.') && word.len() > 1;
    let words = SOURCES.about("words");
    let has_shape = is_file || is_hidden || word.contains(['/', '*']);
    words.lists("path", word)
        || words.lists("anywhere", word)
        || (is_plain
            && has_shape
            && !["and/or", "w/", "w/o"].contains(&word)
            && !words.lists("code", word))
}

fn is_branch(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./*".contains(c))
        && (SOURCES.about("words").lists("branch", word) || word.contains("/*"))
}

/// Whether a capital stands between small letters, as in `forEach`.
pub(super) fn has_hump(name: &str) -> bool {
    let is_hump = |it: &[u8]| matches!(it, [b'a'..=b'z', b'a'..=b'z', b'A'..=b'Z', b'a'..=b'z']);
    name.as_bytes().windows(4).any(is_hump)
}

fn is_bare_code(word: &str) -> bool {
    let is_member = word.split_once('.').is_some_and(|(object, member)| {
        object.len() > 1 && member.starts_with(is_word_part) && !is_path(word)
    });
    let is_macro =
        word.strip_suffix('!').is_some_and(|name| SOURCES.about("words").lists("macro", name));
    // "macOS" and "camelCase" are words, and `innerText` is not.
    let is_identifier = has_hump(word)
        && word.starts_with(char::is_lowercase)
        && word.chars().all(is_word_part)
        && !word.ends_with("Case");
    let is_switch = word.ends_with("=True") || word.ends_with("=False");
    is_member || is_macro || is_identifier || is_switch || word.ends_with("()")
}

/// Whether a piece of code belongs in a comment or a string.
pub(super) fn is_marker(code: &str) -> bool {
    let first = code.split_whitespace().next().unwrap_or_default().to_lowercase();
    (code.starts_with('#') && !code.starts_with("#[") && !code.starts_with("#!["))
        || ["//", "/*", "<!--", "http:", "https:"].iter().any(|start| code.starts_with(start))
        || SOURCES.about("words").lists("marker", &first)
}
