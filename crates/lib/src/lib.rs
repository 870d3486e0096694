//! Rules, checks and context handoff for your own agent loop.
//!
//! This is throughline's only supported Rust API. It opens no connection, and calls a model only
//! through the function that you give to [`Throughline::judge`].
//!
//! | When | Call |
//! |---|---|
//! | The user says something | [`Throughline::learn_prompt`], then [`Throughline::recall`] |
//! | Before a request | [`Throughline::gate`], and [`Throughline::hand_off`] if that is due |
//! | Before a tool runs | [`Throughline::check`] |
//! | After it has run | [`Throughline::record`] |
//!
//! ```
//! use throughline_lib::{Action, Throughline};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let project = scratch.path();
//! let throughline = Throughline::in_memory(project)?;
//! throughline.learn_prompt("From now on, always use pnpm, never npm.")?;
//!
//! assert!(throughline.recall("add a date library")?.text.contains("pnpm"));
//! assert!(throughline.check(&Action::shell("npm install dayjs"))?.is_some());
//! assert!(throughline.check(&Action::shell("pnpm add dayjs"))?.is_none());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `examples/agent_loop.rs` is a complete loop.

#![deny(missing_docs)]

mod checks;
mod context;
mod error;
mod rules;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use tempfile::TempDir;
use throughline_base::Digest;
use throughline_engine::guard::Guard;
use throughline_engine::session::inbox;
use throughline_engine::{Access, Environment, Project};

pub use crate::checks::{Action, Denial};
pub use crate::context::{Gate, Handoff};
pub use crate::error::{Error, Result};
pub use crate::rules::{Brief, Learned, Rule, Task};

/// One conversation of an agent in one project.
///
/// Its calls block, for about a millisecond as a rule. It can be sent to another thread but not
/// shared, and any number may be open on one project, in any number of processes.
pub struct Throughline {
    project: Project,
    folder: PathBuf,
    session: String,
    /// Stands in for the user's state and settings folders. It is dropped after the project.
    _empty_home: Option<TempDir>,
}

impl Throughline {
    /// Opens the project that `folder` is in, with the state and settings of the `throughline`
    /// command. The `THROUGHLINE_*` variables apply.
    ///
    /// ```no_run
    /// let throughline = throughline_lib::Throughline::open(".")?;
    /// # Ok::<(), throughline_lib::Error>(())
    /// ```
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        error::attempt(|| {
            let environment = Environment::from_process()?;
            let project = inbox::open_project(environment, folder.as_ref(), Access::Command)?;
            Self::new(project, folder.as_ref(), None)
        })
    }

    /// Opens the project that `folder` is in, with state that starts empty and is not kept.
    ///
    /// The project's instruction files and `throughline.toml` apply. The user's own rules and
    /// settings, and the `THROUGHLINE_*` variables, do not.
    pub fn in_memory(folder: impl AsRef<Path>) -> Result<Self> {
        error::attempt(|| {
            let empty = tempfile::tempdir()?;
            let environment = Environment {
                home: empty.path().to_owned(),
                config: empty.path().to_owned(),
                user_home: std::env::home_dir().unwrap_or_else(|| empty.path().to_owned()),
                project: None,
                attended: false,
                fixed_time: None,
            };
            Self::new(
                Project::in_memory(environment, folder.as_ref())?,
                folder.as_ref(),
                Some(empty),
            )
        })
    }

    fn new(project: Project, folder: &Path, empty_home: Option<TempDir>) -> anyhow::Result<Self> {
        static OPENED: AtomicU64 = AtomicU64::new(0);
        let number = OPENED.fetch_add(1, Ordering::Relaxed);
        let session =
            Digest::of([format!("{} {} {number}", project.now(), std::process::id())]).id(12);
        Ok(Self { project, folder: folder.canonicalize()?, session, _empty_home: empty_home })
    }

    fn guard(&self) -> Guard<'_> {
        Guard::new(&self.project, &self.session, None)
    }
}

impl fmt::Debug for Throughline {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Throughline").field("folder", &self.folder).finish_non_exhaustive()
    }
}

/// Users rely on these, so a change inside that lost one must not compile.
const _: () = {
    const fn is_send<T: Send>() {}
    const fn is_shared<T: Send + Sync>() {}
    is_send::<Throughline>();
    is_shared::<Error>();
};

#[cfg(test)]
mod tests {
    use throughline_engine::pause::Pause;

    use super::*;

    #[test]
    fn a_pause_switches_off_learning_briefs_checks_and_the_judge() {
        let folder = tempfile::tempdir().unwrap();
        let throughline = Throughline::in_memory(&folder).unwrap();
        let is_blocked = || throughline.check(&Action::shell("npm ci")).unwrap().is_some();
        let briefed = || throughline.recall("install with npm and test").unwrap().rules.len();
        throughline.learn_prompt("Use pnpm from now on, not npm.").unwrap();

        Pause::new(&throughline.project).start(Pause::USUAL_SPAN, "a test").unwrap();
        throughline.learn_prompt("remember: Name tests after zebras.").unwrap();
        assert_eq!((is_blocked(), briefed()), (false, 0));
        let judged = throughline.judge(|_| Ok::<_, std::io::Error>("{}".to_owned()));
        assert!(judged.unwrap_err().to_string().contains("paused"));

        throughline.learn_prompt("resume throughline").unwrap();
        assert_eq!((is_blocked(), briefed()), (true, 1));
    }
}
