//! Moving the local ledger: into a file, into another project, or into a shared ledger.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use throughline_base::Hint;
use throughline_runs::ledger::{Imported, ProjectRecords};

use super::{LEDGER_VARIABLE, shared_address};
use crate::project::ProjectId;
use crate::{Access, Engine, Environment};

/// What was copied of one project.
#[derive(Clone, Debug, Serialize)]
pub struct Copied {
    pub project: ProjectId,
    /// Its key in the shared ledger.
    pub shared_as: String,
    #[serde(flatten)]
    pub added: Imported,
}

impl Engine {
    /// The whole local ledger, by project id.
    pub fn export_ledger(&self) -> Result<BTreeMap<String, ProjectRecords>> {
        let ledger = self.local_ledger()?;
        ledger
            .projects()?
            .into_iter()
            .map(|project| Ok((project.clone(), ledger.for_project(&project).export()?)))
            .collect()
    }

    pub fn import_ledger(&self, projects: &BTreeMap<String, ProjectRecords>) -> Result<()> {
        let ledger = self.local_ledger()?;
        projects.iter().try_for_each(|(project, records)| {
            ledger.for_project(project).import(records).map(drop)
        })
    }

    /// Gives one project's runs and effects to another. Fails while any of them is under way.
    pub fn merge_ledger(&self, from: &ProjectId, into: &ProjectId) -> Result<()> {
        self.local_ledger()?.for_project(into.as_str()).absorb(from.as_str()).map(drop)
    }

    /// Copies this project's runs, effects and job rules from the local ledger into the shared one.
    pub fn copy_ledger(&self) -> Result<Copied> {
        shared_address()?
            .context("there is no shared ledger to copy into")
            .hint(format!("set {LEDGER_VARIABLE} to its postgres:// URL"))?;
        let (local, shared) = (self.local_ledger()?, self.ledger()?);
        local.require_idle()?;
        let added = shared.import(&local.export()?)?;
        self.exchange_job_rules(&shared)?;
        Ok(Copied {
            project: self.project.id.clone(),
            shared_as: shared.project().to_owned(),
            added,
        })
    }

    /// The same for every project in the local ledger, each of which may fail by itself.
    pub fn copy_whole_ledger(&self) -> Result<Vec<Result<Copied>>> {
        let copy = |id: &String| {
            let project = self.store.project_called(id)?.context("the store does not know it")?;
            let checkouts = self.store.checkouts_of(&project.id)?;
            let folder = checkouts
                .iter()
                .map(|checkout| Path::new(&checkout.path))
                .find(|folder| folder.is_dir());
            // A name needs no checkout to tell the key by.
            let folder = folder
                .or(project.name.as_ref().map(|_| &*self.environment.home))
                .context("its checkout is gone")?;
            Engine::open(
                Environment { project: Some(id.clone()), ..self.environment.clone() },
                folder,
                Access::Command,
            )?
            .copy_ledger()
        };
        let projects = self.local_ledger()?.projects()?;
        Ok(projects
            .iter()
            .map(|id| copy(id).with_context(|| format!("cannot copy project {id}")))
            .collect())
    }
}
