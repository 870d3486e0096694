//! The headers that the proxy reads, adds and drops.

use crate::gateway::RequestReport;
use axum::http::{HeaderMap, HeaderName, HeaderValue, header};

const OWN_PREFIX: &str = "x-throughline-";
pub(super) const TOKEN: &str = "x-throughline-token";
pub(super) const PROJECT: &str = "x-throughline-project";
pub(super) const CLAUDE_CODE_SESSION: &str = "x-claude-code-session-id";
const CONVERSATION: &str = "x-throughline-conversation";

/// What agent CLIs call a conversation, and within it a subagent or thread.
const HOST_NAMES: [&str; 5] =
    [CLAUDE_CODE_SESSION, "x-claude-code-agent-id", "thread-id", "session-id", "x-session-id"];

/// These describe one connection, not the message (RFC 9110, section 7.6.1).
const HOP_BY_HOP: [&str; 9] = [
    "connection",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

const LARGE_WINDOW: (&str, u64) = ("context-1m", 1_000_000);

pub(super) fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let value = str::from_utf8(headers.get(name)?.as_bytes()).ok()?.trim();
    Some(value).filter(|value| !value.is_empty())
}

pub(super) fn conversation(headers: &HeaderMap) -> Option<String> {
    let by_host = || {
        HOST_NAMES
            .iter()
            .filter_map(|name| text(headers, name))
            .map(str::to_owned)
            .reduce(|all, name| format!("{all} {name}"))
    };
    text(headers, CONVERSATION).map(str::to_owned).or_else(by_host)
}

/// The window that the request asks for.
pub(super) fn window(headers: &HeaderMap) -> Option<u64> {
    let (feature, tokens) = LARGE_WINDOW;
    let mut betas =
        headers.get_all("anthropic-beta").iter().filter_map(|value| value.to_str().ok());
    betas.any(|betas| betas.contains(feature)).then_some(tokens)
}

pub(super) fn content_length(headers: &HeaderMap) -> Option<u64> {
    text(headers, "content-length")?.parse().ok()
}

pub(super) fn drop_hop_by_hop(headers: &mut HeaderMap) {
    let listed = headers.get_all(header::CONNECTION).iter().filter_map(|value| value.to_str().ok());
    let listed: Vec<String> =
        listed.flat_map(|names| names.split(',')).map(|name| name.trim().to_owned()).collect();
    for name in listed.iter().map(String::as_str).chain(HOP_BY_HOP) {
        headers.remove(name);
    }
}

/// The client's headers, without those that were meant for the proxy.
pub(super) fn for_upstream(mut headers: HeaderMap) -> HeaderMap {
    drop_hop_by_hop(&mut headers);
    let own: Vec<_> =
        headers.keys().filter(|name| name.as_str().starts_with(OWN_PREFIX)).cloned().collect();
    for name in own.into_iter().chain([header::HOST, header::EXPECT]) {
        headers.remove(name);
    }
    headers
}

/// Tells the client where its conversation stands, with `tokens` in context.
pub(super) fn add_report(
    headers: &mut HeaderMap,
    report: &RequestReport,
    tokens: u64,
    is_observing: bool,
) {
    let action = match (report.handoff, report.briefed, is_observing) {
        (Some(_), _, false) => "handoff",
        (Some(_), _, true) => "would-handoff",
        (None, true, false) => "brief",
        (None, true, true) => "would-brief",
        (None, false, _) => "none",
    };
    let values = [
        (CONVERSATION, report.conversation.clone()),
        ("x-throughline-occupancy", format!("{:.3}", report.window.occupancy(tokens))),
        ("x-throughline-tokens", tokens.to_string()),
        ("x-throughline-window", report.window.tokens.to_string()),
        ("x-throughline-tokens-saved", report.saved.to_string()),
        ("x-throughline-action", action.to_owned()),
    ];
    for (name, value) in values {
        if let Ok(value) = HeaderValue::try_from(value) {
            headers.insert(HeaderName::from_static(name), value);
        }
    }
}
