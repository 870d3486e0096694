//! How values stand in columns, and how rows are read. An enum has the name that it has in JSON.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rusqlite::{Params, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use throughline_rules::RuleId;

use crate::Store;

pub(crate) fn name_of(variant: impl Serialize) -> Result<String> {
    Ok(serde_json::to_value(variant)?.as_str().context("not a plain enum")?.to_owned())
}

pub(crate) fn from_name<T: DeserializeOwned>(name: String) -> Result<T> {
    Ok(serde_json::from_value(Value::String(name))?)
}

/// Since 1970. A row that is used again on the same day need not be written.
pub(crate) fn day(time: Timestamp) -> i64 {
    time.as_second() / 86_400
}

pub(crate) fn time(row: &Row, column: &str) -> Result<Timestamp> {
    Ok(Timestamp::from_microsecond(row.get(column)?)?)
}

pub(crate) fn optional_time(row: &Row, column: &str) -> Result<Option<Timestamp>> {
    Ok(row.get::<_, Option<i64>>(column)?.map(Timestamp::from_microsecond).transpose()?)
}

pub(crate) fn rule_id(row: &Row, column: &str) -> Result<RuleId> {
    Ok(row.get::<_, String>(column)?.into())
}

pub(crate) fn json<T: DeserializeOwned>(row: &Row, column: &str) -> Result<T> {
    serde_json::from_str(row.get_ref(column)?.as_str()?)
        .with_context(|| format!("the store's record of `{column}` is damaged"))
}

impl Store {
    pub(crate) fn execute(&self, sql: &str, values: impl Params) -> Result<usize> {
        Ok(self.database.prepare_cached(sql)?.execute(values)?)
    }

    pub(crate) fn select<T, All: FromIterator<T>>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<All> {
        self.database.prepare_cached(sql)?.query_and_then(values, read)?.collect()
    }

    pub(crate) fn select_one<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnMut(&Row) -> Result<T>,
    ) -> Result<Option<T>> {
        self.database.prepare_cached(sql)?.query_and_then(values, read)?.next().transpose()
    }
}
