//! The job's command, with the brief in its arguments or on its standard input.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use throughline_base::files;

use super::RunPlan;
use super::placeholder::{self, PLACEHOLDER, VARIABLE};
use crate::current::file;
use crate::folder::RunFolder;
use crate::launcher;
use crate::ledger::NewRun;

pub(super) fn command(
    plan: &RunPlan,
    run: &NewRun,
    brief: &str,
    folder: &RunFolder,
) -> Result<Command> {
    let script = placeholder::shell_script(&placeholder::lossy(&plan.command));
    let fill = |(position, word): (usize, &OsString)| match word.to_str() {
        Some(text) if script == Some(position) => placeholder::refer_to_variable(text).into(),
        Some(text) => text.replace(PLACEHOLDER, brief).into(),
        None => word.clone(),
    };
    let words: Vec<OsString> = plan.command.iter().enumerate().map(fill).collect();
    let (program, arguments) = words.split_first().context("no command was given")?;
    let mut arguments = arguments.to_vec();
    for host in &plan.hosts {
        // A program that is given by its path is not looked for, so it passes no launcher.
        if program != host.program() && Path::new(program).ends_with(host.program()) {
            launcher::adapt(*host, &mut arguments, &folder.current(run))?;
        }
    }
    let mut command = Command::new(program);
    command.args(arguments);
    if script.is_some_and(|position| words[position] != plan.command[position]) {
        command.env(VARIABLE, brief);
    }
    if let Some(prompt) = &plan.prompt {
        command.stdin(files::as_input(&format!("{brief}\n\n{prompt}"))?);
    }
    if plan.prompt.is_some() || words != plan.command {
        folder.write(file::BRIEF_IN_PROMPT, "")?;
    }
    Ok(command)
}
