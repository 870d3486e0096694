//! Taking words out of the state folder, wherever they were copied to.

use std::cmp::Reverse;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OpenFlags};
use serde_json::Value;
use throughline_base::text::quotable;
use unicode_normalization::UnicodeNormalization;

use crate::database::empty_log;
use crate::{Access, Store};

const BLANK: &str = "[forgotten]";
/// Blanking a job's name or a slot would let its work be done again.
const NAMING_COLUMNS: [&str; 2] = ["job", "slot"];
/// A rule keeps only the start of a neighbouring sentence, which this much identifies.
const OPENING_BYTES: usize = 120;

/// Some texts, in every spelling that a copy of them may have.
pub struct Erasure {
    /// The longest first, so that none leaves half of an escape behind.
    spellings: Vec<String>,
}

impl Erasure {
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        // A single plain word could be anything, down to the name of a field.
        let is_distinctive = |text: &&str| text.contains(char::is_whitespace) || !text.is_ascii();
        let as_typed = |text: &str| {
            [text.to_owned(), quotable(text), text.nfd().collect(), text.replace('\n', "\r\n")]
        };
        // The arguments of a tool call are JSON within JSON.
        let as_stored = |text: String| [escaped(&escaped(&text)), escaped(&text), text];
        let texts = texts.into_iter().filter(is_distinctive);
        let mut spellings: Vec<String> = texts.flat_map(as_typed).flat_map(as_stored).collect();
        spellings.sort_by_key(|spelling| (Reverse(spelling.len()), spelling.clone()));
        spellings.dedup();
        Self { spellings }
    }

    pub fn apply_to_text(&self, text: &str) -> String {
        self.spellings.iter().fold(text.to_owned(), |text, spelling| text.replace(spelling, BLANK))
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

    fn blank(&self, connection: &Connection, includes: fn(&str) -> bool) -> Result<()> {
        let mut select = connection.prepare(
            "SELECT tables.name, columns.name FROM sqlite_schema tables, pragma_table_info(tables.name) columns
             WHERE tables.type = 'table' AND columns.type = 'TEXT' AND columns.pk = 0",
        )?;
        let mut columns: Vec<(String, String)> =
            select.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
        columns.retain(|(table, column)| includes(table) && !NAMING_COLUMNS.contains(&&**column));
        for (table, column) in columns {
            let mut update = connection.prepare(&format!(
                "UPDATE {table} SET \"{column}\" = replace(\"{column}\", ?1, ?2) WHERE instr(\"{column}\", ?1)"
            ))?;
            for spelling in &self.spellings {
                update.execute([spelling, BLANK])?;
            }
        }
        Ok(())
    }
}

impl Store {
    /// Blanks the copies in handoffs, other turns and the like. Other rules keep their own words and
    /// checks, and lose only what they remember of the sentences around them.
    pub fn erase_copies(&self, erasure: &Erasure) -> Result<()> {
        erasure.blank(&self.database, |table| !table.starts_with("rule") && table != "checks")?;
        for (table, column) in [("rules", "body"), ("rule_events", "before")] {
            let mut update = self.database.prepare(&format!(
                "UPDATE {table} SET \"{column}\" = json_remove(\"{column}\", '$.context')
                 WHERE instr(\"{column}\" ->> 'context', ?1)"
            ))?;
            for spelling in &erasure.spellings {
                update.execute([&spelling[..spelling.floor_char_boundary(OPENING_BYTES)]])?;
            }
        }
        Ok(())
    }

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

/// The text as it stands inside a JSON string.
fn escaped(text: &str) -> String {
    let json = Value::from(text).to_string();
    json[1..json.len() - 1].to_owned()
}
