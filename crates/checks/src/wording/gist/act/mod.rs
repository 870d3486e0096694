//! From the words for an act to its checks: by the names among them, or by what tools do.

mod code;
mod commands;
mod files;
mod listed;

pub(super) use code::is_everyday;
pub(super) use files::paths;
pub(in crate::wording) use listed::checks_of;

use super::clauses::ITEM_WORDS;
use super::phrase::Role::{self, *};
use super::phrase::{Phrase, Word};
use crate::Check;

/// How many words that tell us nothing may stand beside a name that is the act.
const UNKNOWN_WORDS: usize = 3;
/// The verbs by which a thing comes into use.
const USING: [&str; 8] = ["use", "add", "create", "keep", "import", "open", "start", "commit"];

/// The first way to read the act that accounts for enough of its words. Names come before guesses.
pub(super) fn checks(act: &[Word]) -> Vec<Check> {
    if [Narrowing, Meanwhile, Until, Only, Subject].into_iter().any(|role| act.has(role)) {
        return Vec::new();
    }
    let readings = [
        commands::of_flags,
        code::of_modules,
        code::of_written_places,
        code::of_names,
        commands::of_names,
        listed::of_words,
        files::of_paths,
        commands::of_operation,
        code::of_unknown_names,
        commands::of_unknown_names,
        commands::of_arguments,
        commands::of_script,
        commands::of_verb,
    ];
    readings.into_iter().filter_map(|read| read(act)).find(|it| !it.is_empty()).unwrap_or_default()
}

/// The acts of a list, each on its own: "close or lock issues", "delete images or volumes".
pub(super) fn alternatives<'a>(act: &[Word<'a>]) -> Vec<Vec<Word<'a>>> {
    let items = Vec::from_iter(act.split(|word| word.role == Or));
    let [first, .., last] = items[..] else { return Vec::new() };
    let is_long = |item: &&[Word]| item.iter().filter(|it| it.is_content()).count() > ITEM_WORDS;
    if items.iter().any(is_long)
        || first.has(In)
        || first.has(With)
        || (act.names("and") && (last.has(Verb) || last.has_literal()))
        || act.has(Narrowing)
        || act.has(Subject)
    {
        return Vec::new();
    }
    let verb = first.at(Verb).map_or(&[][..], |at| &first[..=at]);
    let object = last.at(Verb).map_or(&[][..], |at| &last[at + 1..]);
    let whole = |item: &[Word<'a>]| match item.has(Verb) {
        false => [verb, item].concat(),
        true if item.iter().any(|it| it.is_content() && it.role != Verb) => item.to_vec(),
        true => [item, object].concat(),
    };
    items.into_iter().map(whole).collect()
}

/// The act as the names that end it spell it out, whatever words describe them first.
pub(super) fn examples<'a>(act: &[Word<'a>]) -> Option<Vec<Word<'a>>> {
    let (before, rest) = act.split_at(act.at(With)?);
    let count = rest[1..].iter().take_while(|it| it.is_literal() || it.role == Or).count();
    let (names, after) = rest[1..].split_at(count);
    let is_exact =
        |it: &Word| it.role != Command || it.name.contains(' ') || rest[0].name == "like";
    let is_limited = before.has(Narrowing)
        || (before.has(In) && !names.has(Flag))
        || after.has(Narrowing)
        || after.has(To)
        || after.first().is_some_and(|it| it.role == Thing);
    if names.is_empty() || is_limited || !names.iter().filter(|it| it.role != Or).any(is_exact) {
        return None;
    }
    let deed =
        before.iter().filter(|it| it.name == "message" || (it.role == Verb && names.has(Path)));
    Some(deed.chain(names).chain(after.starting_at(In)).cloned().collect())
}

/// Whether the word at a place is what the act is done with. Some languages say so after it.
fn is_means(act: &[Word], at: usize) -> bool {
    let before = act[..at].iter().rfind(|it| !matches!(it.role, Light | Or) && !it.is_literal());
    let after = act.get(at + 1).filter(|word| !word.text.is_ascii());
    before.into_iter().chain(after).any(|word| word.role == With)
}

/// Whether the first name of a role is itself the act: it is used, or is the means, and no purpose
/// follows it. To remove, skip or interrupt a thing is not to use it.
fn uses(act: &[Word], role: Role) -> bool {
    let Some(at) = act.at(role) else { return false };
    let (before, after) = act.split_at(at);
    let is_using = |word: &Word| word.role == Verb && USING.contains(&&*word.name);
    let is_maker = |word: &Word| role == Code && (word.is_brand() || word.is_library());
    let is_object = match before.iter().rposition(|word| word.role == Verb) {
        Some(verb) => is_using(&before[verb]) && before[verb..].all(Thing).count() <= 1,
        None => before.iter().all(|it| !it.is_telling() || it.names_files() || is_maker(it)),
    };
    let is_undergoing = after.iter().any(|it| it.role == Verb && it.is_past() && !is_using(it));
    // What a flag is passed to is no purpose.
    let is_passed = role == Flag && before.iter().any(|word| word.text.starts_with("pass"));
    let purpose = after.starting_at(To).iter().filter(|word| word.is_content() && !is_passed);
    (is_means(act, at) || (is_object && !is_undergoing))
        && purpose.count() <= 1
        && act.iter().filter(|word| word.is_telling()).count() <= UNKNOWN_WORDS
}

/// Whether it names a place to which a check on a command cannot be limited.
fn has_unknown_place(act: &[Word]) -> bool {
    let is_unknown = |it: &Word| it.is_setting() || it.name == "workflow" || !it.is_resource();
    let means = act.starting_at(Command).starting_at(With);
    act.starting_at(In).iter().any(|word| word.is_telling() && is_unknown(word))
        || (means.iter().any(Word::is_telling) && !means.has_literal())
}

/// The words that stand where a name would, if none of them is known for one.
fn unknown_names<'a>(act: &[Word<'a>]) -> Option<Vec<Word<'a>>> {
    let is_name = |word: &&Word| match word.role {
        Verb => !["use", "import"].contains(&&*word.name),
        Thing => word.is_telling() && word.name != "dependency",
        _ => word.is_literal(),
    };
    let is_verb = |word: &&Word| ["add", "install", "keep"].iter().any(|verb| word.is_verb(verb));
    let head = &act[..act.at(In).unwrap_or(act.len())];
    let names = Vec::from_iter(head.iter().filter(is_name).skip_while(is_verb).cloned());
    (names.first()?.role == Thing && names.spelled().is_ascii()).then_some(names)
}
