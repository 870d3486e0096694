//! The routes that the proxy answers itself.

use std::sync::Arc;

use crate::gateway::{Dialect, EXPAND, SEARCH};
use axum::Json;
use axum::extract::{Query, Request};
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use throughline_engine::explain;

use super::refusal::Refusal;
use super::{Proxy, headers, metrics};

const ROUTES: &str = "the proxy's routes are GET /metrics, /throughline/expand/REF, \
    /throughline/search?query=WORDS and /throughline/tools/API[/search], where API is anthropic, \
    openai-chat or openai-responses";

pub(super) fn is_own(path: &str) -> bool {
    path == "/metrics" || path.starts_with("/throughline/")
}

pub(super) async fn answer(proxy: &Arc<Proxy>, request: Request) -> Result<Response, Refusal> {
    let (parts, _) = request.into_parts();
    if !matches!(parts.method, Method::GET | Method::HEAD) {
        return Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, ROUTES));
    }
    let not_found = || Refusal::new(StatusCode::NOT_FOUND, ROUTES);
    match parts.uri.path().split('/').collect::<Vec<_>>()[1..] {
        ["metrics"] => {
            Ok(([(header::CONTENT_TYPE, metrics::CONTENT_TYPE)], proxy.metrics.text())
                .into_response())
        }
        ["throughline", "expand", reference] => {
            let reference = reference.to_owned();
            dropped_text(
                proxy.work(move |gateway| gateway.expand(&reference)).await,
                StatusCode::NOT_FOUND,
            )
        }
        ["throughline", "search"] => {
            let Query(Search { query }) = Query::try_from_uri(&parts.uri)
                .map_err(|_| Refusal::new(StatusCode::BAD_REQUEST, ROUTES))?;
            let project = headers::text(&parts.headers, headers::PROJECT).map(str::to_owned);
            let found = proxy.work(move |gateway| gateway.search(project.as_deref(), &query));
            dropped_text(found.await, StatusCode::BAD_REQUEST)
        }
        ["throughline", "tools", api, ref name @ ..] => {
            let dialect = Dialect::ALL.into_iter().find(|&dialect| dialect.name() == api);
            let tool = match name {
                [] => EXPAND,
                ["search"] => SEARCH,
                _ => return Err(not_found()),
            };
            Ok(Json([tool.definition(dialect.ok_or_else(not_found)?)]).into_response())
        }
        _ => Err(not_found()),
    }
}

#[derive(Deserialize)]
struct Search {
    query: String,
}

fn dropped_text(
    fetched: anyhow::Result<anyhow::Result<String>>,
    on_failure: StatusCode,
) -> Result<Response, Refusal> {
    match fetched.flatten() {
        // Dropped output is anybody's text, which no browser may take for a page.
        Ok(text) => Ok(([(header::X_CONTENT_TYPE_OPTIONS, "nosniff")], text).into_response()),
        Err(error) => Err(Refusal::new(on_failure, explain(&error))),
    }
}
