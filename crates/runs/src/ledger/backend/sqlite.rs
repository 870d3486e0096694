//! The local ledger. A process is present while it has a lock on a file of its own.
//!
//! The system drops the lock at a kill or a restart. No child inherits it, so nothing that a run
//! leaves behind can keep its job taken.

use std::fs::TryLockError;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result};
use fs_err::File;
use rusqlite::types::{Assign, ValueRef};
use rusqlite::{ToSql, params_from_iter};
use throughline_base::files;
use throughline_store::{Database, Migration, Schema};

use super::{Access, Backend, Presence, Transaction, Work};
use crate::ledger::sql::{Row, Value};
use crate::ledger::{Id, Tenure};
use crate::lock;

const SCHEMA: Schema = Schema {
    name: "ledger",
    migrations: &[
        Migration::sql(include_str!("../../../schema/1.sql")),
        Migration::sql(include_str!("../../../schema/2.sql")),
    ],
};

/// A lock file this old has long been locked, if it ever will be.
const STALE_AGE: Duration = Duration::from_secs(3600);

pub(crate) struct Sqlite {
    database: Mutex<Database>,
    locks: PathBuf,
    holder: Id,
    lock: Mutex<Option<File>>,
}

impl Sqlite {
    pub(crate) fn open(home: &Path, holder: &Id) -> Result<Self> {
        let database =
            Database::open(&home.join("ledger.db"), &SCHEMA, throughline_store::Access::Command)?;
        Ok(Self {
            database: Mutex::new(database),
            locks: home.join("locks"),
            holder: holder.clone(),
            lock: Mutex::default(),
        })
    }

    /// Clears away what killed processes left.
    fn remove_stale_locks(&self) -> Result<()> {
        for entry in fs_err::read_dir(&self.locks)?.flatten() {
            let age = entry
                .metadata()
                .and_then(|file| file.modified())
                .ok()
                .and_then(|time| time.elapsed().ok());
            if age.is_some_and(|age| age > STALE_AGE) && !is_locked(&entry.path())? {
                // Another process may be doing the same.
                let _ = fs_err::remove_file(entry.path());
            }
        }
        Ok(())
    }
}

impl Backend for Sqlite {
    fn transact(&self, access: Access<'_>, work: &mut Work<'_>) -> Result<()> {
        let database = lock(&self.database);
        let mut session = Session { database: &database, locks: &self.locks };
        if let Access::Read = access {
            let _snapshot = database.unchecked_transaction()?;
            return work(&mut session).context("cannot read the ledger");
        }
        database.write(|| work(&mut session))
    }

    fn hold(&self, _lease: Duration) -> Result<Tenure> {
        files::create_private_folder(&self.locks)?;
        self.remove_stale_locks()?;
        let file = File::create_new(self.locks.join(self.holder.as_str()))?;
        file.lock()?;
        *lock(&self.lock) = Some(file);
        Ok(Tenure::WhileAlive)
    }

    fn renew(&self) -> Result<()> {
        Ok(())
    }

    fn release(&self) {
        if let Some(file) = lock(&self.lock).take() {
            let _ = fs_err::remove_file(file.path());
        }
    }
}

fn is_locked(path: &Path) -> Result<bool> {
    let file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        opened => opened?,
    };
    // A shared lock, so that two who look at once do not mistake each other for the holder.
    match file.file().try_lock_shared() {
        Ok(()) => Ok(false),
        Err(TryLockError::WouldBlock) => Ok(true),
        Err(TryLockError::Error(error)) => {
            Err(error).with_context(|| format!("cannot test the lock on {}", path.display()))
        }
    }
}

struct Session<'a> {
    database: &'a Database,
    locks: &'a Path,
}

impl Session<'_> {
    fn prepare(&self, sql: &str) -> Result<rusqlite::CachedStatement<'_>> {
        // To SQLite `$2` is a name, which gets its position from where it first appears.
        Ok(self.database.prepare_cached(&sql.replace('$', "?"))?)
    }
}

impl Transaction for Session<'_> {
    fn query(&mut self, sql: &str, parameters: &[Value]) -> Result<Vec<Row>> {
        let mut statement = self.prepare(sql)?;
        let width = statement.column_count();
        let rows = statement.query_map(params_from_iter(parameters), |row| {
            let values = (0..width).map(|index| match row.get_ref(index)? {
                ValueRef::Integer(number) => Ok(Value::Integer(Some(number))),
                _ => row.get(index).map(Value::Text),
            });
            values.collect::<Result<_, _>>().map(Row::new)
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }

    fn execute(&mut self, sql: &str, parameters: &[Value]) -> Result<u64> {
        Ok(self.prepare(sql)?.execute(params_from_iter(parameters))?.try_into()?)
    }

    fn presence(&mut self, holder: &Id) -> Result<Presence> {
        Ok(if is_locked(&self.locks.join(holder.as_str()))? {
            Presence::Present
        } else {
            Presence::Gone
        })
    }
}

impl ToSql for Value {
    fn to_sql(&self, parameter: Assign<'_>) -> rusqlite::Result<()> {
        match self {
            Self::Integer(number) => number.to_sql(parameter),
            Self::Text(text) => text.to_sql(parameter),
        }
    }
}
