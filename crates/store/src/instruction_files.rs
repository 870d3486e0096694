//! The instruction files that rules are read from, and those that rules were promoted into.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Row, params};
use serde::Serialize;
use throughline_rules::RuleId;

use crate::columns::{json, rule_id, time};
use crate::rules::View;
use crate::{ProjectId, Store};

/// Changes whenever a file must be read again.
pub type Stamp = i64;

/// The files that a worktree's cached rules were read from.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Followed {
    /// By the path that gives each its scope.
    pub files: BTreeMap<String, FollowedFile>,
    /// A file that is missing has no stamp.
    pub imported: BTreeMap<String, Option<Stamp>>,
    /// How many of their rules are saved, while others remain.
    pub saved: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FollowedFile {
    /// Set for a file outside the worktree that the user had learned.
    pub elsewhere: Option<PathBuf>,
    pub stamp: Stamp,
}

/// A rule of the user's that stands in instruction files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Promotion {
    pub rule: RuleId,
    pub at: Timestamp,
    /// From the top of the worktree, or absolute.
    pub files: Vec<PathBuf>,
    /// Of the line as it was written.
    pub digest: String,
    /// It holds in all of the user's projects, so they all know of the promotion.
    pub user: bool,
}

impl Store {
    pub fn followed_files(&self, view: View) -> Result<Followed> {
        let mut followed = Followed::default();
        let sql = "SELECT * FROM followed_files WHERE project = ?1 AND worktree = ?2";
        self.select::<(), ()>(sql, view.files(), |row| {
            let name = row.get("name")?;
            if row.get("is_import")? {
                followed.imported.insert(name, row.get("stamp")?);
            } else {
                let elsewhere = row.get::<_, Option<String>>("elsewhere")?.map(PathBuf::from);
                followed.files.insert(name, FollowedFile { elsewhere, stamp: row.get("stamp")? });
            }
            Ok(())
        })?;
        let sql = "SELECT saved FROM partly_followed WHERE project = ?1 AND worktree = ?2";
        followed.saved = self.select_one(sql, view.files(), |row| Ok(row.get(0)?))?;
        Ok(followed)
    }

    pub fn set_followed_files(&self, view: View, followed: &Followed) -> Result<()> {
        let place @ [project, worktree] = view.files();
        let insert = "INSERT INTO followed_files VALUES (?1, ?2, ?3, ?4, ?5, ?6)";
        self.write(|| {
            self.execute("DELETE FROM followed_files WHERE project = ?1 AND worktree = ?2", place)?;
            self.execute(
                "DELETE FROM partly_followed WHERE project = ?1 AND worktree = ?2",
                place,
            )?;
            if let Some(saved) = followed.saved {
                let insert = "INSERT INTO partly_followed VALUES (?1, ?2, ?3)";
                self.execute(insert, params![project, worktree, saved])?;
            }
            for (name, FollowedFile { elsewhere, stamp }) in &followed.files {
                let elsewhere = elsewhere.as_deref().map(Path::to_string_lossy);
                self.execute(insert, params![project, worktree, false, name, elsewhere, stamp])?;
            }
            for (name, stamp) in &followed.imported {
                self.execute(insert, params![project, worktree, true, name, None::<&str>, stamp])?;
            }
            Ok(())
        })
    }

    /// The project's promotions, and then those of the rules that hold in all projects.
    pub fn promotions(&self, project: &ProjectId) -> Result<Vec<Promotion>> {
        let promotion = |row: &Row| {
            Ok(Promotion {
                rule: rule_id(row, "id")?,
                at: time(row, "at")?,
                files: json(row, "files")?,
                digest: row.get("digest")?,
                user: row.get("user")?,
            })
        };
        let sql = "SELECT *, project = '' user FROM promotions WHERE project IN (?1, '') ORDER BY user, rowid";
        self.select(sql, [project.as_str()], promotion)
    }

    /// Replaces any earlier promotion of the rule.
    pub fn add_promotion(&self, project: &ProjectId, promotion: &Promotion) -> Result<()> {
        let Promotion { rule, at, files, digest, user } = promotion;
        self.remove_promotion(project, rule)?;
        let owner = if *user { "" } else { project.as_str() };
        let files = serde_json::to_string(files)?;
        let values = params![owner, rule.as_str(), at.as_microsecond(), files, digest];
        self.execute("INSERT INTO promotions VALUES (?1, ?2, ?3, ?4, ?5)", values).map(drop)
    }

    pub fn remove_promotion(&self, project: &ProjectId, rule: &RuleId) -> Result<()> {
        let sql = "DELETE FROM promotions WHERE project IN (?1, '') AND id = ?2";
        self.execute(sql, [project.as_str(), rule.as_str()]).map(drop)
    }

    /// The file that holds a job's prompt.
    pub fn job_file(&self, project: &ProjectId, job: &str) -> Result<Option<PathBuf>> {
        let sql = "SELECT path FROM job_files WHERE project = ?1 AND job = ?2";
        self.select_one(sql, [project.as_str(), job], |row| Ok(row.get::<_, String>(0)?.into()))
    }

    pub fn set_job_file(&self, project: &ProjectId, job: &str, path: &Path) -> Result<()> {
        let values = [project.as_str(), job, &path.to_string_lossy()];
        self.write(|| self.execute("REPLACE INTO job_files VALUES (?1, ?2, ?3)", values).map(drop))
    }
}
