//! The rules of jobs, which the ledger carries between machines without reading them.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::ledger::Ledger;
use crate::ledger::sql::values;

impl Ledger {
    /// The serialized rules, by id.
    pub fn job_rules(&self) -> Result<BTreeMap<String, String>> {
        let sql = "SELECT id, body FROM job_rules WHERE project = $1";
        let rules: Vec<_> =
            self.read(|transaction| transaction.all(sql, &values![self.project]))?;
        Ok(rules.into_iter().collect())
    }

    /// Adds or replaces serialized rules.
    pub fn save_job_rules(&self, rules: &BTreeMap<String, String>) -> Result<()> {
        let rows: Vec<_> =
            rules.iter().map(|(id, body)| values![self.project, id, body].to_vec()).collect();
        let replace = "ON CONFLICT (project, id) DO UPDATE SET body = excluded.body";
        self.write_project(|transaction| {
            transaction.insert("job_rules (project, id, body)", &rows, replace).map(drop)
        })
    }
}
