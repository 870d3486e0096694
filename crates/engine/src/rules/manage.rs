//! Changes that the user makes by hand.

use anyhow::{Result, anyhow, bail};
use jiff::Timestamp;
use throughline_base::text::counted;
use throughline_base::{Digest, Hint, Origin};
use throughline_rules::{
    Change, ChangeKind, Edge, Edit, Ending, Firmness, NewRule, Registry, Rule, RuleError, RuleId,
    Scope, Settlement, Source, Status, parse_date,
};
use throughline_store::rules::RuleEvent;

use super::{LOCAL_ZONE, Notice};
use crate::Engine;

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

impl Engine {
    /// The rule whose id is `id`, or the only one that starts with it.
    pub fn find_rule(&self, id: &str) -> Result<Rule> {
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

    /// Reads a date such as `2026-06-05`, `friday` or `2w`.
    pub fn date(&self, text: &str, edge: Edge) -> Result<Timestamp> {
        Ok(parse_date(text, edge, self.now(), LOCAL_ZONE)?)
    }

    pub fn add_rule(&self, draft: Draft) -> Result<Applied> {
        let now = self.now();
        let turn = Digest::of([&now.to_string(), &self.clean(&draft.text)]).id(12);
        let source =
            Source { turn, session: "rule add".to_owned(), at: now, origin: Origin::Typed };
        let new = self.new_rule(draft, source);
        let text = new.text.clone();
        self.note_marks()?;
        self.change(|rule| rule.text == text.trim(), |registry| registry.add(new, LOCAL_ZONE))
    }

    pub(super) fn new_rule(&self, draft: Draft, source: Source) -> NewRule {
        NewRule {
            scope: draft.scope.unwrap_or_default(),
            starts: draft.starts,
            expires: draft.expires,
            priority: draft.priority,
            replaces: draft.replaces,
            branch: self.checkout.branch.clone(),
            ..NewRule::new(self.clean(&draft.text), source)
        }
    }

    pub fn confirm_rule(&self, id: &RuleId) -> Result<Applied> {
        self.change(|rule| rule.id == *id, |registry| registry.confirm(id, Firmness::User))
    }

    pub fn edit_rule(&self, id: &RuleId, mut edit: Edit) -> Result<Applied> {
        edit.text = edit.text.map(|text| self.clean(&text));
        self.change(|rule| rule.id == *id, |registry| registry.edit(id, edit))
    }

    pub fn retire_rule(&self, id: &RuleId) -> Result<Applied> {
        self.change(|rule| rule.id == *id, |registry| registry.retire(id, self.now()))
    }

    pub fn restore_rule(&self, id: &RuleId) -> Result<Applied> {
        self.change(|rule| rule.id == *id, |registry| registry.restore(id, self.now()))
    }

    pub fn settle_conflict(
        &self,
        winner: &RuleId,
        loser: &RuleId,
        how: Settlement,
    ) -> Result<Applied> {
        self.change(
            |rule| rule.id == *winner,
            |registry| registry.settle(winner, loser, how, self.now()),
        )
    }

    /// What happened to a rule, oldest first.
    pub fn rule_history(&self, rule: &Rule) -> Result<Vec<RuleEvent>> {
        self.store.events_of(&self.project.id, rule)
    }

    /// Takes back the turn or command that last changed a rule, with all else that it changed. A
    /// rule that it added is retired. Gives the rules as they now are.
    pub fn undo(&self, rule: &Rule) -> Result<Vec<Rule>> {
        self.store.write(|| {
            let Some(last) = self.rule_history(rule)?.pop() else {
                bail!("rule {} has no change to undo", rule.id)
            };
            let mut changes = Vec::new();
            for event in self.store.events_in_batch(last.batch)? {
                let Some(present) =
                    self.store.rule(self.view(), &event.rule)?.map(|stored| stored.rule)
                else {
                    continue;
                };
                if self
                    .rule_history(&present)?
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
                    None => (ChangeKind::Retired, withdrawn(&present, self.now())),
                };
                changes.push(Change { rule, kind, before: Some(present) });
            }
            self.commit(&changes, self.now())?;
            Ok(changes.into_iter().map(|change| change.rule).collect())
        })
    }

    /// Applies one change to the whole registry. `is_subject` finds the rule when nothing needed changing.
    fn change(
        &self,
        is_subject: impl Fn(&Rule) -> bool,
        apply: impl FnOnce(&mut Registry) -> Result<Vec<Change>, RuleError>,
    ) -> Result<Applied> {
        self.store.write(|| {
            let mut registry = self.registry()?;
            let changes = apply(&mut registry)?;
            self.commit(&changes, self.now())?;
            let changed = changes.first().map(|change| &change.rule);
            let rule = changed.or_else(|| registry.rules().iter().rfind(|rule| is_subject(rule)));
            let rule = rule.ok_or_else(|| anyhow!("that rule is known already"))?.clone();
            Ok(Applied { rule, notices: Notice::all_of(&changes) })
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
