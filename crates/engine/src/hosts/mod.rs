//! Connecting hosts, answering their hooks, and finding out whether that works.

mod connections;
mod history;
mod instructions;
