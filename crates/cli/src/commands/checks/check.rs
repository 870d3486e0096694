use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use console::style;
use throughline_base::text::{clip, counted, one_line};
use throughline_engine::guard::{
    self, AuditFinding, AuditSubject, EXCEPTION_TRAILER, Exception, Unjudged,
};

use super::github;
use crate::commands::{current_folder, open_project, throwaway_project};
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
    /// Print each breach as an annotation for GitHub Actions
    #[arg(long, conflicts_with = "json")]
    github: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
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
    let project = if is_range { throwaway_project() } else { open_project() };
    let audit = guard::audit(&project?, &subject)?;
    if args.json {
        print_json(&audit)?;
    } else if args.github {
        audit.breaches.iter().try_for_each(annotate)?;
    } else {
        audit.breaches.iter().try_for_each(show)?;
    }
    if !args.json {
        audit.exceptions.iter().try_for_each(|it| show_exception(it, args.github))?;
    }
    if !audit.unjudged.is_empty() && !matches!(subject, AuditSubject::Message(_)) {
        note_unjudged(&audit.unjudged);
    }
    match (audit.checks, audit.breaches.len()) {
        (0, _) => warn_unchecked(is_range, args.github)?,
        (checks, 0) => note(format_args!("passed {}", counted(checks, "check"))),
        (_, 1) => note("found 1 breach"),
        (_, breaches) => note(format_args!("found {breaches} breaches")),
    }
    if let Some(AuditFinding { rule, .. }) = audit.breaches.first() {
        if is_range {
            hint(format_args!(
                "to make an exception for this change, put `{EXCEPTION_TRAILER} {rule} REASON` on a \
                 line of one of its commit messages"
            ));
        } else if args.staged {
            hint(format_args!("`throughline rule waive {rule}` lets it through for an hour"));
        }
    }
    Ok(if audit.breaches.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn warn_unchecked(is_range: bool, on_github: bool) -> Result<()> {
    let (cause, advice) = if is_range {
        (
            "no instruction file of the base commit has a rule that can be checked in a change",
            "`throughline rule promote RULE` writes a rule and its check to one",
        )
    } else {
        ("no rule has a check that applies to this", "`throughline rules` shows which rules block")
    };
    let warning = format!("NOTHING WAS CHECKED: {cause}");
    if on_github {
        say!("{}", github::warning(&warning))?;
    } else {
        warn(warning);
    }
    hint(advice);
    Ok(())
}

fn note_unjudged(rules: &[Unjudged]) {
    const NAMED: usize = 5;
    note(format_args!("could not judge {} from this:", counted(rules.len(), "rule")));
    for Unjudged { rule, text } in rules.iter().take(NAMED) {
        note(format_args!("  {rule}  {}", clip(&one_line(text), 100)));
    }
    if rules.len() > NAMED {
        hint("--json lists them all");
    }
}

fn show(finding: &AuditFinding) -> Result<()> {
    let place = match (&finding.path, finding.line) {
        (Some(path), Some(line)) => format!("{}:{line}: ", one_line(path)),
        (Some(path), None) => format!("{}: ", one_line(path)),
        (None, _) => String::new(),
    };
    say!("{}{}", style(place).bold(), sentence(finding))?;
    if let Some(excerpt) = &finding.excerpt {
        say!("    {}", style(one_line(excerpt)).dim())?;
    }
    Ok(())
}

fn show_exception(exception: &Exception, on_github: bool) -> Result<()> {
    let Exception { commit, reason, breaches } = exception;
    let Some(first) = breaches.first() else { return Ok(()) };
    let mut paths = Vec::from_iter(breaches.iter().filter_map(|it| it.path.as_deref()));
    paths.dedup();
    let place = match paths[..] {
        [] => String::new(),
        [path] => format!(" for {path}"),
        [path, ..] => format!(" for {path} and {}", counted(paths.len() - 1, "more file")),
    };
    let (rule, text) = (&first.rule, &first.text);
    let line = one_line(&format!(
        "commit {commit} makes an exception to rule {rule}{place}: {reason} (the rule: {text})"
    ));
    Ok(say!("{}", if on_github { github::warning(&line) } else { line })?)
}

fn annotate(finding: &AuditFinding) -> Result<()> {
    let excerpt = finding.excerpt.iter().map(|excerpt| format!("\n{}", one_line(excerpt)));
    Ok(say!("{}", github::error(finding, &(sentence(finding) + &excerpt.collect::<String>())))?)
}

fn sentence(finding: &AuditFinding) -> String {
    let commit = finding.commit.as_ref().map(|id| format!("commit {id}: ")).unwrap_or_default();
    let verb = if finding.check.asks { "needs your yes by" } else { "breaks" };
    let (deed, text) = (one_line(&finding.check.deed()), one_line(&finding.text));
    format!("{commit}{deed} {verb} rule {}: {text}", finding.rule)
}
