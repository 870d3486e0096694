//! A job's rules: feedback, recall, and their way through a shared ledger.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use throughline_base::{Digest, Hint, tokens};
use throughline_rules::{Rule, Scope, Status};
use throughline_runs::ledger::{JobName, Ledger};
use throughline_store::shared_rules::Agreed;

use super::ledger::{Ledgers, shared_address};
use super::open_other;
use crate::rulebook::{Applied, Draft, Editor, Rulebook};
use crate::session::{Query, Recalled};
use crate::{Project, session};

/// The most that feedback adds to the budget of a brief, which hosts cap.
const FEEDBACK_TOKENS: usize = 1_200;
/// What a rule's quotation marks and date cost.
const ENTRY_TOKENS: usize = 12;
/// Stands for a rule that was forgotten. A missing row may only mean that the database is new.
const ERASED: &str = "";

pub struct Feedback {
    pub applied: Applied,
    /// The folder of the job's project, if that is not this one.
    pub elsewhere: Option<String>,
    pub has_run: bool,
}

/// The rules of the project's jobs.
#[derive(Clone, Copy)]
pub struct JobRules<'a> {
    project: &'a Project,
}

impl<'a> JobRules<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project }
    }

    /// Makes `text` a firm rule of the job, in this project or else in the only one that has the job.
    pub fn give_feedback(&self, job: &JobName, text: &str) -> Result<Feedback> {
        let ledger = Ledgers::new(self.project).in_use()?;
        let owners = ledger.projects_with_job(job)?;
        let has_run = owners.iter().any(|(project, _)| project == ledger.project());
        let is_ours = has_run || self.project.environment.project.is_some();
        let (project, folder) = match &owners[..] {
            [(project, known)] if !is_ours => (project, &known.folder),
            [_, _, ..] if !is_ours => {
                let folders: Vec<_> =
                    owners.iter().map(|(_, known)| known.folder.as_str()).collect();
                let error = anyhow!("several projects have a job `{job}`: {}", folders.join(", "));
                return Err(
                    error.hint("run this in the one that you mean, or set THROUGHLINE_PROJECT")
                );
            }
            _ => {
                let applied = self.add(&ledger, job, text)?;
                return Ok(Feedback { applied, elsewhere: None, has_run });
            }
        };
        let owner = if shared_address()?.is_some() {
            // This machine may never have seen that project, so the rule goes to the ledger alone.
            Project::in_memory(self.project.environment.clone(), &self.project.checkout.worktree)?
        } else {
            let there = Some(Path::new(folder))
                .filter(|folder| folder.is_dir())
                .unwrap_or(&self.project.checkout.worktree);
            open_other(self.project, project, there)?
        };
        let applied = JobRules::new(&owner).add(&ledger.for_project(project), job, text)?;
        Ok(Feedback { applied, elsewhere: Some(folder.clone()), has_run: true })
    }

    fn add(&self, ledger: &Ledger, job: &JobName, text: &str) -> Result<Applied> {
        // It may replace a rule that was given on another machine.
        self.exchange(ledger)?;
        let scope = Scope { job: Some(job.to_string()), ..Scope::default() };
        let applied = Editor::new(self.project).add(Draft {
            text: text.to_owned(),
            scope: Some(scope),
            ..Draft::default()
        })?;
        self.exchange(ledger)?;
        Ok(applied)
    }

    /// The rules for a run. The job's own come on top of the usual budget, so none is crowded out.
    pub(super) fn recall(&self, job: &JobName, task: String) -> Result<Recalled> {
        let is_own = |rule: &Rule| {
            rule.scope.job.as_deref() == Some(job.as_str())
                && rule.status_at(self.project.now()) == Status::Active
        };
        let own: usize = Rulebook::open(self.project)?
            .rules()?
            .into_iter()
            .filter(is_own)
            .map(|rule| tokens::estimate(&rule.text) + ENTRY_TOKENS)
            .sum();
        let budget = self.project.settings.rules.budget + own.min(FEEDBACK_TOKENS);
        session::recall(
            self.project,
            &Query { task, job: Some(job.to_string()), budget: Some(budget), ..Query::default() },
        )
    }

    /// A rule that changed here since the last exchange goes to the ledger. Otherwise the ledger's stands.
    pub(super) fn exchange(&self, ledger: &Ledger) -> Result<()> {
        let Some(address) = shared_address()? else { return Ok(()) };
        let place = format!("{address} {}", ledger.project());
        let before = self.project.store.shared_rules(&self.project.id, &place)?;
        let job_rules = Rulebook::new(self.project)
            .rules()?
            .into_iter()
            .filter(|rule| rule.scope.job.is_some() && !rule.scope.user && rule.file().is_none());
        let ours: BTreeMap<_, _> = job_rules.map(|rule| (rule.id.to_string(), rule)).collect();
        let theirs = ledger.job_rules()?;

        let digest = |body: &str| Digest::of([body]).number();
        let (mut agreed, mut outgoing, mut incoming, mut erased) =
            (Agreed::new(), BTreeMap::new(), Vec::new(), Vec::new());
        for id in ours.keys().chain(theirs.keys()).collect::<BTreeSet<_>>() {
            let mut here = ours.get(id).map_or(Ok(ERASED.to_owned()), serde_json::to_string)?;
            let changed_here = before.get(id).is_some_and(|(was, _)| *was != digest(&here));
            let (Some(there), false) = (theirs.get(id), changed_here) else {
                agreed.insert(id.clone(), (digest(&here), digest(&here)));
                outgoing.insert(id.clone(), here);
                continue;
            };
            let changed_there = before.get(id).is_none_or(|(_, was)| *was != digest(there));
            if changed_there && there == ERASED {
                erased.extend(ours.get(id));
                here = ERASED.to_owned();
            } else if changed_there {
                let rule: Rule = serde_json::from_str(there)
                    .with_context(|| format!("cannot read rule {id} of the shared ledger"))?;
                here = serde_json::to_string(&rule)?;
                incoming.push(rule);
            }
            agreed.insert(id.clone(), (digest(&here), digest(there)));
        }
        if !outgoing.is_empty() {
            ledger.save_job_rules(&outgoing)?;
        }
        erased.into_iter().try_for_each(|rule| Editor::new(self.project).forget(rule))?;
        if agreed == before {
            return Ok(());
        }
        self.project.store.write(|| {
            Rulebook::new(self.project).adopt(incoming)?;
            self.project.store.set_shared_rules(&self.project.id, &place, &agreed)
        })
    }

    /// Runs `work`, which reads or edits rules, between two exchanges with the shared ledger, if one
    /// is in use. Personal rules stay usable while that is out of reach, and `unshared` is told why.
    pub fn sharing<T>(
        &self,
        unshared: impl Fn(anyhow::Error),
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let exchange = || match shared_address()? {
            Some(_) => self.exchange(&Ledgers::new(self.project).in_use()?),
            None => Ok(()),
        };
        let share = || exchange().context("jobs' rules were not shared").unwrap_or_else(&unshared);
        share();
        let done = work()?;
        share();
        Ok(done)
    }
}
