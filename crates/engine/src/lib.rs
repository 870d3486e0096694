//! Each of throughline's use cases, once. The command line, the servers and the library all call it.
//!
//! A [`Project`] holds the store, the settings and the clock. The other types borrow one and have
//! one job each. `tests/layers.rs` gives the order in which their modules may use each other.

mod advice;
pub mod context;
mod environment;
pub mod guard;
pub mod hook;
pub mod hosts;
pub mod jobs;
pub mod judge;
pub mod learn;
mod local_time;
pub mod pause;
pub mod project;
pub mod promotion;
pub mod rulebook;
pub mod session;
pub mod settings;
pub mod setup;
pub mod state;
pub mod status;
pub mod transfer;

pub use advice::{advice, explain};
pub use environment::Environment;
pub use local_time::{last_day, local_day, local_minute};
pub use project::Project;
pub use throughline_store::Access;
