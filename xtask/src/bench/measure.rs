//! Timing whole processes.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// How long a command takes from its start to its exit, with `input` as its standard input.
pub(crate) fn time(command: &mut Command, input: &Path) -> Result<Duration> {
    command
        .stdin(fs_err::File::open(input)?.into_file())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let start = Instant::now();
    let status = command.status().with_context(|| format!("cannot start {command:?}"))?;
    let taken = start.elapsed();
    ensure!(status.success(), "{command:?} ended with {status}");
    Ok(taken)
}

pub(crate) fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times.get(times.len() / 2).map_or(f64::NAN, |time| time.as_secs_f64() * 1e3)
}

/// The most memory that a command held, in megabytes, as GNU time reports it.
pub(crate) fn peak_mb(command: &Command, input: &Path) -> Result<f64> {
    let report = tempfile::NamedTempFile::new()?;
    let mut timed = Command::new("/usr/bin/time");
    timed
        .args(["--format", "%M", "--output"])
        .arg(report.path())
        .arg(command.get_program())
        .args(command.get_args());
    timed.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    timed.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
    time(&mut timed, input).context("measuring memory needs GNU time")?;
    Ok(fs_err::read_to_string(report.path())?.trim().parse::<f64>()? * 1024.0 / 1e6)
}
