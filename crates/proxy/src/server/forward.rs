//! Passing a request on to the upstream.

use std::sync::Arc;

use crate::gateway::{Call, Dialect, Exchange, Prepared, RequestReport, Windows};
use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::response::Response;
use futures_util::StreamExt;
use throughline_base::limits::PROXIED_BODY_BYTES;

use super::refusal::Refusal;
use super::{Proxy, headers, relay};

pub(super) async fn forward(proxy: &Arc<Proxy>, request: Request) -> Result<Response, Refusal> {
    let (parts, body) = request.into_parts();
    if headers::text(&parts.headers, "upgrade")
        .is_some_and(|to| to.eq_ignore_ascii_case("websocket"))
    {
        // On this status, Codex goes back to HTTP at once.
        return Err(Refusal::new(
            StatusCode::UPGRADE_REQUIRED,
            "the proxy speaks HTTP, not WebSocket",
        ));
    }
    match route(&parts) {
        Route::Reply(dialect) => reply(proxy, dialect, &parts, read(&parts, body).await?).await,
        Route::Count(dialect) => count(proxy, dialect, &parts, read(&parts, body).await?).await,
        Route::Other => {
            let body = (!body.is_end_stream())
                .then(|| reqwest::Body::wrap_stream(body.into_data_stream()));
            let headers = headers::for_upstream(parts.headers);
            let response = proxy.upstream.send(parts.method, &parts.uri, headers, body).await?;
            Ok(relay::unmetered(response))
        }
    }
}

enum Route {
    Reply(Dialect),
    /// Counts the tokens of a request.
    Count(Dialect),
    Other,
}

/// Gateways put the routes under prefixes of their own.
fn route(parts: &Parts) -> Route {
    let segments: Vec<&str> = parts.uri.path().trim_end_matches('/').split('/').collect();
    match segments[..] {
        _ if parts.method != Method::POST => Route::Other,
        // OpenAI's Assistants API has a route of the same name.
        [.., "threads", _, "messages"] => Route::Other,
        [.., "messages"] => Route::Reply(Dialect::Anthropic),
        [.., "chat", "completions"] => Route::Reply(Dialect::OpenaiChat),
        [.., "responses"] => Route::Reply(Dialect::OpenaiResponses),
        [.., "messages", "count_tokens"] => Route::Count(Dialect::Anthropic),
        [.., "responses", "input_tokens"] => Route::Count(Dialect::OpenaiResponses),
        _ => Route::Other,
    }
}

/// A request that the upstream finds too long is handed off and sent once more.
async fn reply(
    proxy: &Arc<Proxy>,
    dialect: Dialect,
    parts: &Parts,
    given: Bytes,
) -> Result<Response, Refusal> {
    let model = proxy.models.of(parts, &given);
    if dialect == Dialect::Anthropic && !proxy.gateway.knows_windows() {
        model.look_up(&proxy.upstream, parts).await;
    }
    let incoming = Incoming::new(dialect, parts, given, model.windows());
    let (body, exchange) = prepare(proxy, &incoming).await?;
    proxy.metrics.count_request(dialect, exchange.as_ref().map(|exchange| &exchange.report));
    let Some(exchange) = exchange else {
        drop(incoming);
        return Ok(relay::unmetered(send(proxy, parts, body).await?));
    };
    let (tokens, window) = (exchange.report.tokens, exchange.report.window.tokens);
    // A body is held until the reply begins, which can be minutes, only if it may be needed again.
    let held = (!model.has_accepted(tokens) && !proxy.is_observing()).then_some(incoming);
    let mut response = send(proxy, parts, body).await?;
    if response.status().is_success() {
        model.note_accepted(tokens);
    } else if response.status() == StatusCode::BAD_REQUEST {
        let error;
        (response, error) = relay::with_text(response).await?;
        if model.note_refused(&error, tokens, window)
            && let Some(incoming) = held
        {
            let again = Incoming { windows: model.windows(), was_too_long: true, ..incoming };
            if let (body, Some(exchange)) = prepare(proxy, &again).await?
                && exchange.report.handoff.is_some()
            {
                proxy.metrics.count_request(dialect, Some(&exchange.report));
                return Ok(relay::metered(proxy, send(proxy, parts, body).await?, exchange).await);
            }
        }
    }
    Ok(relay::metered(proxy, response, exchange).await)
}

/// A client that counts its whole history would otherwise be told of a request that is never sent.
async fn count(
    proxy: &Arc<Proxy>,
    dialect: Dialect,
    parts: &Parts,
    given: Bytes,
) -> Result<Response, Refusal> {
    let incoming = Incoming::new(dialect, parts, given.clone(), Windows::default());
    let edited = proxy.work(move |gateway| gateway.preview(&incoming.call())).await.flatten();
    let edited = edited
        .map_err(|fault| proxy.fault(&fault.context("tokens were counted without the edits")));
    let body = edited.ok().flatten().map_or(given, Bytes::from);
    Ok(relay::unmetered(send(proxy, parts, body).await?))
}

