//! What the proxy must do again to each request of a conversation.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{OptionalExtension, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use throughline_base::Digest;

use crate::Store;
use crate::columns::day;

/// Names a record by a hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecordKey(i64);

impl From<Digest> for RecordKey {
    fn from(digest: Digest) -> Self {
        Self(digest.number())
    }
}

impl Store {
    pub fn proxy_record<T: DeserializeOwned>(&self, key: RecordKey) -> Result<Option<T>> {
        let sql = "SELECT body FROM proxy_records WHERE key = ?1";
        let body: Option<String> =
            self.database.prepare_cached(sql)?.query_row([key.0], |row| row.get(0)).optional()?;
        let record = body.map(|body| serde_json::from_str(&body)).transpose();
        record.context("the store's record of a proxied request is damaged")
    }

    pub fn set_proxy_record(
        &self,
        key: RecordKey,
        record: &impl Serialize,
        now: Timestamp,
    ) -> Result<()> {
        let sql = "REPLACE INTO proxy_records VALUES (?1, ?2, ?3)";
        let body = serde_json::to_string(record)?;
        self.database.prepare_cached(sql)?.execute(params![key.0, day(now), body])?;
        Ok(())
    }

    /// Stores a record under the hash of its content, so that many others can refer to one copy.
    pub fn share_proxy_record(&self, record: &impl Serialize, now: Timestamp) -> Result<RecordKey> {
        let key = Digest::of([serde_json::to_string(record)?]).into();
        self.set_proxy_record(key, record, now)?;
        Ok(key)
    }

    /// Resets the age of a record that is still in use.
    pub fn keep_proxy_record(&self, key: RecordKey, now: Timestamp) -> Result<()> {
        let sql = "UPDATE proxy_records SET day = ?2 WHERE key = ?1 AND day < ?2";
        self.database.prepare_cached(sql)?.execute([key.0, day(now)])?;
        Ok(())
    }
}
