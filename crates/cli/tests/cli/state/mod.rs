//! Projects, settings, and the store on bad days.

mod faults;
mod limits;
mod projects;
mod released;
mod settings;
mod transfer;
