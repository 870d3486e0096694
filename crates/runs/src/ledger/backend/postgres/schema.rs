//! Creating and upgrading the tables, safely when many machines start at once.

use anyhow::{Result, anyhow};
use throughline_base::Hint;

use super::{Access, Postgres};
use crate::ledger::backend::Transaction;
use crate::ledger::sql::values;

const MIGRATIONS: &[&str] = &[
    concat!(
        include_str!("../../../../schema/1.sql"),
        include_str!("../../../../schema/1-leases.sql")
    ),
    concat!(
        include_str!("../../../../schema/2.sql"),
        include_str!("../../../../schema/2-leases.sql")
    ),
];

impl Postgres {
    pub(super) fn migrate(&self) -> Result<()> {
        let mut is_current = false;
        self.in_transaction(Access::Read, &mut |session| {
            is_current = pending(session)?.is_empty();
            Ok(())
        })?;
        if is_current {
            return Ok(());
        }
        // No project has an empty key, so this lock is the schema's own.
        self.in_transaction(Access::WriteProject { project: "" }, &mut |session| {
            let pending = pending(session)?;
            if pending.len() == MIGRATIONS.len() {
                // `IF NOT EXISTS` needs the right to create, even if an administrator has made it.
                if session.query("SELECT nspname::text FROM pg_namespace WHERE nspname = 'throughline'", &[])?.is_empty() {
                    session.connection.batch("CREATE SCHEMA throughline")?;
                }
                session.connection.batch(
                    "SET LOCAL search_path = throughline; CREATE TABLE format (version BIGINT NOT NULL); INSERT INTO format VALUES (0)",
                )?;
            }
            for migration in pending {
                session.connection.batch(migration)?;
            }
            session.execute("UPDATE format SET version = $1", &values![i64::try_from(MIGRATIONS.len())?])?;
            Ok(())
        })
    }
}

fn pending(transaction: &mut dyn Transaction) -> Result<&'static [&'static str]> {
    let exists = "SELECT tablename::text FROM pg_tables WHERE schemaname = 'throughline' AND tablename = 'format'";
    if transaction.query(exists, &[])?.is_empty() {
        return Ok(MIGRATIONS);
    }
    let version: i64 =
        transaction.first("SELECT version FROM throughline.format", &[])?.unwrap_or(0);
    MIGRATIONS
        .get(usize::try_from(version)?..)
        .ok_or_else(|| {
            anyhow!(
                "it has format {version}, and this version of throughline knows up to {}",
                MIGRATIONS.len()
            )
        })
        .hint("upgrade throughline on this machine")
}
