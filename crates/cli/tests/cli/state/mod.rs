//! Projects, settings, and the store on bad days.

mod faults;
mod projects;
mod settings;
mod transfer;
