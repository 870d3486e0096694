//! A SQLite file that many short-lived processes share.

mod journal;

use std::cell::Cell;
use std::ops::Deref;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use rusqlite::backup::Backup;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, MAIN_DB, Transaction, TransactionBehavior, ffi};
use throughline_base::{Hint, files};

/// Each process that opens the database alone reads the whole write-ahead log, and emptying it
/// waits for the disk. A writer that finds it long empties it, which is about one prompt in eight.
const LONG_LOG_BYTES: u64 = 320 << 10;
/// A writer that has made it long, such as a handoff, leaves that to the next, up to this length.
const MAX_LOG_BYTES: u64 = 1 << 20;
/// "thru", in the file's header.
const APPLICATION_ID: i32 = 0x7468_7275;

/// The tables of a database. A released migration is never edited.
pub struct Schema {
    /// What messages call the database.
    pub name: &'static str,
    /// Migration `n` takes the format from version `n` to `n + 1`.
    pub migrations: &'static [Migration],
}

/// One step between formats. It runs in a transaction, so a kill leaves the older format whole.
pub struct Migration {
    pub sql: &'static str,
    /// What SQL cannot do.
    pub then: fn(&Connection) -> Result<()>,
}

impl Migration {
    pub const fn sql(sql: &'static str) -> Self {
        Self { sql, then: |_| Ok(()) }
    }
}

/// How long a caller waits for other writers, and what its writes survive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Gives up in under a second. Writes survive a kill; a power cut may lose the latest.
    Hook,
    /// Waits its turn. Writes survive a power cut.
    Command,
    /// Waits its turn. A power cut may lose its latest writes, which running it again restores.
    Repeatable,
    /// Hardly waits, since the work can be left to the next process. Writes survive a kill.
    Aside,
}

impl Access {
    pub(crate) fn patience(self) -> Duration {
        match self {
            Self::Aside => Duration::from_millis(50),
            Self::Hook => Duration::from_millis(700),
            Self::Command | Self::Repeatable => Duration::from_secs(15),
        }
    }
}

pub struct Database {
    connection: Connection,
    name: &'static str,
    path: Option<PathBuf>,
    access: Access,
    /// How long to wait for other writers.
    patience: Cell<Duration>,
    /// When a hook last failed to get the write lock.
    refused: Cell<Option<Instant>>,
    /// Whether to empty the write-ahead log after writing.
    is_log_due: bool,
    /// Why the file could not be migrated, if this is a migrated copy that can only be read.
    unwritable: Option<ffi::Error>,
}

impl Database {
    /// Opens a file that only this user can read, creating or migrating it as needed.
    pub fn open(path: &Path, schema: &Schema, access: Access) -> Result<Self> {
        let open = || -> Result<Self> {
            create_private_file(path)?;
            let connection = Connection::open(path)?;
            connection.busy_timeout(access.patience())?;
            // A checkpoint on close would double the time that a hook takes.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, true)?;
            connection.set_prepared_statement_cache_capacity(64);
            // A plain sync on macOS leaves the data in the drive's cache.
            connection.execute_batch("PRAGMA fullfsync = ON; PRAGMA secure_delete = ON")?;
            let is_on_network = journal::is_on_network(path);
            connection.execute_batch(match access {
                // A short process reads a page again faster than it gets fresh memory to keep it in.
                Access::Hook | Access::Repeatable | Access::Aside if !is_on_network => {
                    "PRAGMA synchronous = NORMAL; PRAGMA cache_size = 32"
                }
                _ => "PRAGMA synchronous = FULL",
            })?;
            let mut database = Self::new(connection, schema, Some(path.to_owned()), access);
            let pending = database.pending(schema)?.len();
            if is_on_network {
                // If others have it open with a write-ahead log, the next process tries again.
                let _ = journal::switch(&database, "DELETE", Duration::ZERO);
            }
            if pending == 0 {
                return Ok(database);
            }
            let is_new = pending == schema.migrations.len();
            if is_new && !is_on_network {
                journal::switch(&database, "WAL", access.patience())?;
            }
            match database.migrate(schema) {
                Ok(()) => database.is_log_due = true,
                Err(error) if is_new || access == Access::Aside => return Err(error),
                Err(error) => database = database.migrated_copy(schema, error)?,
            }
            Ok(database)
        };
        open().with_context(|| format!("cannot open the {} at {}", schema.name, path.display()))
    }

