//! `--on-failure`.

use std::io;
use std::time::Duration;

use crate::ledger::{Id, JobName, Outcome};
use anyhow::{Result, ensure};
use throughline_base::Redactor;

use crate::Conclusion;
use crate::process::{self, Limits, Supervisor};

const LIMITS: Limits =
    Limits { timeout: Some(Duration::from_secs(120)), grace: Duration::from_secs(5) };

/// Runs `script` with the failure in its environment. Without a run, the job never started.
pub fn notify_failure(script: &str, job: &JobName, failure: &Conclusion) -> Result<()> {
    let (run, outcome) = match &failure.run {
        Some((_, Outcome::Skipped)) | None => ("", "not-started".to_owned()),
        Some((run, outcome)) => (run.as_str(), outcome.to_string()),
    };
    let reason = Redactor::default()
        .redact(failure.message.as_deref().unwrap_or_default())
        .replace('\0', " ");
    let mut command = process::shell(script);
    command
        .env(crate::current::JOB_VARIABLE, job.as_str())
        .env("THROUGHLINE_RUN", run)
        .env("THROUGHLINE_OUTCOME", outcome)
        .env("THROUGHLINE_EXIT_CODE", failure.exit_code.to_string())
        .env("THROUGHLINE_REASON", reason)
        .stdout(io::stderr());
    let exit = Supervisor::new()?.run(command, &Id::random()?, LIMITS);
    ensure!(exit.is_success(), "--on-failure ended with {}", exit.shell_code());
    Ok(())
}
