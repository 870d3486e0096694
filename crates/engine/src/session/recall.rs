//! The rules for a task outside any conversation, judged against the whole registry.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use throughline_base::text::normalize;
use throughline_rules::{Occasion, Place, Withheld};

use super::memory::Memory;
use super::working_set::{Need, WorkingSet};
use crate::Project;
use crate::rulebook::{InstructionFiles, RuleSummary, Rulebook};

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

pub fn recall(project: &Project, query: &Query) -> Result<Recalled> {
    let here = project.place();
    let place = Place {
        paths: project.relative_paths(&query.paths),
        branch: query.branch.clone().or(here.branch),
        environment: query.environment.clone(),
        job: query.job.clone(),
        session: query.session.clone(),
        ..here
    };
    InstructionFiles::new(project).follow(&place.paths)?;
    let mut need = Need::new(project, Occasion::Prompt, normalize(&query.task), place);
    need.budget = query.budget.unwrap_or(need.budget);
    let rules = WorkingSet::of(project, Rulebook::new(project).rules()?);
    let recall = rules.brief(&need, &mut Memory::default())?;
    let rules = recall.delivered.into_iter().map(|delivered| RecalledRule {
        rule: RuleSummary::new(&delivered.rule, need.place.now),
        why: delivered.why,
    });
    Ok(Recalled { rules: rules.collect(), text: recall.text, withheld: recall.withheld })
}
