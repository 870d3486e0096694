//! What a text speaks in favour of, be it a prompt, a line of a nearer file or a later rule.

use std::path::Path;

use fast_glob::glob_match;
use throughline_language::grammar::{Slot, Start};

use super::reader::Reading;
use super::{assemble, plain, read};
use crate::check::Subject;
use crate::shell::CommandPattern;
use crate::{Check, Deny, Offence};

const LEASE: &str = "git push --force-with-lease";
const FORCE: &str = "git push --force";

/// The things that a text names without speaking against them.
#[derive(Debug, Default)]
pub struct Stance {
    /// As the checks that would forbid them.
    deeds: Vec<Check>,
    /// The text in lower case, without the clauses that dismiss something.
    favourable: String,
    /// Its reading, if it is a permission from first word to last.
    permit: Option<Reading>,
    /// The command that it says to use, if it says no more than that and what for.
    prescribed: Option<Check>,
}

impl Stance {
    pub fn of(text: &str) -> Self {
        let mut text = plain(text);
        let permission = Self::of_permission(&text);
        let Some(reading) = read(Start::Mentions, &text) else { return Self::default() };
        for dismissed in assemble::values(&reading.slots, Slot::Dismissed) {
            text = text.replacen(dismissed, " ", 1);
        }
        let deeds = assemble::deeds(&reading.slots).collect();
        Self { deeds, favourable: text.to_lowercase(), ..permission }
    }

    /// As much of it as [`Stance::permits`] needs, which is far quicker to read.
    pub fn of_permission(text: &str) -> Self {
        let mut permit = read(Start::Permit, &plain(text));
        let prescription = permit.take_if(|reading| reading.signals("prescribes"));
        let prescribed = prescription.and_then(|reading| assemble::deeds(&reading.slots).next());
        Self { permit, prescribed, ..Self::default() }
    }

    pub fn is_a_permission(&self) -> bool {
        self.permit.is_some()
    }

    /// Whether it says to use this very command, which is only a part of what the check forbids.
    pub fn prescribes(&self, offence: Offence) -> bool {
        let is_it = |deed| covers(deed, offence) && !overlaps(offence.check, deed);
        self.prescribed.as_ref().is_some_and(is_it)
    }

    /// Whether it says in so many words that this may be done here.
    pub fn permits(&self, offence: Offence) -> bool {
        let Some(permit) = &self.permit else { return false };
        let branch = offence.branch();
        let names_it = |slot| {
            let mut globs = assemble::values(&permit.slots, slot);
            globs.any(|glob| branch.as_deref().is_none_or(|it| it == "*" || glob_match(glob, it)))
        };
        // A rule that chooses between two tools goes by the name of either.
        let names_rule = |deed: &Check| {
            permit.signals("waives") && offence.check.instead.as_ref() == Some(&deed.pattern)
        };
        assemble::deeds(&permit.slots).any(|deed| covers(&deed, offence) || names_rule(&deed))
            && !names_it(Slot::Withheld)
            && (!assemble::has(&permit.slots, Slot::Branch) || names_it(Slot::Branch))
    }

    /// Whether it permits a part of what a check forbids, and says where that part ends.
    pub fn narrows(&self, check: &Check) -> bool {
        let Some(permit) = &self.permit else { return false };
        let is_limited = [Slot::Withheld, Slot::Branch, Slot::In]
            .into_iter()
            .any(|slot| assemble::has(&permit.slots, slot));
        is_limited && assemble::deeds(&permit.slots).any(|deed| overlaps(&deed, check))
    }

    /// Whether it permits this, or names it as a thing to do. Where the rule chooses one tool over
    /// another, any use of the other tool counts for all of them.
    pub fn favours(&self, offence: Offence) -> bool {
        if let Some(permit) = &self.permit {
            return self.permits(offence)
                || (permit.signals("here") && offence.check.deny.protects_files());
        }
        let check = offence.check;
        let is_it = |deed| is_choice(check) || offence.is(deed);
        self.deeds.iter().any(|deed| overlaps(deed, check) && is_it(deed))
    }

    /// Whether it names deeds, and none of them is what a check forbids.
    pub(super) fn names_other_than(&self, check: &Check) -> bool {
        let check = Check { unless_passed: None, ..check.clone() };
        let is_it = |deed: &Check| overlaps(&Check { unless_passed: None, ..deed.clone() }, &check);
        !self.deeds.is_empty() && !self.deeds.iter().any(is_it)
    }

