//! What the upstream has told of each model's window.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, Uri, header};
use serde::Deserialize;
use serde_json::Value;
use throughline_hosts::Host;
use tokio::sync::OnceCell;

use super::{Upstream, headers};
use crate::gateway::Windows;
use crate::lock;

/// The first request for a model waits this long to learn its window.
const PATIENCE: Duration = Duration::from_secs(3);
/// A client chooses the names, so their number and length are bounded.
const MOST_MODELS: usize = 256;
const NAME_BYTES: usize = 200;
/// The words before the limit, in the errors that give one.
const LIMIT_LABELS: [&str; 3] = ["tokens > ", "maximum context length is ", "configured limit of "];
const TOO_LONG: [&str; 3] =
    ["prompt is too long", "context_length_exceeded", "maximum context length"];

/// A model's name, and the window that the headers ask for.
type Key = (String, Option<u64>);

#[derive(Default)]
pub(super) struct Models(Mutex<HashMap<Key, Arc<Model>>>);

#[derive(Default)]
pub(super) struct Model {
    name: String,
    asked: Option<u64>,
    listed: OnceCell<Option<u64>>,
    sizes: Mutex<Sizes>,
}

#[derive(Clone, Copy, Default)]
struct Sizes {
    largest_accepted: u64,
    revealed_window: Option<u64>,
}

impl Models {
    pub(super) fn of(&self, parts: &Parts, body: &[u8]) -> Arc<Model> {
        #[derive(Deserialize)]
        struct Named {
            model: String,
        }
        let name = serde_json::from_slice(body).map(|it: Named| it.model).ok();
        let name = name.filter(|name| name.len() <= NAME_BYTES).unwrap_or_default();
        // Claude Code compacts by its own idea of the window, so the gate must come before that.
        let is_claude_code = parts.headers.contains_key(headers::CLAUDE_CODE_SESSION);
        let in_host = || is_claude_code.then(|| Host::ClaudeCode.usual_window(&name)).flatten();
        let asked = headers::window(&parts.headers).or_else(in_host);

        let mut models = lock(&self.0);
        if models.len() > MOST_MODELS {
            models.clear();
        }
        let model = models.entry((name.clone(), asked));
        Arc::clone(model.or_insert_with(|| Arc::new(Model { name, asked, ..Model::default() })))
    }
}

impl Model {
    pub(super) fn windows(&self) -> Windows {
        let listed = self.listed.get().copied().flatten();
        Windows { asked: self.asked, listed, revealed: self.update(|sizes| sizes.revealed_window) }
    }

    /// Asks Anthropic's route for models, once, with the key of a request to `messages` beside it.
    pub(super) async fn look_up(&self, upstream: &Upstream, parts: &Parts) {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.:@".contains(c);
        if self.asked.is_some()
            || !self.name.starts_with(char::is_alphanumeric)
            || !self.name.chars().all(is_plain)
        {
            return;
        }
        let ask = async {
            let prefix = parts.uri.path().trim_end_matches('/').strip_suffix("messages")?;
            let uri: Uri = format!("{prefix}models/{}", self.name).parse().ok()?;
            let mut headers = headers::for_upstream(parts.headers.clone());
            headers.remove(header::CONTENT_LENGTH);
            headers.remove(header::CONTENT_TYPE);
            headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
            let response = upstream.send(Method::GET, &uri, headers, None).await.ok()?;
            let listing: Value = serde_json::from_slice(&response.bytes().await.ok()?).ok()?;
            listing["max_input_tokens"].as_u64().filter(|&tokens| tokens > 0)
        };
        self.listed
            .get_or_init(async || tokio::time::timeout(PATIENCE, ask).await.ok().flatten())
            .await;
    }

    pub(super) fn has_accepted(&self, tokens: u64) -> bool {
        self.update(|sizes| tokens <= sizes.largest_accepted)
    }

    pub(super) fn note_accepted(&self, tokens: u64) {
        self.update(|sizes| sizes.largest_accepted = sizes.largest_accepted.max(tokens));
    }

    /// Whether an error says that a request of about `tokens` was too long. If it shows the window
    /// to be smaller than the one `believed`, that is kept.
    pub(super) fn note_refused(&self, error: &str, tokens: u64, believed: u64) -> bool {
        if !TOO_LONG.iter().any(|words| error.contains(words)) {
            return false;
        }
        let error = error.replace("\\u003e", ">");
        let stated = LIMIT_LABELS.iter().find_map(|label| {
            error.split_once(label)?.1.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
        });
        let window = stated.unwrap_or(tokens);
        if (1..believed).contains(&window) {
            self.update(|sizes| sizes.revealed_window = Some(window));
        }
        true
    }

    fn update<T>(&self, change: impl FnOnce(&mut Sizes) -> T) -> T {
        change(&mut lock(&self.sizes))
    }
}
