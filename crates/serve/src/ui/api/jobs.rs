//! The jobs with their runs, one run in full, and the effects.

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Serialize;
use throughline_engine::Project;
use throughline_engine::jobs::{Jobs, Ledgers};
use throughline_runs::JobHealth;
use throughline_runs::ledger::{Effect, EffectFilter, EffectState, Id, Outcome, Run, Slot};

const MOST_RUNS: usize = 100;
const MOST_EFFECTS: usize = 500;

#[derive(Serialize)]
pub(super) struct Job {
    #[serde(flatten)]
    health: JobHealth,
    /// The latest first.
    runs: Vec<Outline>,
    skipped: Vec<Outline>,
}

#[derive(Serialize)]
struct Outline {
    id: Id,
    outcome: Outcome,
    slot: Option<Slot>,
    attempt: u32,
    started_at: Timestamp,
    ended_at: Option<Timestamp>,
}

#[derive(Serialize)]
pub(super) struct Detail {
    #[serde(flatten)]
    run: Run,
    skipped_for: Option<Id>,
}

/// Those in trouble first.
pub(super) fn list(project: &Project) -> Result<Vec<Job>> {
    let mut jobs = Jobs::new(project).health(None, None)?;
    jobs.sort_by_key(|health| !health.status.needs_attention());
    jobs.into_iter().map(|health| with_starts(project, health)).collect()
}

pub(super) fn one(project: &Project, name: &str) -> Result<Job> {
    let health = Jobs::new(project).health(Some(&name.parse()?), None)?.pop();
    with_starts(project, health.with_context(|| format!("no job `{name}` has run here"))?)
}

fn with_starts(project: &Project, health: JobHealth) -> Result<Job> {
    let outline = |Run { id, ending, slot, attempt, started_at, ended_at, .. }| Outline {
        id,
        outcome: ending.outcome,
        slot,
        attempt,
        started_at,
        ended_at,
    };
    let starts = Ledgers::new(project).in_use()?.starts(&health.job, MOST_RUNS)?;
    Ok(Job {
        health,
        runs: starts.ran.into_iter().map(outline).collect(),
        skipped: starts.skipped.into_iter().map(outline).collect(),
    })
}

pub(super) fn run(project: &Project, id: &str) -> Result<Detail> {
    let run = Ledgers::new(project).in_use()?.run(&id.parse()?)?;
    let run = run.context("the ledger has no such run")?;
    Ok(Detail { skipped_for: run.skipped_for(), run })
}

pub(super) fn next_brief(project: &Project, name: &str) -> Result<String> {
    Jobs::new(project).brief(&name.parse()?, None)
}

/// All of them, however old.
pub(super) fn unknown_effects(project: &Project) -> Result<Vec<Effect>> {
    let filter = EffectFilter { state: Some(EffectState::Unknown), ..EffectFilter::default() };
    Ledgers::new(project).in_use()?.effects(&filter, usize::MAX)
}

pub(super) fn effects(project: &Project) -> Result<Vec<Effect>> {
    Ledgers::new(project).in_use()?.effects(&EffectFilter::default(), MOST_EFFECTS)
}
