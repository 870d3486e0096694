//! `export` and `import`: all of a user's state as JSON Lines. The form is a released format.

use std::collections::BTreeMap;
use std::io::{BufRead, Write};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use throughline_base::Hint;
use throughline_base::text::printable_json;
use throughline_runs::ledger::ProjectRecords;
use throughline_store::transfer::{FORMAT, Row, Staging};

use crate::project::KnownProject;
use crate::rulebook::Rulebook;
use crate::{Project, jobs};

const NO_EXPORT: &str = "this is not what `throughline export` writes";

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum Line {
    /// The first line. `format` is the store's.
    ThroughlineExport {
        format: usize,
    },
    Row {
        table: String,
        row: Row,
    },
    Ledger {
        project: String,
        records: Box<ProjectRecords>,
    },
    /// The last line, without which the file was cut short.
    End,
}

/// Writes the store and the local ledger, for every project.
pub fn export(project: &Project, output: &mut dyn Write) -> Result<()> {
    let mut write = |line: Line| -> Result<()> {
        Ok(writeln!(output, "{}", printable_json(&serde_json::to_string(&line)?))?)
    };
    write(Line::ThroughlineExport { format: FORMAT })?;
    project.store.export(&mut |table, row| write(Line::Row { table: table.to_owned(), row }))?;
    for (project, records) in jobs::export_ledger(project)? {
        write(Line::Ledger { project, records: Box::new(records) })?;
    }
    write(Line::End)
}

/// Adds what an export holds and this state lacks. `name` is what errors call the input.
pub fn import(project: &Project, name: &str, mut input: impl BufRead) -> Result<()> {
    // A line has no limit, since it may hold a whole ledger, so any other file is refused first.
    let start = input.fill_buf().with_context(|| format!("cannot read {name}"))?;
    ensure!(start.trim_ascii_start().first().is_none_or(|it| *it == b'{'), "{name}:1: {NO_EXPORT}");
    let (mut staging, mut ledgers, mut complete) = (None, BTreeMap::new(), false);
    for (index, text) in input.lines().enumerate() {
        let read = || -> Result<()> {
            let text = text?;
            if text.trim().is_empty() {
                return Ok(());
            }
            match (serde_json::from_str(&text), &staging) {
                (Ok(Line::ThroughlineExport { format }), None) => {
                    staging = Some(Staging::new(format)?);
                }
                (_, None) | (Ok(Line::ThroughlineExport { .. }), _) => {
                    bail!(NO_EXPORT)
                }
                (Ok(Line::Row { table, row }), Some(staging)) => staging.add(&table, &row)?,
                (Ok(Line::Ledger { project, records }), _) => {
                    drop(ledgers.insert(project, *records));
                }
                (Ok(Line::End), _) => complete = true,
                (Err(error), _) => bail!(error),
            }
            Ok(())
        };
        read().with_context(|| format!("cannot import {name}:{}", index + 1))?;
    }
    let staging = staging.filter(|_| complete).with_context(|| format!("{name} was cut short"))?;
    for (from, into) in project.store.import(staging)? {
        if let Some(records) = ledgers.remove(from.as_str()) {
            ledgers.insert(into.to_string(), records);
        }
    }
    Rulebook::new(project).renew_all_checks()?;
    jobs::import_ledger(project, &ledgers)
}

/// Makes this checkout part of another project, which gains all that was stored for this one.
pub fn link(project: &Project, name: &str) -> Result<KnownProject> {
    let missing =
        || anyhow!("there is no project `{name}`").hint("`throughline project list` shows them");
    let other = project.store.project_called(name)?.ok_or_else(missing)?;
    if other.id != project.own_id {
        // The ledger goes first: if the rest fails, this checkout is still unsettled and runs nothing twice.
        jobs::merge_ledger(project, &project.own_id, &other.id)?;
        project.store.merge_project(&project.own_id, &other.id)?;
    }
    Ok(other)
}
