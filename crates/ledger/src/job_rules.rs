//! The rules of jobs, which the ledger carries between machines without reading them.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::Ledger;
use crate::sql::values;

impl Ledger {
    /// The serialized rules, by id.
    pub fn job_rules(&self) -> Result<BTreeMap<String, String>> {
        let sql = "SELECT id, body FROM job_rules WHERE project = $1";
        let rules: Vec<_> =
            self.read(|transaction| transaction.all(sql, &values![self.project]))?;
        Ok(rules.into_iter().collect())
    }

    /// Saves each rule that has a body, and erases each that has none.
    pub fn change_job_rules(&self, changes: &[(String, Option<String>)]) -> Result<()> {
        self.write_project(|transaction| {
            for (id, body) in changes {
                transaction.execute(
                    "DELETE FROM job_rules WHERE project = $1 AND id = $2",
                    &values![self.project, id],
                )?;
                if let Some(body) = body {
                    transaction.insert(
                        "job_rules (project, id, body)",
                        &[values![self.project, id, body].to_vec()],
                        "",
                    )?;
                }
            }
            Ok(())
        })
    }
}
