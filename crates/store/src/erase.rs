//! Taking words out of the state folder, wherever they were copied to.

use std::collections::BTreeSet;
use std::path::Path;

use aho_corasick::{AhoCorasick, MatchKind};
use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OpenFlags};
use serde_json::Value;
use throughline_base::text::quotable;
use unicode_normalization::UnicodeNormalization;

use crate::database::empty_log;
use crate::{Access, Store};

const BLANK: &str = "[forgotten]";
/// These say what a row belongs to. Blanking a job's name or a slot would let its work be done again.
pub(crate) const NAMING_COLUMNS: &[&str] = &[
    "elsewhere",
    "files",
    "folder",
    "id",
    "job",
    "path",
    "project",
    "session",
    "slot",
    "turn",
    "worktree",
];
/// Shorter prompts, and shorter lines of one, are said by anyone anywhere.
const DISTINCTIVE_PROMPT_BYTES: usize = 12;
const DISTINCTIVE_LINE_BYTES: usize = 40;
/// A copy that is cut short is known by this much of its start.
const OPENING_BYTES: usize = 60;

/// Texts that are to be blanked.
#[derive(Debug, Default)]
pub struct Erasure {
    texts: BTreeSet<String>,
}

impl Erasure {
    pub(crate) fn add_wording(&mut self, text: &str) {
        // A single plain word could be anything.
        if text.contains(char::is_whitespace) || !text.is_ascii() {
            self.texts.insert(text.to_owned());
        }
    }

    pub(crate) fn add_prompt(&mut self, text: &str) {
        let lines = text.lines().map(str::trim).filter(|line| line.len() >= DISTINCTIVE_LINE_BYTES);
        self.texts.extend(lines.map(str::to_owned));
        if text.len() >= DISTINCTIVE_PROMPT_BYTES {
            self.texts.extend([text, opening(text)].map(str::to_owned));
        }
    }

    pub(crate) fn extend(&mut self, other: Self) {
        self.texts.extend(other.texts);
    }

    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    pub fn apply_to_text(&self, text: &str) -> Result<String> {
        Ok(Spellings::of(&self.texts)?.blank_text(text))
    }

    /// Blanks and rewrites a database of any format, such as the ledger or a backup.
    pub fn apply_to_database(&self, path: &Path) -> Result<()> {
        let apply = || -> Result<()> {
            let connection = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            connection.busy_timeout(Access::Command.patience())?;
            self.blank(&connection, |_| true)?;
            rewrite(&connection)
        };
        apply().with_context(|| format!("cannot rewrite {}", path.display()))
    }

    pub(crate) fn blank(
        &self,
        connection: &Connection,
        includes: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let spellings = Spellings::of(&self.texts)?;
        let mut select = connection.prepare(
            "SELECT tables.name, columns.name FROM pragma_table_list tables, pragma_table_info(tables.name) columns
             WHERE tables.type = 'table' AND tables.name NOT LIKE 'sqlite%' AND columns.type = 'TEXT' AND columns.pk = 0",
        )?;
        let mut columns: Vec<(String, String)> =
            select.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
        columns.retain(|(table, column)| includes(table) && !NAMING_COLUMNS.contains(&&**column));
        for (table, column) in columns {
            let mut holders = BTreeSet::new();
            let mut select = connection.prepare(&format!("SELECT \"{column}\" FROM {table}"))?;
            let mut rows = select.query([])?;
            while let Some(row) = rows.next()? {
                let cell = row.get_ref(0)?.as_str().unwrap_or_default();
                if spellings.0.is_match(cell) {
                    holders.insert(cell.to_owned());
                }
            }
            let update = format!("UPDATE {table} SET \"{column}\" = ?2 WHERE \"{column}\" = ?1");
            for cell in holders {
                connection.execute(&update, [&cell, &spellings.blank_cell(&cell)])?;
            }
        }
        Ok(())
    }

    /// How each text begins, as a rule that was said beside it may remember it.
    pub(crate) fn openings(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(|text| opening(text))
    }
}

/// Finds texts in every spelling that a copy of them may have.
struct Spellings(AhoCorasick);

impl Spellings {
    fn of(texts: &BTreeSet<String>) -> Result<Self> {
        let as_typed = |text: &String| {
            [text.clone(), quotable(text), text.nfd().collect(), text.replace('\n', "\r\n")]
        };
        // The arguments of a tool call are JSON within JSON.
        let as_stored = |text: String| [escaped(&escaped(&text)), escaped(&text), text];
        let spellings: BTreeSet<String> =
            texts.iter().flat_map(as_typed).flat_map(as_stored).collect();
        Ok(Self(AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(spellings)?))
    }

    fn blank_text(&self, text: &str) -> String {
        let mut blanked = String::new();
        self.0.replace_all_with(text, &mut blanked, |_, _, blanked| {
            blanked.push_str(BLANK);
            true
        });
        blanked
    }

    /// In JSON only the strings are blanked, so that it can still be read.
    fn blank_cell(&self, cell: &str) -> String {
        match serde_json::from_str(cell) {
            Ok(mut json @ (Value::Object(_) | Value::Array(_))) => {
                self.blank_json(&mut json);
                json.to_string()
            }
            _ => self.blank_text(cell),
        }
    }

    fn blank_json(&self, json: &mut Value) {
        match json {
            Value::String(text) => *text = self.blank_text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.blank_json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.blank_json(field)),
            _ => {}
        }
    }
}

impl Store {
    /// Rewrites the store's files, so that nothing that was deleted is left in them.
    pub fn scrub(&self) -> Result<()> {
        rewrite(&self.database).context("cannot rewrite the store")
    }
}

fn rewrite(connection: &Connection) -> Result<()> {
    connection.execute_batch("VACUUM")?;
    ensure!(empty_log(connection)?, "another process is still reading the old text");
    Ok(())
}

fn opening(text: &str) -> &str {
    &text[..text.floor_char_boundary(OPENING_BYTES)]
}

/// The text as it stands inside a JSON string.
fn escaped(text: &str) -> String {
    let json = Value::from(text).to_string();
    json[1..json.len() - 1].to_owned()
}
