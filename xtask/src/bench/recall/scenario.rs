//! The files under `xtask/scenarios`, whose README explains the fields.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Deserialize;
use throughline_base::Origin;
use throughline_rules::Turn;

#[derive(Deserialize)]
pub(super) struct Scenario {
    pub turns: Vec<Said>,
    pub rules: HashSet<String>,
    pub tasks: Vec<Case>,
}

#[derive(Deserialize)]
pub(super) struct Said {
    pub id: String,
    session: String,
    at: Timestamp,
    pub text: String,
}

#[derive(Deserialize)]
pub(super) struct Case {
    pub text: String,
    pub at: Timestamp,
    pub paths: Option<Vec<String>>,
    pub branch: Option<String>,
    pub must: Vec<String>,
    pub must_not: Vec<String>,
}

impl Scenario {
    pub(super) fn read_all(folder: &Path) -> Result<Vec<Self>> {
        let read = |entry: std::io::Result<fs_err::DirEntry>| {
            let path = entry?.path();
            serde_json::from_slice(&fs_err::read(&path)?)
                .with_context(|| format!("cannot read {}", path.display()))
        };
        fs_err::read_dir(folder)?.map(read).collect()
    }
}

impl Said {
    pub(super) fn turn(&self) -> Turn {
        Turn {
            id: self.id.clone(),
            session: self.session.clone(),
            at: self.at,
            origin: Origin::Typed,
            text: self.text.clone(),
            branch: None,
            job: None,
            touched: Vec::new(),
        }
    }
}
