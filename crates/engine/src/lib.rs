//! Each of throughline's use cases, once. The command line, the servers and the library all call it.

mod advice;
pub mod checks;
pub mod context;
mod environment;
pub mod hosts;
pub mod project;
pub mod proxy;
pub mod rules;
pub mod runs;
pub mod settings;
pub mod status;
mod transfer;

use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use throughline_base::Redactor;
pub use throughline_store::Access;
use throughline_store::Store;

pub use advice::{advice, explain};
pub use environment::Environment;
use project::{Checkout, Project};
use settings::Settings;

/// One project's state and settings, seen from one of its worktrees.
pub struct Engine {
    environment: Environment,
    checkout: Checkout,
    project: Project,
    settings: Settings,
    redactor: Redactor,
    store: Store,
}

impl Engine {
    /// Opens the user's state for the project that `folder` is in.
    pub fn open(environment: Environment, folder: &Path, access: Access) -> Result<Self> {
        let store = Store::open(&environment.home, access)?;
        Self::with_store(environment, folder, store)
    }

    /// Like [`Engine::open`], with an empty store that is thrown away afterwards.
    pub fn in_memory(environment: Environment, folder: &Path) -> Result<Self> {
        Self::with_store(environment, folder, Store::in_memory()?)
    }

    fn with_store(environment: Environment, folder: &Path, store: Store) -> Result<Self> {
        let (checkout, project) = project::locate(&store, &environment, folder)?;
        let settings = Settings::load(&environment, &checkout.worktree)?;
        let redactor = Redactor::with_patterns(&settings.privacy.redact)?;
        Ok(Self { environment, checkout, project, settings, redactor, store })
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    pub fn checkout(&self) -> &Checkout {
        &self.checkout
    }

    pub fn project(&self) -> &Project {
        &self.project
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn redactor(&self) -> &Redactor {
        &self.redactor
    }

    pub fn now(&self) -> Timestamp {
        self.environment.now()
    }
}
