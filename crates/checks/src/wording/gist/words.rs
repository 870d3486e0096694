//! Splits a text into words, and finds the role of each.

use throughline_language::List;
use throughline_language::grammar::Term;
use throughline_language::list::bans;

use super::phrase::Role::{self, *};
use super::phrase::Word;
use crate::shell::singular;
use crate::table::{PROGRAMS, SOURCES};
use crate::text::is_word_part;
use crate::wording::terms::{self, has_hump, is_subcommand};

/// No phrase of the lists has more words.
const LONGEST_PHRASE: usize = 6;
/// A shorter word with a letter missing is often another word.
const SHORTEST_MISSPELT: usize = 5;

const CUES: [(Role, List); 11] = [
    (Ban, bans::BAN),
    (Modal, bans::MODAL),
    (No, bans::NO),
    (Not, bans::NOT),
    (Instead, bans::INSTEAD),
    (Verdict, bans::VERDICT),
    (Closing, bans::CLOSING),
    (Untouched, bans::UNTOUCHED),
    (Ask, bans::ASK),
    (Until, bans::UNTIL),
    (Only, bans::ONLY),
];
const SMALL_WORDS: [(Role, List); 14] = [
    (Gripe, bans::GRIPE),
    (Allowed, bans::ALLOWED),
    (Doubt, bans::DOUBT),
    (Narrowing, bans::NARROWING),
    (Meanwhile, bans::MEANWHILE),
    (Widening, bans::WIDENING),
    (Break, bans::BREAK),
    (Or, bans::OR),
    (With, bans::WITH),
    (In, bans::IN),
    (To, bans::TO),
    (Pronoun, bans::PRONOUN),
    (Subject, bans::SUBJECT),
    (Light, bans::LIGHT),
];
const INFLECTED: [(Role, List); 2] = [(Verb, bans::VERBS), (Thing, bans::THINGS)];

fn lists() -> impl DoubleEndedIterator<Item = (Role, List)> {
    CUES.into_iter().chain(SMALL_WORDS).chain(INFLECTED)
}

/// Whether a sentence has any word by which it could hold something back. Most have none.
pub(in crate::wording) fn may_hold(sentence: &str) -> bool {
    let lower = sentence.to_lowercase();
    let parts = Vec::from_iter(lower.split(|c: char| !c.is_alphanumeric() && !"'/".contains(c)));
    let mut cues = CUES.into_iter().map(|(_, list)| list).chain([bans::HINTS]);
    sentence.contains(|c: char| c.is_alphabetic() && !c.is_ascii())
        || cues.any(|list| list.is_among(&parts))
}

pub(super) fn words(text: &str) -> Vec<Word<'_>> {
    let (mut words, mut rest) = (Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let is_spaced = rest.starts_with(|c: char| c.is_ascii());
        let word = if is_spaced { in_context(spaced(rest), &words, rest) } else { syllables(rest) };
        rest = &rest[word.text.len()..];
        if word.role == Closing {
            rest = rest.trim_start_matches(char::is_alphabetic);
        }
        let last = words.iter().rfind(|it| it.role != Light);
        let expects_verb =
            last.is_some_and(|it| matches!(it.role, Ban | No | To) || it.is_verb("force"));
        words.push(if expects_verb { respelled(word) } else { word });
        if let Some(next) = rest.strip_prefix(['-', '/']).filter(|it| it.starts_with(is_word_part))
        {
            if rest.starts_with('/') {
                words.push(Word::of(Or, "or"));
            }
            rest = next;
        }
        rest = rest.trim_start();
    }
    // In a list with a command, an everyday word that names a program is one too.
    for at in 1..words.len().saturating_sub(1) {
        for (word, other) in [(at - 1, at + 1), (at + 1, at - 1)] {
            let is_listed = words[at].role == Or
                && words[other].role == Command
                && !words[other].name.contains(' ');
            if is_listed
                && words[word].role == Thing
                && PROGRAMS.about(words[word].text).has("word")
            {
                words[word].role = Command;
            }
        }
    }
    words
}

