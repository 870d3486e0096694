//! Naming a project, and recognising clones and copies of its repository.

use anyhow::{Result, anyhow, ensure};
use throughline_base::Hint;
use throughline_store::Store;

use super::checkout::Checkout;
use super::{KnownProject, ProjectId};
use crate::Project;

const REMOTE: &str = "remote:";
const ROOT: &str = "root:";

pub(super) fn remote_trait(remote: String) -> String {
    format!("{REMOTE}{remote}")
}

fn root_trait(commit: String) -> String {
    format!("{ROOT}{commit}")
}

/// Whether the repository that now stands at a project's path is evidently not the project's.
pub(super) fn is_another_repository(
    store: &Store,
    project: &KnownProject,
    checkout: &Checkout,
) -> Result<bool> {
    let traits = store.traits(&project.id)?;
    let remote = checkout.remote().map(remote_trait);
    Ok(traits.iter().any(|it| it.starts_with(REMOTE))
        && remote.is_some_and(|remote| !traits.contains(&remote)))
}

pub(super) fn note_traits(store: &Store, project: &ProjectId, checkout: &Checkout) -> Result<()> {
    let known = store.traits(project)?;
    let lacks_root = !known.iter().any(|it| it.starts_with(ROOT));
    let root = lacks_root.then(|| checkout.root_commit()).flatten().map(root_trait);
    let remote = checkout.remote().map(remote_trait);
    for new in root.into_iter().chain(remote).filter(|it| !known.contains(it)) {
        store.write(|| store.add_trait(project, &new))?;
    }
    Ok(())
}

/// The project whose rules a clone or a copy uses, while it has none of its own and the user has
/// not set it apart. One with another remote is a fork, or was made from the same template.
pub(super) fn original_of(store: &Store, project: &ProjectId) -> Result<Option<ProjectId>> {
    if store.has_stated_rules(project)? {
        return Ok(None);
    }
    let remotes = |project: &ProjectId| -> Result<Vec<String>> {
        Ok(store.traits(project)?.into_iter().filter(|it| it.starts_with(REMOTE)).collect())
    };
    for other in store.lookalikes(project)? {
        let (ours, theirs) = (remotes(project)?, remotes(&other.id)?);
        let is_same =
            ours.is_empty() || theirs.is_empty() || ours.iter().any(|it| theirs.contains(it));
        if is_same && store.has_stated_rules(&other.id)? {
            return Ok(Some(other.id));
        }
    }
    Ok(None)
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
    /// Its own traits are brought up to date first, which may start git.
    pub fn find_lookalikes(&self) -> Result<Vec<KnownProject>> {
        if self.project.environment.project.is_some() {
            return Ok(Vec::new());
        }
        self.note_traits()?;
        self.project.store.lookalikes(&self.project.own_id)
    }

    /// What identifies the project on every machine, if anything does: its name, else its remote,
    /// else its first commit.
    pub(crate) fn shared_key(&self) -> Result<Option<String>> {
        if let Some(name) = &self.project.name {
            return Ok(Some(format!("name:{name}")));
        }
        Ok(self
            .project
            .checkout
            .remote()
            .map(remote_trait)
            .or_else(|| self.project.checkout.root_commit().map(root_trait)))
    }

    /// Records what a later clone will be recognised by, even once this checkout is gone.
    pub(crate) fn note_traits(&self) -> Result<()> {
        note_traits(&self.project.store, &self.project.own_id, &self.project.checkout)
    }

    /// Declares that this checkout is not the projects that it looks like, and gives those.
    pub fn separate(&self) -> Result<Vec<KnownProject>> {
        let lookalikes = self.find_lookalikes()?;
        self.project.store.write(|| {
            lookalikes
                .iter()
                .try_for_each(|other| self.project.store.set_apart(&self.project.own_id, &other.id))
        })?;
        Ok(lookalikes)
    }

    /// Gives the project the name by which `THROUGHLINE_PROJECT` and a shared ledger know it.
    pub fn rename(&self, name: &str) -> Result<()> {
        ensure!(!name.trim().is_empty(), "a project's name cannot be empty");
        if self
            .project
            .store
            .project_called(name)?
            .is_some_and(|other| other.id != self.project.own_id)
        {
            let advice = format!("to join it, run `throughline project link {name}`");
            return Err(anyhow!("another project is called `{name}`").hint(advice));
        }
        self.project.store.save_project(&KnownProject {
            id: self.project.own_id.clone(),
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
