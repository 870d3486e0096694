//! Small named values that are read and written whole.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{OptionalExtension, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{ProjectId, Store};

impl Store {
    pub fn fact<T: DeserializeOwned>(&self, project: &ProjectId, name: &str) -> Result<Option<T>> {
        let mut select = self
            .database
            .prepare_cached("SELECT value FROM facts WHERE project = ?1 AND name = ?2")?;
        let value: Option<String> =
            select.query_row([project.as_str(), name], |row| row.get(0)).optional()?;
        let value = value.map(|value| serde_json::from_str(&value)).transpose();
        value.with_context(|| format!("the store's record of `{name}` is damaged"))
    }

    pub fn set_fact(
        &self,
        project: &ProjectId,
        name: &str,
        value: &impl Serialize,
        now: Timestamp,
    ) -> Result<()> {
        let mut upsert = self.database.prepare_cached(
            "INSERT INTO facts VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET touched = ?3, value = ?4",
        )?;
        upsert.execute(params![
            project.as_str(),
            name,
            now.as_microsecond(),
            serde_json::to_string(value)?
        ])?;
        Ok(())
    }

    /// Adds to a fact that is a number.
    pub fn count_up(&self, project: &ProjectId, name: &str, amount: usize) -> Result<()> {
        let sql =
            "INSERT INTO facts VALUES (?1, ?2, 0, ?3) ON CONFLICT DO UPDATE SET value = value + ?3";
        let values = params![project.as_str(), name, i64::try_from(amount)?];
        self.database.prepare_cached(sql)?.execute(values)?;
        Ok(())
    }

    pub fn remove_fact(&self, project: &ProjectId, name: &str) -> Result<()> {
        self.database.execute(
            "DELETE FROM facts WHERE project = ?1 AND name = ?2",
            [project.as_str(), name],
        )?;
        Ok(())
    }

    /// Removes the facts whose name starts with `prefix` and that were last written before `cutoff`.
    pub fn prune_facts(&self, prefix: &str, cutoff: Timestamp) -> Result<()> {
        let sql = "DELETE FROM facts WHERE substr(name, 1, length(?1)) = ?1 AND touched < ?2";
        self.database.execute(sql, params![prefix, cutoff.as_microsecond()])?;
        Ok(())
    }
}
