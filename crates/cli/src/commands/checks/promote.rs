//! `rule promote` and `rule demote`.

use std::path::PathBuf;

use anyhow::Result;
use console::style;
use serde_json::json;
use throughline_base::text::printable;
use throughline_engine::Project;
use throughline_engine::promotion::{Promotions, Rewrite};
use throughline_engine::rulebook::{Prefer, Rulebook};

use crate::commands::{current_folder, open_project};
use crate::terminal::{confirm, note, print_json, say};

/// Write a rule into the instruction file in which agents will find it
#[derive(clap::Args)]
pub(crate) struct PromoteArgs {
    /// The rule's id, the start of it, or words of the rule
    #[arg(required_unless_present = "sync")]
    id: Option<String>,
    /// This file, not the one that the rule's scope calls for
    #[arg(long)]
    file: Option<PathBuf>,
    /// Bring the files up to date with rules that have changed or ended since they were promoted
    #[arg(long, conflicts_with_all = ["id", "file"])]
    sync: bool,
    #[command(flatten)]
    consent: Consent,
}

/// Take a promoted rule out of its instruction files; it remains one of your own
#[derive(clap::Args)]
pub(crate) struct DemoteArgs {
    /// The rule's id, the start of it, or words of the rule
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

pub(super) fn promote(args: &PromoteArgs) -> Result<()> {
    let (project, folder) = (open_project()?, current_folder()?);
    let file = args.file.as_ref().map(|file| folder.join(file));
    let rewrite = match &args.id {
        Some(id) => Promotions::new(&project).plan_promotion(
            &Rulebook::open(&project)?.named(id, Prefer::Active)?,
            file.as_deref(),
        )?,
        None => Promotions::new(&project).plan_sync()?,
    };
    args.consent.carry_out(&project, &rewrite)
}

pub(super) fn demote(args: &DemoteArgs) -> Result<()> {
    let project = open_project()?;
    args.consent.carry_out(
        &project,
        &Promotions::new(&project)
            .plan_demotion(&Rulebook::open(&project)?.named(&args.id, Prefer::Active)?)?,
    )
}

impl Consent {
    fn carry_out(&self, project: &Project, rewrite: &Rewrite) -> Result<()> {
        for line in rewrite.files.iter().filter(|_| !self.json).flat_map(|file| file.diff.lines()) {
            let shown = style(printable(line));
            match line.as_bytes() {
                [b'+', ..] => say!("{}", shown.green()),
                [b'-', ..] => say!("{}", shown.red()),
                _ => say!("{shown}"),
            }?;
        }
        let is_empty = rewrite.files.is_empty();
        let is_written = !self.dry_run && confirm("make this change?", self.yes || is_empty)?;
        if is_written {
            Promotions::new(project).apply(rewrite)?;
            rewrite
                .files
                .iter()
                .for_each(|file| note(format_args!("updated {}", file.path.display())));
        }
        if is_empty {
            note("the instruction files are up to date");
        }
        if self.json {
            print_json(&json!({ "files": rewrite.files, "written": is_written }))?;
        }
        Ok(())
    }
}
