//! What was agreed with a shared ledger about the rules of jobs.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::params;

use crate::{ProjectId, Store};

/// For each rule's id, digests of how it stood here and in the ledger at the last exchange.
pub type Agreed = BTreeMap<String, (i64, i64)>;

impl Store {
    /// `ledger` names the server and the project's key in it.
    pub fn shared_rules(&self, project: &ProjectId, ledger: &str) -> Result<Agreed> {
        self.select(
            "SELECT id, here, there FROM shared_rules WHERE project = ?1 AND ledger = ?2",
            [project.as_str(), ledger],
            |row| {
                let (id, here, there): (String, i64, i64) = row.try_into()?;
                Ok((id, (here, there)))
            },
        )
    }

    pub fn set_shared_rules(
        &self,
        project: &ProjectId,
        ledger: &str,
        agreed: &Agreed,
    ) -> Result<()> {
        let project = project.as_str();
        self.write(|| {
            self.execute(
                "DELETE FROM shared_rules WHERE project = ?1 AND ledger = ?2",
                [project, ledger],
            )?;
            for (id, (here, there)) in agreed {
                let sql = "INSERT INTO shared_rules VALUES (?1, ?2, ?3, ?4, ?5)";
                self.execute(sql, params![project, ledger, id, here, there])?;
            }
            Ok(())
        })
    }
}
