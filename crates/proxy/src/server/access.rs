//! Who may use the proxy.

use std::net::{IpAddr, SocketAddr};

use anyhow::{Result, anyhow};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};
use throughline_base::{Digest, Hint};

use super::headers::{self, text};
use super::refusal::Refusal;

/// A flag would show the token to every user of the machine.
pub const TOKEN_VARIABLE: &str = "THROUGHLINE_PROXY_TOKEN";

pub(super) struct Access {
    /// Hashes are compared, so that the time a comparison takes says nothing about the token.
    token: Option<Digest>,
}

impl Access {
    pub(super) fn new(address: SocketAddr, token: Option<&str>) -> Result<Self> {
        let token = token.map(str::trim).filter(|token| !token.is_empty());
        if token.is_none() && !address.ip().to_canonical().is_loopback() {
            let advice =
                format!("set {TOKEN_VARIABLE}, and have clients send it as `{}`", headers::TOKEN);
            return Err(
                anyhow!("listening on {address}, beyond loopback, needs a token").hint(advice)
            );
        }
        Ok(Self { token: token.map(|token| Digest::of([token])) })
    }

    /// On our own routes the token may also come as a bearer token, which is what Prometheus sends.
    pub(super) fn admit(&self, headers: &HeaderMap, is_own_route: bool) -> Result<(), Refusal> {
        // Node's `fetch` sends `sec-fetch-mode` too, but only a browser sends these.
        let site = text(headers, "sec-fetch-site");
        if headers.contains_key(header::ORIGIN) || site.is_some_and(|site| site != "none") {
            return Err(Refusal::new(StatusCode::FORBIDDEN, "requests from web pages are refused"));
        }
        let bearer = text(headers, "authorization").and_then(|value| value.strip_prefix("Bearer "));
        let given = text(headers, headers::TOKEN).or(if is_own_route { bearer } else { None });
        match self.token {
            Some(token) if given.is_some_and(|given| Digest::of([given]) == token) => Ok(()),
            Some(_) => {
                let message = format!("send the proxy's token in the header `{}`", headers::TOKEN);
                Err(Refusal::new(StatusCode::UNAUTHORIZED, message))
            }
            // A page whose name was pointed at this machine passes for its own origin.
            None if text(headers, "host").is_none_or(names_this_machine) => Ok(()),
            None => {
                let message =
                    format!("address the proxy as 127.0.0.1 or localhost, or set {TOKEN_VARIABLE}");
                Err(Refusal::new(StatusCode::FORBIDDEN, message))
            }
        }
    }
}

pub fn names_this_machine(authority: &str) -> bool {
    authority.parse::<Authority>().is_ok_and(|authority| is_loopback(authority.host()))
}

pub(super) fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost")
        || address.is_ok_and(|address| address.to_canonical().is_loopback())
}
