//! The stored rules and their checks: reading them, changing them, and following instruction files.

mod checks;
mod editor;
mod enforcement;
mod files;
mod follow_ups;
mod forget;
mod naming;
mod notice;
pub(crate) mod pin;
mod renewal;
pub(crate) mod rivalry;
mod story;
mod summary;
mod travel;
mod undo;
mod upgrade;

use std::collections::HashSet;

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use throughline_base::Hint;
use throughline_base::text::counted;
use throughline_rules::{
    Change, ChangeKind, Registry, Relation, Rule, RuleId, Status, Turn, Unloaded,
};
use throughline_store::log::{LogEntry, LogKind};
use throughline_store::rules::{Lookup, RuleEvent, StoredRule};

use crate::Project;
pub use checks::CheckChoice;
use checks::Line;
pub(crate) use checks::{as_checked, checks_from, may_block};
pub use editor::{Applied, Draft, Editor};
pub use enforcement::{CheckState, Enforcement};
pub use files::InstructionFiles;
pub(crate) use files::files_in;
pub use follow_ups::FollowUps;
pub(crate) use follow_ups::corrections;
pub use naming::Prefer;
pub use notice::{Notice, Notices};
pub(crate) use notice::{checks_in_wording, short_quote};
pub use story::{StoryStep, why_firm};
pub use summary::RuleSummary;
pub use travel::{Arrivals, PackedRule};
pub use undo::Receipt;

/// Passed as a function, because loading the zone is slow and few turns name a date.
pub(crate) const LOCAL_ZONE: throughline_rules::Zone<'static> = &TimeZone::system;

/// The rules that one worktree sees, and their checks. Its getters only read the store.
#[derive(Clone, Copy)]
pub struct Rulebook<'a> {
    project: &'a Project,
}

impl<'a> Rulebook<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project }
    }

    /// Brings the rules of instruction files up to date first.
    pub fn open(project: &'a Project) -> Result<Self> {
        InstructionFiles::new(project).follow(&[])?;
        Ok(Self::new(project))
    }

    /// Every rule, whatever its status, oldest first.
    pub fn rules(&self) -> Result<Vec<Rule>> {
        Ok(unnumbered(self.project.store.rules(self.project.view())?))
    }

    /// All rules, with the graph between them.
    pub fn registry(&self) -> Result<Registry> {
        Ok(Registry::new(self.rules()?))
    }

    /// These rules and their neighbours in the graph.
    pub(crate) fn registry_around(&self, ids: &[RuleId]) -> Result<Registry> {
        let lookup = Lookup { keys: &[], place: &self.project.place(), ids, best: None };
        Ok(Registry::new(self.working_set(&lookup)?.0))
    }

    /// The rules that a lookup can concern, and what that leaves out.
    pub(crate) fn working_set(&self, lookup: &Lookup) -> Result<(Vec<Rule>, Unloaded)> {
        let (rules, unloaded) = self.project.store.working_set(self.project.view(), lookup)?;
        Ok((unnumbered(rules), unloaded))
    }

    /// Stores and logs what one command changed.
    pub(crate) fn commit(&self, changes: &[Change], at: Timestamp) -> Result<()> {
        self.commit_and_log(changes, at, None)
    }

    /// Stores and logs what one turn changed.
    pub(crate) fn commit_turn(&self, changes: &[Change], turn: &Turn) -> Result<()> {
        self.commit_and_log(changes, turn.at, Some(turn))
    }

    fn commit_and_log(&self, changes: &[Change], at: Timestamp, turn: Option<&Turn>) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        self.project.store.write(|| {
            self.commit_unlogged(changes, at)?;
            let mut entries = changes.iter().filter_map(|change| log_entry(change, at, turn));
            entries.try_for_each(|entry| self.project.log(&entry))
        })
    }

    /// Stores one batch of changes, so that it can be undone as a whole.
    pub(crate) fn commit_unlogged(&self, changes: &[Change], at: Timestamp) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        self.project.store.write(|| {
            self.project.store.refresh_index()?;
            changes.iter().try_for_each(|change| self.save(change.rule.clone(), None))?;
            for change in changes.iter().filter(|change| reads_differently(change, at)) {
                self.project.store.mark_unshown(&change.rule.id)?;
            }
            self.project.store.record_changes(&self.project.id, at, changes)
        })
    }

    /// Stores rules that another machine has verified, as they are.
    pub(crate) fn adopt(&self, rules: Vec<Rule>) -> Result<()> {
        self.project.store.write(|| rules.into_iter().try_for_each(|rule| self.save(rule, None)))
    }

    fn save(&self, rule: Rule, line: Option<&Line>) -> Result<()> {
        self.rule_saved(&self.project.store.save_rule(self.project.view(), rule)?, line)
    }

    /// The rule whose id is `id`, or the only one that starts with it.
    pub fn find(&self, id: &str) -> Result<Rule> {
        let prefix = id.trim().to_lowercase();
        let mut found = self.rules()?;
        found.retain(|rule| !prefix.is_empty() && rule.id.as_str().starts_with(&prefix));
        match (found.pop(), found.len()) {
            (Some(rule), 0) => Ok(rule),
            (Some(_), others) => Err(anyhow!("{} start with `{id}`", counted(others + 1, "rule"))
                .hint("give more of the id")),
            (None, _) => Err(anyhow!("this project has no rule `{id}`")
                .hint("`throughline rules --all` lists the ids")),
        }
    }

    /// The rule with this id, unless it is a line of an instruction file.
    fn own_rule(&self, id: &RuleId) -> Result<Option<StoredRule>> {
        let stored = self.project.store.rule(self.project.view(), id)?;
        Ok(stored.filter(|stored| stored.rule.file().is_none()))
    }

    /// Every rule, but a promoted one only once: as the user's own, where it is that.
    pub fn distinct_rules(&self) -> Result<Vec<Rule>> {
        let mut rules = self.rules()?;
        let ids: HashSet<RuleId> = rules.iter().map(|rule| rule.id.clone()).collect();
        rules.retain(|rule| !promoted_from(rule).any(|id| ids.contains(id)));
        Ok(rules)
    }

    /// What happened to a rule, oldest first.
    pub fn history(&self, rule: &Rule) -> Result<Vec<RuleEvent>> {
        self.project.store.events_of(&self.project.id, rule)
    }

    /// The firm rules that hold now and bind more than one conversation.
    pub fn in_force(&self) -> Result<Vec<Rule>> {
        let (mut rules, now) = (self.rules()?, self.project.now());
        rules.retain(|rule| is_in_force(rule, now));
        Ok(rules)
    }

    /// The user's own rule, if this is its promoted line, and otherwise the rule itself.
    pub(crate) fn governing_rule(&self, rule: &Rule) -> Result<Rule> {
        let registry = self.registry_around(std::slice::from_ref(&rule.id))?;
        Ok(original_of(rule, &registry).unwrap_or(rule).clone())
    }
}

