//! Enums in text columns, under the names that they have in JSON.

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) fn name_of(variant: impl Serialize) -> Result<String> {
    Ok(serde_json::to_value(variant)?.as_str().context("not a plain enum")?.to_owned())
}

pub(crate) fn from_name<T: DeserializeOwned>(name: String) -> Result<T> {
    Ok(serde_json::from_value(Value::String(name))?)
}
