use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::SignedDuration;
use jiff::tz::TimeZone;
use throughline_base::limits::TEXT_FILE_BYTES;
use throughline_base::{Hint, files};
use throughline_engine::jobs::Jobs;
use throughline_engine::promotion;
use throughline_hosts::Host;
use throughline_runs::ledger::{Job, JobName, Slot};
use throughline_runs::{
    Conclusion, DeclaredEffect, Every, LINKS_FOLDER, RunPlan, notify_failure, parse_span,
    parse_zone, zone_name,
};

use super::{conclude, lease_span, open_project_to_run, positive_span, script};
use crate::terminal;

/// Run a job's command: record it, brief it on the last run, and refuse duplicates
///
/// Exits with the command's code; 0 if the slot is already done; 75 if the job is under way
/// elsewhere or the outcome is unconfirmed or unknown; 124 on a timeout.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The job's name
    #[arg(long)]
    job: JobName,
    /// What this run is for; a slot succeeds only once
    #[arg(long, value_name = "KEY", conflicts_with = "every")]
    slot: Option<Slot>,
    /// Take the slot from the time, such as 15m, 6h, 1d, 1w or 1mo
    #[arg(long, value_name = "SPAN", value_parser = Every::typed)]
    every: Option<Every>,
    /// Count slots in this zone from now on [default: the local one at the job's first run]
    #[arg(long, value_name = "ZONE", requires = "every", value_parser = parse_zone)]
    time_zone: Option<TimeZone>,
    /// Run even if the slot is done or an effect is unknown; its effects are still not repeated
    #[arg(long)]
    force: bool,
    /// Give the command the brief and then this file on standard input; `-` is our own input
    #[arg(long, value_name = "FILE")]
    prompt_file: Option<PathBuf>,
    /// Declare something that the job must do once, as a shell command
    #[arg(long, value_name = "KEY=CMD")]
    effect: Vec<String>,
    /// A shell command that exits 0 if that effect has happened and 1 if not
    #[arg(long, value_name = "KEY=CMD")]
    effect_verify: Vec<String>,
    /// A shell command that exits 0 if the job is done; it is run after an exit 0
    #[arg(long, value_name = "CMD", value_parser = script)]
    verify: Option<String>,
    /// End an attempt after this long
    #[arg(long, value_name = "SPAN", value_parser = positive_span)]
    timeout: Option<Duration>,
    /// How long the command has to end when asked, before it is killed
    #[arg(long, value_name = "SPAN", default_value = "10s", value_parser = parse_span)]
    grace: Duration,
    /// Try again this many times, unless the fault is a lasting one
    #[arg(long, value_name = "N", default_value_t = 0)]
    retries: u32,
    /// The wait before the first retry; it doubles each time
    #[arg(long, value_name = "SPAN", default_value = "2s", value_parser = parse_span)]
    retry_delay: Duration,
    /// A shell command to run if the job fails in the end, or cannot start
    #[arg(long, value_name = "CMD", value_parser = script)]
    on_failure: Option<String>,
    /// Print only on failure
    #[arg(long, short)]
    quiet: bool,
    /// With a shared ledger, how long a silent runner keeps the job
    #[arg(long, value_name = "SPAN", default_value = "60s", value_parser = lease_span)]
    lease: Duration,
    /// The command; `{brief}` in its arguments stands for the brief
    #[arg(required = true, trailing_var_arg = true, value_name = "CMD")]
    command: Vec<OsString>,
}

pub(crate) fn run(args: &Args) -> ExitCode {
    let (code, failure) = match wrap(args) {
        Ok(conclusion) => {
            let has_failed = conclusion.exit_code != 0 && conclusion.run.is_some();
            (conclude(&conclusion), has_failed.then_some(conclusion))
        }
        Err(error) => {
            terminal::report(&error);
            (
                ExitCode::FAILURE,
                Some(Conclusion {
                    exit_code: 1,
                    message: Some(format!("{error:#}")),
                    ..Conclusion::default()
                }),
            )
        }
    };
    if let (Some(script), Some(failure)) = (&args.on_failure, failure)
        && let Err(error) = notify_failure(script, &args.job, &failure)
    {
        terminal::warn_of(error);
    }
    code
}

fn wrap(args: &Args) -> Result<Conclusion> {
    let effects = DeclaredEffect::parse_all(&args.effect, &args.effect_verify)?;
    let prompt =
        args.prompt_file.as_deref().map(read_prompt).transpose().context("nothing was run")?;
    let project = open_project_to_run().context("nothing was run")?;
    if let Some(file) = &args.prompt_file {
        promotion::note_job_file(&project, args.job.as_str(), file)?;
    }
    let zone = match (&args.time_zone, &args.every) {
        (Some(zone), _) => Some(zone.clone()),
        (None, Some(_)) => Some(local_zone()?),
        (None, None) => None,
    };
    Jobs::new(&project).run(&RunPlan {
        job: Job {
            name: args.job.clone(),
            folder: project.checkout.root.to_string_lossy().into_owned(),
            every: args.every.as_ref().map(Every::to_string),
            time_zone: zone.map(|zone| zone_name(&zone, project.now())),
        },
        changes_zone: args.time_zone.is_some(),
        slot: args.slot.clone(),
        force: args.force,
        command: args.command.clone(),
        prompt,
        hosts: Host::unattended(),
        links_folder: project.environment.home.join(LINKS_FOLDER),
        effects,
        verify: args.verify.clone(),
        timeout: args.timeout,
        grace: args.grace,
        retries: args.retries,
        retry_delay: args.retry_delay,
        lease: args.lease,
        quiet: args.quiet,
        keep_output: SignedDuration::from_hours(
            i64::from(project.settings.privacy.keep_output_days) * 24,
        ),
    })
}

/// A machine with no zone is on UTC, but a zone that was asked for and is missing would shift every slot.
fn local_zone() -> Result<TimeZone> {
    match TimeZone::try_system() {
        Err(_) if std::env::var_os("TZ").is_none() => Ok(TimeZone::UTC),
        zone => zone
            .context("cannot load the time zone in TZ")
            .hint("correct TZ, or install the tzdata package"),
    }
}

fn read_prompt(path: &Path) -> Result<String> {
    let (name, prompt) = if path == Path::new("-") {
        ("standard input".to_owned(), read_input()?)
    } else {
        (path.display().to_string(), files::read_text(path)?)
    };
    ensure!(!prompt.trim().is_empty(), "the prompt in {name} is empty");
    Ok(prompt)
}

fn read_input() -> Result<String> {
    let mut bytes = Vec::new();
    let mut input = files::stream_text(io::stdin()).take(TEXT_FILE_BYTES as u64 + 1);
    input.read_to_end(&mut bytes).context("cannot read the prompt from standard input")?;
    ensure!(
        bytes.len() <= TEXT_FILE_BYTES,
        "the prompt is over the limit of {} MiB",
        TEXT_FILE_BYTES >> 20
    );
    String::from_utf8(bytes).context("cannot read the prompt from standard input")
}