/// The word that `text` begins with, as the words on either side decide it.
fn in_context<'a>(word: Word<'a>, before: &[Word], text: &'a str) -> Word<'a> {
    let after = text[word.text.len()..].trim_start();
    let next = after.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let owner = word.text.trim_end_matches("'s").trim_end_matches("'re");
    match before {
        [.., last]
            if word.role == Ban && last.is_determiner() && !word.text.contains([' ', '\'']) =>
        {
            word.in_role(Thing)
        }
        // "Stop pushing" forbids, and "stop the server" does not.
        _ if word.name == "stop" && !next.ends_with("ing") => word.in_role(Verb),
        _ if word.text.ends_with("'s") && bans::DUTIES.has(next) => {
            Word { role: Verdict, text: &text[..text.len() - after.len() + next.len()], ..word }
        }
        _ if word.role == Thing && !owner.is_empty() && owner != word.text => spaced(owner),
        _ if word.is_spelled_in(bans::WITH_DOWN)
            && after.split(' ').take(4).any(|it| it.trim_end_matches([',', '.']) == "down") =>
        {
            Word { text: word.text, ..Word::of(Verb, "stop") }
        }
        [.., last] if word.name == "applied" && (last.name == "be" || last.is_negation()) => {
            Word { text: word.text, ..Word::of(Verb, "apply") }
        }
        // Backticks may only set off the name of a place.
        _ if word.role == Code
            && after
                .split([' ', '.', ','])
                .take(2)
                .any(|it| PROGRAMS.about("<any>").lists("settings", it)) =>
        {
            let name = bans::THINGS.name(&word.name).map_or(word.name, str::to_owned);
            Word { role: Thing, text: word.text, name }
        }
        [.., Word { role: Ban, .. }] | [.., Word { role: Verb, .. }, Word { role: Or, .. }]
            if word.text == "test" =>
        {
            Word { text: word.text, ..Word::of(Verb, "retest") }
        }
        _ if word.name == "git checkout" && after.split([' ', ',', '.']).next() == Some("--") => {
            let text = &text[..text.len() - after.len() + 2];
            Word { text, ..Word::of(Command, "git checkout --") }
        }
        [.., command, or] if (command.role, or.role) == (Command, Or) && word.role != Command => {
            of_same_program(command, text).unwrap_or(word)
        }
        _ => word,
    }
}

/// A further command in a list that names its program only once.
fn of_same_program<'a>(command: &Word, text: &'a str) -> Option<Word<'a>> {
    let (program, last) = (command.name.split(' ').next()?, command.name.rsplit_once(' ')?.1);
    let is_alike = |item: &&str| {
        let after = text[item.len()..].trim_start();
        let ends_list = !after.starts_with(is_word_part)
            || listed(after).is_some_and(|it| matches!(it.role, Until | Meanwhile));
        match item.split_once(' ') {
            _ if ends_list && item.split(' ').all(is_subcommand) => true,
            Some((_, second)) => second == last,
            None => [':', '.'].iter().any(|joint| item.contains(*joint) && last.contains(*joint)),
        }
    };
    let ends = text.match_indices([' ', ',', '.', ')']).map(|(at, _)| at).chain([text.len()]);
    let item = ends.take(2).map(|end| &text[..end]).filter(is_alike).last()?;
    Some(Word { role: Command, text: item, name: format!("{program} {item}") })
}

/// The word or phrase that a text in a script with spaces begins with.
fn spaced(text: &str) -> Word<'_> {
    let literal = literal(text);
    let Some(word) = listed(text) else { return literal };
    if text.starts_with('\'') {
        return word;
    }
    let Some(more) = literal.text.get(word.text.len()..).filter(|it| !it.is_empty()) else {
        let is_name = literal.role == Sql
            || (literal.role == Command && word.name == literal.name && word.role == Thing);
        return if is_name && literal.text == word.text { literal } else { word };
    };
    let parts =
        |joint| literal.text.split(joint).map(|part| listed(part).filter(|it| it.text == part));
    let is_word = match literal.role {
        Thing => parts('-').all(|part| part.is_some()),
        Path => parts('/').all(|part| part.is_some_and(|it| it.role == Verb)),
        // "Touch" is a verb before a file.
        Command => {
            word.role == Verb
                && more.split(' ').nth(1).is_some_and(terms::is_path)
                && more.starts_with(' ')
        }
        _ => false,
    };
    if is_word { word } else { literal }
}

/// The longest phrase of the lists that a text begins with.
fn listed(text: &str) -> Option<Word<'_>> {
    let reach = text.split_inclusive([' ', '-']).take(LONGEST_PHRASE).map(str::len).sum();
    let is_plain = |c: char| c.is_ascii_alphanumeric() || " -'".contains(c);
    let plain = text[..reach].split(|c| !is_plain(c)).next()?.to_ascii_lowercase();
    let mut parts = Vec::from_iter(plain.split([' ', '-']));
    parts[0] = match parts[0] {
        "'s" => "is",
        "'re" => "are",
        other => other,
    };
    let find = |(role, list): (Role, List), first: &str| {
        let phrase = [&[first], &parts[1..]].concat();
        let count = phrase.len() - list.after(&phrase)?.len();
        let length = parts[..count].iter().map(|part| part.len() + 1).sum::<usize>() - 1;
        let name = list.name(&phrase[..count].join(" "))?.replace('_', " ");
        Some(Word { role, text: &text[..length], name })
    };
    let mut found = Vec::from_iter(lists().filter_map(|list| find(list, parts[0])));
    if found.iter().all(Word::is_content) {
        for stem in stems(parts[0]) {
            found.extend(INFLECTED.into_iter().filter_map(|list| find(list, &stem)));
        }
    }
    found.into_iter().rev().max_by_key(|word| word.text.len())
}

