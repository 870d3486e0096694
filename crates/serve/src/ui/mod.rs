//! The dashboard: a page that is embedded in the binary, and the API behind it.

mod access;
mod api;
mod assets;

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use axum::middleware::{from_fn_with_state, map_response};
use throughline_base::Hint;
use throughline_engine::Environment;

use self::access::Token;
use self::api::Api;

/// A dashboard that is listening, but not yet answering.
pub struct Dashboard {
    listener: TcpListener,
    token: Token,
    api: Api,
}

impl Dashboard {
    /// Serves the project that `folder` is in.
    pub fn bind(address: SocketAddr, environment: Environment, folder: PathBuf) -> Result<Self> {
        if !address.ip().is_loopback() {
            return Err(anyhow!("the dashboard listens only on loopback, not on {}", address.ip())
                .hint("to see it from another machine, forward its port with `ssh -L`"));
        }
        let listener = TcpListener::bind(address)
            .with_context(|| format!("cannot listen on {address}"))
            .hint("choose another address with --listen; port 0 takes any free one")?;
        Ok(Self { listener, token: Token::random()?, api: Api { environment, folder } })
    }

    /// The address of the page, with the token that opens it.
    pub fn url(&self) -> Result<String> {
        Ok(format!("http://{}/?token={}", self.listener.local_addr()?, self.token.as_str()))
    }

    /// Answers requests until the process ends. Each change is one transaction, so it may end anywhere.
    pub fn run(self) -> Result<()> {
        let router = assets::routes()
            .nest("/api", api::routes(self.api))
            .layer(from_fn_with_state(self.token, access::admit))
            .layer(map_response(access::confine));
        self.listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime.block_on(async {
            Ok(axum::serve(tokio::net::TcpListener::from_std(self.listener)?, router).await?)
        })
    }
}
