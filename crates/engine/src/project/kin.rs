//! Recognising clones and copies of a repository.

use anyhow::{Result, anyhow, ensure};
use throughline_base::Hint;
use throughline_store::Store;

use super::{Checkout, Project};
use crate::Engine;

const REMOTE: &str = "remote:";
const ROOT: &str = "root:";

pub(super) fn remote_mark(remote: String) -> String {
    format!("{REMOTE}{remote}")
}

fn root_mark(commit: String) -> String {
    format!("{ROOT}{commit}")
}

/// Whether the repository that now stands at a project's path is evidently not the project's.
pub(super) fn is_another_repository(
    store: &Store,
    project: &Project,
    checkout: &Checkout,
) -> Result<bool> {
    let marks = store.marks(&project.id)?;
    let remote = checkout.remote().map(remote_mark);
    Ok(marks.iter().any(|mark| mark.starts_with(REMOTE))
        && remote.is_some_and(|remote| !marks.contains(&remote)))
}

impl Engine {
    /// The projects of which this checkout looks like a clone or a copy, until the user settles it.
    pub fn unsettled_kin(&self) -> Result<Vec<Project>> {
        if self.environment.project.is_some() {
            return Ok(Vec::new());
        }
        self.note_marks()?;
        self.store.kin(&self.project.id)
    }

    /// What identifies the project on every machine, if anything does: its name, else its remote,
    /// else its first commit.
    pub fn shared_project_key(&self) -> Result<Option<String>> {
        if let Some(name) = &self.project.name {
            return Ok(Some(format!("name:{name}")));
        }
        Ok(self
            .checkout
            .remote()
            .map(remote_mark)
            .or_else(|| self.checkout.root_commit().map(root_mark)))
    }

    /// Records what a later clone will be recognised by, even once this checkout is gone.
    pub(crate) fn note_marks(&self) -> Result<()> {
        let known = self.store.marks(&self.project.id)?;
        let lacks_root = !known.iter().any(|mark| mark.starts_with(ROOT));
        let root = lacks_root.then(|| self.checkout.root_commit()).flatten().map(root_mark);
        let remote = self.checkout.remote().map(remote_mark);
        for mark in root.into_iter().chain(remote).filter(|mark| !known.contains(mark)) {
            self.store.write(|| self.store.add_mark(&self.project.id, &mark))?;
        }
        Ok(())
    }

    /// Makes this checkout part of another project, which gains all that was stored for this one.
    pub fn link_project(&self, name: &str) -> Result<Project> {
        let missing = || {
            anyhow!("there is no project `{name}`").hint("`throughline project list` shows them")
        };
        let other = self.store.project_called(name)?.ok_or_else(missing)?;
        if other.id != self.project.id {
            // The ledger goes first: if the rest fails, this checkout is still unsettled and runs nothing twice.
            self.merge_ledger(&self.project.id, &other.id)?;
            self.store.merge_project(&self.project.id, &other.id)?;
        }
        Ok(other)
    }

    /// Declares that this checkout is not the projects that it looks like, and gives those.
    pub fn separate_project(&self) -> Result<Vec<Project>> {
        let kin = self.unsettled_kin()?;
        self.store.write(|| {
            kin.iter().try_for_each(|other| self.store.set_apart(&self.project.id, &other.id))
        })?;
        Ok(kin)
    }

    /// Gives the project the name by which `THROUGHLINE_PROJECT` and a shared ledger know it.
    pub fn name_project(&self, name: &str) -> Result<()> {
        ensure!(!name.trim().is_empty(), "a project's name cannot be empty");
        if self.store.project_called(name)?.is_some_and(|other| other.id != self.project.id) {
            let advice = format!("to join it, run `throughline project link {name}`");
            return Err(anyhow!("another project is called `{name}`").hint(advice));
        }
        self.store.save_project(&Project { name: Some(name.to_owned()), ..self.project.clone() })
    }

    /// Every project in the store, with the folders in which it was seen.
    pub fn projects(&self) -> Result<Vec<(Project, Vec<String>)>> {
        let with_folders = |project: Project| {
            let checkouts = self.store.checkouts_of(&project.id)?;
            Ok((project, checkouts.into_iter().map(|checkout| checkout.path).collect()))
        };
        self.store.projects()?.into_iter().map(with_folders).collect()
    }
}
