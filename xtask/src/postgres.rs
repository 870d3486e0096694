//! The tests that need a real PostgreSQL.

mod server;

use anyhow::Result;

use crate::workspace::{self, cargo};
pub(crate) use server::Server;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Further arguments for `cargo test`
    #[arg(last = true)]
    cargo_arguments: Vec<String>,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let server = Server::start()?;
    let mut test = cargo();
    test.args(["test", "--locked", "--no-fail-fast"]).args(args.cargo_arguments);
    test.args(["--package", "throughline-runs", "--test", "ledger"]);
    test.args(["--package", "throughline", "--test", "cli"]);
    // Some of them crash the server.
    test.args(["--", "--ignored", "--test-threads=1", "postgres::"]);
    test.env("THROUGHLINE_TEST_POSTGRES", server.url());
    test.env("THROUGHLINE_TEST_POOLER", server.start_pooler()?);
    workspace::run(test.env("THROUGHLINE_TEST_POSTGRES_FOLDER", server.folder()))
}
