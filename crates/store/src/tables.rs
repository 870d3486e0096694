//! What export, import, erasure and retention know of each table.
//!
//! They read the schema, so a table is covered by the names of its columns:
//!
//! | Column | Effect |
//! |---|---|
//! | `number` | The row's number, which an import assigns anew, along with the references to it |
//! | `project` | The row moves with its project |
//! | `session` | The row goes when that conversation is erased |
//! | `turn`, beside `session` | The row goes when the prompt with that id is erased |
//! | `rule`, as text | The row goes when the rule with that id is forgotten |
//! | Any text outside the key | Erased words are blanked in it |

use std::collections::BTreeSet;

use anyhow::Result;

use crate::Store;

/// Which of the user's two limits on age a table is under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retention {
    Turns,
    Output,
}

/// The tables whose rows expire, each with the column that dates a row. A column called `day`
/// counts days, and any other microseconds.
pub(crate) const EXPIRING: &[(&str, &str, Retention)] = &[
    ("blocks", "touched", Retention::Turns),
    ("checkpoints", "at", Retention::Turns),
    ("compactions", "touched", Retention::Turns),
    ("conversations", "touched", Retention::Output),
    ("dropped", "day", Retention::Output),
    ("follow_ups", "at", Retention::Turns),
    ("judge_calls", "at", Retention::Output),
    ("last_replies", "at", Retention::Turns),
    ("scheduled_prompts", "at", Retention::Output),
    ("holds", "touched", Retention::Turns),
    ("log", "at", Retention::Turns),
    ("memories", "touched", Retention::Turns),
    ("new_files", "touched", Retention::Turns),
    ("pending_handoffs", "touched", Retention::Output),
    ("proxy_records", "day", Retention::Output),
    ("questions", "touched", Retention::Output),
    ("running_scripts", "started", Retention::Output),
    ("waivers", "until", Retention::Turns),
];

/// The tables that are built from others or describe this machine alone, which an export leaves out.
const LOCAL: &[&str] = &[
    "announcements",
    "judge_calls",
    "pauses",
    "pruning",
    "rebuilds",
    "rule_keys",
    "running_scripts",
    "search_passages",
];

impl Store {
    /// The tables that have a column of this name and type.
    pub(crate) fn tables_with(&self, column: &str, of_type: &str) -> Result<BTreeSet<String>> {
        self.select(
            "SELECT tables.name FROM pragma_table_list tables, pragma_table_info(tables.name) columns
             WHERE tables.type = 'table' AND columns.name = ?1 AND columns.type = ?2",
            [column, of_type],
            |row| Ok(row.get::<_, String>(0)?),
        )
    }

    /// The tables of an export, oldest first, so that each comes after those that it refers to.
    pub(crate) fn exported_tables(&self) -> Result<Vec<String>> {
        let mut select = self.database.prepare(
            "SELECT name FROM sqlite_schema JOIN pragma_table_list list USING (name)
             WHERE list.type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY sqlite_schema.rowid",
        )?;
        let mut tables: Vec<String> =
            select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        tables.retain(|table| !LOCAL.contains(&table.as_str()));
        Ok(tables)
    }
}
