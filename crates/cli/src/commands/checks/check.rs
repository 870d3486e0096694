use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use console::style;
use throughline_base::text::{clip, counted, printable, squeeze};
use throughline_engine::guard::{self, AuditFinding, AuditSubject, Unjudged};
use throughline_engine::{Environment, Project};

use crate::commands::{current_folder, open_project};
use crate::terminal::{hint, note, print_json, say, warn};

/// Apply the rules' checks to a command, files or a change, and exit with 1 on a breach
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("subject").required(true))]
pub(crate) struct Args {
    /// Files or folders, all of whose text is checked
    #[arg(value_name = "FILE", group = "subject")]
    files: Vec<PathBuf>,
    /// A shell command, which is not run
    #[arg(long, value_name = "CMD", group = "subject", allow_hyphen_values = true)]
    command: Option<String>,
    /// The staged change
    #[arg(long, group = "subject")]
    staged: bool,
    /// Commits such as origin/main..HEAD, by the instruction files of the first
    #[arg(long, value_name = "RANGE", group = "subject")]
    diff: Option<String>,
    /// A file that holds a commit message, as git gives it to a commit-msg hook
    #[arg(long, value_name = "FILE", group = "subject")]
    message: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> Result<ExitCode> {
    let folder = current_folder()?;
    let subject = match (args.command, args.diff, args.message) {
        (Some(line), ..) => AuditSubject::Command { line, folder: folder.clone() },
        (_, Some(range), _) => AuditSubject::Range(range),
        (.., Some(file)) => AuditSubject::Message(folder.join(file)),
        _ if args.staged => AuditSubject::Staged,
        _ => AuditSubject::Files(args.files.iter().map(|file| folder.join(file)).collect()),
    };
    let is_range = matches!(subject, AuditSubject::Range(_));
    // A range needs no state, so it also works where there is nowhere to keep any.
    let project = if is_range {
        Project::in_memory(Environment::from_process()?, &folder)
    } else {
        open_project()
    };
    let audit = guard::audit(&project?, &subject)?;
    if args.json {
        print_json(&audit)?;
    } else {
        audit.breaches.iter().try_for_each(show)?;
    }
    if !audit.unjudged.is_empty() && !matches!(subject, AuditSubject::Message(_)) {
        note_unjudged(&audit.unjudged);
    }
    match (audit.checks, audit.breaches.len()) {
        (0, _) if is_range => {
            warn(
                "NOTHING WAS CHECKED: no instruction file of the base commit has a rule that can be checked in a change",
            );
            hint("`throughline rule promote ID` writes a rule and its check to one");
        }
        (0, _) => {
            warn("NOTHING WAS CHECKED: no rule has a check that applies to this");
            hint("`throughline rules` shows which rules are enforced");
        }
        (checks, 0) => note(format_args!("passed {}", counted(checks, "check"))),
        (_, breaches) => note(format_args!("found {}", counted(breaches, "violation"))),
    }
    Ok(if audit.breaches.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn note_unjudged(rules: &[Unjudged]) {
    const NAMED: usize = 5;
    note(format_args!("could not judge {} from this:", counted(rules.len(), "rule")));
    for Unjudged { rule, text } in rules.iter().take(NAMED) {
        note(format_args!("  {rule}  {}", clip(&printable(&squeeze(text)), 100)));
    }
    if rules.len() > NAMED {
        hint("--json lists them all");
    }
}

fn show(finding: &AuditFinding) -> Result<()> {
    let plain = |text: &str| printable(&squeeze(text)).into_owned();
    let place = match (&finding.path, finding.line, &finding.commit) {
        (Some(path), Some(line), _) => format!("{}:{line}: ", plain(path)),
        (Some(path), None, _) => format!("{}: ", plain(path)),
        (None, _, Some(commit)) => format!("commit {commit}: "),
        (None, _, None) => String::new(),
    };
    let what = plain(&finding.check.deed());
    let verb = if finding.check.asks { "needs your yes by" } else { "breaks" };
    say!(
        "{}{what} {verb} rule {}: {}",
        style(place).bold(),
        style(&finding.rule).cyan(),
        plain(&finding.text)
    )?;
    if let Some(excerpt) = &finding.excerpt {
        say!("    {}", style(plain(excerpt)).dim())?;
    }
    Ok(())
}
