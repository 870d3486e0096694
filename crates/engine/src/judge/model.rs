//! Running the program that answers for the judge.

use std::fmt;
use std::fs::File;
use std::io::{Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rustix::process::{Pid, Signal, kill_process_group};
use throughline_base::files;
use throughline_base::text::{clip, squeeze};
use throughline_hosts::Host;
use throughline_hosts::model::ModelAnswer;

use crate::Project;
use crate::hosts::{HOOKS_VARIABLE, JUDGE_FOLDER};

const OUTPUT_BYTES: u64 = 1 << 20;
const COMPLAINT_BYTES: usize = 300;

/// Who answers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Model {
    /// A shell command that reads a prompt and prints an answer.
    Command(String),
    /// The host's own small model.
    Host(Host),
}

impl Model {
    /// What its calls are recorded under. A command is left out, since it may hold a key.
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Command(_) => "command",
            Self::Host(host) => host.name(),
        }
    }

    pub(super) fn overhead_tokens(&self) -> u64 {
        match self {
            Self::Command(_) => 0,
            Self::Host(host) => host.small_model().map_or(0, |model| model.overhead_tokens()),
        }
    }

    pub(super) fn ask(&self, project: &Project, prompt: &str) -> Result<ModelAnswer> {
        let patience = project.settings.judge.patience();
        let host = match self {
            Self::Host(host) => host,
            Self::Command(line) => {
                let ran = run(Command::new("sh").args(["-c", line]), prompt, patience)?;
                ensure!(ran.status.success(), ran.complaint());
                return Ok(ModelAnswer { text: ran.output, tokens: None });
            }
        };
        let model = host.small_model().with_context(|| format!("{host} has no model to ask"))?;
        let home = &project.environment.user_home;
        let folder = project.environment.home.join(JUDGE_FOLDER);
        files::create_private_folder(&folder)?;
        let mut command = model.command(home, &folder)?;
        let ran = run(command.current_dir(&folder).env("PWD", &folder), prompt, patience);
        model.remove_conversation(home, &folder)?;
        let ran = ran?;
        let answer = model.answer(&ran.output).or_else(|| model.answer(&ran.errors));
        answer.unwrap_or_else(|| Err(ran.complaint()))
    }
}

impl fmt::Display for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command(_) => write!(formatter, "your command"),
            Self::Host(host) => write!(formatter, "{}'s small model", host.title()),
        }
    }
}

struct Ran {
    status: ExitStatus,
    output: String,
    errors: String,
}

impl Ran {
    fn complaint(&self) -> anyhow::Error {
        let last_line = self.errors.lines().rfind(|line| !line.trim().is_empty());
        match last_line {
            Some(line) => anyhow!("{} ({})", clip(&squeeze(line), COMPLAINT_BYTES), self.status),
            None => anyhow!("it gave no answer ({})", self.status),
        }
    }
}

/// Files stand in for pipes, which a program that hangs or leaves a child behind would hold open.
fn run(command: &mut Command, input: &str, patience: Duration) -> Result<Ran> {
    let (output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdin(files::as_input(input)?).stdout(output.try_clone()?).stderr(errors.try_clone()?);
    let child = command.env(HOOKS_VARIABLE, "off").process_group(0).spawn();
    let mut child =
        child.with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let status = wait(&mut child, [&output, &errors], patience);
    if status.is_err() {
        kill_process_group(Pid::from_child(&child), Signal::KILL)?;
        child.wait()?;
    }
    Ok(Ran { status: status?, output: text_of(output)?, errors: text_of(errors)? })
}

fn wait(child: &mut Child, written: [&File; 2], patience: Duration) -> Result<ExitStatus> {
    let start = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(status);
        }
        for file in written {
            ensure!(file.metadata()?.len() <= OUTPUT_BYTES, "it printed over 1 MiB");
        }
        if start.elapsed() > patience {
            bail!("it gave no answer in {} s (`judge.timeout`)", patience.as_secs());
        }
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn text_of(mut file: File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
