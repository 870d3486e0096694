//! One project's store, settings and clock, seen from one of its worktrees.

mod checkout;
mod locate;
mod projects;

use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use throughline_base::{Origin, Redactor, text};
use throughline_rules::{Edge, Place, parse_date};
pub use throughline_store::projects::{Project as KnownProject, ProjectId};
use throughline_store::rules::View;
use throughline_store::{Access, Store};

use crate::Environment;
use crate::settings::Settings;
pub use checkout::Checkout;
pub(crate) use checkout::resolve;
pub use projects::Projects;

pub struct Project {
    pub id: ProjectId,
    /// What the user has called it, for `THROUGHLINE_PROJECT` and a shared ledger.
    pub name: Option<String>,
    pub environment: Environment,
    pub checkout: Checkout,
    pub settings: Settings,
    pub redactor: Redactor,
    pub store: Store,
}

impl Project {
    /// Opens the user's state for the project that `folder` is in.
    pub fn open(environment: Environment, folder: &Path, access: Access) -> Result<Self> {
        let store = Store::open(&environment.home, access)?;
        Self::with_store(environment, folder, store)
    }

    /// Like [`Project::open`], with an empty store that is thrown away afterwards.
    pub fn in_memory(environment: Environment, folder: &Path) -> Result<Self> {
        Self::with_store(environment, folder, Store::in_memory()?)
    }

    fn with_store(environment: Environment, folder: &Path, store: Store) -> Result<Self> {
        let (checkout, KnownProject { id, name }) = locate::locate(&store, &environment, folder)?;
        let settings = Settings::load(&environment, &checkout.worktree)?;
        let redactor = Redactor::with_patterns(&settings.privacy.redact)?;
        Ok(Self { id, name, environment, checkout, settings, redactor, store })
    }

    /// The project as its user would call it.
    pub fn title(&self) -> String {
        let root = &self.checkout.root;
        let folder = || root.file_name().unwrap_or(root.as_os_str()).display().to_string();
        self.name.clone().unwrap_or_else(folder)
    }

    pub fn now(&self) -> Timestamp {
        self.environment.now()
    }

    /// Reads a date such as `2026-06-05`, `friday` or `2w`.
    pub fn date(&self, text: &str, edge: Edge) -> Result<Timestamp> {
        Ok(parse_date(text, edge, self.now(), &TimeZone::system)?)
    }

    /// Here and now.
    pub fn place(&self) -> Place {
        Place { branch: self.checkout.branch.clone(), ..Place::at(self.now()) }
    }

    /// The form in which text may be stored.
    pub fn clean(&self, text: &str) -> String {
        self.redactor.redact(&text::normalize(text)).into_owned()
    }

    /// Whose words a prompt is. A job's prompt is the same on every run, so it is never a person's,
    /// whatever the variables say.
    pub fn origin_of(&self, origin: Origin, in_job: bool) -> Origin {
        match origin {
            Origin::Typed if in_job => Origin::Headless,
            _ if self.environment.attended && !in_job => origin.attended(),
            _ => origin,
        }
    }

    pub(crate) fn view(&self) -> View<'_> {
        View { project: &self.id, worktree: &self.checkout.worktree }
    }

    /// Those of the paths that lie in the worktree, from its top.
    pub(crate) fn relative_paths(&self, paths: &[PathBuf]) -> Vec<String> {
        paths.iter().filter_map(|path| self.checkout.relative(path)).collect()
    }
}
