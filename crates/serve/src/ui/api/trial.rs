//! Trying a task: what would be delivered or withheld, and why.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use throughline_base::tokens;
use throughline_engine::rulebook::Rulebook;
use throughline_engine::session::Query;
use throughline_engine::{Project, session};
use throughline_rules::{Reason, RuleId};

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
    delivered: Vec<Judged>,
    withheld: Vec<Judged>,
}

#[derive(Serialize)]
struct Judged {
    id: RuleId,
    text: String,
    why: String,
}

pub(super) fn run(project: &Project, Task { task, paths, branch, job }: Task) -> Result<Trial> {
    let paths = paths.iter().map(|path| project.checkout.worktree.join(path)).collect();
    let mut recalled =
        session::recall(project, &Query { task, paths, branch, job, ..Query::default() })?;
    // In a large registry these are nearly all, and would bury the telling reasons.
    let is_routine = |reason: &Reason| matches!(reason, Reason::Irrelevant | Reason::OverBudget);
    recalled.withheld.sort_by_key(|withheld| is_routine(&withheld.reason));
    let registry = Rulebook::open(project)?.registry()?;
    let withheld = recalled.withheld.into_iter().filter_map(|withheld| {
        let text = registry.get(&withheld.id)?.text.clone();
        Some(Judged { id: withheld.id, text, why: withheld.reason.to_string() })
    });
    let delivered = recalled.rules.into_iter();
    Ok(Trial {
        tokens: tokens::estimate(&recalled.text),
        budget: project.settings.rules.budget,
        brief: recalled.text,
        delivered: delivered
            .map(|it| Judged { id: it.rule.id, text: it.rule.text, why: it.why })
            .collect(),
        withheld: withheld.collect(),
    })
}
