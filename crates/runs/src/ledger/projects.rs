//! What the ledger knows of who a project is, beyond its key.

use anyhow::Result;

use crate::ledger::Ledger;
use crate::ledger::sql::values;

/// Where in a shared ledger a project last ran.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SharedPlace {
    /// Without credentials.
    pub address: String,
    pub key: String,
}

impl Ledger {
    /// The keys of the projects that have a job or an effect.
    pub fn projects(&self) -> Result<Vec<String>> {
        let sql = "SELECT project FROM jobs UNION SELECT project FROM effects ORDER BY project";
        self.read(|transaction| transaction.all(sql, &[]))
    }

    /// Whether this project has a job or an effect.
    pub fn has_records(&self) -> Result<bool> {
        let sql = "SELECT project FROM jobs WHERE project = $1 UNION ALL SELECT project FROM effects WHERE project = $1 LIMIT 1";
        Ok(self.text(sql)?.is_some())
    }

    /// Each project with each trait that it was seen with.
    pub fn traits(&self) -> Result<Vec<(String, String)>> {
        let sql = "SELECT project, trait FROM project_traits ORDER BY project, trait";
        self.read(|transaction| transaction.all(sql, &[]))
    }

    pub fn add_traits(&self, traits: &[String]) -> Result<()> {
        self.add_pairs("project_traits (project, trait)", traits)
    }

    /// The project whose alias this one's key is, or else this one.
    pub fn resolved(&self) -> Result<Self> {
        let project = self.text("SELECT project FROM project_aliases WHERE alias = $1")?;
        Ok(self.for_project(project.as_ref().unwrap_or(&self.project)))
    }

    /// Makes `key`, and every key that leads to it, lead to this project.
    pub fn add_alias(&self, key: &str) -> Result<()> {
        let pair = values![key.to_owned(), self.project];
        self.write_project(|transaction| {
            transaction
                .execute("UPDATE project_aliases SET project = $2 WHERE project = $1", &pair)?;
            transaction.insert(
                "project_aliases (alias, project)",
                &[pair.to_vec()],
                "ON CONFLICT (alias) DO UPDATE SET project = excluded.project",
            )?;
            Ok(())
        })
    }

    /// What has been declared not to be this project.
    pub fn apart(&self) -> Result<Vec<String>> {
        let sql = "SELECT other FROM projects_apart WHERE project = $1 UNION SELECT project FROM projects_apart WHERE other = $1";
        self.read(|transaction| transaction.all(sql, &values![self.project]))
    }

    pub fn set_apart(&self, others: &[String]) -> Result<()> {
        self.add_pairs("projects_apart (project, other)", others)
    }

    pub fn moved_to(&self) -> Result<Option<SharedPlace>> {
        let sql = "SELECT address, key FROM moved_projects WHERE project = $1";
        let place = self.read(|transaction| transaction.first(sql, &values![self.project]))?;
        Ok(place.map(|(address, key)| SharedPlace { address, key }))
    }

    pub fn set_moved_to(&self, place: &SharedPlace) -> Result<()> {
        let row = values![self.project, place.address, place.key].to_vec();
        let replace =
            "ON CONFLICT (project) DO UPDATE SET address = excluded.address, key = excluded.key";
        self.write_project(|transaction| {
            transaction
                .insert(
                    "moved_projects (project, address, key)",
                    std::slice::from_ref(&row),
                    replace,
                )
                .map(drop)
        })
    }

    fn text(&self, sql: &str) -> Result<Option<String>> {
        self.read(|transaction| transaction.first(sql, &values![self.project]))
    }

    fn add_pairs(&self, into: &str, seconds: &[String]) -> Result<()> {
        if seconds.is_empty() {
            return Ok(());
        }
        let rows: Vec<_> = seconds.iter().map(|it| values![self.project, it].to_vec()).collect();
        self.write_project(|transaction| {
            transaction.insert(into, &rows, "ON CONFLICT DO NOTHING").map(drop)
        })
    }
}
