//! Finding the records that may be this project's own under another key.
//!
//! Each run leaves the project's *traits* in the ledger: its folder and, in a shared ledger, its
//! remotes and first commit. A shared key is a trait too, so older records are found as well.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::Result;
use throughline_runs::Lookalike;
use throughline_runs::ledger::Ledger;

use crate::Project;
use crate::project::Projects;

/// In the local ledger, a project that is set apart from this has a history of its own in each ledger.
pub(super) const OTHER_LEDGERS: &str = "other ledgers";
const PATH: &str = "path:";
const NAME: &str = "name:";

pub(super) fn path_trait(path: &Path) -> String {
    format!("{PATH}{}", path.display())
}

pub(super) struct Identity<'a> {
    project: &'a Project,
    ledger: &'a Ledger,
    is_shared: bool,
    traits: Vec<String>,
    /// Each project in the ledger with each of its traits.
    recorded: Vec<(String, String)>,
}

impl<'a> Identity<'a> {
    pub(super) fn new(project: &'a Project, ledger: &'a Ledger, is_shared: bool) -> Result<Self> {
        let checkout = &project.checkout;
        let mut traits = vec![path_trait(&checkout.root)];
        // A shell keeps the way by which it came, and a link on that way may lead elsewhere tomorrow.
        if let Some(way) = env::var_os("PWD").map(PathBuf::from)
            && checkout.git_folder.is_none()
            && way.canonicalize().is_ok_and(|folder| folder.starts_with(&checkout.root))
        {
            traits.push(path_trait(&way));
        }
        if is_shared {
            Projects::new(project).note_traits()?;
            traits.extend(project.store.traits(&project.own_id)?);
        }
        Ok(Self { project, ledger, is_shared, traits, recorded: ledger.traits()? })
    }

    /// Leaves this project's traits in the ledger, and gives all whose work it must not repeat.
    pub(super) fn note_and_compare(&self, local: &Ledger) -> Result<Vec<Lookalike>> {
        let is_recorded = |own: &String| {
            self.recorded.iter().any(|(key, it)| key == self.ledger.project() && it == own)
        };
        // Runners may check a repository out in a new folder each time.
        let is_passing = |own: &String| {
            self.is_shared && own.starts_with(PATH) && self.project.checkout.git_folder.is_some()
        };
        let new: Vec<_> = self
            .traits
            .iter()
            .filter(|own| !is_recorded(own) && !is_passing(own))
            .cloned()
            .collect();
        self.ledger.add_traits(&new)?;

        let project = |key: &str, is_clone: bool, likeness: &str| Lookalike {
            ledger: self.ledger.for_project(key),
            is_clone,
            likeness: format!("this checkout looks like {likeness}project {key}"),
            hint: format!(
                "run `throughline project link {}` to share its ledger or `throughline project separate` to start afresh{}",
                shlex::try_quote(key).unwrap_or_default(),
                if is_clone { ", or set THROUGHLINE_PROJECT" } else { "" },
            ),
        };
        let mut others = Vec::new();
        if !self.is_shared {
            // In a shared ledger a clone has the same key, so there is nothing to settle.
            let clones = Projects::new(self.project).find_lookalikes()?;
            others.extend(
                clones.iter().map(|it| project(it.id.as_str(), true, "a clone or a copy of ")),
            );
        } else if !local.apart()?.iter().any(|other| other == OTHER_LEDGERS) {
            others.push(Lookalike {
                ledger: local.clone(),
                is_clone: false,
                likeness: "the shared ledger is behind this machine's own".to_owned(),
                hint: "run `throughline ledger copy`, or `throughline project separate` to start afresh".to_owned(),
            });
        }
        others.extend(self.alike()?.iter().map(|key| project(key, false, "")));
        Ok(others)
    }

    /// The keys of the other projects that have records and a trait like one of ours.
    pub(super) fn alike(&self) -> Result<Vec<String>> {
        let (keys, apart) = (self.ledger.projects()?, self.ledger.apart()?);
        let mut alike = Vec::new();
        for key in
            keys.into_iter().filter(|key| key != self.ledger.project() && !apart.contains(key))
        {
            let mut theirs: Vec<_> = self
                .recorded
                .iter()
                .filter(|(of, _)| *of == key)
                .map(|(_, it)| it.clone())
                .collect();
            let is_named = if self.is_shared {
                theirs.push(key.clone());
                key.starts_with(NAME)
            } else {
                let Some(known) = self.project.store.project_called(&key)? else { continue };
                let checkouts = self.project.store.checkouts_of(&known.id)?;
                theirs.extend(checkouts.iter().map(|it| path_trait(it.path.as_ref())));
                known.name.is_some()
            };
            // Many machines have the same folders, so those count only where nothing better is known.
            let goes_by_path =
                !self.is_shared || key.starts_with(PATH) || self.ledger.project().starts_with(PATH);
            let is_like = |own: &String, other: &String| match (
                own.strip_prefix(PATH),
                other.strip_prefix(PATH),
            ) {
                (Some(own), Some(other)) => {
                    goes_by_path && self.is_near(own.as_ref(), other.as_ref())
                }
                _ => own == other,
            };
            // Two names are two projects by the user's own word.
            if !(is_named && self.project.name.is_some())
                && self.traits.iter().any(|own| theirs.iter().any(|other| is_like(own, other)))
            {
                alike.push(key);
            }
        }
        Ok(alike)
    }

    /// Outside git nothing marks a project's top, so one folder may be in the other, or both may
    /// be releases of one deploy.
    fn is_near(&self, own: &Path, other: &Path) -> bool {
        let checkout = &self.project.checkout;
        if checkout.git_folder.is_some() {
            return own == other;
        }
        let releases = own.ancestors().find(|above| above.ends_with("releases"));
        let releases = releases.or_else(|| checkout.release()?.1.parent());
        own.starts_with(other) || other.starts_with(releases.unwrap_or(own))
    }
}
