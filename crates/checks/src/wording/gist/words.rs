//! Splits a text into words, and finds the role of each.

use throughline_language::List;
use throughline_language::list::bans;

use super::literal::literal;
use super::phrase::Role::{self, *};
use super::phrase::Word;
use super::spelling::{respelled, stems};
use crate::table::PROGRAMS;
use crate::text::is_word_part;
use crate::wording::terms::{self, is_subcommand};

/// No phrase of the lists has more words.
const LONGEST_PHRASE: usize = 6;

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
    has_cue_or(&[bans::KEEPING, bans::HINTS], sentence)
}

/// Whether it has any by which its gist could.
pub(super) fn may_have_gist(sentence: &str) -> bool {
    has_cue_or(&[bans::KEEPING], sentence)
}

fn has_cue_or(others: &[List], sentence: &str) -> bool {
    let lower = sentence.to_lowercase();
    let parts = Vec::from_iter(lower.split(|c: char| !c.is_alphanumeric() && !"'/".contains(c)));
    let mut cues = CUES.iter().map(|(_, list)| list).chain(others);
    sentence.contains(|c: char| c.is_alphabetic() && !c.is_ascii())
        || cues.any(|list| list.is_among(&parts))
}

pub(super) fn words(text: &str) -> Vec<Word<'_>> {
    let (mut words, mut rest) = (Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let is_spaced = rest.starts_with(|c: char| c.is_ascii());
        let word = if is_spaced { in_context(spaced(rest), &words, rest) } else { syllables(rest) };
        // Right after a word, `!!` only ends the sentence.
        let is_glued = text[..text.len() - rest.len()].ends_with(is_word_part);
        let word = if is_glued && rest.starts_with("!!") { word.in_role(Mark('!')) } else { word };
        rest = &rest[word.text.len()..];
        if word.role == Closing {
            rest = rest.trim_start_matches(char::is_alphabetic);
        }
        let last = words.iter().rfind(|it| it.role != Light);
        let is_unknown = word.role == Thing && !bans::THINGS.has(&word.name);
        let expects_verb =
            last.is_some_and(|it| matches!(it.role, Ban | No | To) || it.is_verb("force"));
        words.push(if is_unknown && expects_verb { respelled(word) } else { word });
        if let Some(next) = rest.strip_prefix(['-', '/']).filter(|it| it.starts_with(is_word_part))
        {
            if rest.starts_with('/') {
                words.push(Word::of(Or, "or"));
            }
            rest = next;
        }
        rest = rest.trim_start();
    }
    mark_listed_programs(&mut words);
    words
}

/// In a list with a command, an everyday word that names a program is one too.
fn mark_listed_programs(words: &mut [Word]) {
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
}

/// The word that `text` begins with, as the words on either side decide it.
fn in_context<'a>(word: Word<'a>, before: &[Word], text: &'a str) -> Word<'a> {
    let after = text[word.text.len()..].trim_start();
    let next = after.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let owner = word.text.trim_end_matches("'s").trim_end_matches("'re");
    match before {
        // "Stop pushing" forbids, and "stop the server" does not.
        _ if word.name == "stop" && !next.ends_with("ing") => word.in_role(Verb),
        _ if word.text.ends_with("'s") && bans::DUTIES.has(next) => {
            Word { role: Verdict, text: &text[..text.len() - after.len() + next.len()], ..word }
        }
        // Only some uses of a tag are inline.
        _ if word.is_spelled_in(bans::BEFORE_NAME) && after.starts_with('`') => {
            word.in_role(if after.starts_with("`<") { Narrowing } else { Light })
        }
        _ if word.name == "for"
            && let Some(end) = text.find(" reasons")
            && text[..end].matches(' ').count() == 1 =>
        {
            Word { text: &text[..end + " reasons".len()], ..Word::of(Light, "for reasons") }
        }
        [.., Word { role: Code, .. }] if word.is_spelled_in(bans::AFTER_CODE) => {
            word.in_role(Light)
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
        [.., Word { role: Thing | Code | Command, .. }] if word.is_spelled_in(bans::AFTER_NAME) => {
            word.in_role(Light)
        }
        _ if word.name == "either" && next.is_empty() => word.in_role(Pronoun),
        [.., command, joint]
            if command.role == Command
                && matches!(joint.role, Or | Mark(',' | '/'))
                && word.text.starts_with('`') =>
        {
            let whole = terms::listed_after(&command.name, &word.name);
            whole.map_or(word.clone(), |name| Word { role: Command, name, ..word })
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
    let Some(word) = listed(text) else { return literal(text) };
    // Most words are small ones, which need not be tried as names.
    let first = text.split(' ').next().unwrap_or(text);
    let is_small = !word.is_content() && word.role != With && word.text.starts_with(first);
    if text.starts_with('\'') || (is_small && PROGRAMS.about(&first.to_lowercase()).is_empty()) {
        return word;
    }
    let literal = literal(text);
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
        // "Install" is a verb, and so is "touch" before a file.
        Command => {
            word.role == Verb
                && (word.name == "install" || more.split(' ').nth(1).is_some_and(terms::is_path))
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
