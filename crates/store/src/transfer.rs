//! The whole store as plain rows, and back.
//!
//! Rows are staged in a database of the format that wrote them and migrated like any other, so an
//! old export needs no code of its own.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::params_from_iter;
use rusqlite::types::{Value as Cell, ValueRef};
use serde_json::{Map, Value};
use throughline_base::Redactor;

use crate::erase::NAMING_COLUMNS;
use crate::{Database, Erasure, ProjectId, SCHEMA, Schema, Store};

/// The format that this release writes.
pub const FORMAT: usize = SCHEMA.migrations.len();

/// A row number means something only in its own store, as does a batch, which is named after one.
const NUMBER: &str = "number";
const BATCH: &str = "batch";

pub type Row = Map<String, Value>;

/// Rows on their way into a store.
pub struct Staging {
    store: Store,
    tables: Vec<String>,
}

/// What the rest of an export must follow.
pub struct Imported {
    /// Each project whose folder is known here under another id, and that id.
    pub joined: Vec<(ProjectId, ProjectId)>,
    /// The words that were left out.
    pub forgotten: Erasure,
}

impl Staging {
    pub fn new(format: usize) -> Result<Self> {
        let migrations = SCHEMA.migrations.get(..format).context("a newer throughline wrote it")?;
        let store = Store { database: Database::in_memory(&Schema { migrations, ..SCHEMA })? };
        Ok(Self { tables: store.exported_tables()?, store })
    }

    pub fn add(&self, table: &str, row: &Row) -> Result<()> {
        ensure!(self.tables.iter().any(|known| known == table), "there is no table `{table}`");
        // Redaction can make two commands alike.
        let verb = if table == "passed_commands" { "INSERT OR IGNORE" } else { "INSERT" };
        self.store.insert(verb, table, row).map(drop)
    }
}

impl Store {
    /// Gives every row to `sink` with its table's name, as of one moment. It is redacted again, since
    /// an earlier release may have stored what this one would not.
    pub fn export(
        &self,
        redactor: &Redactor,
        sink: &mut dyn FnMut(&str, Row) -> Result<()>,
    ) -> Result<()> {
        // A check holds words of its rule without what marks them as a secret.
        let mut secrets_of_rules = HashMap::<Option<i64>, Vec<String>>::new();
        let mut export_row = |table: &str, row: Row| {
            let body = row.get("body").and_then(Value::as_str).unwrap_or_default();
            if table == "rules" {
                let secrets = redactor.secrets_in(body).into_iter().map(str::to_owned);
                secrets_of_rules.insert(number_in(&row, NUMBER), secrets.collect());
            } else if table == "checks"
                && let Some(secrets) = secrets_of_rules.get(&number_in(&row, "rule"))
                && secrets.iter().any(|secret| body.contains(secret))
            {
                return Ok(());
            }
            sink(table, redacted(redactor, table, row))
        };
        self.read(|| {
            self.exported_tables()?
                .iter()
                .try_for_each(|table| self.each_row(table, &mut |row| export_row(table, row)))
        })
    }

    /// Adds the staged rows that this store lacks and has not forgotten. Rows that `redactor` makes
    /// alike count as the same.
    pub fn import(&self, staging: Staging, redactor: &Redactor) -> Result<Imported> {
        let staged = staging.store;
        staged.database.migrate(&SCHEMA)?;
        let mut joined = Vec::new();
        for project in staged.projects()? {
            for checkout in staged.checkouts_of(&project.id)? {
                if let Some(known) =
                    self.checkout_at(&checkout.path)?.filter(|known| known.project.id != project.id)
                {
                    staged.merge_project(&project.id, &known.project.id)?;
                    joined.push((project.id.clone(), known.project.id));
                    break;
                }
            }
        }
        let forgotten = self.forget_again(&staged)?;
        self.write(|| {
            let mut numbers = HashMap::new();
            for table in staged.exported_tables()? {
                let renumbered = self.merge_table(&staged, &table, &numbers, redactor)?;
                numbers.insert(table, renumbered);
            }
            self.rebuild_index()
        })?;
        Ok(Imported { joined, forgotten })
    }

