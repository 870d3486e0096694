//! The one server that requests, and the keys in them, may go to.

use std::error::Error;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use reqwest::redirect::Policy;
use reqwest::{Body, Client, Response, Url};
use throughline_base::Hint;

use super::access::is_loopback;
use super::refusal::Refusal;

/// The only time limit. How long a reply may take is for the client to say.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Upstream {
    base: Url,
    client: Client,
}

impl Upstream {
    /// Errors do not repeat the URL, in case it holds a key.
    pub fn new(url: &str) -> Result<Self> {
        let parse = || {
            let base = Url::parse(url.trim())?;
            ensure!(
                matches!(base.scheme(), "http" | "https"),
                "it does not start with https:// or http://"
            );
            ensure!(
                base.username().is_empty() && base.password().is_none(),
                "it holds a user name or password"
            );
            ensure!(
                base.query().is_none() && base.fragment().is_none(),
                "it has a query or fragment"
            );
            Ok(base)
        };
        let base = parse()
            .context("the upstream is not the base URL of an API")
            .hint("give one such as https://api.anthropic.com; keys come from the client")?;
        let mut client =
            Client::builder().redirect(Policy::none()).connect_timeout(CONNECT_TIMEOUT);
        if base.scheme() == "http" {
            // The machine's certificates take long to load, and a container may have none.
            client = client.tls_certs_only([]);
        }
        if base.scheme() == "http" || base.host_str().is_some_and(is_loopback) {
            // `HTTPS_PROXY` only carries a tunnel, but `HTTP_PROXY` would read the keys.
            client = client.no_proxy();
        }
        Ok(Self { client: client.build().context("cannot set up the HTTP client")?, base })
    }

    /// Whether keys would cross a network unencrypted.
    pub fn is_exposed(&self) -> bool {
        self.base.scheme() == "http" && !self.base.host_str().is_some_and(is_loopback)
    }

    /// Dropping the future, or the response, cancels the call.
    pub(super) async fn send(
        &self,
        method: Method,
        uri: &Uri,
        headers: HeaderMap,
        body: Option<Body>,
    ) -> Result<Response, Refusal> {
        let mut request = reqwest::Request::new(method, self.url(uri)?);
        (*request.headers_mut(), *request.body_mut()) = (headers, body);
        self.client.execute(request).await.map_err(|error| {
            let status = if error.is_timeout() {
                StatusCode::GATEWAY_TIMEOUT
            } else {
                StatusCode::BAD_GATEWAY
            };
            // A query may hold a key, and the causes say more than the error itself.
            let error = error.without_url();
            let cause =
                std::iter::successors(Some(&error as &dyn Error), |&error| error.source()).last();
            let cause = cause.map(ToString::to_string).unwrap_or_default();
            Refusal::new(
                status,
                format!("{} did not answer: {cause}", self.base.origin().ascii_serialization()),
            )
        })
    }

    fn url(&self, uri: &Uri) -> Result<Url, Refusal> {
        let base = self.base.path().trim_end_matches('/');
        // OpenAI's base URL ends in the version and Anthropic's does not, so users give it twice.
        let versionless = uri
            .path()
            .strip_prefix("/v1")
            .filter(|rest| rest.starts_with('/') && base.ends_with("/v1"));
        let mut url = self.base.clone();
        url.set_path(&format!("{base}{}", versionless.unwrap_or(uri.path())));
        url.set_query(uri.query());
        match url.path().strip_prefix(base) {
            Some(rest) if rest.starts_with('/') => Ok(url),
            _ => Err(Refusal::new(
                StatusCode::BAD_REQUEST,
                "the path leads out of the upstream's base URL",
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(base: &str, target: &str) -> Option<String> {
        Upstream::new(base).unwrap().url(&target.parse().unwrap()).ok().map(String::from)
    }

    #[test]
    fn the_path_and_query_go_under_the_base() {
        for (base, target, expected) in [
            ("http://api.test", "/v1/messages?beta=true", "http://api.test/v1/messages?beta=true"),
            ("http://api.test/v1/", "/responses", "http://api.test/v1/responses"),
            ("http://api.test/v1", "/v1/responses", "http://api.test/v1/responses"),
            ("http://api.test/v1", "/v1beta/models", "http://api.test/v1/v1beta/models"),
        ] {
            assert_eq!(url(base, target).unwrap(), expected);
        }
    }

    #[test]
    fn no_target_leads_to_another_server_or_out_of_the_base() {
        assert_eq!(url("http://api.test", "http://other.test/a").unwrap(), "http://api.test/a");
        assert_eq!(
            url("http://api.test", "//other.test/a").unwrap(),
            "http://api.test//other.test/a"
        );
        assert_eq!(url("http://api.test/team", "/../admin"), None);
        assert_eq!(url("http://api.test/team", "/%2e%2e/team-b/x"), None);
    }
}