    /// Whether it has the name of what a check is about, even with no verb that the grammar knows.
    pub fn mentions(&self, check: &Check) -> bool {
        let subject = check.pattern.to_lowercase();
        let subject = subject.trim_matches(['<', '>', '/', '*']);
        let is_subject = |word: &str| {
            let word = word.trim_end_matches(['.', '/', '!', '?', ')']);
            word == subject || subject.strip_suffix('s') == Some(word)
        };
        let mut words =
            self.favourable.split(|c: char| !c.is_ascii_graphic() || "`\"',;(".contains(c));
        // A branch is named in all sorts of talk, and so is the command that a check holds back.
        let is_telling = check.deny.subject() != Subject::Branch && check.unless_passed.is_none();
        let is_spelled = words.any(is_subject)
            || (subject.contains([' ', '/']) && self.favourable.contains(subject));
        (is_telling && !subject.is_empty() && is_spelled)
            || self.deeds.iter().any(|deed| overlaps(deed, check))
    }
}

/// Whether a lasting rule takes up all that a check forbids, with no condition.
pub fn adopts(text: &str, check: &Check) -> bool {
    let Some(order) = read(Start::Order, &plain(text)) else { return false };
    let is_all = |deed: &Check| overlaps(deed, check) && overlaps(check, deed);
    let says_more = assemble::has(&order.slots, Slot::Guess)
        || assemble::values(&order.slots, Slot::Aside).any(|it| it.contains(char::is_alphabetic));
    let chooses = (is_choice(check) || check.deny == Deny::Import) && !order.signals("no-choice");
    (!says_more && assemble::deeds(&order.slots).any(|deed| is_all(&deed)))
        || (chooses && Stance::of(text).deeds.iter().any(is_all))
}

/// Whether a check chooses one tool over another.
fn is_choice(check: &Check) -> bool {
    check.instead.is_some() && !check.pattern.contains(' ')
}

/// Whether leave for a deed is leave for this offence. Leave to push is none to force-push.
pub(crate) fn covers(deed: &Check, offence: Offence) -> bool {
    // `--force` overrides a lease.
    let breaks_lease = deed.pattern == LEASE && offence.is(&Check::new(Deny::Command, FORCE));
    overlaps(deed, offence.check) && offence.is(deed) && !breaks_lease
}

/// Whether a deed is, or is a case of, what a check forbids.
pub(crate) fn overlaps(deed: &Check, check: &Check) -> bool {
    // "Commit this" does not say to do it without the tests.
    if deed.unless_passed.is_some() != check.unless_passed.is_some() {
        return false;
    }
    let is_same_kind = deed.deny == check.deny
        || matches!((deed.deny, check.deny), (Deny::ForcePush, Deny::Push))
        || (deed.deny.protects_files() && check.deny.protects_files())
        || (deed.deny.reads_edits() && check.deny.reads_edits());
    let command = match deed.deny {
        Deny::Command => &deed.pattern,
        Deny::ForcePush => FORCE,
        Deny::Push => "git push",
        Deny::Commit => "git commit",
        Deny::Merge => "git merge",
        _ => "",
    };
    let is_case_of =
        |banned: &str| CommandPattern::new(banned).covers(&CommandPattern::new(command));
    match check.deny.subject() {
        Subject::Branch if is_same_kind => {
            let is_open = check.pattern == "*" || (deed.pattern == "*" && deed.deny == check.deny);
            is_open || glob_match(&check.pattern, &deed.pattern)
        }
        Subject::Branch => {
            check.deny == Deny::ForcePush && (is_case_of(FORCE) || is_case_of(LEASE))
        }
        Subject::Command => {
            command == check.pattern
                || is_case_of(&check.pattern)
                || (deed.deny == Deny::ForcePush && check.pattern == LEASE)
        }
        Subject::Path if is_same_kind => {
            let banned = check.pattern.trim_end_matches(['/', '*']);
            let name = deed.pattern.rsplit('/').next().unwrap_or_default();
            let mut tails = deed.pattern.match_indices('/').map(|(at, _)| &deed.pattern[at + 1..]);
            Path::new(&deed.pattern).starts_with(banned)
                || tails.any(|tail| Path::new(tail).starts_with(banned))
                || glob_match(banned, name)
                || (check.pattern == crate::paths::TESTS && crate::paths::is_test(&deed.pattern))
        }
        _ => is_same_kind && deed.pattern.eq_ignore_ascii_case(&check.pattern),
    }
}
