//! Moving the local ledger: into a file, into another project, or into a shared ledger.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use throughline_base::Hint;
use throughline_runs::ledger::{Imported, ProjectRecords};

use super::ledger::LEDGER_VARIABLE;
use super::ledger::{Ledgers, shared_address};
use super::{JobRules, open_other};
use crate::Project;
use crate::project::ProjectId;

/// What was copied of one project.
#[derive(Clone, Debug, Serialize)]
pub struct Copied {
    pub project: ProjectId,
    /// Its key in the shared ledger.
    pub shared_as: String,
    #[serde(flatten)]
    pub added: Imported,
}

/// The whole local ledger, by project id.
pub(crate) fn export_ledger(project: &Project) -> Result<BTreeMap<String, ProjectRecords>> {
    let ledger = Ledgers::new(project).local()?;
    ledger
        .projects()?
        .into_iter()
        .map(|project| Ok((project.clone(), ledger.for_project(&project).export()?)))
        .collect()
}

pub(crate) fn import_ledger(
    project: &Project,
    projects: &BTreeMap<String, ProjectRecords>,
) -> Result<()> {
    let ledger = Ledgers::new(project).local()?;
    projects
        .iter()
        .try_for_each(|(project, records)| ledger.for_project(project).import(records).map(drop))
}

/// Gives one project's runs and effects to another. Fails while any of them is under way.
pub(crate) fn merge_ledger(project: &Project, from: &ProjectId, into: &ProjectId) -> Result<()> {
    Ledgers::new(project).local()?.for_project(into.as_str()).absorb(from.as_str()).map(drop)
}

/// Copies this project's runs, effects and job rules from the local ledger into the shared one.
pub fn copy_ledger(project: &Project) -> Result<Copied> {
    shared_address()?
        .context("there is no shared ledger to copy into")
        .hint(format!("set {LEDGER_VARIABLE} to its postgres:// URL"))?;
    let (local, shared) = (Ledgers::new(project).local()?, Ledgers::new(project).in_use()?);
    local.require_idle()?;
    let added = shared.import(&local.export()?)?;
    JobRules::new(project).exchange(&shared)?;
    Ok(Copied { project: project.own_id.clone(), shared_as: shared.project().to_owned(), added })
}

/// The same for every project in the local ledger, each of which may fail by itself.
pub fn copy_whole_ledger(project: &Project) -> Result<Vec<Result<Copied>>> {
    let copy = |id: &String| {
        let known = project.store.project_called(id)?.context("the store does not know it")?;
        let checkouts = project.store.checkouts_of(&known.id)?;
        let folder = checkouts
            .iter()
            .map(|checkout| Path::new(&checkout.path))
            .find(|folder| folder.is_dir());
        // A name needs no checkout to tell the key by.
        let folder = folder
            .or(known.name.as_ref().map(|_| &*project.environment.home))
            .context("its checkout is gone")?;
        copy_ledger(&open_other(project, id, folder)?)
    };
    let projects = Ledgers::new(project).local()?.projects()?;
    Ok(projects
        .iter()
        .map(|id| copy(id).with_context(|| format!("cannot copy project {id}")))
        .collect())
}
