mod answer;
mod card;

use anyhow::Result;
use console::style;
use throughline_base::text::counted;
use throughline_engine::hosts::log_fault;
use throughline_engine::judge::{Background, Model};
use throughline_engine::rulebook::{Editor, InstructionFiles, Receipt, RuleSummary};
use throughline_engine::{Project, judge};
use throughline_rules::Rule;

use super::judge::read_now;
use crate::terminal::{note, print_json, read_key, say, warn_of};

type Question = judge::Question<Rule>;

/// Walk through suggestions, conflicts and tentative rules, likeliest first, one key each
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Have the judge read all waiting prompts now, through your agent's small model or `judge.command`
    #[arg(long)]
    judge: bool,
    /// The same, through a shell command that reads a prompt and prints an answer
    #[arg(long, value_name = "CMD", conflicts_with = "judge")]
    with: Option<String>,
    /// How a hook starts the judge
    #[arg(long, hide = true, exclusive = true)]
    background: bool,
    /// Print the queue, or what the judge changed, as JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(project: &Project, args: &Args) -> Result<()> {
    if args.background {
        let worked = Background::new(project).map_or(Ok(()), |judge| judge.work());
        return worked.inspect_err(|error| log_fault(&project.environment, "judge", error));
    }
    if args.judge || args.with.is_some() {
        let judged = read_now(project, args.with.clone().map(Model::Command).as_ref())?;
        return if args.json { print_json(&judged) } else { Ok(()) };
    }
    InstructionFiles::new(project).follow(&[])?;
    if args.json {
        return print_json(&judge::questions(project, |rule| {
            RuleSummary::new(rule, project.now())
        })?);
    }
    walk_through(project)
}

fn walk_through(project: &Project) -> Result<()> {
    let (mut skipped, mut answered) = (Vec::new(), Vec::<Receipt>::new());
    loop {
        // One answer can settle other questions, so the queue is read again after each.
        let mut questions = judge::questions(project, Rule::clone)?;
        questions.retain(|question| !skipped.contains(question));
        let mut choices = Vec::new();
        if let Some(question) = questions.first() {
            say!("\n{}", style(format_args!("{} to review", questions.len())).dim())?;
            choices.extend(card::show(project, question)?);
            choices.push(('s', "skip"));
        } else if skipped.is_empty() {
            note("nothing is left to review");
        } else {
            note(format_args!(
                "skipped {}, to be asked next time",
                counted(skipped.len(), "question")
            ));
        }
        if !answered.is_empty() {
            choices.push(('u', "undo"));
        }
        if choices.is_empty() {
            return Ok(());
        }
        choices.push(('q', "quit"));
        let done = match (read_key(&choices)?, questions.first()) {
            (Some('u'), _) => answered.pop().map_or(Ok(()), |receipt| undo(project, &receipt)),
            (Some('q') | None, _) | (_, None) => return Ok(()),
            (Some('s'), Some(question)) => {
                skipped.push(question.clone());
                Ok(())
            }
            (Some(key), Some(question)) => {
                answer::give(project, question, key).map(|receipt| answered.extend(receipt))
            }
        };
        // A slip in one answer must not cost the way back from the others.
        match done {
            Err(error) if console::user_attended() => warn_of(error),
            done => done?,
        }
    }
}

fn undo(project: &Project, receipt: &Receipt) -> Result<()> {
    Editor::new(project).take_back(receipt)?;
    note("undone");
    Ok(())
}
