//! The jobs with their timelines, and the runs of one.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use throughline_engine::Project;
use throughline_engine::jobs::Jobs;
use throughline_runs::JobStatus;
use throughline_runs::ledger::{Id, JobName, Outcome, Run};

const MOST_RUNS: usize = 100;

#[derive(Serialize)]
pub(super) struct Timeline {
    name: JobName,
    status: JobStatus,
    every: Option<String>,
    /// The latest first.
    runs: Vec<Mark>,
}

#[derive(Serialize)]
struct Mark {
    id: Id,
    outcome: Outcome,
    started_at: Timestamp,
    ended_at: Option<Timestamp>,
}

/// Those in trouble first.
pub(super) fn list(project: &Project) -> Result<Vec<Timeline>> {
    let mut jobs = Jobs::new(project).health(None, None)?;
    jobs.sort_by_key(|health| !health.status.needs_attention());
    let timelines = jobs.into_iter().map(|health| {
        let runs = Jobs::new(project).runs(Some(&health.job), MOST_RUNS)?.into_iter();
        let runs = runs.map(|Run { id, ending, started_at, ended_at, .. }| Mark {
            id,
            outcome: ending.outcome,
            started_at,
            ended_at,
        });
        Ok(Timeline {
            name: health.job,
            status: health.status,
            every: health.every,
            runs: runs.collect(),
        })
    });
    timelines.collect()
}

pub(super) fn runs(project: &Project, job: &str) -> Result<Vec<Run>> {
    Jobs::new(project).runs(Some(&job.parse()?), MOST_RUNS)
}
