//! The store's formats. A released migration is never edited.

use std::collections::HashSet;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::Connection;
use throughline_base::Digest;

use crate::{Migration, Schema};

pub(crate) const SCHEMA: Schema = Schema {
    name: "store",
    migrations: &[
        Migration::sql(concat!(
            include_str!("../schema/1/projects.sql"),
            include_str!("../schema/1/rules.sql"),
            include_str!("../schema/1/checks.sql"),
            include_str!("../schema/1/context.sql"),
            include_str!("../schema/1/proxy.sql"),
        )),
        Migration { sql: include_str!(concat!(env!("OUT_DIR"), "/2.sql")), then: finish_format_2 },
    ],
};

fn finish_format_2(database: &Connection) -> Result<()> {
    keep_judged_turns(database)?;
    Ok(database.execute_batch("DROP TABLE facts")?)
}

/// Format 1 lists the turns that a model has read by their digests, which SQL cannot compute.
fn keep_judged_turns(database: &Connection) -> Result<()> {
    let mut select = database.prepare(
        "SELECT project, digest.value FROM facts, json_each(facts.value) digest
         WHERE name = 'reviewed turn ids'",
    )?;
    let judged: HashSet<(String, String)> =
        select.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?;
    let mut select = database.prepare("SELECT number, project, session, id, at FROM turns")?;
    let mut delete = database.prepare("DELETE FROM unjudged_turns WHERE turn_number = ?1")?;
    for turn in select.query_map([], |row| row.try_into())? {
        let (number, project, session, id, at): (i64, String, String, String, i64) = turn?;
        let digest = Digest::of([session, id, Timestamp::from_microsecond(at)?.to_string()]);
        if judged.contains(&(project, digest.id(10))) {
            delete.execute([number])?;
        }
    }
    Ok(())
}
