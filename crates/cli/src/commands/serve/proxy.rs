use std::net::{SocketAddr, ToSocketAddrs};

use anyhow::Result;

use throughline_proxy::{Gateway, Log, Mode, Options, Server, TOKEN_VARIABLE, Upstream};

use crate::commands::context::figures::parse_window;
use crate::commands::{current_folder, open_project};
use crate::terminal::{self, say};

/// Give your own agent loop the gate and the rules, by changing its base URL
///
/// Serves the Anthropic Messages, OpenAI Chat Completions and OpenAI Responses APIs, and passes all
/// other routes on unchanged. Prints its URL as its first line.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The API's base URL, such as https://api.anthropic.com
    #[arg(long, value_name = "URL")]
    upstream: String,
    /// Where to listen. Beyond loopback, THROUGHLINE_PROXY_TOKEN must be set
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7878", value_parser = address)]
    listen: SocketAddr,
    /// The context window in tokens [default: from the settings, or the model's usual one]
    #[arg(long, value_name = "N", value_parser = parse_window)]
    window: Option<u64>,
    /// The name, id or folder of a project whose rules apply to every conversation
    #[arg(long)]
    project: Option<String>,
    /// Change no request, and report what would have been done
    #[arg(long)]
    observe: bool,
}

pub(crate) fn run(args: Args) -> Result<()> {
    let upstream = Upstream::new(&args.upstream)?;
    let is_exposed = upstream.is_exposed();
    let mode = if args.observe { Mode::Observe } else { Mode::Edit };
    let options = Options { project: args.project, window: args.window, mode };
    let gateway = Gateway::open(open_project()?.environment, &current_folder()?, options)?;
    let log =
        Log { note: |message| terminal::note(message), warn: |message| terminal::warn(message) };
    let token = std::env::var(TOKEN_VARIABLE).ok();
    let server = Server::bind(args.listen, token.as_deref(), upstream, gateway, log)?;
    say!("{}", server.url()?)?;
    if is_exposed {
        terminal::warn("the upstream is not https, so keys reach it unencrypted");
    }
    server.run()
}

pub(super) fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let first = text.to_socket_addrs().ok().and_then(|mut addresses| addresses.next());
    first.ok_or("expected a host and port, such as 127.0.0.1:7878")
}
