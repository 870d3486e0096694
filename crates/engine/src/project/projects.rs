//! Naming a project, and recognising clones and copies of its repository.

use anyhow::{Result, anyhow, ensure};
use throughline_base::Hint;
use throughline_store::Store;

use super::KnownProject;
use super::checkout::Checkout;
use crate::Project;

const REMOTE: &str = "remote:";
const ROOT: &str = "root:";

pub(super) fn remote_origin(remote: String) -> String {
    format!("{REMOTE}{remote}")
}

fn root_origin(commit: String) -> String {
    format!("{ROOT}{commit}")
}

/// Whether the repository that now stands at a project's path is evidently not the project's.
pub(super) fn is_another_repository(
    store: &Store,
    project: &KnownProject,
    checkout: &Checkout,
) -> Result<bool> {
    let origins = store.marks(&project.id)?;
    let remote = checkout.remote().map(remote_origin);
    Ok(origins.iter().any(|origin| origin.starts_with(REMOTE))
        && remote.is_some_and(|remote| !origins.contains(&remote)))
}

/// This project among the others in the store.
#[derive(Clone, Copy)]
pub struct Projects<'a> {
    project: &'a Project,
}

impl<'a> Projects<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project }
    }

    /// The projects of which this checkout looks like a clone or a copy, until the user settles it.
    pub fn lookalikes(&self) -> Result<Vec<KnownProject>> {
        if self.project.environment.project.is_some() {
            return Ok(Vec::new());
        }
        self.note_origins()?;
        self.project.store.kin(&self.project.id)
    }

    /// What identifies the project on every machine, if anything does: its name, else its remote,
    /// else its first commit.
    pub fn shared_key(&self) -> Result<Option<String>> {
        if let Some(name) = &self.project.name {
            return Ok(Some(format!("name:{name}")));
        }
        Ok(self
            .project
            .checkout
            .remote()
            .map(remote_origin)
            .or_else(|| self.project.checkout.root_commit().map(root_origin)))
    }

    /// Records what a later clone will be recognised by, even once this checkout is gone.
    pub(crate) fn note_origins(&self) -> Result<()> {
        let known = self.project.store.marks(&self.project.id)?;
        let lacks_root = !known.iter().any(|origin| origin.starts_with(ROOT));
        let root =
            lacks_root.then(|| self.project.checkout.root_commit()).flatten().map(root_origin);
        let remote = self.project.checkout.remote().map(remote_origin);
        for origin in root.into_iter().chain(remote).filter(|origin| !known.contains(origin)) {
            self.project.store.write(|| self.project.store.add_mark(&self.project.id, &origin))?;
        }
        Ok(())
    }

    /// Declares that this checkout is not the projects that it looks like, and gives those.
    pub fn separate(&self) -> Result<Vec<KnownProject>> {
        let lookalikes = self.lookalikes()?;
        self.project.store.write(|| {
            lookalikes
                .iter()
                .try_for_each(|other| self.project.store.set_apart(&self.project.id, &other.id))
        })?;
        Ok(lookalikes)
    }

    /// Gives the project the name by which `THROUGHLINE_PROJECT` and a shared ledger know it.
    pub fn rename(&self, name: &str) -> Result<()> {
        ensure!(!name.trim().is_empty(), "a project's name cannot be empty");
        if self.project.store.project_called(name)?.is_some_and(|other| other.id != self.project.id)
        {
            let advice = format!("to join it, run `throughline project link {name}`");
            return Err(anyhow!("another project is called `{name}`").hint(advice));
        }
        self.project.store.save_project(&KnownProject {
            id: self.project.id.clone(),
            name: Some(name.to_owned()),
        })
    }

    /// Every project in the store, with the folders in which it was seen.
    pub fn all(&self) -> Result<Vec<(KnownProject, Vec<String>)>> {
        let with_folders = |project: KnownProject| {
            let checkouts = self.project.store.checkouts_of(&project.id)?;
            Ok((project, checkouts.into_iter().map(|checkout| checkout.path).collect()))
        };
        self.project.store.projects()?.into_iter().map(with_folders).collect()
    }
}
