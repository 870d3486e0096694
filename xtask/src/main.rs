//! Development tasks that need more than `cargo test`. Run `cargo xtask --help`.

mod bench;
mod dist;
mod hosts;
mod install;
mod mcp;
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
    Bench {
        #[command(subcommand)]
        suite: Option<bench::Suite>,
    },
    /// Drive the MCP server with the official client
    Mcp,
    /// Build this platform's archive, npm package and wheel in target/dist
    Dist(dist::Build),
    /// Add the installer, the formula and npm's main package to the packages in target/dist
    Release(dist::release::Args),
    /// Check each way to install
    Install(install::Args),
    /// Train the capture model
    Train(train::Args),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Hosts(args) => hosts::run(args),
        Task::Postgres(args) => postgres::run(args),
        Task::Proxy(args) => proxy::run(args),
        Task::Ui(args) => ui::run(args),
        Task::Bench { suite } => suite.unwrap_or_default().run(),
        Task::Mcp => mcp::run(),
        Task::Dist(args) => dist::run(&args),
        Task::Release(args) => dist::release::run(&args),
        Task::Install(args) => install::check(&args),
        Task::Train(args) => train::run(args),
    }
}
