//! Showing what `init` and `uninstall` are about to do.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};
use throughline_base::text::printable;
use throughline_engine::Engine;
use throughline_engine::hosts::{Plan, Reach};
use throughline_hosts::install::ChangeKind;

use crate::terminal::say;

pub(super) fn show(engine: &Engine, plan: &Plan) -> Result<()> {
    let changes = plan.changes();
    for (host, reach) in &plan.hosts {
        let place = if *reach == Reach::User { "every project" } else { "this project" };
        say!("{}, for {place}", host.title())?;
        let mut own = changes.iter().filter(|change| change.host == *host).peekable();
        if own.peek().is_none() {
            say!("  no file changes")?;
        }
        for change in own {
            let verb = match change.kind {
                ChangeKind::Create => "create",
                ChangeKind::Edit => "edit",
                ChangeKind::Delete => "delete",
            };
            say!("  {verb:6} {} ({})", short(engine, &change.path), change.purpose)?;
        }
    }
    Ok(())
}

pub(super) fn to_json(plan: &Plan, is_applied: bool) -> Value {
    let hosts = plan
        .hosts
        .iter()
        .map(|(host, reach)| json!({ "host": host, "user": *reach == Reach::User }));
    json!({ "hosts": hosts.collect::<Vec<_>>(), "changes": plan.changes(), "applied": is_applied })
}

/// From the top of the worktree or from `~`, where the path lies in either.
pub(super) fn short(engine: &Engine, path: &Path) -> String {
    let (home, worktree) = (&engine.environment().user_home, &engine.checkout().worktree);
    let shown = match (path.strip_prefix(worktree), path.strip_prefix(home)) {
        (Ok(inside), _) if !home.starts_with(worktree) => inside.to_owned(),
        (_, Ok(inside)) => Path::new("~").join(inside),
        _ => path.to_owned(),
    };
    printable(&shown.to_string_lossy()).into_owned()
}
