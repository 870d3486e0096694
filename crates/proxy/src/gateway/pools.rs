//! The projects that requests name, each with handles that threads take turns with.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Result;
use throughline_base::Hint;
use throughline_engine::project::{Checkout, ProjectId};
use throughline_engine::{Access, Environment, Project};

use crate::lock;

/// A project reads the settings and the branch once, so it is replaced after this long.
const HANDLE_LIFE: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
#[error("throughline knows no project with the name, id or folder `{0}`")]
pub(crate) struct UnknownProject(String);

pub(super) struct Pools {
    own: Arc<Pool>,
    named: Mutex<HashMap<String, Arc<Pool>>>,
}

impl Pools {
    pub(super) fn open(
        environment: Environment,
        folder: &Path,
        project: Option<&str>,
    ) -> Result<Self> {
        let here = Pool::new(environment.clone(), Some(folder.to_owned()));
        let own = match project {
            None if environment.project.is_none() => here.checked()?,
            None => here.with_rules()?,
            Some(name) => match here.known(name)? {
                Some(pool) => pool,
                None if folder.join(name).is_dir() => {
                    let environment = Environment { project: None, ..environment };
                    Pool::new(environment, Some(folder.join(name))).with_rules()?
                }
                None => {
                    return Err(UnknownProject(name.to_owned())).hint("give the project's folder");
                }
            },
        };
        Ok(Self { own: Arc::new(own), named: Mutex::default() })
    }

    /// A client can name only what the store knows, so it cannot have any other folder read.
    pub(super) fn get(&self, name: Option<&str>) -> Result<Arc<Pool>> {
        let Some(name) = name else { return Ok(Arc::clone(&self.own)) };
        if let Some(pool) = lock(&self.named).get(name) {
            return Ok(Arc::clone(pool));
        }
        let pool = self.own.known(name)?.ok_or_else(|| UnknownProject(name.to_owned()))?;
        Ok(Arc::clone(lock(&self.named).entry(name.to_owned()).or_insert(Arc::new(pool))))
    }
}

/// The open handles of a project in one of its folders.
pub(super) struct Pool {
    environment: Environment,
    /// A project that is known only by name has none.
    folder: Option<PathBuf>,
    rules_of: Option<ProjectId>,
    /// Each with the time at which it was opened.
    idle: Mutex<Vec<(Instant, Project)>>,
}

impl Pool {
    fn new(environment: Environment, folder: Option<PathBuf>) -> Self {
        Self { environment, folder, rules_of: None, idle: Mutex::default() }
    }

    fn checked(self) -> Result<Self> {
        self.with_project(|_| Ok(()))?;
        Ok(self)
    }

    fn with_rules(self) -> Result<Self> {
        let project = self.with_project(|project| Ok(project.id.clone()))?;
        Ok(Self { rules_of: Some(project), ..self })
    }

    /// The project whose rules apply, if one was named.
    pub(super) fn rules_of(&self) -> Option<&ProjectId> {
        self.rules_of.as_ref()
    }

    fn known(&self, name: &str) -> Result<Option<Self>> {
        let found = self.with_project(|Project { store, .. }| {
            if let Some(project) = store.project_called(name)? {
                let mut folders = store
                    .checkouts_of(&project.id)?
                    .into_iter()
                    .map(|known| PathBuf::from(known.path));
                return Ok(Some((project.id, folders.find(|folder| folder.is_dir()))));
            }
            let known = store.checkout_at(name.trim_end_matches('/'))?;
            Ok(known.map(|known| (known.project.id, Some(known.path.into()))))
        })?;
        let pool = |(project, folder): (ProjectId, _)| {
            let project = Some(project.as_str().to_owned());
            Self::new(Environment { project, ..self.environment.clone() }, folder).with_rules()
        };
        found.map(pool).transpose()
    }

    pub(super) fn with_project<T>(&self, work: impl FnOnce(&Project) -> Result<T>) -> Result<T> {
        let idle = lock(&self.idle).pop().filter(|(opened, _)| opened.elapsed() < HANDLE_LIFE);
        let (opened, project) = match idle {
            Some(idle) => idle,
            None => (Instant::now(), self.open_project()?),
        };
        let outcome = work(&project);
        lock(&self.idle).push((opened, project));
        outcome
    }

    fn open_project(&self) -> Result<Project> {
        let home = &self.environment.home;
        let folder = self.folder.as_ref().unwrap_or(home);
        let mut project = Project::open(self.environment.clone(), folder, Access::Hook)?;
        if self.folder.is_none() {
            // The state folder may lie in a repository, whose instruction files are not this project's.
            let (worktree, root) = (home.clone(), home.clone());
            project.checkout = Checkout { worktree, root, git_folder: None, branch: None };
        }
        Ok(project)
    }
}
