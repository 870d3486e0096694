use anyhow::Result;
use throughline_engine::jobs::JobRules;
use throughline_engine::rulebook::RuleSummary;
use throughline_runs::ledger::JobName;

use crate::commands::open_project;
use crate::terminal::{note, print_json, warn};

/// Correct a job: every later run is told this
///
/// It becomes a firm rule of the job. It works from any folder, if only one project has the job.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The job
    #[arg(long)]
    job: JobName,
    /// What to do differently
    #[arg(required = true)]
    text: Vec<String>,
    /// Print the rule as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let project = open_project()?;
    let feedback = JobRules::new(&project).give_feedback(&args.job, &args.text.join(" "))?;
    if !feedback.has_run {
        warn(format_args!(
            "no job `{}` has run yet; this is kept for the project in {}",
            args.job,
            project.checkout.root.display()
        ));
    }
    if args.json {
        return print_json(&RuleSummary::new(&feedback.applied.rule, project.now()));
    }
    if let Some(folder) = &feedback.elsewhere {
        note(format_args!("job `{}` belongs to the project in {folder}", args.job));
    }
    if feedback.applied.notices.is_empty() {
        note(format_args!(
            "job `{}` already has this as rule {}",
            args.job, feedback.applied.rule.id
        ));
    }
    feedback.applied.notices.iter().for_each(note);
    Ok(())
}
