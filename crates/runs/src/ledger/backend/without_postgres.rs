//! Takes the place of the shared ledger in a build that leaves PostgreSQL out.

use std::fmt;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use throughline_base::Hint;

use super::Backend;
use crate::ledger::Id;

/// It has no values, so a job that asks for a shared ledger never falls back to the local one.
#[derive(Clone)]
pub enum Address {}

impl Address {
    pub fn parse(_url: &str) -> Result<Self> {
        Err(anyhow!("this build of throughline has no PostgreSQL support")
            .hint("install it with the `postgres` feature"))
    }

    pub fn password(&self) -> Option<&str> {
        match *self {}
    }
}

impl fmt::Display for Address {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}

pub(crate) fn open(address: &Address, _holder: &Id) -> Result<Arc<dyn Backend>> {
    match *address {}
}
