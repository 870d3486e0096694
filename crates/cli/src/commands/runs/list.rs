use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, anyhow};
use jiff::SignedDuration;
use throughline_base::Hint;
use throughline_base::text::{clip, counted, printable};
use throughline_engine::jobs::{Jobs, Ledgers};
use throughline_engine::local_minute;
use throughline_runs::ledger::{JobName, Ledger, Outcome, Run};
use throughline_runs::{JobHealth, JobStatus};

use super::positive_span;
use super::table::{self, or_blank};
use crate::commands::open_project;
use crate::terminal::{hint, note, print_json, say};

const NOTE_BYTES: usize = 80;
const SLOTS_NAMED: usize = 3;
const HOW_TO_START: &str = "start one with `throughline run --job NAME -- COMMAND`";

/// Show past runs, and how each job is doing
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only this job
    #[arg(long)]
    job: Option<JobName>,
    /// How many runs [default: 20, or all with --json]
    #[arg(long, short = 'n', value_name = "N", conflicts_with = "check")]
    limit: Option<usize>,
    /// For monitors: show only the jobs, and exit 1 unless all are healthy or retired
    #[arg(long)]
    check: bool,
    /// Call a job overdue when it has not succeeded for this long, whatever its slots
    #[arg(long, value_name = "SPAN", value_parser = positive_span, requires = "check")]
    overdue_after: Option<Duration>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args) -> Result<ExitCode> {
    let (project, job) = (open_project()?, args.job.as_ref());
    let nothing = || {
        job.map_or_else(
            || "no job has run in this project".to_owned(),
            |job| format!("no job `{job}` has run in this project"),
        )
    };
    if args.check {
        let jobs = Jobs::new(&project).health(job, args.overdue_after)?;
        if jobs.is_empty() {
            return Err(
                anyhow!(nothing()).hint("run this in the job's folder, or set THROUGHLINE_PROJECT")
            );
        }
        // A monitor goes by the exit code, even if it does not read to the end.
        let _ = if args.json { print_json(&jobs) } else { print_jobs(&jobs) };
        let has_trouble = jobs.iter().any(|job| job.status.needs_attention());
        return Ok(if has_trouble { ExitCode::FAILURE } else { ExitCode::SUCCESS });
    }

    let list = if args.json { Ledger::runs } else { Ledger::runs_of_note };
    let runs =
        list(&Ledgers::new(&project).in_use()?, job, table::row_limit(args.limit, args.json))?;
    if args.json {
        print_json(&runs)?;
    } else if runs.is_empty() {
        note(nothing());
        hint(HOW_TO_START);
    } else {
        table::print(
            ["STARTED", "JOB", "SLOT", "OUTCOME", "TOOK", "COST", "NOTE"],
            &runs.iter().map(row).collect::<Vec<_>>(),
        )?;
        say!("")?;
        let jobs = Jobs::new(&project).health(job, None)?;
        print_jobs(&jobs)?;
        if jobs.iter().any(|job| job.status == JobStatus::Overdue) {
            hint("if a job was stopped on purpose, run `throughline job retire NAME`");
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn row(run: &Run) -> [String; 7] {
    let ending = &run.ending;
    let ended_at = if ending.outcome == Outcome::Skipped { None } else { run.ended_at };
    let took = ended_at
        .map(|end| SignedDuration::from_secs(end.duration_since(run.started_at).as_secs().max(0)));
    let checkpoint = run.checkpoints.last().map(|checkpoint| &checkpoint.text);
    [
        local_minute(run.started_at),
        run.job.to_string(),
        or_blank(run.slot.as_ref()),
        ending.outcome.to_string(),
        or_blank(took.map(|took| format!("{took:#}"))),
        or_blank(ending.cost_usd.map(dollars)),
        or_blank(ending.reason.as_ref().or(checkpoint).map(|note| clip(note, NOTE_BYTES))),
    ]
}

fn print_jobs(jobs: &[JobHealth]) -> Result<()> {
    jobs.iter().try_for_each(|job| Ok(say!("{}", printable(&describe(job)))?))
}

fn describe(job: &JobHealth) -> String {
    let mut facts = vec![job.status.to_string()];
    facts.extend(job.running.then(|| "running now".to_owned()));
    match (job.streak.successes as usize, job.streak.failures as usize) {
        (0, 0) => {}
        (successes, 0) => facts.push(format!("{} in a row", counted(successes, "good run"))),
        (_, failures) => facts.push(format!("{} in a row", counted(failures, "bad run"))),
    }
    facts.push(job.last_success_at.map_or_else(
        || "no success yet".to_owned(),
        |time| format!("last success {}", local_minute(time)),
    ));
    if !job.missed_slots.is_empty() {
        let named: Vec<_> =
            job.missed_slots.iter().take(SLOTS_NAMED).map(|slot| slot.as_str()).collect();
        let more = if job.missed_slots.len() > SLOTS_NAMED { ", …" } else { "" };
        facts.push(format!(
            "missed {} ({}{more})",
            counted(job.missed_slots.len(), "slot"),
            named.join(", ")
        ));
    }
    if !job.unknown_effects.is_empty() {
        facts.push(format!(
            "{} (see `throughline effects --unknown`)",
            counted(job.unknown_effects.len(), "unknown effect")
        ));
    }
    format!("{}: {}", job.job, facts.join("; "))
}

/// A cost below a cent must not read as none.
fn dollars(cost: f64) -> String {
    let places = if cost > 0.0 && cost < 0.01 { 4 } else { 2 };
    format!("${cost:.places$}")
}
