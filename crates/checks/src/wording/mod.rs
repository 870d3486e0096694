//! From the wording of a rule to its checks.
//!
//! A grammar must account for every word of a rule. So a condition that it does not know leaves the
//! rule as advice, and cannot be overlooked.

mod assemble;
mod grammar;
mod permission;
mod reader;
mod terms;

use std::sync::OnceLock;

use grammar::{Grammar, Slot};
pub use permission::Permission;
use reader::{Reader, Reading};
use throughline_base::text::normalize;

use crate::{Check, Deny};

const COMMON: &str = include_str!("../../data/common.grammar");
const LANGUAGES: &[&str] = include!(concat!(env!("OUT_DIR"), "/languages.rs"));

/// Longer texts are explanations, and reading them takes time that grows with the square.
const WORDING_CHARS: usize = 600;

/// What a rule's wording says that can be checked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Compiled {
    pub checks: Vec<Check>,
    /// The checks hold only if the rule has these limits, which its wording names.
    pub limits: Vec<Limit>,
}

/// A limit that belongs to the rule, not to its checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Limit {
    Expiry,
    Branch,
    Session,
}

pub fn compile(wording: &str) -> Compiled {
    let wording = plain(wording);
    let Some(reading) = read("rule", &wording) else { return Compiled::default() };
    let mut checks = assemble::checks(&reading.slots);
    for check in checks.iter_mut().filter(|check| check.deny == Deny::Write) {
        if read("by-hand", &wording).is_some() {
            check.deny = Deny::Edit;
        }
    }
    let limits = assemble::values(&reading.slots, Slot::Needs);
    Compiled { checks, limits: limits.filter_map(|name| grammar::variant(name).ok()).collect() }
}

/// Reads a whole text as one rule of the grammars, in the first language that fits.
fn read(rule: &str, text: &str) -> Option<Reading> {
    static GRAMMARS: [OnceLock<Option<Grammar>>; LANGUAGES.len()] =
        [const { OnceLock::new() }; LANGUAGES.len()];
    if text.chars().count() > WORDING_CHARS {
        return None;
    }
    let languages =
        LANGUAGES.iter().zip(&GRAMMARS).filter(|(source, _)| shares_letters(source, text));
    let grammars = languages.filter_map(|(source, cell)| {
        cell.get_or_init(|| Grammar::parse(&[COMMON, source]).ok()).as_ref()
    });
    let readings = grammars.filter_map(|grammar| Reader::new(grammar, text).whole(rule));
    readings.max_by_key(|reading| reading.slots.iter().any(|(slot, _)| *slot != Slot::Aside))
}

/// A grammar opens with `# letters: a-z`. A text with other letters is not in its language, and
/// one without these need not wait for it to be loaded.
fn shares_letters(source: &str, text: &str) -> bool {
    let mut range = source.trim_start_matches("# letters: ").chars().step_by(2);
    let (Some(first), Some(last)) = (range.next(), range.next()) else { return true };
    let prose = || text.split(['`', '"']).step_by(2).flat_map(str::chars);
    let is_own = |c: char| (first..=last).contains(&c.to_ascii_lowercase());
    prose().any(is_own) && prose().all(|c| c.is_ascii() || !c.is_alphabetic() || is_own(c))
}

/// The wording with straight quotes, and without its bullet and its marks of emphasis.
fn plain(wording: &str) -> String {
    let text = normalize(wording).replace(['‘', '’'], "'").replace(['“', '”'], "\"");
    let is_ornament = |c: char| !c.is_ascii() && !c.is_alphanumeric();
    let mut text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '>').to_owned();
    if let Some(item) = text.strip_prefix("- ").or(text.strip_prefix("* ")) {
        text = item.to_owned();
    }
    // In a glob, two stars stand beside a slash.
    let opens = |text: &str, at: usize| {
        !text[..at].ends_with('/') && !text[at + 2..].starts_with(['/', '.', '`'])
            || text[at + 2..].starts_with('`') && text[..at].matches('`').count().is_multiple_of(2)
    };
    while let Some(open) = text.match_indices("**").map(|(at, _)| at).find(|at| opens(&text, *at))
        && let Some(length) = text[open + 2..].find("**")
    {
        text.replace_range(open + 2 + length..open + 4 + length, "");
        text.replace_range(open..open + 2, "");
    }
    text.trim_matches(|c: char| c.is_whitespace() || is_ornament(c)).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_grammar_is_well_formed_and_complete() {
        for source in LANGUAGES {
            let grammar = Grammar::parse(&[COMMON, source]).unwrap();
            for rule in ["rule", "by-hand", "order", "exemption", "refusal", "assent"] {
                assert!(grammar.named(rule).is_some(), "{rule}");
            }
        }
    }
}
