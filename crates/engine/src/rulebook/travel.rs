//! Taking one project's rules to another machine, where the later change to each rule wins.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use throughline_base::limits::RULE_CHARS;
use throughline_base::{Digest, Redactor};
use throughline_checks::Check;
use throughline_rules::{Change, ChangeKind, Rule, RuleId, Status};
use throughline_store::checks::CheckSource;
use throughline_store::rules::StoredRule;

use super::checks::checks_from;
use super::undo::kind_of_change;
use super::{InstructionFiles, Rulebook, log_entry};
use crate::Project;
use crate::project::Projects;

/// A rule as it travels. Its serialized form is a released format: fields are only ever added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PackedRule {
    rule: Rule,
    changed: Timestamp,
    /// Only those that its wording does not give.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    checks: Option<(CheckSource, Vec<Check>)>,
}

/// How many rules an import added, changed or passed over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Arrivals {
    pub added: usize,
    pub changed: usize,
    pub ended: usize,
    pub newer_here: usize,
    pub forgotten_here: usize,
}

impl PackedRule {
    /// The same without secrets, and without its checks if they name one.
    pub(crate) fn redacted(mut self, redactor: &Redactor) -> Result<Self> {
        let checks = serde_json::to_string(&self.checks)?;
        if redactor.secrets_in(&self.rule.text).iter().any(|secret| checks.contains(secret)) {
            self.checks = None;
        }
        let mut json = serde_json::to_value(self)?;
        redactor.redact_json(&mut json, &["id", "session", "turn"]);
        Ok(serde_json::from_value(json)?)
    }

    /// Refuses what no export holds.
    pub(crate) fn validate(&self) -> Result<()> {
        let Self { rule, checks, .. } = self;
        ensure!(Digest::is_id(rule.id.as_str(), 8), "that is no id of a rule");
        let is_worded = (1..=RULE_CHARS).contains(&rule.text.trim().chars().count());
        ensure!(is_worded, "a rule has from 1 to {RULE_CHARS} characters");
        ensure!(travels(rule) && !rule.sources.is_empty(), "that is no rule of one project");
        let is_chosen = matches!(checks, None | Some((CheckSource::Hand | CheckSource::Judge, _)));
        ensure!(is_chosen, "its checks were set neither by hand nor by the judge");
        Ok(())
    }
}