    pub fn in_memory(schema: &Schema) -> Result<Self> {
        let database = Self::new(Connection::open_in_memory()?, schema, None, Access::Command);
        database.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_FKEY, true)?;
        database.migrate(schema)?;
        Ok(database)
    }

    fn new(connection: Connection, schema: &Schema, path: Option<PathBuf>, access: Access) -> Self {
        let is_log_due = log_length(path.as_deref()) > LONG_LOG_BYTES;
        Self {
            connection,
            name: schema.name,
            path,
            access,
            patience: Cell::new(access.patience()),
            refused: Cell::default(),
            is_log_due,
            unwritable: None,
        }
    }

    /// For a file that is busy, read-only or on a full disk, whose rules and checks must still be read.
    fn migrated_copy(&self, schema: &Schema, error: anyhow::Error) -> Result<Self> {
        let Some(&cause) = sqlite_error(&error) else { return Err(error) };
        let mut connection = Connection::open_in_memory()?;
        Backup::new(self, &mut connection)?.step(-1)?;
        let mut copy = Self::new(connection, schema, None, self.access);
        copy.migrate(schema)?;
        copy.pragma_update(None, "query_only", true)?;
        (copy.path, copy.unwritable) = (self.path.clone(), Some(cause));
        Ok(copy)
    }

    pub(crate) fn without_waiting<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.busy_timeout(Duration::ZERO)?;
        let patience = self.patience.replace(Duration::ZERO);
        let done = work();
        self.patience.set(patience);
        self.busy_timeout(patience)?;
        done
    }

    /// Runs `work` under the write lock, so that all of its writes are kept or none. Calls may nest.
    pub fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.is_autocommit() {
            return work();
        }
        let transact = || -> Result<T> {
            let transaction = self.begin()?;
            let done = work()?;
            transaction.commit()?;
            Ok(done)
        };
        transact().map_err(|error| {
            if error.is::<rusqlite::Error>() {
                error.context(format!("cannot write to the {}", self.name))
            } else {
                error
            }
        })
    }

    /// A hook that has waited in vain has no time to wait again, and must still give its answer.
    fn begin(&self) -> rusqlite::Result<Transaction<'_>> {
        if let Some(cause) = self.unwritable {
            return Err(rusqlite::Error::SqliteFailure(cause, None));
        }
        let patience = self.patience.get();
        let has_waited = self.refused.get().is_some_and(|at| at.elapsed() < patience);
        self.busy_timeout(if has_waited { Duration::ZERO } else { patience })?;
        let begun = Transaction::new_unchecked(self, TransactionBehavior::Immediate);
        if begun.is_err() && self.access == Access::Hook && !has_waited && !patience.is_zero() {
            self.refused.set(Some(Instant::now()));
        }
        begun
    }

    pub(crate) fn file(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The migrations that this file still lacks.
    fn pending(&self, schema: &Schema) -> Result<&'static [Migration]> {
        let version: u32 = self.pragma_query_value(None, "user_version", |row| row.get(0))?;
        schema.migrations.get(version as usize..).ok_or_else(|| {
            let known = schema.migrations.len();
            anyhow!("a newer throughline wrote it (format {version}; this one reads up to {known})")
                .hint("upgrade throughline")
        })
    }

    pub(crate) fn migrate(&self, schema: &Schema) -> Result<()> {
        self.write(|| {
            // Another process may have migrated while this one waited for the lock.
            let pending = self.pending(schema)?;
            if pending.is_empty() {
                return Ok(());
            }
            let version = schema.migrations.len() - pending.len();
            if let Some(path) = &self.path
                && version > 0
            {
                back_up(path, version)?;
            }
            for migration in pending {
                self.execute_batch(migration.sql)?;
                (migration.then)(self)?;
            }
            Ok(self.pragma_update(None, "user_version", u32::try_from(schema.migrations.len())?)?)
        })
    }
}

