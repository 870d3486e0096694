//! How values stand in columns. An enum has the name that it has in JSON.

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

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
