//! `review --with`: a model of the user's choice goes through the stored turns.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use throughline_base::Hint;
use throughline_base::text::counted;
use throughline_engine::Project;
use throughline_engine::hook::HOOKS_VARIABLE;
use throughline_engine::judge::{Judge, Reviewed};

use crate::child::pipe_through;
use crate::terminal::{hint, note, print_json};

pub(super) fn run(project: &Project, command: &str, json: bool) -> Result<()> {
    let batches = Judge::new(project).batches()?;
    let mut total = Reviewed::default();
    for (index, batch) in batches.iter().enumerate() {
        note(format_args!("reviewing batch {} of {}", index + 1, batches.len()));
        let answer = ask(command, &Judge::new(project).prompt(batch)?)?;
        let reviewed = Judge::new(project)
            .apply(batch, &answer)
            .context("the answer was refused, and changed nothing");
        let reviewed = reviewed.hint("run the review again to go on from this batch")?;
        reviewed.notices.iter().for_each(note);
        total.notices.extend(reviewed.notices);
        total.queued += reviewed.queued;
    }
    note(format_args!("made {}", counted(total.notices.len(), "change")));
    if total.queued > 0 {
        hint(format_args!(
            "`throughline review` shows {} for you to settle",
            counted(total.queued, "suggestion")
        ));
    }
    if json { print_json(&total) } else { Ok(()) }
}

fn ask(command: &str, prompt: &str) -> Result<String> {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]).env(HOOKS_VARIABLE, "off");
    let output = pipe_through(&mut shell, prompt.as_bytes()).context("cannot run a shell")?;
    ensure!(output.status.success(), "`{command}` ended with {}", output.status);
    String::from_utf8(output.stdout).context("the answer is not text")
}
