//! Passing a request on to the upstream.

use std::sync::Arc;

use crate::gateway::{Call, Dialect, Prepared, Report};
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
    let Some(dialect) = dialect(&parts) else {
        let body =
            (!body.is_end_stream()).then(|| reqwest::Body::wrap_stream(body.into_data_stream()));
        let headers = headers::for_upstream(parts.headers);
        let response = proxy.upstream.send(parts.method, &parts.uri, headers, body).await?;
        return Ok(relay::unmetered(response));
    };

    let given = read(&parts, body).await?;
    let Prepared { body, exchange, fault } = prepare(proxy, dialect, &parts, given.clone()).await?;
    let body = body.map_or(given, Bytes::from);
    if let Some(fault) = fault {
        proxy.fault(&fault);
    }
    if let Some(exchange) = &exchange {
        announce(proxy, &exchange.report);
    }
    proxy.metrics.count_request(dialect, exchange.as_ref().map(|exchange| &exchange.report));

    let mut headers = headers::for_upstream(parts.headers);
    headers.insert(header::CONTENT_LENGTH, body.len().into());
    // The usage is read from the reply as it passes.
    headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
    let response =
        proxy.upstream.send(parts.method, &parts.uri, headers, Some(sent_once(body))).await?;
    Ok(match exchange {
        Some(exchange) => relay::metered(proxy, response, exchange).await,
        None => relay::unmetered(response),
    })
}

/// Gateways put the three routes under prefixes of their own.
fn dialect(parts: &Parts) -> Option<Dialect> {
    let segments: Vec<&str> = parts.uri.path().trim_end_matches('/').split('/').collect();
    match segments[..] {
        _ if parts.method != Method::POST => None,
        // OpenAI's Assistants API has a route of the same name.
        [.., "threads", _, "messages"] => None,
        [.., "messages"] => Some(Dialect::Anthropic),
        [.., "chat", "completions"] => Some(Dialect::OpenaiChat),
        [.., "responses"] => Some(Dialect::OpenaiResponses),
        _ => None,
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

async fn prepare(
    proxy: &Arc<Proxy>,
    dialect: Dialect,
    parts: &Parts,
    body: Bytes,
) -> Result<Prepared, Refusal> {
    if headers::text(&parts.headers, "content-encoding").is_some_and(|coding| coding != "identity")
    {
        return Ok(Prepared::unchanged(anyhow::anyhow!("its body is compressed")));
    }
    let project = headers::text(&parts.headers, headers::PROJECT).map(str::to_owned);
    let (name, window) = (headers::conversation(&parts.headers), headers::window(&parts.headers));
    let prepared = proxy.work(move |gateway| {
        gateway.prepare(&Call {
            dialect,
            body: &body,
            project: project.as_deref(),
            name: name.as_deref(),
            window,
        })
    });
    let prepared = prepared.await.unwrap_or_else(|fault| Ok(Prepared::unchanged(fault)));
    prepared.map_err(|unknown| Refusal::new(StatusCode::BAD_REQUEST, unknown.to_string()))
}

/// The client keeps a plain body until the reply begins, which can be minutes. It frees a stream
/// as soon as that is sent.
fn sent_once(body: Bytes) -> reqwest::Body {
    reqwest::Body::wrap_stream(futures_util::stream::iter([Ok::<_, std::convert::Infallible>(
        body,
    )]))
}

fn announce(proxy: &Proxy, report: &Report) {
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
