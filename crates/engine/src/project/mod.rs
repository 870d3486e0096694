//! One project's store, settings and clock, seen from one of its worktrees.

mod checkout;
mod deploy;
mod locate;
mod projects;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use throughline_base::{Origin, Redactor, text};
use throughline_rules::{Edge, Place, parse_date};
use throughline_store::log::LogEntry;
pub use throughline_store::projects::{KnownProject, ProjectId};
use throughline_store::rules::View;
use throughline_store::{Access, Store};

use crate::Environment;
use crate::settings::Settings;
pub use checkout::Checkout;
pub(crate) use checkout::resolve;
pub use projects::Projects;

const SPAN_TOO_LONG: &str = "that span is too long";

/// Lets a hook put off its time limit before a handoff, a migration or a reading of instruction files.
pub type BeforeLongWork = Arc<dyn Fn() + Send + Sync>;

pub struct Project {
    /// Under which the store keeps its rules and conversations. For a clone that the user has neither
    /// linked nor set apart, this is its original's.
    pub id: ProjectId,
    /// What this checkout is registered as, and its runs and effects are recorded under.
    pub own_id: ProjectId,
    /// What the user has called it, for `THROUGHLINE_PROJECT` and a shared ledger.
    pub name: Option<String>,
    pub environment: Environment,
    pub checkout: Checkout,
    pub settings: Settings,
    pub redactor: Redactor,
    pub store: Store,
    pub access: Access,
    pub(crate) before_long_work: BeforeLongWork,
}

impl Project {
    /// Opens the user's state for the project that `folder` is in.
    pub fn open(environment: Environment, folder: &Path, access: Access) -> Result<Self> {
        let store = Store::open(&environment.home, access)?;
        Self::with_store(environment, folder, store, access)
    }

    /// Like [`Project::open`], with an empty store that is thrown away afterwards.
    pub fn in_memory(environment: Environment, folder: &Path) -> Result<Self> {
        Self::with_store(environment, folder, Store::in_memory()?, Access::Command)
    }

    fn with_store(
        environment: Environment,
        folder: &Path,
        store: Store,
        access: Access,
    ) -> Result<Self> {
        let (checkout, KnownProject { id: own_id, name }) =
            locate::locate(&store, &environment, folder)?;
        let original = match environment.project {
            Some(_) => None,
            None => projects::original_of(&store, &own_id)?,
        };
        let id = original.unwrap_or_else(|| own_id.clone());
        let settings = Settings::load(&environment, &checkout.worktree);
        let redactor = settings.redactor();
        Ok(Self {
            id,
            own_id,
            name,
            environment,
            checkout,
            settings,
            redactor,
            store,
            access,
            before_long_work: Arc::new(|| ()),
        })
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

    pub fn time_in(&self, span: Duration) -> Result<Timestamp> {
        self.now().checked_add(span).context(SPAN_TOO_LONG)
    }

    pub fn time_ago(&self, span: Duration) -> Result<Timestamp> {
        self.now().checked_sub(span).context(SPAN_TOO_LONG)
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

    /// Records what throughline did. The entry's text must be clean already.
    pub(crate) fn log(&self, entry: &LogEntry) -> Result<()> {
        self.store.add_to_log(&self.id, entry)
    }

    pub(crate) fn view(&self) -> View<'_> {
        View { project: &self.id, worktree: &self.checkout.worktree }
    }

    /// Those of the paths that lie in the worktree, from its top.
    pub(crate) fn relative_paths(&self, paths: &[PathBuf]) -> Vec<String> {
        paths.iter().filter_map(|path| self.checkout.relative(path)).collect()
    }
}
