//! A SQLite file that many short-lived processes share.

use std::cell::Cell;
use std::ops::Deref;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, MAIN_DB, Transaction, TransactionBehavior};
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
}

impl Access {
    pub(crate) fn patience(self) -> Duration {
        match self {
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
    /// When a hook last failed to get the write lock.
    refused: Cell<Option<Instant>>,
    /// Whether to empty the write-ahead log after writing.
    is_log_due: bool,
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
            connection.execute_batch(match access {
                // A short process reads a page again faster than it gets fresh memory to keep it in.
                Access::Hook | Access::Repeatable => {
                    "PRAGMA synchronous = NORMAL; PRAGMA cache_size = 32"
                }
                Access::Command => "PRAGMA synchronous = FULL",
            })?;
            let mut database = Self::new(connection, schema, Some(path.to_owned()), access);
            if database.pending(schema)?.is_empty() {
                return Ok(database);
            }
            database.use_write_ahead_log()?;
            database.migrate(schema)?;
            database.is_log_due = true;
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
        Self { connection, name: schema.name, path, access, refused: Cell::default(), is_log_due }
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
        let patience = self.access.patience();
        let has_waited = self.refused.get().is_some_and(|at| at.elapsed() < patience);
        self.busy_timeout(if has_waited { Duration::ZERO } else { patience })?;
        let begun = Transaction::new_unchecked(self, TransactionBehavior::Immediate);
        if begun.is_err() && self.access == Access::Hook && !has_waited {
            self.refused.set(Some(Instant::now()));
        }
        begun
    }

    pub(crate) fn file(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Like [`empty_log`], without waiting for anyone.
    pub(crate) fn try_to_empty_log(&self) -> Result<bool> {
        self.busy_timeout(Duration::ZERO)?;
        let emptied = empty_log(self);
        self.busy_timeout(self.access.patience())?;
        Ok(emptied?)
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

    fn use_write_ahead_log(&self) -> Result<()> {
        // SQLite does not wait for other processes that are switching at the same moment.
        let deadline = Instant::now() + self.access.patience();
        loop {
            match self.pragma_update(None, "journal_mode", "WAL") {
                Err(error)
                    if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                        && Instant::now() < deadline =>
                {
                    std::thread::sleep(Duration::from_millis(2));
                }
                outcome => return Ok(outcome?),
            }
        }
    }

    pub(crate) fn migrate(&self, schema: &Schema) -> Result<()> {
        self.write(|| {
            // Another process may have migrated while this one waited for the lock.
            let pending = self.pending(schema)?;
            if pending.is_empty() {
                return Ok(());
            }
            let version = schema.migrations.len() - pending.len();
            if let Some(path) = self.path.as_ref().filter(|_| version > 0) {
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
        if is_due && self.total_changes() > 0 && self.try_to_empty_log().unwrap_or(false) {
            // The first write to an empty log waits for the disk too. This spares the next hook that.
            let _ = self.busy_timeout(Duration::ZERO);
            let _ = self.pragma_update(None, "application_id", APPLICATION_ID);
        }
    }
}

/// Moves the write-ahead log into the main file and empties it, unless a reader is in the way.
pub(crate) fn empty_log(connection: &Connection) -> rusqlite::Result<bool> {
    let sql = "PRAGMA wal_checkpoint(TRUNCATE)";
    connection.query_row(sql, [], |row| Ok(!row.get::<_, bool>("busy")?))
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
    copied.with_context(|| format!("cannot back it up to {}", copy.display()))
}

/// What a user can do about an error that comes from a database's file or its disk.
pub fn advice_for(error: &anyhow::Error) -> Option<&'static str> {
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
