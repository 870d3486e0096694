//! The proxy: HTTP around the [`Gateway`].

mod access;
mod forward;
mod headers;
mod metrics;
mod models;
mod own_routes;
mod refusal;
mod relay;
mod reply;
mod upstream;

use std::net::{SocketAddr, TcpListener};
use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use crate::gateway::{Gateway, Mode};
use anyhow::{Context, Result};
use axum::Router;
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use throughline_base::Hint;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Semaphore;

use self::access::Access;
pub use self::access::{TOKEN_VARIABLE, names_this_machine};
use self::metrics::Metrics;
use self::models::Models;
pub use self::reply::ReplyReader;
pub use self::upstream::Upstream;

/// How long replies that are under way may take to finish once the proxy is told to stop.
const GRACE: Duration = Duration::from_secs(10);
const PRUNING_PERIOD: Duration = Duration::from_secs(24 * 60 * 60);
/// A handoff takes far longer than other steps, and must not keep those waiting on a small machine.
const LEAST_WORKERS: usize = 4;

/// Where the proxy's notes and faults go. They hold no header and no body.
#[derive(Clone, Copy)]
pub struct Log {
    pub note: fn(&str),
    pub warn: fn(&str),
}

/// A proxy that is listening, but not yet answering.
pub struct Server {
    listener: TcpListener,
    proxy: Proxy,
}

struct Proxy {
    gateway: Gateway,
    upstream: Upstream,
    access: Access,
    metrics: Metrics,
    models: Models,
    log: Log,
    /// Parsing takes several times a body's size, so few requests are worked on at once.
    workers: Arc<Semaphore>,
}

impl Server {
    pub fn bind(
        address: SocketAddr,
        token: Option<&str>,
        upstream: Upstream,
        gateway: Gateway,
        log: Log,
    ) -> Result<Self> {
        let access = Access::new(address, token)?;
        let listener = TcpListener::bind(address)
            .with_context(|| format!("cannot listen on {address}"))
            .hint("choose another address with --listen; port 0 takes any free one")?;
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let workers = Arc::new(Semaphore::new(cores.max(LEAST_WORKERS)));
        let metrics = Metrics::new(gateway.mode());
        Ok(Self {
            listener,
            proxy: Proxy {
                gateway,
                upstream,
                access,
                metrics,
                models: Models::default(),
                log,
                workers,
            },
        })
    }

    pub fn url(&self) -> Result<String> {
        Ok(format!("http://{}", self.listener.local_addr()?))
    }

    /// Answers requests until the process is interrupted or terminated.
    pub fn run(self) -> Result<()> {
        let runtime = tokio::runtime::Runtime::new()?;
        runtime.block_on(self.serve())
    }

    async fn serve(self) -> Result<()> {
        self.listener.set_nonblocking(true)?;
        let listener = tokio::net::TcpListener::from_std(self.listener)?.tap_io(|connection| {
            // Without this, a small chunk waits for the one before it to be acknowledged.
            let _ = connection.set_nodelay(true);
        });
        let proxy = Arc::new(self.proxy);
        tokio::spawn(prune_daily(Arc::clone(&proxy)));
        let router = Router::new().fallback(answer).with_state(proxy);
        let (graceful, forced) = (stop_signal()?, stop_signal()?);
        tokio::select! {
            served = axum::serve(listener, router).with_graceful_shutdown(graceful) => Ok(served?),
            () = async { forced.await; tokio::time::sleep(GRACE).await } => Ok(()),
        }
    }
}

async fn answer(State(proxy): State<Arc<Proxy>>, request: Request) -> Response {
    let is_own = own_routes::is_own(request.uri().path());
    let answered = match proxy.access.admit(request.headers(), is_own) {
        Err(refusal) => Err(refusal),
        Ok(()) if is_own => own_routes::answer(&proxy, request).await,
        Ok(()) => forward::forward(&proxy, request).await,
    };
    answered.into_response()
}

impl Proxy {
    /// Runs work that blocks on the store or the processor.
    async fn work<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl FnOnce(&Gateway) -> T + Send + 'static,
    ) -> Result<T> {
        let (turn, proxy) = (Arc::clone(&self.workers).acquire_owned().await?, Arc::clone(self));
        let done = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            job(&proxy.gateway)
        });
        Ok(done.await?)
    }

    fn fault(&self, fault: &anyhow::Error) {
        self.metrics.count_fault();
        (self.log.warn)(&format!("{fault:#}"));
    }

    fn is_observing(&self) -> bool {
        self.gateway.mode() == Mode::Observe
    }
}

async fn prune_daily(proxy: Arc<Proxy>) {
    loop {
        if let Err(fault) = proxy.work(Gateway::prune).await.flatten() {
            proxy.fault(&fault.context("old conversations were not removed"));
        }
        tokio::time::sleep(PRUNING_PERIOD).await;
    }
}

fn stop_signal() -> Result<impl Future<Output = ()>> {
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
