use std::net::SocketAddr;

use anyhow::Result;
use throughline_serve::ui::Dashboard;

use super::proxy::address;
use crate::commands::{current_folder, open_project};
use crate::terminal::{note, say};

/// Browse and review rules, conversations and jobs in a local page
///
/// Prints the page's URL as its first line. The URL holds a token, which lasts until the server stops.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to listen, on loopback. Port 0 takes any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0", value_parser = address)]
    listen: SocketAddr,
}

pub(crate) fn run(args: Args) -> Result<()> {
    // Opening it here reports bad settings or a damaged store in the terminal.
    let environment = open_project()?.environment;
    let dashboard = Dashboard::bind(args.listen, environment, current_folder()?)?;
    say!("{}", dashboard.url()?)?;
    note("open this URL in a browser; Ctrl-C stops the server");
    dashboard.run()
}
