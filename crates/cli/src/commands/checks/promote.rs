//! `rule promote` and `rule demote`.

use std::io::{IsTerminal, stdin};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use console::style;
use serde_json::json;
use throughline_base::text::{counted, printable, squeeze};
use throughline_engine::Project;
use throughline_engine::promotion::{Candidate, Promotions, Rewrite};
use throughline_engine::rulebook::{Prefer, Rulebook};

use crate::commands::{current_folder, open_project};
use crate::terminal::{confirm, note, print_json, read_line, say, warn};

/// Write rules into the instruction files in which agents will find them
#[derive(clap::Args)]
pub(crate) struct PromoteArgs {
    /// Each rule's id, the start of it, or words of the rule
    #[arg(required_unless_present = "sync", value_name = "RULE")]
    names: Vec<String>,
    /// Reword it first; give this once for each rule, in their order
    #[arg(long = "as", value_name = "TEXT")]
    wordings: Vec<String>,
    /// This file, not the one that the rule's scope calls for
    #[arg(long)]
    file: Option<PathBuf>,
    /// Bring the files up to date with rules that have changed or ended since they were promoted
    #[arg(long, conflicts_with_all = ["names", "wordings", "file"])]
    sync: bool,
    #[command(flatten)]
    consent: Consent,
}

/// Take a promoted rule out of its instruction files; it remains one of your own
#[derive(clap::Args)]
pub(crate) struct DemoteArgs {
    /// The rule's id, the start of it, or words of the rule
    #[arg(value_name = "RULE")]
    id: String,
    #[command(flatten)]
    consent: Consent,
}

#[derive(clap::Args)]
struct Consent {
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
    /// Only show the change
    #[arg(long, conflicts_with = "yes")]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(crate) fn promote(args: &PromoteArgs) -> Result<()> {
    let (project, folder) = (open_project()?, current_folder()?);
    let (promotions, consent) = (Promotions::new(&project), &args.consent);
    if args.sync {
        return consent.carry_out(&project, &promotions.plan_sync()?);
    }
    let file = args.file.as_ref().map(|file| folder.join(file));
    let mut candidates = candidates(&project, args)?;
    let mut rewrite = promotions.plan_promotion(&candidates, file.as_deref())?;
    if consent.yes || consent.dry_run || rewrite.files.is_empty() || !stdin().is_terminal() {
        return consent.carry_out(&project, &rewrite);
    }
    loop {
        consent.show(&rewrite)?;
        let answer = read_line("make this change? [y]es, [N]o, [r]eword first")?;
        match answer.unwrap_or_default().to_lowercase().as_str() {
            "r" | "reword" => candidates.iter_mut().try_for_each(ask_wording)?,
            answer => return consent.finish(&project, &rewrite, matches!(answer, "y" | "yes")),
        }
        rewrite = promotions.plan_promotion(&candidates, file.as_deref())?;
    }
}

fn candidates(project: &Project, args: &PromoteArgs) -> Result<Vec<Candidate>> {
    let rules = Rulebook::open(project)?.each_named(&args.names, Prefer::Active)?;
    ensure!(
        args.wordings.is_empty() || args.wordings.len() == rules.len(),
        "give --as once for each rule, not {} for {}",
        counted(args.wordings.len(), "time"),
        counted(rules.len(), "rule")
    );
    let mut wordings = args.wordings.iter().cloned();
    Ok(rules.into_iter().map(|rule| Candidate { rule, wording: wordings.next() }).collect())
}

fn ask_wording(candidate: &mut Candidate) -> Result<()> {
    note(squeeze(candidate.wording.as_ref().unwrap_or(&candidate.rule.text)));
    if let Some(wording) = read_line("new wording, or Enter to keep it")? {
        candidate.wording = Some(wording);
    }
    Ok(())
}

pub(crate) fn demote(args: &DemoteArgs) -> Result<()> {
    let project = open_project()?;
    let rule = Rulebook::open(&project)?.named(&args.id, Prefer::Active)?;
    args.consent.carry_out(&project, &Promotions::new(&project).plan_demotion(&rule)?)
}

impl Consent {
    fn carry_out(&self, project: &Project, rewrite: &Rewrite) -> Result<()> {
        self.show(rewrite)?;
        let is_agreed = self.yes || rewrite.files.is_empty();
        self.finish(project, rewrite, !self.dry_run && confirm("make this change?", is_agreed)?)
    }

    fn show(&self, rewrite: &Rewrite) -> Result<()> {
        if !self.json {
            rewrite.files.iter().flat_map(|file| file.diff.lines()).try_for_each(show_diff_line)?;
        }
        for id in &rewrite.unchecked {
            warn(format_args!(
                "in its new words, rule {id} loses its check and is a reminder only"
            ));
        }
        Ok(())
    }

    fn finish(&self, project: &Project, rewrite: &Rewrite, is_written: bool) -> Result<()> {
        if is_written {
            Promotions::new(project).apply(rewrite)?;
        }
        if rewrite.files.is_empty() {
            note("the instruction files are up to date");
        } else if is_written {
            let names = rewrite.files.iter().map(|file| project.checkout.name_of(&file.path));
            note(format_args!("updated {}", names.collect::<Vec<_>>().join(", ")));
        } else {
            note("nothing was changed");
        }
        if self.json {
            print_json(&json!({ "files": rewrite.files, "written": is_written }))?;
        }
        Ok(())
    }
}

fn show_diff_line(line: &str) -> std::io::Result<()> {
    let shown = style(printable(line));
    match line.as_bytes() {
        [b'+', ..] => say!("{}", shown.green()),
        [b'-', ..] => say!("{}", shown.red()),
        _ => say!("{shown}"),
    }
}
