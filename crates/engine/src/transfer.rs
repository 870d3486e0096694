//! `export` and `import`: all of a user's state as JSON Lines. The form is a released format.

use std::collections::BTreeMap;
use std::io::{BufRead, Read, Write};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use throughline_base::Hint;
use throughline_base::limits::{EXPORT_LINE_BYTES, FORMAT_1_EXPORT_LINE_BYTES};
use throughline_base::text::printable_json;
use throughline_runs::ledger::ProjectRecords;
use throughline_store::transfer::{FORMAT, Imported, Row, Staging};

use crate::project::KnownProject;
use crate::rulebook::Rulebook;
use crate::state::erase_traces;
use crate::{Project, jobs};

const NO_EXPORT: &str = "this is not what `throughline export` writes";
/// Any other file is refused by its first line, without being read to the end of it.
const FIRST_LINE_BYTES: usize = 1 << 10;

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
    /// A part of a project's ledger.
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
        for part in records.into_parts() {
            write(Line::Ledger { project: project.clone(), records: Box::new(part) })?;
        }
    }
    write(Line::End)
}

/// Adds what an export holds and this state lacks. `name` is what errors call the input.
pub fn import(project: &Project, name: &str, mut input: impl BufRead) -> Result<()> {
    let (staging, mut ledgers) = read(name, &mut input)?;
    let Imported { joined, forgotten } = project.store.import(staging)?;
    for (from, into) in joined {
        if let Some(records) = ledgers.remove(from.as_str()) {
            ledgers.entry(into.to_string()).or_default().extend(records);
        }
    }
    Rulebook::new(project).renew_all_checks()?;
    jobs::import_ledger(project, &ledgers)?;
    if forgotten.is_empty() { Ok(()) } else { erase_traces(project, &forgotten) }
}

fn read(
    name: &str,
    input: &mut impl BufRead,
) -> Result<(Staging, BTreeMap<String, ProjectRecords>)> {
    let place = |number: usize| format!("cannot import {name}:{number}");
    let mut number = 0;
    let format = match next_line(input, &mut number, FIRST_LINE_BYTES) {
        Ok(Some(Line::ThroughlineExport { format })) => format,
        Ok(None) => bail!("{name} was cut short"),
        Err(error) if error.is::<std::io::Error>() => return Err(error.context(place(number))),
        _ => return Err(anyhow!(NO_EXPORT).context(place(number))),
    };
    let staging = Staging::new(format).with_context(|| place(number))?;
    let limit = if format == 1 { FORMAT_1_EXPORT_LINE_BYTES } else { EXPORT_LINE_BYTES };
    let (mut ledgers, mut is_whole) = (BTreeMap::<String, ProjectRecords>::new(), false);
    while let Some(line) = next_line(input, &mut number, limit).with_context(|| place(number))? {
        match line {
            Line::ThroughlineExport { .. } => return Err(anyhow!(NO_EXPORT).context(place(number))),
            Line::Row { table, row } => staging.add(&table, &row).with_context(|| place(number))?,
            Line::Ledger { project, records } => {
                ledgers.entry(project).or_default().extend(*records);
            }
            Line::End => is_whole = true,
        }
    }
    ensure!(is_whole, "{name} was cut short");
    Ok((staging, ledgers))
}

/// The next line that is not blank.
fn next_line(input: &mut impl BufRead, number: &mut usize, limit: usize) -> Result<Option<Line>> {
    loop {
        *number += 1;
        let mut line = Vec::new();
        if input.take(limit as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        ensure!(line.len() <= limit, "the line is over the limit of {} MiB", limit >> 20);
        if !line.trim_ascii().is_empty() {
            return Ok(Some(serde_json::from_slice(&line)?));
        }
    }
}

/// Makes this checkout part of another project, which gains all that was stored for this one.
pub fn link(project: &Project, name: &str) -> Result<KnownProject> {
    let missing =
        || anyhow!("there is no project `{name}`").hint("`throughline project list` shows them");
    let mut other = project.store.project_called(name)?.ok_or_else(missing)?;
    if other.id != project.own_id {
        // The ledger goes first: if the rest fails, this checkout is still unsettled and runs nothing twice.
        jobs::merge_ledger(project, &project.own_id, &other.id)?;
        project.store.merge_project(&project.own_id, &other.id)?;
        // THROUGHLINE_PROJECT must still lead to it.
        if other.name.is_none() {
            other.name = project.name.clone();
            project.store.save_project(&other)?;
        }
    }
    Ok(other)
}
