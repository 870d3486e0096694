//! Removing the old output of jobs that no longer run. A job that runs removes its own.

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;

use super::Ledger;
use super::sql::values;

/// Removes from the local ledger, if there is one, the output of all runs from before `cutoff`.
pub fn prune_local_outputs(home: &Path, cutoff: Timestamp) -> Result<()> {
    let path = home.join("ledger.db");
    if !path.exists() {
        return Ok(());
    }
    let removed = Ledger::local(home, "")?.write_project(|transaction| {
        transaction.execute("DELETE FROM outputs WHERE started_at < $1", &values![cutoff])
    })?;
    if removed > 0 {
        throughline_store::retention::clear_removed_from(&path)?;
    }
    Ok(())
}
