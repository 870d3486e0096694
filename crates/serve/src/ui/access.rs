//! Who may use the dashboard, and what its page may do.
//!
//! The token travels in each request's query. A cookie would go to every port of this machine.

use anyhow::{Result, anyhow};
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use throughline_base::Digest;

use super::assets;
use throughline_proxy::names_this_machine;

const CONFINEMENT: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'; trusted-types 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    // With `no-referrer`, a browser may send `Origin: null` on the page's own requests.
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
];

#[derive(Clone)]
pub(super) struct Token(String);

impl Token {
    pub(super) fn random() -> Result<Self> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed)
            .map_err(|error| anyhow!("cannot get random numbers: {error}"))?;
        Ok(Self(Digest::of([seed]).id(32)))
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    /// Hashes are compared, so that the time this takes says nothing about the token.
    fn is_in(&self, query: &str) -> bool {
        let given = query.split('&').find_map(|pair| pair.strip_prefix("token="));
        given.is_some_and(|given| Digest::of([given]) == Digest::of([&self.0]))
    }
}

pub(super) async fn admit(State(token): State<Token>, request: Request, next: Next) -> Response {
    let (uri, headers) = (request.uri(), request.headers());
    let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
    // Any port will do, since one that is forwarded has another number.
    let refusal = if !names_this_machine(host) {
        (StatusCode::FORBIDDEN, "address the dashboard as 127.0.0.1 or localhost")
    } else if headers.get(header::ORIGIN).is_some_and(|origin| *origin != format!("http://{host}"))
    {
        (StatusCode::FORBIDDEN, "requests from other pages are refused")
    } else if !assets::is_public(uri.path()) && !token.is_in(uri.query().unwrap_or_default()) {
        (
            StatusCode::UNAUTHORIZED,
            "open the whole URL that `throughline ui` printed; it changes at each start",
        )
    } else {
        return next.run(request).await;
    };
    refusal.into_response()
}

pub(super) async fn confine(mut response: Response) -> Response {
    for (name, value) in CONFINEMENT {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
