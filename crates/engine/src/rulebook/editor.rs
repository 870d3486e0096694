//! Changes that the user makes by hand.

use anyhow::{Result, anyhow, bail};
use jiff::Timestamp;
use throughline_base::{Digest, Hint, Origin};
use throughline_checks::Check;
use throughline_rules::{
    Change, ChangeKind, Edit, Ending, Firmness, NewRule, Registry, Rule, RuleError, RuleId, Scope,
    Settlement, Source, Status,
};
use throughline_store::checks::CheckSource;

use super::checks::{CheckChoice, checks_from};
use super::notice::Notice;
use super::{LOCAL_ZONE, Rulebook};
use crate::Project;
use crate::project::Projects;

/// A firm rule to add. What is left out is read from its wording.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub text: String,
    pub scope: Option<Scope>,
    pub starts: Option<Timestamp>,
    pub expires: Option<Timestamp>,
    pub priority: i8,
    pub replaces: Option<RuleId>,
}

/// A rule after a change, and what else the user should know.
#[derive(Clone, Debug)]
pub struct Applied {
    pub rule: Rule,
    pub notices: Vec<Notice>,
}

/// Changes rules on the user's word.
#[derive(Clone, Copy)]
pub struct Editor<'a> {
    pub(super) project: &'a Project,
    pub(super) rulebook: Rulebook<'a>,
}

impl<'a> Editor<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, rulebook: Rulebook::new(project) }
    }

    pub fn add(&self, draft: Draft) -> Result<Applied> {
        let now = self.project.now();
        let turn = Digest::of([&now.to_string(), &self.project.clean(&draft.text)]).id(12);
        let source =
            Source { turn, session: "rule add".to_owned(), at: now, origin: Origin::Typed };
        let new = self.new_rule(draft, source);
        let text = new.text.clone();
        Projects::new(self.project).note_origins()?;
        self.change(|rule| rule.text == text.trim(), |registry| registry.add(new, LOCAL_ZONE))
    }

    pub(crate) fn new_rule(&self, draft: Draft, source: Source) -> NewRule {
        NewRule {
            scope: draft.scope.unwrap_or_default(),
            starts: draft.starts,
            expires: draft.expires,
            priority: draft.priority,
            replaces: draft.replaces,
            branch: self.project.checkout.branch.clone(),
            ..NewRule::new(self.project.clean(&draft.text), source)
        }
    }

    pub fn confirm(&self, id: &RuleId) -> Result<Applied> {
        self.change(|rule| rule.id == *id, |registry| registry.confirm(id, Firmness::User))
    }

    pub fn edit(&self, id: &RuleId, mut edit: Edit) -> Result<Applied> {
        edit.text = edit.text.map(|text| self.project.clean(&text));
        self.change(
            |rule| rule.id == *id,
            |registry| registry.edit(id, edit, &self.project.place(), LOCAL_ZONE),
        )
    }

    pub fn retire(&self, id: &RuleId) -> Result<Applied> {
        self.change(|rule| rule.id == *id, |registry| registry.retire(id, self.project.now()))
    }

    pub fn restore(&self, id: &RuleId) -> Result<Applied> {
        self.change(|rule| rule.id == *id, |registry| registry.restore(id, self.project.now()))
    }

    pub fn settle_conflict(
        &self,
        winner: &RuleId,
        loser: &RuleId,
        how: Settlement,
    ) -> Result<Applied> {
        self.change(
            |rule| rule.id == *winner,
            |registry| registry.settle(winner, loser, how, self.project.now()),
        )
    }

    /// Takes back the turn or command that last changed a rule, with all else that it changed. A
    /// rule that it added is retired. Gives the rules as they now are.
    pub fn undo(&self, rule: &Rule) -> Result<Vec<Rule>> {
        self.project.store.write(|| {
            let Some(last) = self.rulebook.history(rule)?.pop() else {
                bail!("rule {} has no change to undo", rule.id)
            };
            let mut changes = Vec::new();
            for event in self.project.store.events_in_batch(last.batch)? {
                let Some(present) = self
                    .project
                    .store
                    .rule(self.project.view(), &event.rule)?
                    .map(|stored| stored.rule)
                else {
                    continue;
                };
                if self
                    .rulebook
                    .history(&present)?
                    .last()
                    .is_some_and(|latest| latest.batch != last.batch)
                {
                    let advice = format!(
                        "change rule {} itself, with `throughline rule edit|retire|restore`",
                        rule.id
                    );
                    return Err(anyhow!(
                        "that change also concerned rule {}, which has changed since",
                        present.id
                    )
                    .hint(advice));
                }
                let (kind, rule) = match event.before {
                    Some(before) => (ChangeKind::Restored, before),
                    None => (ChangeKind::Retired, withdrawn(&present, self.project.now())),
                };
                changes.push(Change { rule, kind, before: Some(present) });
            }
            self.rulebook.commit(&changes, self.project.now())?;
            Ok(changes.into_iter().map(|change| change.rule).collect())
        })
    }

    /// Applies one change to the whole registry. `is_subject` finds the rule when nothing needed changing.
    fn change(
        &self,
        is_subject: impl Fn(&Rule) -> bool,
        apply: impl FnOnce(&mut Registry) -> Result<Vec<Change>, RuleError>,
    ) -> Result<Applied> {
        self.project.store.write(|| {
            let mut registry = Rulebook::open(self.project)?.registry()?;
            let changes = apply(&mut registry)?;
            self.rulebook.commit(&changes, self.project.now())?;
            let changed = changes.first().map(|change| &change.rule);
            let rule = changed.or_else(|| registry.rules().iter().rfind(|rule| is_subject(rule)));
            let rule = rule.ok_or_else(|| anyhow!("that rule is known already"))?.clone();
            Ok(Applied { rule, notices: Notice::all_of(&changes) })
        })
    }

    /// Sets a rule's checks by hand, which makes it firm, or hands them back to its wording.
    pub fn choose_checks(&self, rule: &Rule, choice: CheckChoice) -> Result<()> {
        if let Some(path) = rule.file() {
            bail!(RuleError::InFile { id: rule.id.clone(), path: path.to_owned() });
        }
        self.project.store.write(|| {
            if rule.firm.is_none()
                && matches!(&choice, CheckChoice::Hand(checks) if !checks.is_empty())
            {
                self.confirm(&rule.id)?;
            }
            let Some(stored) = self.project.store.rule(self.project.view(), &rule.id)? else {
                bail!("rule {} was just removed", rule.id)
            };
            let (source, checks) = match choice {
                CheckChoice::Wording => checks_from(&stored.rule, None),
                CheckChoice::Hand(checks) => (CheckSource::Hand, checks),
            };
            let checks: Vec<Check> =
                checks.into_iter().map(|check| self.rulebook.cleaned(check)).collect();
            self.project.store.set_checks(stored.number, source, &checks)
        })
    }
}

/// A new rule once it is taken back: retired, and with no say over any other.
fn withdrawn(rule: &Rule, now: Timestamp) -> Rule {
    Rule {
        status: Status::Retired,
        ended: Some(Ending { at: now, by: None }),
        links: Vec::new(),
        ..rule.clone()
    }
}