async fn send(proxy: &Proxy, parts: &Parts, body: Bytes) -> Result<reqwest::Response, Refusal> {
    let mut headers = headers::for_upstream(parts.headers.clone());
    headers.insert(header::CONTENT_LENGTH, body.len().into());
    // The usage is read from the reply as it passes.
    headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
    proxy.upstream.send(Method::POST, &parts.uri, headers, Some(sent_once(body))).await
}

/// A [`Call`] that can be moved to another thread.
#[derive(Clone)]
struct Incoming {
    dialect: Dialect,
    body: Bytes,
    is_compressed: bool,
    project: Option<String>,
    name: Option<String>,
    windows: Windows,
    was_too_long: bool,
}

impl Incoming {
    fn new(dialect: Dialect, parts: &Parts, body: Bytes, windows: Windows) -> Self {
        let coding = headers::text(&parts.headers, "content-encoding");
        Self {
            dialect,
            body,
            is_compressed: coding.is_some_and(|coding| coding != "identity"),
            project: headers::text(&parts.headers, headers::PROJECT).map(str::to_owned),
            name: headers::conversation(&parts.headers),
            windows,
            was_too_long: false,
        }
    }

    fn call(&self) -> Call<'_> {
        Call {
            dialect: self.dialect,
            body: &self.body,
            project: self.project.as_deref(),
            name: self.name.as_deref(),
            windows: self.windows,
            was_too_long: self.was_too_long,
        }
    }
}

async fn read(parts: &Parts, body: Body) -> Result<Bytes, Refusal> {
    let too_large = || {
        let message =
            format!("the request is over the proxy's limit of {} MiB", PROXIED_BODY_BYTES >> 20);
        Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, message)
    };
    let announced = usize::try_from(headers::content_length(&parts.headers).unwrap_or(0));
    let announced =
        announced.ok().filter(|&bytes| bytes <= PROXIED_BODY_BYTES).ok_or_else(too_large)?;
    let (mut whole, mut chunks) = (Vec::with_capacity(announced), body.into_data_stream());
    while let Some(chunk) = chunks.next().await {
        let chunk = chunk.map_err(|_| {
            Refusal::new(StatusCode::BAD_REQUEST, "the request's body was cut short")
        })?;
        if whole.len() + chunk.len() > PROXIED_BODY_BYTES {
            return Err(too_large());
        }
        whole.extend_from_slice(&chunk);
    }
    Ok(whole.into())
}

/// The body to send, and what waits for its reply.
async fn prepare(
    proxy: &Arc<Proxy>,
    incoming: &Incoming,
) -> Result<(Bytes, Option<Exchange>), Refusal> {
    let prepared = if incoming.is_compressed {
        Ok(Prepared::unchanged(anyhow::anyhow!("its body is compressed")))
    } else {
        let incoming = incoming.clone();
        let prepared = proxy.work(move |gateway| gateway.prepare(&incoming.call())).await;
        prepared.unwrap_or_else(|fault| Ok(Prepared::unchanged(fault)))
    };
    let Prepared { body, exchange, fault, needs_replay } =
        prepared.map_err(|unknown| Refusal::new(StatusCode::BAD_REQUEST, unknown.to_string()))?;
    if needs_replay {
        return Err(Refusal::thread_not_found());
    }
    if let Some(fault) = fault {
        proxy.fault(&fault);
    }
    if let Some(exchange) = &exchange {
        announce(proxy, &exchange.report);
    }
    Ok((body.map_or_else(|| incoming.body.clone(), Bytes::from), exchange))
}

/// The client keeps a plain body until the reply begins, which can be minutes. It frees a stream
/// as soon as that is sent.
fn sent_once(body: Bytes) -> reqwest::Body {
    reqwest::Body::wrap_stream(futures_util::stream::iter([Ok::<_, std::convert::Infallible>(
        body,
    )]))
}

fn announce(proxy: &Proxy, report: &RequestReport) {
    let (conversation, share) =
        (&report.conversation, |tokens| 100.0 * report.window.occupancy(tokens));
    if let Some((before, after)) = report.handoff {
        let did = if proxy.is_observing() { "would hand off" } else { "handed off" };
        let (from, to) = (share(before), share(after));
        (proxy.log.note)(&format!(
            "{conversation}: {did} from {from:.0}% to {to:.0}% ({before} to {after} tokens)"
        ));
    } else if report.briefed && proxy.is_observing() {
        (proxy.log.note)(&format!("{conversation}: would add a brief"));
    }
    for notice in &report.notices {
        (proxy.log.note)(&format!("{conversation}: {notice}"));
    }
    if let Some(warning) = &report.warning {
        (proxy.log.warn)(&format!("{conversation}: {warning}"));
    }
}
