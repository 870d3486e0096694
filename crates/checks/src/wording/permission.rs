//! What a prompt lets the agent do although a rule forbids it.

use super::grammar::Start;
use super::{assemble, plain, read};
use crate::check::Subject;
use crate::shell::CommandPattern;
use crate::{Check, Deny};

/// What the user allowed in one prompt.
#[derive(Debug, Default)]
pub struct Permission {
    /// The things that the user asked for, as the checks that would forbid them.
    ordered: Vec<Check>,
    /// The sentences that make an exception in so many words, in lower case.
    exemptions: Vec<String>,
    assents: bool,
}

impl Permission {
    /// Reads the sentences of a prompt. Questions and negations allow nothing.
    pub fn read<'a>(sentences: impl IntoIterator<Item = &'a str>) -> Self {
        let mut permission = Self::default();
        let mut refuses = false;
        for sentence in sentences.into_iter().map(plain) {
            if read(Start::Refusal, &sentence).is_some() {
                refuses = true;
                continue;
            }
            let order = read(Start::Order, &sentence);
            permission
                .ordered
                .extend(order.iter().flat_map(|order| assemble::checks(&order.slots)));
            permission.assents |= read(Start::Assent, &sentence).is_some();
            if read(Start::Exemption, &sentence).is_some() {
                permission.exemptions.push(sentence.to_lowercase());
            }
        }
        permission.assents &= !refuses;
        permission
    }

    /// Whether the user asked for the very thing that a check forbids.
    pub fn names(&self, check: &Check) -> bool {
        let subject = check.unless_passed.as_ref().unwrap_or(&check.pattern).to_lowercase();
        let subject = subject.trim_matches(['<', '>', '/', '*']);
        let mentions = |sentence: &String| {
            sentence
                .split(|c: char| !c.is_ascii_graphic() || "`\"',;".contains(c))
                .any(|word| word.trim_end_matches(['.', '/', '!']) == subject)
                || (subject.contains([' ', '/']) && sentence.contains(subject))
        };
        // "Commit this" does not say to do it without the tests.
        let is_ordered = |order: &Check| {
            order.unless_passed.is_some() == check.unless_passed.is_some() && overlaps(order, check)
        };
        self.ordered.iter().any(is_ordered)
            || (!subject.is_empty() && self.exemptions.iter().any(mentions))
    }

    /// Whether the user said to go ahead, which answers for whatever was just blocked.
    pub fn assents(&self) -> bool {
        self.assents
    }
}

fn overlaps(order: &Check, check: &Check) -> bool {
    let as_command = |check: &Check| match check.deny {
        Deny::Command => Some(CommandPattern::new(&check.pattern)),
        Deny::ForcePush => Some(CommandPattern::new("git push --force")),
        _ => None,
    };
    let is_same_kind = order.deny == check.deny
        || matches!((order.deny, check.deny), (Deny::ForcePush, Deny::Push))
        || [order, check].iter().all(|side| {
            matches!(
                side.deny,
                Deny::Write | Deny::Edit | Deny::Change | Deny::Create | Deny::Delete
            )
        });
    match (check.deny.subject(), as_command(order), as_command(check)) {
        (Subject::Branch, ..) if is_same_kind => {
            let is_open =
                check.pattern == "*" || (order.pattern == "*" && order.deny == check.deny);
            is_open || fast_glob::glob_match(&check.pattern, &order.pattern)
        }
        (_, Some(ordered), Some(banned)) => banned.covers(&ordered),
        (Subject::Path, ..) if is_same_kind => {
            let banned = check.pattern.trim_end_matches(['/', '*']);
            let name = order.pattern.rsplit('/').next().unwrap_or_default();
            std::path::Path::new(&order.pattern).starts_with(banned)
                || fast_glob::glob_match(banned, name)
        }
        _ => is_same_kind && order.pattern.eq_ignore_ascii_case(&check.pattern),
    }
}