/// What a word may be a form of.
fn stems(word: &str) -> Vec<String> {
    let endings = ["", "s", "es", "ed", "ing"].map(|ending| (ending, ""));
    let endings =
        endings.into_iter().chain([("ies", "y"), ("ied", "y"), ("ed", "e"), ("ing", "e")]);
    let mut stems = Vec::new();
    for (ending, end) in endings {
        let Some(stem) = word.strip_suffix(ending).filter(|stem| stem.len() > 1) else { continue };
        stems.push([stem, end].concat());
        if let [.., one, other] = stem.as_bytes()
            && one == other
            && ending.len() > 1
        {
            stems.push(stem[..stem.len() - 1].to_owned());
        }
    }
    stems
}

/// The verb that an unknown word is, but for two letters swapped, one doubled or one left out.
fn respelled(word: Word<'_>) -> Word<'_> {
    if word.role != Thing
        || word.text.len() < SHORTEST_MISSPELT - 1
        || !word.text.is_ascii()
        || listed(word.text).is_some()
    {
        return word;
    }
    let mut spellings = Vec::new();
    for stem in stems(&word.text.to_lowercase()) {
        for at in 1..stem.len() {
            let (head, letter, tail) = (&stem[..at], &stem[at..=at], &stem[at + 1..]);
            spellings.extend(
                tail.split_at_checked(1).map(|(next, rest)| [head, next, letter, rest].concat()),
            );
            if head.ends_with(letter) {
                spellings.push([head, tail].concat());
            } else if stem.len() >= SHORTEST_MISSPELT {
                spellings.extend(
                    ["a", "e", "i", "o", "u", letter].map(|it| [head, it, letter, tail].concat()),
                );
            }
        }
    }
    spellings.iter().find_map(|it| bans::VERBS.name(it)).map_or(word, |verb| Word::of(Verb, verb))
}

/// A word of a script that joins its endings to it is taken apart into the entries that it holds.
fn syllables(text: &str) -> Word<'_> {
    let word = |role, length| Word { role, text: &text[..length], name: text[..length].to_owned() };
    let first = text.chars().next().unwrap_or_default();
    if !first.is_alphabetic() {
        return word(Mark(first), first.len_utf8());
    }
    let ends_it = |(at, c): &(usize, char)| {
        c.is_ascii() || !c.is_alphabetic() || entry(&text[*at..]).is_some_and(|it| it.role != Verb)
    };
    let end = || text.char_indices().skip(1).find(ends_it).map_or(text.len(), |(at, _)| at);
    entry(text).unwrap_or_else(|| word(Thing, end()))
}

/// The longest entry that a text begins with, even if its word goes on.
fn entry(text: &str) -> Option<Word<'_>> {
    let found = lists().filter_map(|(role, list)| {
        let text = &text[..text.len() - list.strip_prefix(text)?.len()];
        Some(Word { role, text, name: list.name(text)?.replace('_', " ") })
    });
    found.rev().max_by_key(|word| word.text.len())
}

/// The name, unknown word or mark that a text begins with.
fn literal(text: &str) -> Word<'_> {
    let word = |role, (length, name): (usize, String)| Word { role, text: &text[..length], name };
    let (first, known) = (text.chars().next().unwrap_or_default(), SOURCES.about("words"));
    let chunk = text.split(' ').next().unwrap_or_default();
    let opens = |phrase: &String| {
        text.split_at_checked(phrase.len()).is_some_and(|(head, rest)| {
            head.eq_ignore_ascii_case(phrase) && !rest.starts_with(is_word_part)
        })
    };
    let phrases = known.values("phrase").filter(|it| it.starts_with(first.to_ascii_lowercase()));
    if let Some(phrase) = phrases.map(|it| it.replace('_', " ")).find(opens) {
        return word(Code, (phrase.len(), text[..phrase.len()].to_owned()));
    } else if known.lists("operator", chunk) {
        return word(Code, (chunk.len(), chunk.to_owned()));
    } else if let Some(tag) = html_tag(chunk) {
        return word(Code, (tag.len() + 1, tag.to_owned()));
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
