//! Changes that the user makes by hand.

use anyhow::{Result, anyhow, bail};
use jiff::Timestamp;
use throughline_base::text::normalize;
use throughline_base::{Digest, Origin};
use throughline_checks::Check;
use throughline_rules::{
    Change, Edit, Firmness, NewRule, Registry, Rule, RuleError, RuleId, Scope, Settlement, Source,
};
use throughline_store::checks::CheckSource;

use super::checks::{CheckChoice, checks_from};
use super::notice::{Notice, verb_of};
use super::{LOCAL_ZONE, Rulebook};
use crate::Project;
use crate::project::Projects;

/// Stands for the conversation, in the source of a rule that was added by hand.
pub(super) const BY_HAND: &str = "rule add";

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
    /// What became of it, such as "remembered", if that is news.
    pub outcome: Option<&'static str>,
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
        let source = Source { turn, session: BY_HAND.to_owned(), at: now, origin: Origin::Typed };
        let new = self.new_rule(draft, source);
        let text = new.text.clone();
        Projects::new(self.project).note_traits()?;
        self.change(|rule| rule.text == text.trim(), |registry| registry.add(new, LOCAL_ZONE))
    }

    pub(crate) fn new_rule(&self, draft: Draft, source: Source) -> NewRule {
        NewRule {
            scope: draft.scope.map(tidied).unwrap_or_default(),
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
        edit.scope = edit.scope.map(tidied);
        self.change(
            |rule| rule.id == *id,
            |registry| registry.edit(id, edit, &self.project.place(), LOCAL_ZONE),
        )
    }

    /// The rule and its checks as they would be in other words. Nothing is stored.
    pub(crate) fn try_wording(&self, id: &RuleId, text: &str) -> Result<(Rule, Vec<Check>)> {
        let mut registry = self.rulebook.registry()?;
        let edit = Edit { text: Some(self.project.clean(text)), ..Edit::default() };
        registry.edit(id, edit, &self.project.place(), LOCAL_ZONE)?;
        let (Some(rule), Some(stored)) = (registry.get(id), self.rulebook.own_rule(id)?) else {
            bail!("rule {id} was just removed")
        };
        let worded = checks_from(rule, None).1;
        let checks = match self.project.store.checks_with_source(stored.number)? {
            (CheckSource::Hand, chosen) => chosen,
            (CheckSource::Judge, proposed) if worded.is_empty() => proposed,
            _ => worded,
        };
        Ok((rule.clone(), checks))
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

    /// Agrees with the judge, which has ended or limited a rule, so that its check stops asking.
    pub fn accept_verdict(&self, id: &RuleId) -> Result<Applied> {
        self.change(|rule| rule.id == *id, |registry| registry.accept_verdict(id))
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
            let outcome = changes.first().and_then(verb_of);
            Ok(Applied { rule, outcome, notices: Notice::all_of(&changes) })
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
            let Project { store, id, .. } = self.project;
            store.change_checks(id, self.project.now(), &stored, source, &checks)
        })
    }
}

/// With names spelled as they are compared.
fn tidied(scope: Scope) -> Scope {
    Scope {
        languages: scope.languages.iter().map(|language| language.to_lowercase()).collect(),
        job: scope.job.as_deref().map(|job| normalize(job).into_owned()),
        ..scope
    }
}
