//! From the wording of a rule to its checks.
//!
//! A check blocks only if a grammar accounts for every word of its rule, so that no condition is
//! overlooked. Failing that, its gist is read, and the checks of that only ask.

mod assemble;
mod gist;
mod hold;
mod permission;
mod question;
mod reader;
mod release;
mod stance;
mod terms;

pub use hold::Hold;
pub use permission::{Before, Leave, Permission, asks_first};
pub use question::closing_question;
use reader::{Reader, Reading};
pub use release::Release;
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};
pub use stance::{Stance, adopts};
pub(crate) use stance::{covers, overlaps};
use throughline_base::text::normalize;
use throughline_language::grammar::{self, GRAMMARS, Slot, Start};

use crate::check::Subject;
use crate::{Check, Deny};

/// Changes whenever the checks of a wording may, so that stored ones are compiled again.
pub const WORDING_VERSION: u32 =
    grammar::VERSION ^ include!(concat!(env!("OUT_DIR"), "/version.rs"));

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Limit {
    Expiry,
    Branch,
    Session,
}

pub fn compile(wording: &str) -> Compiled {
    let wording = plain(wording);
    let mut slots = read(Start::Rule, &wording).map(|it| it.slots).unwrap_or_default();
    let mut checks = assemble::checks(&slots);
    if checks.is_empty() {
        slots.clear();
    }
    if checks.iter().all(Check::is_operation) {
        gist::add(&mut checks, gist::of_rule(&wording));
    } else if assemble::has(&slots, Slot::Aside) {
        // What the grammar passed over may hold a ban of its own.
        let mut more = gist::of_rule(&wording);
        more.retain(|it| it.deny.subject() != Subject::Text && wording.contains(&it.pattern));
        more.retain(|it| !checks.iter().any(|own| overlaps(own, it) || overlaps(it, own)));
        checks.extend(more);
    }
    checks.extend(gist::of_secrets(&checks, &wording));
    for check in checks.iter_mut().filter(|check| check.deny == Deny::Write) {
        // A rule that says what to run expects the files to change.
        let names_tool = check.instead.as_deref().is_some_and(terms::is_command);
        check.deny = match read(Start::ByHand, &wording) {
            Some(reading) if reading.signals("adds") => Deny::Change,
            None if !names_tool => Deny::Write,
            _ => Deny::Edit,
        };
    }
    let limit = |name| Limit::deserialize(StrDeserializer::<Error>::new(name)).ok();
    let limits = assemble::values(&slots, Slot::Needs).filter_map(limit).collect();
    Compiled { checks, limits }
}

/// Reads a whole text as one rule of the grammars, in the first language that fits.
fn read(start: Start, text: &str) -> Option<Reading> {
    if text.chars().count() > WORDING_CHARS {
        return None;
    }
    let grammars = GRAMMARS.iter().filter(|grammar| grammar.may_read(text));
    let readings = grammars.filter_map(|grammar| Reader::new(grammar, text).whole(start));
    readings.max_by_key(|reading| reading.slots.iter().any(|(slot, _)| *slot != Slot::Aside))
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
    let bare = text.trim_matches(|c: char| c.is_whitespace() || is_ornament(c));
    let is_crossed_out = text.starts_with(['❌', '🚫', '⛔']) && bare.starts_with('`');
    if is_crossed_out { format!("No {bare}") } else { bare.to_owned() }
}
