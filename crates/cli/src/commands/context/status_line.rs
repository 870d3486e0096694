//! `context --status-line`. A status line is redrawn constantly, so a fault must not blank it.

use std::ffi::OsString;
use std::io::{IsTerminal, Read};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use throughline_base::limits::HOOK_INPUT_BYTES;
use throughline_base::text::counted;
use throughline_context::{Fill, Verdict, WindowSource};
use throughline_engine::context::{Inspection, Source, Subject};
use throughline_engine::{Access, Environment, Project, context};
use throughline_hosts::claude_code::StatusLine;

use super::figures::percent;
use crate::child::pipe_through;
use crate::commands::current_folder;
use crate::terminal::{say, warn_of};

pub(super) fn run(file: Option<&Path>, window: Option<u64>, joined: &[OsString]) -> Result<()> {
    let mut status = Vec::new();
    if !std::io::stdin().is_terminal() && (file.is_none() || !joined.is_empty()) {
        std::io::stdin().take(HOOK_INPUT_BYTES as u64).read_to_end(&mut status)?;
    }
    let parts =
        [theirs(joined, &status), report(file, window, &status).map(|report| ours(&report))];
    let parts = parts.into_iter().filter_map(|part| part.map_err(warn_of).ok());
    Ok(say!("{}", parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · "))?)
}

/// The output of the user's own command, colours and all.
fn theirs(command: &[OsString], status: &[u8]) -> Result<String> {
    let Some((program, arguments)) = command.split_first() else { return Ok(String::new()) };
    let output = pipe_through(Command::new(program).args(arguments), status)
        .with_context(|| format!("cannot run {}", program.display()))?;
    Ok(String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
}

fn report(file: Option<&Path>, given_window: Option<u64>, status: &[u8]) -> Result<Inspection> {
    let project = Project::open(Environment::from_process()?, &current_folder()?, Access::Hook)?;
    if let Some(file) = file {
        return context::inspect(&project, &Source::open(file)?, given_window, false);
    }
    if status.trim_ascii().is_empty() {
        return context::inspect(
            &project,
            &context::latest_conversation(&project)?,
            given_window,
            false,
        );
    }
    let limit = HOOK_INPUT_BYTES >> 20;
    ensure!(status.len() < HOOK_INPUT_BYTES, "the status is over the limit of {limit} MiB");
    let status: Value = serde_json::from_reader(throughline_base::json::repairing(status))
        .context("the status on standard input is not JSON")?;
    let StatusLine { session, model, window, tokens } = StatusLine::read(&status);
    let fill = Fill { reported: tokens, ..Fill::default() };
    let subject = Subject { id: session, model, window, given_window, ..Subject::default() };
    context::report(&project, subject, &fill, None)
}

fn ours(report: &Inspection) -> String {
    let assumed =
        if report.window_source == WindowSource::Assumed { " (window assumed)" } else { "" };
    let outlook = match (report.verdict, report.steps_left) {
        (Verdict::HandOff, _) => "handoff due".to_owned(),
        (_, Some(steps)) => format!("handoff in {}", counted(steps as usize, "step")),
        (_, None) => {
            format!("handoff at {}", percent(report.trigger as f64 / report.window as f64))
        }
    };
    format!("context {}{assumed}, {outlook}", percent(report.occupancy))
}
