//! The jobs with their timelines, and the runs of one.

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use throughline_engine::Engine;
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
pub(super) fn list(engine: &Engine) -> Result<Vec<Timeline>> {
    let mut jobs = engine.job_health(None, None)?;
    jobs.sort_by_key(|health| !health.status.needs_attention());
    let timelines = jobs.into_iter().map(|health| {
        let runs = engine.runs(Some(&health.job), MOST_RUNS)?.into_iter();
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

pub(super) fn runs(engine: &Engine, job: &str) -> Result<Vec<Run>> {
    engine.runs(Some(&job.parse()?), MOST_RUNS)
}
