//! Development tasks that need more than `cargo test`. Run `cargo xtask --help`.

mod bench;
mod hosts;
mod postgres;
mod proxy;
mod train;
mod ui;
mod workspace;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Drive the real agent CLIs against scripted APIs
    Hosts(hosts::Args),
    /// Test the shared ledger against a real PostgreSQL
    Postgres(postgres::Args),
    /// Drive the proxy with the official API clients
    Proxy(proxy::Args),
    /// Drive the dashboard in headless Chromium
    Ui(ui::Args),
    /// Measure speed and quality
    #[command(subcommand)]
    Bench(bench::Suite),
    /// Train the capture model
    Train(train::Args),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Hosts(args) => hosts::run(args),
        Task::Postgres(args) => postgres::run(args),
        Task::Proxy(args) => proxy::run(args),
        Task::Ui(args) => ui::run(args),
        Task::Bench(suite) => suite.run(),
        Task::Train(args) => train::run(args),
    }
}