impl Rulebook<'_> {
    /// The user's rules of this project, ended ones too, with no other word of any prompt.
    pub(crate) fn pack(&self) -> Result<Vec<PackedRule>> {
        let stored = self.project.store.rules(self.project.view())?;
        stored.iter().filter(|stored| travels(&stored.rule)).map(|it| self.packed(it)).collect()
    }

    /// Takes in rules from another machine, whatever this project is called there.
    pub(crate) fn unpack(&self, mut rules: Vec<PackedRule>) -> Result<Arrivals> {
        let files = InstructionFiles::new(self.project);
        files.follow(&[])?;
        Projects::new(self.project).note_traits()?;
        let (mut arrivals, mut added) = (Arrivals::default(), Vec::new());
        self.project.store.in_one_batch(|| {
            self.match_twins(&mut rules)?;
            for theirs in rules {
                let id = theirs.rule.id.clone();
                let ours = self.own_rule(&id)?;
                if self.project.store.has_forgotten(&id)? {
                    arrivals.forgotten_here += 1;
                } else if let Some(ours) = ours {
                    self.reconcile(ours, theirs, &mut arrivals)?;
                } else {
                    arrivals.added += usize::from(theirs.rule.status == Status::Active);
                    self.take(theirs, None)?;
                    added.push(id);
                }
            }
            // A promoted line may have had the id of one of these.
            files.reread()?;
            self.note_conflicts(&added)
        })?;
        Ok(arrivals)
    }

    fn packed(&self, StoredRule { number, rule }: &StoredRule) -> Result<PackedRule> {
        let events = self.history(rule)?.into_iter().filter(|it| it.kind != ChangeKind::Linked);
        let times = events.map(|event| event.at).chain(rule.ended.as_ref().map(|ending| ending.at));
        let changed = times.fold(rule.said_at(), Timestamp::max);
        let (source, checks) = self.project.store.checks_with_source(*number)?;
        let checks = checks.into_iter().map(|check| self.cleaned(check)).collect();
        Ok(PackedRule {
            rule: self.bare(rule),
            // As exact as the store keeps it.
            changed: Timestamp::from_microsecond(changed.as_microsecond())?,
            checks: matches!(source, CheckSource::Hand | CheckSource::Judge)
                .then_some((source, checks)),
        })
    }

    /// Without what was said and done around it, and redacted as this machine does today.
    fn bare(&self, rule: &Rule) -> Rule {
        let mut rule = Rule { context: String::new(), touched: Vec::new(), ..rule.clone() };
        let texts = rule.topics.iter_mut().chain(&mut rule.keywords).chain(&mut rule.gloss);
        texts.chain([&mut rule.text]).for_each(|text| *text = self.project.clean(text));
        rule
    }

    /// A rule that was said on both machines in the same words takes the id that it has here.
    fn match_twins(&self, rules: &mut [PackedRule]) -> Result<()> {
        let (mut ours, mut renamed) = (self.rules()?, HashMap::<RuleId, RuleId>::new());
        let known: HashSet<_> = ours.iter().map(|rule| rule.id.clone()).collect();
        let sent: HashSet<_> = rules.iter().map(|it| &it.rule.id).collect();
        ours.retain(|rule| travels(rule) && !sent.contains(&rule.id));
        for PackedRule { rule, .. } in rules.iter().rev().filter(|it| !known.contains(&it.rule.id))
        {
            let is_twin = |own: &Rule| own.text == rule.text && own.scope == rule.scope;
            if let Some(twin) = ours.iter().rposition(is_twin) {
                renamed.insert(rule.id.clone(), ours.remove(twin).id);
            }
        }
        for PackedRule { rule, .. } in rules {
            for id in rule.links.iter_mut().map(|link| &mut link.rule).chain([&mut rule.id]) {
                if let Some(twin) = renamed.get(id) {
                    id.clone_from(twin);
                }
            }
        }
        Ok(())
    }

    fn reconcile(
        &self,
        stored: StoredRule,
        theirs: PackedRule,
        arrivals: &mut Arrivals,
    ) -> Result<()> {
        let ours = self.packed(&stored)?;
        if (&ours.rule, &ours.checks) == (&theirs.rule, &theirs.checks) {
            return Ok(());
        }
        let (held, holds) =
            (ours.rule.status == Status::Active, theirs.rule.status == Status::Active);
        let mut earlier = self.history(&stored.rule)?.into_iter().filter_map(|event| event.before);
        let is_stale = (holds && !held) || earlier.any(|it| self.bare(&it) == theirs.rule);
        let is_later =
            theirs.changed > ours.changed || (theirs.changed == ours.changed && !is_stale);
        if !is_later || !travels(&stored.rule) {
            arrivals.newer_here += 1;
            return Ok(());
        }
        if held && !holds {
            arrivals.ended += 1;
        } else {
            arrivals.changed += 1;
        }
        self.take(theirs, Some(stored.rule))
    }

    /// The event has the time of the change, so that the rule is no newer here than it was there.
    fn take(&self, theirs: PackedRule, before: Option<Rule>) -> Result<()> {
        let (PackedRule { rule, changed, checks }, project) = (theirs, self.project);
        let Project { store, id, .. } = project;
        let mut rule = self.bare(&rule);
        if let Some(before) = &before
            && before.text == rule.text
        {
            (rule.context, rule.touched) = (before.context.clone(), before.touched.clone());
        }
        let kind =
            before.as_ref().map_or(ChangeKind::Added, |before| kind_of_change(before, &rule));
        let change = Change { rule, kind, before };
        self.commit_unlogged(std::slice::from_ref(&change), changed)?;
        if let Some(stored) = self.own_rule(&change.rule.id)? {
            let (source, checks) = checks.unwrap_or_else(|| checks_from(&stored.rule, None));
            let checks: Vec<_> = checks.into_iter().map(|check| self.cleaned(check)).collect();
            store.change_checks(id, changed, &stored, source, &checks)?;
        }
        let is_news = change.before.is_some() || change.rule.status == Status::Active;
        match log_entry(&change, project.now(), None) {
            Some(mut entry) if is_news => {
                entry.cause = Some("throughline import".to_owned());
                project.log(&entry)
            }
            _ => Ok(()),
        }
    }
}

/// Whether it is the user's own rule for one project. Instruction files travel in git.
fn travels(rule: &Rule) -> bool {
    rule.file().is_none() && !rule.scope.user && rule.scope.session.is_none()
}
