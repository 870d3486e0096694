//! `export` and `import`: all of a user's state, or one project's rules, as JSON Lines.
//! The form is a released format.

use std::collections::BTreeMap;
use std::io::{BufRead, Read, Write};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use throughline_base::limits::{EXPORT_LINE_BYTES, FORMAT_1_EXPORT_LINE_BYTES};
use throughline_base::text::printable_json;
use throughline_base::{Hint, Redactor};
use throughline_runs::ledger::ProjectRecords;
use throughline_store::transfer::{FORMAT, Imported, Row, Staging};

use crate::project::KnownProject;
use crate::rulebook::{Arrivals, PackedRule, Rulebook};
use crate::settings::Settings;
use crate::state::erase_traces;
use crate::{Project, jobs};

const RULES_FORMAT: usize = 1;
const NO_EXPORT: &str = "this is not what `throughline export` writes";
/// Any other file is refused by its first line, without being read to the end of it.
const FIRST_LINE_BYTES: usize = 1 << 10;
/// The ledger's fields by which work is known. Redacted, they would let it be done again.
const NAMES_OF_WORK: &[&str] = &["key", "job", "name", "slot", "folder"];

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum Line {
    /// The first line. `format` is the store's.
    ThroughlineExport {
        format: usize,
    },
    /// The first line of an export of rules alone.
    ThroughlineRules {
        format: usize,
    },
    Rule(Box<PackedRule>),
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

/// Writes the store and the local ledger, for every project, with secrets redacted.
pub fn export(project: &Project, output: &mut dyn Write) -> Result<()> {
    let mut write = |line| write_line(output, &line);
    write(Line::ThroughlineExport { format: FORMAT })?;
    let redactor = redactor_of_user(project);
    let mut write_row = |table: &str, row| write(Line::Row { table: table.to_owned(), row });
    project.store.export(&redactor, &mut write_row)?;
    for (project, records) in jobs::export_ledger(project)? {
        for part in records.into_parts() {
            let mut part = serde_json::to_value(part)?;
            redactor.redact_json(&mut part, NAMES_OF_WORK);
            write(Line::Ledger {
                project: project.clone(),
                records: serde_json::from_value(part)?,
            })?;
        }
    }
    write(Line::End)
}

/// Writes the user's own rules of this project, and gives their number.
pub fn export_rules(project: &Project, output: &mut dyn Write) -> Result<usize> {
    let rules = Rulebook::new(project).pack()?;
    let count = rules.len();
    write_line(output, &Line::ThroughlineRules { format: RULES_FORMAT })?;
    for rule in rules {
        write_line(output, &Line::Rule(Box::new(rule.redacted(&project.redactor)?)))?;
    }
    write_line(output, &Line::End)?;
    Ok(count)
}

/// An export covers all projects, so no one project's patterns apply.
fn redactor_of_user(project: &Project) -> Redactor {
    Settings::of_user(&project.environment).redactor()
}

fn write_line(output: &mut dyn Write, line: &Line) -> Result<()> {
    Ok(writeln!(output, "{}", printable_json(&serde_json::to_string(line)?))?)
}

/// Adds what an export holds and this state lacks. Rules alone go to this project, and are counted.
/// `name` is what errors call the input.
pub fn import(project: &Project, name: &str, input: impl BufRead) -> Result<Option<Arrivals>> {
    let mut reader = Reader { name, input, number: 0 };
    match reader.next_line(FIRST_LINE_BYTES) {
        Ok(Some(Line::ThroughlineExport { format })) => {
            import_all(project, reader, format).map(|()| None)
        }
        Ok(Some(Line::ThroughlineRules { format })) => {
            import_rules(project, reader, format).map(Some)
        }
        Ok(None) => bail!("{name} was cut short"),
        Err(error) if error.is::<std::io::Error>() => Err(error.context(reader.place())),
        _ => Err(anyhow!(NO_EXPORT).context(reader.place())),
    }
}

fn import_all(project: &Project, reader: Reader<impl BufRead>, format: usize) -> Result<()> {
    let staging = Staging::new(format).with_context(|| reader.place())?;
    let mut ledgers = BTreeMap::<String, ProjectRecords>::new();
    let limit = if format == 1 { FORMAT_1_EXPORT_LINE_BYTES } else { EXPORT_LINE_BYTES };
    reader.read_rest(limit, |line| match line {
        Line::Row { table, row } => staging.add(&table, &row),
        Line::Ledger { project, records } => {
            ledgers.entry(project).or_default().extend(*records);
            Ok(())
        }
        _ => bail!(NO_EXPORT),
    })?;
    let Imported { joined, forgotten } =
        project.store.import(staging, &redactor_of_user(project))?;
    for (from, into) in joined {
        if let Some(records) = ledgers.remove(from.as_str()) {
            ledgers.entry(into.to_string()).or_default().extend(records);
        }
    }
    Rulebook::new(project).renew_all_checks()?;
    jobs::import_ledger(project, &ledgers)?;
    if forgotten.is_empty() { Ok(()) } else { erase_traces(project, &forgotten) }
}

fn import_rules(
    project: &Project,
    reader: Reader<impl BufRead>,
    format: usize,
) -> Result<Arrivals> {
    if format > RULES_FORMAT {
        let error = anyhow!("a newer throughline wrote it").context(reader.place());
        return Err(error.hint("upgrade throughline on this machine"));
    }
    let mut rules = Vec::new();
    reader.read_rest(EXPORT_LINE_BYTES, |line| {
        let Line::Rule(rule) = line else { bail!(NO_EXPORT) };
        rule.validate()?;
        rules.push(*rule);
        Ok(())
    })?;
    Rulebook::new(project).unpack(rules)
}

struct Reader<'a, R> {
    name: &'a str,
    input: R,
    /// Of the line that was read last.
    number: usize,
}

impl<R: BufRead> Reader<'_, R> {
    fn place(&self) -> String {
        format!("cannot import {}:{}", self.name, self.number)
    }

    fn read_rest(mut self, limit: usize, mut take: impl FnMut(Line) -> Result<()>) -> Result<()> {
        let mut is_whole = false;
        loop {
            match self.next_line(limit).with_context(|| self.place())? {
                Some(Line::End) => is_whole = true,
                Some(line) => take(line).with_context(|| self.place())?,
                None if is_whole => return Ok(()),
                None => bail!("{} was cut short", self.name),
            }
        }
    }

    /// The next line that is not blank.
    fn next_line(&mut self, limit: usize) -> Result<Option<Line>> {
        loop {
            self.number += 1;
            let mut line = Vec::new();
            if self.input.by_ref().take(limit as u64 + 1).read_until(b'\n', &mut line)? == 0 {
                return Ok(None);
            }
            ensure!(line.len() <= limit, "the line is over the limit of {} MiB", limit >> 20);
            if !line.trim_ascii().is_empty() {
                return Ok(Some(serde_json::from_slice(&line)?));
            }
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
