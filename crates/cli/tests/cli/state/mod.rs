//! Projects, settings, and the store on bad days.

mod projects;
mod settings;
