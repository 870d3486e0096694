//! The supervisor of scheduled runs.
//!
//! [`run`] wraps a job's command and [`once`] an effect's. Both record their intent in the ledger
//! before they start anything, and neither leaves a process behind when it is killed. During a run
//! only the wrapper touches the ledger: its command's processes reach it through a mailbox.

mod brief;
mod current;
mod declared;
mod effect_log;
mod folder;
mod health;
mod launcher;
pub mod ledger;
mod lookalike;
mod mailbox;
mod once;
mod output;
mod process;
mod recorder;
mod redirect;
pub mod report;
mod schedule;
mod secrets;
mod wrapper;

pub use brief::{Briefing, holds_run_brief};
pub use current::CurrentRun;
pub use declared::DeclaredEffect;
pub use effect_log::settle;
pub use health::{JobHealth, JobStatus, Streak};
pub use launcher::{LINKS_FOLDER, launch_if_host};
pub use lookalike::Lookalike;
pub use mailbox::check_checkpoint;
pub use once::{OncePlan, once, once_in_run};
pub use process::{WATCHDOG_COMMAND, watchdog};
pub use recorder::Recorder;
pub use schedule::{Every, current_slot, parse_span, parse_zone, zone_name};
pub use wrapper::{RunPlan, RunRules, notify_failure, run};

/// The exit code for work that is under way elsewhere, or whose outcome is unknown or unconfirmed.
/// It is `EX_TEMPFAIL`.
const UNSETTLED: u8 = 75;

/// The length of the line that says why a run or an effect did not succeed.
const REASON_BYTES: usize = 240;

/// How a `run` or a `once` ended.
#[derive(Clone, Debug, Default)]
pub struct Conclusion {
    pub exit_code: u8,
    /// What to tell the user. A plain success has nothing to say.
    pub message: Option<String>,
    pub hint: Option<String>,
    /// The last run that the wrapper started, and how it ended.
    pub run: Option<(crate::ledger::Id, crate::ledger::Outcome)>,
}

impl Conclusion {
    fn new(exit_code: u8, message: impl Into<String>) -> Self {
        Self { exit_code, message: Some(message.into()), ..Self::default() }
    }

    fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

/// The name under which this machine's runs are recorded.
pub fn machine_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// Locks data that stays sound even if another thread panicked with it.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
