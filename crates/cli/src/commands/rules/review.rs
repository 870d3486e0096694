use std::io::{IsTerminal, Read};

use anyhow::Result;
use console::{Key, Term, style};
use throughline_base::text::{counted, printable, squeeze};
use throughline_engine::hosts::log_fault;
use throughline_engine::judge::{Background, Model, Proposals, Question};
use throughline_engine::rulebook::{Editor, InstructionFiles, RuleSummary, Rulebook};
use throughline_engine::{Project, judge};
use throughline_rules::Settlement;

use super::display;
use super::judge::read_now;
use crate::terminal::{note, print_json, say};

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

pub(super) fn run(project: &Project, args: &Args) -> Result<()> {
    if args.background {
        let worked = Background::new(project).map_or(Ok(()), |judge| judge.work());
        return worked.inspect_err(|error| log_fault(&project.environment, "judge", error));
    }
    if args.judge || args.with.is_some() {
        let judged = read_now(project, args.with.clone().map(Model::Command).as_ref())?;
        return if args.json { print_json(&judged) } else { Ok(()) };
    }
    if args.json {
        return print_json(&questions(project)?);
    }
    // One answer can settle other questions, so the queue is read again after each.
    let mut skipped = Vec::new();
    loop {
        let mut questions = questions(project)?;
        questions.retain(|question| !skipped.contains(question));
        let Some(question) = questions.first() else {
            note(match skipped.len() {
                0 => "nothing is left to review".to_owned(),
                count => format!("skipped {}, to be asked next time", counted(count, "question")),
            });
            return Ok(());
        };
        say!("\n{}", style(format_args!("{} to review", questions.len())).dim())?;
        let keys = ask(project, question)?;
        match read_key(keys)? {
            'q' => return Ok(()),
            's' => skipped.push(question.clone()),
            key => answer(project, question, key)?,
        }
    }
}

fn questions(project: &Project) -> Result<Vec<Question<RuleSummary>>> {
    InstructionFiles::new(project).follow(&[])?;
    judge::questions(project, |rule| RuleSummary::new(rule, project.now()))
}

/// Shows a question, and gives the keys that answer it.
fn ask(project: &Project, question: &Question<RuleSummary>) -> Result<&'static str> {
    let dated = |rule: &RuleSummary| {
        let day = rule.sources.last().map(|source| display::day(source.at)).unwrap_or_default();
        format!("{}  {day}  {}", style(&rule.id).cyan(), bold(&rule.text))
    };
    let (keys, choices) = match question {
        Question::Tentative { rule } => {
            say!("Is this a lasting rule?\n  {}", dated(rule))?;
            ("yn", "[y] confirm  [n] dismiss")
        }
        Question::Conflict { newer, older } => {
            say!("Which holds?\n  1  {}\n  2  {}", dated(newer), dated(older))?;
            ("12b", "[1] the newer  [2] the older  [b] both")
        }
        Question::Suggestion(suggestion) => {
            let proposal = &suggestion.proposal;
            say!(
                "An agent suggests this rule. It waits because {}.\n  {}",
                suggestion.reason.explanation(),
                bold(&proposal.quote)
            )?;
            let limits = display::limits(
                &proposal.scope.clone().unwrap_or_default(),
                proposal.starts,
                proposal.expires,
            );
            if !limits.is_empty() {
                say!("  {}", limits.join(", "))?;
            }
            if let Some(old) = proposal
                .replaces
                .as_ref()
                .and_then(|id| Rulebook::new(project).find(id.as_str()).ok())
            {
                say!("  in place of {}", bold(&old.text))?;
            }
            ("yn", "[y] accept  [n] dismiss")
        }
    };
    say!("{choices}  [s] skip  [q] quit")?;
    Ok(keys)
}

fn answer(project: &Project, question: &Question<RuleSummary>, key: char) -> Result<()> {
    let applied = match (question, key) {
        (Question::Tentative { rule }, 'y') => Editor::new(project).confirm(&rule.id)?,
        (Question::Tentative { rule }, _) => Editor::new(project).retire(&rule.id)?,
        (Question::Conflict { newer, older }, '1') => {
            Editor::new(project).settle_conflict(&newer.id, &older.id, Settlement::Replace)?
        }
        (Question::Conflict { newer, older }, '2') => {
            Editor::new(project).settle_conflict(&older.id, &newer.id, Settlement::Replace)?
        }
        (Question::Conflict { newer, older }, _) => {
            Editor::new(project).settle_conflict(&newer.id, &older.id, Settlement::KeepBoth)?
        }
        (Question::Suggestion(suggestion), 'y') => {
            Proposals::new(project).accept_suggestion(&suggestion.proposal)?
        }
        (Question::Suggestion(suggestion), _) => {
            return Proposals::new(project).dismiss_suggestion(&suggestion.proposal);
        }
    };
    applied.notices.iter().for_each(note);
    Ok(())
}

/// One of `keys`, `s` or `q`. Keys may also be piped in; their end is `q`.
fn read_key(keys: &str) -> Result<char> {
    loop {
        let key = if std::io::stdin().is_terminal() && Term::stdout().is_term() {
            match Term::stdout().read_key()? {
                Key::Char(key) => key.to_ascii_lowercase(),
                Key::Escape => 'q',
                _ => continue,
            }
        } else {
            let mut byte = [b'q'];
            std::io::stdin().read(&mut byte).map(|_| char::from(byte[0]))?
        };
        if keys.contains(key) || matches!(key, 's' | 'q') {
            return Ok(key);
        }
    }
}

fn bold(text: &str) -> String {
    style(printable(&squeeze(text))).bold().to_string()
}