    /// Copies one table, and gives the new number of each row that it added.
    fn merge_table(
        &self,
        staged: &Store,
        table: &str,
        numbers: &HashMap<String, HashMap<i64, i64>>,
        redactor: &Redactor,
    ) -> Result<HashMap<i64, i64>> {
        let content = |row: &Row| content(&redacted(redactor, table, row.clone()));
        let mut select =
            self.database.prepare("SELECT \"from\", \"table\" FROM pragma_foreign_key_list(?1)")?;
        let references: Vec<(String, String)> =
            select.query_map([table], |row| row.try_into())?.collect::<Result<_, _>>()?;
        let (mut present, mut last) = (HashMap::<String, usize>::new(), 0);
        self.each_row(table, &mut |row| {
            last = last.max(number_in(&row, NUMBER).unwrap_or(0));
            *present.entry(content(&row)).or_default() += 1;
            Ok(())
        })?;
        let (mut renumbered, mut batches) = (HashMap::new(), HashMap::new());
        staged.each_row(table, &mut |mut row| {
            for (column, parent) in &references {
                let Some(old) = number_in(&row, column) else { continue };
                // This store has its own copy of the parent, with its own children.
                let Some(new) = numbers.get(parent).and_then(|numbers| numbers.get(&old)) else {
                    return Ok(());
                };
                row[column] = (*new).into();
            }
            if let Some(copies @ 1..) = present.get_mut(&content(&row)) {
                *copies -= 1;
                return Ok(());
            }
            let old = number_in(&row, NUMBER);
            if let Some(old) = old {
                last = old.max(last + 1);
                row[NUMBER] = last.into();
                if let Some(batch) = number_in(&row, BATCH) {
                    row[BATCH] = (*batches.entry(batch).or_insert(last)).into();
                }
            }
            if self.insert("INSERT OR IGNORE", table, &row)? {
                renumbered.extend(old.map(|old| (old, last)));
            }
            Ok(())
        })?;
        Ok(renumbered)
    }

    fn each_row(&self, table: &str, sink: &mut dyn FnMut(Row) -> Result<()>) -> Result<()> {
        let mut select = self.database.prepare(&format!("SELECT * FROM {}", quoted(table)))?;
        let columns: Vec<String> = select.column_names().map(str::to_owned).collect();
        let mut rows = select.query([])?;
        while let Some(row) = rows.next()? {
            let cell = |(index, column): (usize, &String)| {
                Ok((column.clone(), to_json(row.get_ref(index)?)?))
            };
            sink(columns.iter().enumerate().map(cell).collect::<Result<_>>()?)?;
        }
        Ok(())
    }

    /// Whether the row went in.
    fn insert(&self, verb: &str, table: &str, row: &Row) -> Result<bool> {
        let columns: Vec<String> = row.keys().map(|column| quoted(column)).collect();
        let sql = format!(
            "{verb} INTO {} ({}) VALUES ({})",
            quoted(table),
            columns.join(", "),
            vec!["?"; row.len()].join(", ")
        );
        let cells = row.values().map(to_cell).collect::<Result<Vec<_>>>()?;
        Ok(self.database.prepare_cached(&sql)?.execute(params_from_iter(cells))? > 0)
    }
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn number_in(row: &Row, column: &str) -> Option<i64> {
    row.get(column)?.as_i64()
}

fn redacted(redactor: &Redactor, table: &str, mut row: Row) -> Row {
    for (column, cell) in row.iter_mut().filter(|(it, _)| !NAMING_COLUMNS.contains(&it.as_str())) {
        let Value::String(text) = cell else { continue };
        // What a user or a tool wrote may be JSON too, whose names are then labels.
        let is_written = column == "text" || table == "dropped" && !text.starts_with('[');
        match serde_json::from_str(text) {
            Ok(mut json @ (Value::Object(_) | Value::Array(_))) if !is_written => {
                if redactor.redact_json(&mut json, NAMING_COLUMNS) {
                    *text = json.to_string();
                }
            }
            _ => *text = redactor.redact(text).into_owned(),
        }
    }
    row
}

/// What a row says, whichever store it is in.
fn content(row: &Row) -> String {
    let cells = row.iter().filter(|(column, _)| ![NUMBER, BATCH].contains(&column.as_str()));
    throughline_base::Digest::of(cells.map(|(_, value)| value.to_string())).id(32)
}

fn to_json(cell: ValueRef) -> Result<Value> {
    Ok(match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(_) => cell.as_str()?.into(),
        ValueRef::Blob(bytes) => bytes.into(),
    })
}

fn to_cell(value: &Value) -> Result<Cell> {
    Ok(match value {
        Value::Null => Cell::Null,
        Value::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().into(), Cell::Integer)
        }
        Value::String(text) => Cell::Text(text.clone()),
        Value::Array(_) => Cell::Blob(serde::Deserialize::deserialize(value)?),
        other => bail!("{other} is not the value of a column"),
    })
}