impl Deref for Database {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

impl Drop for Database {
    /// Empties the write-ahead log if that is due and this connection has written. If others are
    /// using the log, the next writer to close tries again.
    fn drop(&mut self) {
        let is_due = self.is_log_due || log_length(self.file()) > MAX_LOG_BYTES;
        if !is_due || self.total_changes() == 0 || self.unwritable.is_some() {
            return;
        }
        if self.busy_timeout(Duration::ZERO).and_then(|()| empty_log(self)) == Ok(true) {
            // The first write to an empty log waits for the disk too. This spares the next hook that.
            let _ = self.pragma_update(None, "application_id", APPLICATION_ID);
        }
    }
}

/// Moves the write-ahead log into the main file and empties it, unless a reader is in the way.
pub(crate) fn empty_log(connection: &Connection) -> rusqlite::Result<bool> {
    let sql = "PRAGMA wal_checkpoint(TRUNCATE)";
    connection.query_row(sql, [], |row| Ok(!row.get::<_, bool>("busy")?))
}

/// The format as of the last time that the write-ahead log was emptied.
pub(crate) fn format_in_header(path: &Path) -> Option<usize> {
    const USER_VERSION_OFFSET: u64 = 60;
    let mut version = [0; 4];
    std::fs::File::open(path).ok()?.read_exact_at(&mut version, USER_VERSION_OFFSET).ok()?;
    u32::from_be_bytes(version).try_into().ok()
}

fn log_length(database: Option<&Path>) -> u64 {
    let log = database.and_then(|path| path.with_extension("db-wal").metadata().ok());
    log.map_or(0, |log| log.len())
}

/// SQLite gives its side files the permissions of the main one.
fn create_private_file(path: &Path) -> Result<()> {
    if path.exists() {
        return Ok(());
    }
    files::create_private_folder(path.parent().context("the path has no folder")?)?;
    match std::fs::File::options().write(true).create_new(true).mode(0o600).open(path) {
        Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(error.into()),
        _ => Ok(()),
    }
}

fn back_up(path: &Path, version: usize) -> Result<()> {
    let copy = path.with_extension(format!("format-{version}.backup"));
    create_private_file(&copy)?;
    // A connection cannot be copied while it holds the write lock.
    let copied = Connection::open(path)?.backup(MAIN_DB, &copy, None::<fn(_)>);
    // Half a backup could be taken for a whole one, and on a full disk it is in the way.
    let copied = copied.inspect_err(|_| drop(std::fs::remove_file(&copy)));
    copied.with_context(|| format!("cannot back it up to {}", copy.display()))
}

/// Whether it failed only because another process is using the database.
pub fn is_busy(error: &anyhow::Error) -> bool {
    sqlite_error(error)
        .is_some_and(|it| matches!(it.code, ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked))
}

pub fn is_database_fault(error: &anyhow::Error) -> bool {
    sqlite_error(error).is_some()
}

fn sqlite_error(error: &anyhow::Error) -> Option<&ffi::Error> {
    error.chain().find_map(|cause| cause.downcast_ref::<rusqlite::Error>()?.sqlite_error())
}

/// What a user can do about an error: its own hint, or what is known of a database's file or disk.
pub fn advice_for(error: &anyhow::Error) -> Option<&str> {
    throughline_base::hint_of(error).or_else(|| database_advice(error))
}

fn database_advice(error: &anyhow::Error) -> Option<&'static str> {
    let code = error
        .chain()
        .find_map(|cause| cause.downcast_ref::<rusqlite::Error>()?.sqlite_error_code());
    Some(match code? {
        ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked => {
            "another process is writing to it; try again when that has finished"
        }
        ErrorCode::DiskFull | ErrorCode::SystemIoFailure => "check that the disk has free space",
        ErrorCode::ReadOnly | ErrorCode::CannotOpen => {
            "make its folder writable, or set THROUGHLINE_HOME to one that is"
        }
        ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase => {
            "the file is damaged and was left as it is; `throughline doctor` names it and says what to do"
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests;
