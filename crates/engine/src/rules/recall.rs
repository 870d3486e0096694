use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use throughline_base::text::normalize;
use throughline_rules::{Place, Registry, Task, Withheld};

use super::RuleSummary;
use crate::Engine;

/// A task and where it is done. What is left out is taken from the checkout and the settings.
#[derive(Clone, Debug, Default)]
pub struct Query {
    pub task: String,
    pub paths: Vec<PathBuf>,
    pub branch: Option<String>,
    pub environment: Option<String>,
    pub job: Option<String>,
    pub session: Option<String>,
    pub budget: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Recalled {
    /// The brief. It is empty when no rule bears on the task.
    pub text: String,
    /// The rules in the brief, best first.
    pub rules: Vec<RecalledRule>,
    pub withheld: Vec<Withheld>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RecalledRule {
    #[serde(flatten)]
    pub rule: RuleSummary,
    pub why: String,
}

impl Engine {
    /// The rules that hold for a task, judged against the whole registry.
    pub fn recall(&self, query: &Query) -> Result<Recalled> {
        let here = self.place();
        let place = Place {
            paths: self.relative_paths(&query.paths),
            branch: query.branch.clone().or(here.branch),
            environment: query.environment.clone(),
            job: query.job.clone(),
            session: query.session.clone(),
            ..here
        };
        self.follow_instruction_files(&place.paths)?;
        let registry = Registry::new(self.stored_rules()?);
        let mut task = self.task(&normalize(&query.task), place)?;
        task.budget = query.budget.unwrap_or(task.budget);
        let recall = registry.recall(&task);
        let rules = recall.delivered.into_iter().map(|delivered| RecalledRule {
            rule: RuleSummary::new(&delivered.rule, task.place.now),
            why: delivered.why,
        });
        Ok(Recalled { rules: rules.collect(), text: recall.text, withheld: recall.withheld })
    }

    /// A task with the budget and topics of the settings.
    pub(crate) fn task(&self, text: &str, place: Place) -> Result<Task> {
        let settings = &self.settings.rules;
        Ok(Task {
            budget: settings.budget,
            topics: settings.topics.clone(),
            turns: self.store.typed_turn_count(&self.project.id)?,
            ..Task::new(text, place)
        })
    }

    /// Those of the paths that lie in the worktree, from its top.
    pub(super) fn relative_paths(&self, paths: &[PathBuf]) -> Vec<String> {
        paths.iter().filter_map(|path| self.checkout.relative(path)).collect()
    }
}
