//! The routes that the proxy answers itself.

use std::sync::Arc;

use crate::gateway::{Dialect, expand_tool};
use axum::Json;
use axum::extract::Request;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use throughline_engine::explain;

use super::refusal::Refusal;
use super::{Proxy, metrics};

const DIALECTS: [Dialect; 3] = [Dialect::Anthropic, Dialect::OpenaiChat, Dialect::OpenaiResponses];
const ROUTES: &str = "the proxy's routes are GET /metrics, /throughline/expand/REF and \
    /throughline/tools/API, where API is anthropic, openai-chat or openai-responses";

pub(super) fn is_own(path: &str) -> bool {
    path == "/metrics" || path.starts_with("/throughline/")
}

pub(super) fn api_name(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Anthropic => "anthropic",
        Dialect::OpenaiChat => "openai-chat",
        Dialect::OpenaiResponses => "openai-responses",
    }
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
        ["throughline", "expand", reference] => expand(proxy, reference.to_owned()).await,
        ["throughline", "tools", api] => {
            let dialect = DIALECTS
                .into_iter()
                .find(|&dialect| api_name(dialect) == api)
                .ok_or_else(not_found)?;
            Ok(Json([expand_tool(dialect)]).into_response())
        }
        _ => Err(not_found()),
    }
}

async fn expand(proxy: &Arc<Proxy>, reference: String) -> Result<Response, Refusal> {
    match proxy.work(move |gateway| gateway.expand(&reference)).await.flatten() {
        // Dropped output is anybody's text, which no browser may take for a page.
        Ok(text) => Ok(([(header::X_CONTENT_TYPE_OPTIONS, "nosniff")], text).into_response()),
        Err(error) => Err(Refusal::new(StatusCode::NOT_FOUND, explain(&error))),
    }
}
