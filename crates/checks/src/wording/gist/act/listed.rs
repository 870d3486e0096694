//! Acts that the table of what tools do has words for.

use super::code::placed;
use crate::Check;
use crate::shell::singular;
use crate::table::{ACTS, PROGRAMS};
use crate::wording::gist::phrase::Role::*;
use crate::wording::gist::phrase::Word;

/// Words that fit any act of the table.
const PLAIN: [&str; 9] =
    ["down", "use", "create", "git", "github", "gitlab", "code", "script", "work"];

/// The checks of one act of the table.
pub(in crate::wording) fn checks_of(act: &str) -> Vec<Check> {
    let facts = ACTS.about(act);
    let of_kind =
        |(kind, all): (&'static str, &'static str)| all.split("; ").map(move |it| (kind, it));
    let entries = || facts.all().flat_map(of_kind);
    let check = |(kind, pattern): (&str, &str)| {
        let spared = entries().filter(|(kind, it)| *kind == "spares" && it.starts_with(pattern));
        let except = spared.map(|(_, it)| it.to_owned()).collect();
        Some(Check { except, ..Check::new(kind.parse().ok()?, pattern) })
    };
    entries().filter_map(check).collect()
}

/// What a word is in the table. People speak of "git tags" and "docker volumes".
fn entry<'a>(word: &'a Word) -> &'a str {
    singular(word.name.trim_start_matches("git ").trim_start_matches("docker "))
}

fn has_word(row: &str, word: &str) -> bool {
    row.split(' ').any(|own| singular(own) == singular(word))
}

/// The acts of the table whose words are all there, without those that are part of another.
pub(super) fn rows(act: &[Word]) -> Vec<&'static str> {
    let is_said = |own| act.iter().any(|word| entry(word) == singular(own));
    let is_act = |row: &&str| !checks_of(row).is_empty();
    let rows =
        Vec::from_iter(ACTS.names().filter(|row| row.split(' ').all(is_said)).filter(is_act));
    let is_part = |row: &str, of: &str| row != of && row.split(' ').all(|word| has_word(of, word));
    rows.iter().copied().filter(|row| !rows.iter().any(|other| is_part(row, other))).collect()
}

/// The checks of its rows, if they leave no word that may narrow them.
pub(super) fn of_words(act: &[Word]) -> Option<Vec<Check>> {
    let rows = rows(act);
    let mut checks = Vec::from_iter(rows.iter().flat_map(|row| checks_of(row)));
    let is_text = checks.iter().all(|check| check.deny.reads_edits());
    let is_left = |(at, word): &(usize, &Word)| {
        // After a verb, "changes" is a noun.
        let is_plain = PLAIN.contains(&&*word.name) || (word.name == "change" && *at > 0);
        let is_placing =
            is_text && (word.is_verb("add") || word.is_verb("keep") || word.names_files());
        !is_plain && !is_placing && !rows.iter().any(|row| has_word(row, entry(word)))
    };
    let content = act.iter().filter(|word| word.is_content());
    let is_of = |check: &Check, tool: &Word| {
        check.pattern.split(' ').zip(tool.name.split(' ')).all(|(a, b)| a == b)
    };
    let is_tool = |word: &Word| word.role == Command || PROGRAMS.about(&word.name).has("word");
    match Vec::from_iter(content.enumerate().filter(is_left))[..] {
        [] => {}
        [(_, tool)] if is_tool(tool) && checks.iter().any(|check| is_of(check, tool)) => {
            checks.retain(|check| is_of(check, tool));
        }
        [(_, brand)]
            if brand.is_brand()
                && ((is_tool(brand) && !rows.contains(&"install"))
                    || rows.iter().all(|it| it.contains(' '))) => {}
        _ => return None,
    }
    if is_text { placed(checks, act) } else { Some(checks) }
}
