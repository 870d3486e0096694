use anyhow::{Context, Result, anyhow};
use serde_json::json;
use throughline_base::Hint;
use throughline_engine::Project;
use throughline_engine::jobs::{Jobs, Ledgers};
use throughline_runs::CurrentRun;
use throughline_runs::ledger::{JobName, Slot};

use crate::commands::open_project;
use crate::terminal::{note, print_json, say};

/// Show the brief that a job's next run would get; inside a run, its own
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The job [default: the project's only one]
    #[arg(long)]
    job: Option<JobName>,
    /// The next run's slot [default: the current one, or else the last run's]
    #[arg(long, value_name = "KEY")]
    slot: Option<Slot>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(Args { job, slot, json }: Args) -> Result<()> {
    let is_asked_for = |run: &CurrentRun| {
        slot.is_none() && job.as_ref().is_none_or(|job| job.as_str() == run.job())
    };
    let (job, text) = match CurrentRun::from_environment().filter(is_asked_for) {
        Some(run) => (
            Some(run.job().parse()?),
            run.brief()?.context("the run that started this process has ended")?,
        ),
        None => {
            let project = open_project()?;
            let job = job.map_or_else(|| only_job(&project), |job| Ok(Some(job)))?;
            let text = job.as_ref().map(|job| Jobs::new(&project).brief(job, slot)).transpose()?;
            (job, text.unwrap_or_default())
        }
    };
    match job {
        _ if json => print_json(&json!({ "job": job, "text": text.trim_end() }))?,
        Some(_) => say!("{}", text.trim_end())?,
        None => note("no job has run in this project"),
    }
    Ok(())
}

fn only_job(project: &Project) -> Result<Option<JobName>> {
    let jobs = Ledgers::new(project).in_use()?.jobs()?;
    let mut names: Vec<_> = jobs.into_iter().map(|job| job.name).collect();
    if names.len() > 1 {
        let names: Vec<_> = names.iter().map(JobName::as_str).collect();
        return Err(anyhow!("this project has several jobs: {}", names.join(", "))
            .hint("pick one with --job"));
    }
    Ok(names.pop())
}
