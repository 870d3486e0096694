//! Passing a response back as it arrives.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use crate::gateway::Exchange;
use axum::body::{Body, Bytes};
use axum::http::StatusCode;
use axum::response::Response;

use super::refusal::Refusal;
use super::reply::ReplyReader;
use super::{Proxy, headers};

/// How long the head of an unstreamed reply waits for its body, so as to tell of its usage. Some
/// servers send the head at once, and then spaces to keep the connection open.
const PATIENCE: Duration = Duration::from_secs(1);

pub(super) fn unmetered(upstream: reqwest::Response) -> Response {
    Relay::new(upstream, None).into_response()
}

/// Reads an error whole, and gives it back along with its text.
pub(super) async fn with_text(
    mut upstream: reqwest::Response,
) -> Result<(reqwest::Response, String), Refusal> {
    let (status, headers) = (upstream.status(), std::mem::take(upstream.headers_mut()));
    let cut_short = |_| Refusal::new(StatusCode::BAD_GATEWAY, "the upstream's error was cut short");
    let body = upstream.bytes().await.map_err(cut_short)?;
    let text = String::from_utf8_lossy(&body).into_owned();
    let mut response = Response::new(body);
    (*response.status_mut(), *response.headers_mut()) = (status, headers);
    Ok((response.into(), text))
}

pub(super) async fn metered(
    proxy: &Arc<Proxy>,
    upstream: reqwest::Response,
    exchange: Exchange,
) -> Response {
    let report = exchange.report.clone();
    let meter = upstream.status().is_success().then(|| Metering {
        reader: ReplyReader::new(upstream.headers()),
        proxy: Arc::clone(proxy),
        exchange,
    });
    let is_whole = meter.as_ref().is_some_and(|meter| !meter.reader.is_stream());
    let mut relay = Relay::new(upstream, meter);
    if is_whole {
        relay.read_ahead().await;
    }
    let tokens = relay.reported.unwrap_or(report.tokens);
    let mut response = relay.into_response();
    headers::add_report(response.headers_mut(), &report, tokens, proxy.is_observing());
    response
}

struct Metering {
    reader: ReplyReader,
    proxy: Arc<Proxy>,
    exchange: Exchange,
}

/// Dropping it, as the server does when the client leaves, closes the upstream call.
struct Relay {
    upstream: reqwest::Response,
    /// Until the reply is settled.
    meter: Option<Metering>,
    reported: Option<u64>,
    unsent: VecDeque<reqwest::Result<Option<Bytes>>>,
}

impl Relay {
    fn new(upstream: reqwest::Response, meter: Option<Metering>) -> Self {
        Self { upstream, meter, reported: None, unsent: VecDeque::new() }
    }

    async fn read_ahead(&mut self) {
        let deadline = tokio::time::Instant::now() + PATIENCE;
        while self.meter.is_some()
            && let Ok(next) = tokio::time::timeout_at(deadline, self.upstream.chunk()).await
        {
            self.observe(&next).await;
            self.unsent.push_back(next);
        }
    }

    /// A client sends its next request as soon as it has the last chunk, so the usage is recorded
    /// before that chunk goes. A reply that breaks off leaves the estimate standing.
    async fn observe(&mut self, next: &reqwest::Result<Option<Bytes>>) {
        let Some(meter) = &mut self.meter else { return };
        match next {
            Ok(Some(chunk)) if meter.reader.read(chunk).is_continue() => {}
            Ok(_) => self.settle().await,
            Err(_) => self.meter = None,
        }
    }

    async fn settle(&mut self) {
        let Some(Metering { reader, proxy, exchange }) = self.meter.take() else { return };
        let reply = reader.finish();
        self.reported = reply.usage.map(|usage| usage.total());
        proxy.metrics.count_reply(&exchange.report, self.reported);
        if let Err(fault) =
            proxy.work(move |gateway| gateway.settle(&exchange, &reply)).await.flatten()
        {
            proxy.fault(&fault);
        }
    }

    async fn next(&mut self) -> reqwest::Result<Option<Bytes>> {
        let next = match self.unsent.pop_front() {
            Some(next) => next,
            None => {
                let next = self.upstream.chunk().await;
                self.observe(&next).await;
                next
            }
        };
        if next.is_err() {
            // The error breaks the client's connection too. First the server must send what it holds.
            tokio::task::yield_now().await;
        }
        next
    }

    fn into_response(mut self) -> Response {
        let (status, mut headers) =
            (self.upstream.status(), std::mem::take(self.upstream.headers_mut()));
        headers::drop_hop_by_hop(&mut headers);
        let chunks = futures_util::stream::try_unfold(self, |mut relay| async move {
            relay.next().await.map(|chunk| chunk.map(|chunk| (chunk, relay)))
        });
        let mut response = Response::new(Body::from_stream(chunks));
        (*response.status_mut(), *response.headers_mut()) = (status, headers);
        response
    }
}