/// Whether an edit leaves a rule that holds, but not as conversations under way were told it.
fn reads_differently(Change { rule, kind, before }: &Change, now: Timestamp) -> bool {
    *kind == ChangeKind::Edited
        && rule.status_at(now) == Status::Active
        && before.as_ref().is_some_and(|was| was.text != rule.text || was.scope != rule.scope)
}

fn log_entry(change: &Change, at: Timestamp, turn: Option<&Turn>) -> Option<LogEntry> {
    let rule = &change.rule;
    let (kind, verb) = match change.kind {
        ChangeKind::Linked => return None,
        ChangeKind::Added if rule.firm.is_none() => (LogKind::Captured, "kept as tentative"),
        ChangeKind::Added => (LogKind::Captured, "remembered"),
        ChangeKind::Restated => (LogKind::Captured, "heard again"),
        ChangeKind::Edited => (LogKind::Changed, "changed"),
        ChangeKind::Confirmed => (LogKind::Changed, "confirmed"),
        ChangeKind::Restored => (LogKind::Changed, "restored"),
        ChangeKind::Superseded => (LogKind::Ended, "replaced"),
        ChangeKind::Retired => (LogKind::Ended, "retired"),
    };
    Some(LogEntry {
        rule: Some(rule.id.clone()),
        session: turn.map(|turn| turn.session.clone()),
        turn: turn.map(|turn| turn.id.clone()),
        ..LogEntry::new(at, kind, format!("{verb} {}", short_quote(rule)))
    })
}

fn unnumbered(stored: Vec<StoredRule>) -> Vec<Rule> {
    stored.into_iter().map(|stored| stored.rule).collect()
}

/// Whether a rule is firm and binds more than one conversation.
fn is_in_force(rule: &Rule, now: Timestamp) -> bool {
    let is_active = rule.status_at(now) == Status::Active;
    is_active && rule.firm.is_some() && rule.scope.session.is_none()
}

/// The user's own rule of which this is the promoted line. Where it is known, it alone decides.
pub(crate) fn original_of<'a>(rule: &Rule, registry: &'a Registry) -> Option<&'a Rule> {
    promoted_from(rule).find_map(|id| registry.get(id))
}

/// The id that a line of an instruction file was promoted from, which may be unknown here.
pub(crate) fn promoted_from(rule: &Rule) -> impl Iterator<Item = &RuleId> {
    rule.file().into_iter().flat_map(|_| rule.linked(Relation::DependsOn))
}
