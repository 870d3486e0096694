//! The store's own bookkeeping: totals, signs of life from hosts, and the versions of what is derived.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::params;
use serde::Serialize;

use crate::columns::{name_of, time};
use crate::{ProjectId, Store};

/// The events whose time is kept, as proof for `doctor` that a host really calls us.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Firing {
    Prompt,
    /// The part that supplies the handoff, in a host where that is not a hook.
    Handoff,
}

/// What is built from the rules, and built again by a release that would do it differently.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Derived {
    RuleIndex,
    Checks,
}

/// How far something has been built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub version: u32,
    /// The last rule that was done, while others remain.
    pub after: Option<i64>,
}

impl Store {
    /// About how many tokens all briefs have added to the project's conversations.
    pub fn brief_tokens(&self, project: &ProjectId) -> Result<u64> {
        Ok(self.total("SELECT brief_tokens FROM totals WHERE project = ?1", project)?.try_into()?)
    }

    pub fn count_brief_tokens(&self, project: &ProjectId, tokens: usize) -> Result<()> {
        let sql = "INSERT INTO totals (project, brief_tokens) VALUES (?1, ?2)
            ON CONFLICT DO UPDATE SET brief_tokens = brief_tokens + ?2";
        let tokens = i64::try_from(tokens)?;
        self.write(|| self.execute(sql, params![project.as_str(), tokens]).map(drop))
    }

    fn total(&self, sql: &str, project: &ProjectId) -> Result<i64> {
        Ok(self.select_one(sql, [project.as_str()], |row| Ok(row.get(0)?))?.unwrap_or(0))
    }

    pub fn last_firing(
        &self,
        project: &ProjectId,
        host: &str,
        firing: Firing,
    ) -> Result<Option<Timestamp>> {
        let sql = "SELECT at FROM firings WHERE project = ?1 AND host = ?2 AND event = ?3";
        self.select_one(sql, [project.as_str(), host, &name_of(firing)?], |row| time(row, "at"))
    }

    pub fn note_firing(
        &self,
        project: &ProjectId,
        host: &str,
        firing: Firing,
        now: Timestamp,
    ) -> Result<()> {
        let values = params![project.as_str(), host, name_of(firing)?, now.as_microsecond()];
        self.write(|| {
            self.execute("REPLACE INTO firings VALUES (?1, ?2, ?3, ?4)", values).map(drop)
        })
    }

    pub fn progress(&self, derived: Derived) -> Result<Option<Progress>> {
        self.select_one(
            "SELECT version, after FROM rebuilds WHERE derived = ?1",
            [name_of(derived)?],
            |row| Ok(Progress { version: row.get(0)?, after: row.get(1)? }),
        )
    }

    pub fn set_progress(&self, derived: Derived, progress: Progress) -> Result<()> {
        let values = params![name_of(derived)?, progress.version, progress.after];
        self.execute("REPLACE INTO rebuilds VALUES (?1, ?2, ?3)", values).map(drop)
    }
}
