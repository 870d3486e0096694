//! Which project a checkout belongs to, and which projects look like clones of each other.

use std::fmt;

use anyhow::Result;
use rusqlite::{OptionalExtension, Row, params};
use serde::{Deserialize, Serialize};

use crate::Store;

/// The name of a project in this user's state. It outlasts moves and renames.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ProjectId(String);

impl ProjectId {
    /// Owns what belongs to no single project.
    pub const ALL: Self = Self(String::new());

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for ProjectId {
    fn from(id: String) -> Self {
        Self(id)
    }
}

impl fmt::Display for ProjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct KnownProject {
    pub id: ProjectId,
    pub name: Option<String>,
}

impl KnownProject {
    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self { id: ProjectId(row.get("id")?), name: row.get("name")? })
    }
}

/// A folder in which a project has been seen.
#[derive(Clone, Debug)]
pub struct KnownCheckout {
    pub path: String,
    pub project: KnownProject,
    /// Names the folder on its file system.
    pub identity: Option<String>,
}

impl Store {
    /// The project with this name or id.
    pub fn project_called(&self, name: &str) -> Result<Option<KnownProject>> {
        let sql = "SELECT id, name FROM projects WHERE name = ?1 OR id = ?1";
        Ok(self.database.query_row(sql, [name], KnownProject::from_row).optional()?)
    }

    pub fn projects(&self) -> Result<Vec<KnownProject>> {
        let mut select = self.database.prepare("SELECT id, name FROM projects")?;
        Ok(select.query_map([], KnownProject::from_row)?.collect::<Result<_, _>>()?)
    }

    pub fn has_rules(&self, project: &ProjectId) -> Result<bool> {
        Ok(self.database.prepare("SELECT 1 FROM rules WHERE project = ?1")?.exists([&project.0])?)
    }

    pub fn save_project(&self, project: &KnownProject) -> Result<()> {
        let sql = "INSERT INTO projects VALUES (?1, ?2) ON CONFLICT (id) DO UPDATE SET name = ?2";
        self.database.execute(sql, params![project.id.0, project.name])?;
        Ok(())
    }

    pub fn checkout_at(&self, path: &str) -> Result<Option<KnownCheckout>> {
        Ok(self.checkouts_where("path", path)?.pop())
    }

    pub fn checkouts_with_identity(&self, identity: &str) -> Result<Vec<KnownCheckout>> {
        self.checkouts_where("identity", identity)
    }

    pub fn checkouts_of(&self, project: &ProjectId) -> Result<Vec<KnownCheckout>> {
        self.checkouts_where("project", &project.0)
    }

    fn checkouts_where(&self, column: &'static str, value: &str) -> Result<Vec<KnownCheckout>> {
        let mut select = self.database.prepare_cached(&format!(
            "SELECT path, identity, id, name FROM checkouts JOIN projects ON id = project WHERE {column} = ?1"
        ))?;
        let checkouts = select.query_map([value], |row| {
            Ok(KnownCheckout {
                path: row.get(0)?,
                identity: row.get(1)?,
                project: KnownProject::from_row(row)?,
            })
        })?;
        Ok(checkouts.collect::<Result<_, _>>()?)
    }

    pub fn save_checkout(&self, checkout: &KnownCheckout) -> Result<()> {
        let values = params![checkout.path, checkout.project.id.0, checkout.identity];
        self.database.execute("REPLACE INTO checkouts VALUES (?1, ?2, ?3)", values)?;
        Ok(())
    }

    pub fn remove_checkout(&self, path: &str) -> Result<()> {
        self.database.execute("DELETE FROM checkouts WHERE path = ?1", [path])?;
        Ok(())
    }

    /// What the project's clones would have in common with it.
    pub fn traits(&self, project: &ProjectId) -> Result<Vec<String>> {
        let sql = "SELECT mark FROM project_marks WHERE project = ?1 AND mark NOT LIKE 'apart:%'";
        let mut select = self.database.prepare(sql)?;
        Ok(select.query_map([&project.0], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    pub fn add_trait(&self, project: &ProjectId, name: &str) -> Result<()> {
        self.database
            .execute("INSERT OR IGNORE INTO project_marks VALUES (?1, ?2)", [&project.0, name])?;
        Ok(())
    }

    /// The projects that share a trait with this one and were not declared to be different.
    pub fn lookalikes(&self, project: &ProjectId) -> Result<Vec<KnownProject>> {
        let mut select = self.database.prepare(
            "SELECT DISTINCT id, name FROM project_marks ours
             JOIN project_marks theirs ON theirs.mark = ours.mark AND theirs.project != ?1
             JOIN projects ON id = theirs.project
             WHERE ours.project = ?1 AND ours.mark NOT LIKE 'apart:%'
               AND 'apart:' || id NOT IN (SELECT mark FROM project_marks WHERE project = ?1)
             ORDER BY id",
        )?;
        Ok(select.query_map([&project.0], KnownProject::from_row)?.collect::<Result<_, _>>()?)
    }

    pub fn set_apart(&self, one: &ProjectId, other: &ProjectId) -> Result<()> {
        self.add_trait(one, &format!("apart:{other}"))?;
        self.add_trait(other, &format!("apart:{one}"))
    }

    /// Gives all that is stored for `from` to `into`. Where both have the same row, `into`'s stands.
    pub fn merge_project(&self, from: &ProjectId, into: &ProjectId) -> Result<()> {
        self.write(|| {
            for table in self.tables_with("project", "TEXT")? {
                let update =
                    format!("UPDATE OR IGNORE {table} SET project = ?2 WHERE project = ?1");
                self.database.execute(&update, [&from.0, &into.0])?;
                self.database
                    .execute(&format!("DELETE FROM {table} WHERE project = ?1"), [&from.0])?;
            }
            self.database.execute("DELETE FROM projects WHERE id = ?1", [&from.0])?;
            self.rebuild_index()
        })
    }
}
