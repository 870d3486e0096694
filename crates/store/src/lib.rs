//! throughline's personal state in SQLite.

pub mod checks;
mod columns;
pub mod context;
mod database;
pub mod dropped;
mod erase;
pub mod follow_ups;
mod forget;
pub mod guard;
pub mod health;
mod holds;
pub mod instruction_files;
pub mod judge;
pub mod log;
mod pauses;
pub mod projects;
pub mod proxy;
pub mod retention;
pub mod review;
pub mod rules;
mod schema;
pub mod sessions;
pub mod shared_rules;
mod speakers;
mod tables;
pub mod transfer;
pub mod turns;
pub mod upkeep;

use std::path::Path;

use anyhow::Result;

pub use database::{Access, Database, Migration, Schema, advice_for, is_busy, is_database_fault};
pub use erase::Erasure;
pub use projects::ProjectId;
use schema::SCHEMA;
pub use tables::Retention;

const FILE_NAME: &str = "store.db";

/// Projects, turns, rules and conversations. Callers redact text before they hand it over.
pub struct Store {
    database: Database,
}

impl Store {
    /// Opens the store in the state folder `home`, creating both if need be.
    pub fn open(home: &Path, access: Access) -> Result<Self> {
        Ok(Self { database: Database::open(&home.join(FILE_NAME), &SCHEMA, access)? })
    }

    pub fn in_memory() -> Result<Self> {
        Ok(Self { database: Database::in_memory(&SCHEMA)? })
    }

    /// Whether opening the store in `home` may have to migrate it. Ask before this process opens it,
    /// since closing any handle to the file gives up SQLite's locks.
    pub fn seems_outdated(home: &Path) -> bool {
        database::format_in_header(&home.join(FILE_NAME))
            .is_some_and(|format| (1..SCHEMA.migrations.len()).contains(&format))
    }

    /// Runs `work` so that it fails at once if the store is busy.
    pub fn without_waiting<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.database.without_waiting(work)
    }

    /// The main file, unless the store is in memory.
    pub fn path(&self) -> Option<&Path> {
        self.database.file()
    }

    /// Runs `work`, which must not write, on the store as of one moment. That takes one lock, where
    /// each query would take its own.
    pub fn read<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let _snapshot = self.database.unchecked_transaction()?;
        work()
    }

    /// Runs `work` so that all of its writes are kept or none. Calls may nest.
    pub fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.database.write(work)
    }
}
