//! Trying a task: what would be delivered or withheld, and why.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use throughline_base::tokens;
use throughline_engine::session::{Explanation, Query};
use throughline_engine::{Project, session};

#[derive(Deserialize)]
pub(super) struct Task {
    task: String,
    /// From the top of the worktree.
    paths: Vec<PathBuf>,
    branch: Option<String>,
    job: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Trial {
    brief: String,
    tokens: usize,
    budget: usize,
    rules: Vec<Explanation>,
}

pub(super) fn run(project: &Project, Task { task, paths, branch, job }: Task) -> Result<Trial> {
    let paths = paths.iter().map(|path| project.checkout.worktree.join(path)).collect();
    let recalled =
        session::recall(project, &Query { task, paths, branch, job, ..Query::default() })?;
    Ok(Trial {
        tokens: tokens::estimate(&recalled.text),
        budget: project.settings.rules.budget,
        rules: session::explain(project, &recalled)?,
        brief: recalled.text,
    })
}
