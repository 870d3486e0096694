//! A breach in its setting, as prompts and other rules are held against it.

use crate::effects::Effect;
use crate::table::SOURCES;
use crate::{Breach, Check, Deny, Plan, World};

/// One breach, with all that is needed to ask whether some words allow it.
#[derive(Clone, Copy)]
pub struct Offence<'a> {
    pub plan: &'a Plan,
    pub world: &'a dyn World,
    pub check: &'a Check,
    pub breach: &'a Breach,
}

impl Offence<'_> {
    /// Whether it is what another rule's check says to use.
    pub fn is_offered_by(&self, other: &Check) -> bool {
        let mut offered = other.instead.iter().map(|name| Check::new(self.check.deny, name));
        offered.any(|deed| crate::wording::covers(&deed, *self))
    }

    /// The branch that it acts on, or else the one that is checked out.
    pub(crate) fn branch(&self) -> Option<String> {
        let own = self.plan.events.get(self.breach.event)?.command.as_ref().map(|it| it.number);
        let mut events = self.plan.events[self.breach.event..].iter();
        let named = events.find_map(|event| match (&event.effect, &event.command) {
            (Effect::Branch(_, branch), Some(command)) if Some(command.number) == own => {
                Some(branch)
            }
            _ => None,
        });
        named.cloned().unwrap_or_else(|| self.world.branch(self.world.root()))
    }

    /// Whether it is a push that does more than leave for `deed` would be taken to allow: it forces or
    /// deletes unasked, or goes to a shared branch that was neither named nor checked out.
    pub(crate) fn exceeds(&self, deed: &Check) -> bool {
        let is_any_push = deed.deny == Deny::Command && deed.pattern == "git push";
        let does = |deny| self.is(&Check::new(deny, "*"));
        let is_shared = |it: &String| it == "*" || SOURCES.about("words").lists("branch", it);
        let goes_elsewhere = || {
            let branch = self.branch();
            branch.as_ref().is_some_and(is_shared) && branch != self.world.branch(self.world.root())
        };
        let is_plain = is_any_push || deed.deny == Deny::Push;
        let names_no_branch = match deed.pattern.strip_prefix("git push") {
            Some(rest) => rest.split_whitespace().all(|word| word.starts_with('-')),
            None => deed.deny == Deny::ForcePush && deed.pattern == "*",
        };
        (is_plain && (does(Deny::ForcePush) || does(Deny::DeleteBranch)))
            || (names_no_branch && goes_elsewhere())
    }

    /// Whether a command shows that it works on a place: in its words, its folder or its branch.
    pub(crate) fn is_aimed_at(&self, place: &str) -> bool {
        let Some(command) = &self.plan.events[self.breach.event].command else { return true };
        let place = place.trim_matches(['`', '"', '/']).to_lowercase();
        let folder = command.folder.strip_prefix(self.world.root()).unwrap_or(&command.folder);
        let words = command.lineage().flat_map(|it| &it.words).cloned();
        let values = command.flags.iter().filter_map(|flag| flag.value.clone());
        let mut shown =
            words.chain(values).chain([folder.display().to_string()]).chain(self.branch());
        shown.any(|text| text.to_lowercase().contains(&place))
    }

    /// Whether the command or edit that breaks the check is also this deed.
    pub(crate) fn is(&self, deed: &Check) -> bool {
        let deed = Check { unless_passed: None, at_commit: self.check.at_commit, ..deed.clone() };
        let command = |event: usize| Some(self.plan.events.get(event)?.command.as_ref()?.number);
        let own = self.breach.event;
        let mut events = self.plan.breaches(&deed, self.world).into_iter().map(|it| it.event);
        events.any(|event| event == own || command(own).is_some() && command(event) == command(own))
    }
}
