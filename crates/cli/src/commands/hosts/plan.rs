//! What `init` and `uninstall` share: showing a plan, and asking before it is carried out.

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};
use throughline_base::text::printable;
use throughline_engine::Project;
use throughline_engine::setup::{Reach, SetupPlan};
use throughline_hosts::install::SettingsChangeKind;

use crate::terminal::{confirm, note, print_json, say};

#[derive(clap::Args)]
pub(super) struct Flags {
    /// Do not ask
    #[arg(long, short)]
    pub(super) yes: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    pub(super) dry_run: bool,
    /// Print JSON
    #[arg(long)]
    pub(super) json: bool,
}

impl Flags {
    /// Runs `apply`, which may add to the report, unless this is a dry run or the user declines.
    pub(super) fn carry_out(
        &self,
        mut report: Value,
        needs_consent: bool,
        apply: impl FnOnce(&mut Value) -> Result<()>,
    ) -> Result<ExitCode> {
        let goes_ahead =
            !self.dry_run && (!needs_consent || confirm("make these changes?", self.yes)?);
        report["applied"] = goes_ahead.into();
        if goes_ahead {
            apply(&mut report)?;
        } else {
            note("nothing was changed");
        }
        if self.json {
            print_json(&report)?;
        }
        Ok(if goes_ahead || self.dry_run { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Connect,
    Disconnect,
}

pub(super) fn show(project: &Project, plan: &SetupPlan, direction: Direction) -> Result<()> {
    if let Some(installation) = &plan.installation {
        say!("throughline, so that hooks outlast the package manager's cache")?;
        say!("  copy to {} (put that folder on your PATH)", short(project, &installation.to))?;
    }
    let changes = plan.changes();
    for (host, reach) in &plan.hosts {
        let place = match reach {
            Reach::Project => "this project",
            Reach::User => "every project",
            Reach::Team => "everyone who has this repository",
        };
        say!("{}, for {place}", host.title())?;
        let mut own = changes.iter().filter(|change| change.host == *host).peekable();
        if own.peek().is_none() {
            say!("  no file changes")?;
        }
        for change in own {
            let (verb, purpose) = match change.kind {
                SettingsChangeKind::Create => ("create", &*change.purpose),
                SettingsChangeKind::Edit if direction == Direction::Disconnect => {
                    ("edit", "take out throughline's entries; the rest stays")
                }
                SettingsChangeKind::Edit => ("edit", &*change.purpose),
                SettingsChangeKind::Delete => {
                    ("remove", "it holds nothing but throughline's entries")
                }
            };
            say!("  {verb:6} {} ({purpose})", short(project, &change.path))?;
        }
    }
    Ok(())
}

pub(super) fn to_json(plan: &SetupPlan) -> Value {
    let hosts = plan
        .hosts
        .iter()
        .map(|(host, reach)| json!({ "host": host, "user": *reach == Reach::User, "team": *reach == Reach::Team }));
    let copied_to = plan.installation.as_ref().map(|installation| &installation.to);
    json!({ "hosts": hosts.collect::<Vec<_>>(), "changes": plan.changes(), "copied_to": copied_to })
}

/// From the top of the worktree or from `~`, where the path lies in either.
pub(super) fn short(project: &Project, path: &Path) -> String {
    let (home, worktree) = (&project.environment.user_home, &project.checkout.worktree);
    let shown = match (path.strip_prefix(worktree), path.strip_prefix(home)) {
        (Ok(inside), _) if !home.starts_with(worktree) => inside.to_owned(),
        (_, Ok(inside)) => Path::new("~").join(inside),
        _ => path.to_owned(),
    };
    printable(&shown.to_string_lossy()).into_owned()
}
