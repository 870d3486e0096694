//! An answer of the proxy's own, in place of the upstream's.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

#[derive(Debug)]
pub(super) struct Refusal {
    status: StatusCode,
    error: Value,
}

impl Refusal {
    pub(super) fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, error: json!({ "type": "throughline_error", "message": message.into() }) }
    }

    /// What Anthropic's API answers when a thread has expired. Clients then send its whole history.
    pub(super) fn thread_not_found() -> Self {
        let error = json!({
            "type": "not_found_error",
            "message": "throughline has closed this thread to hand it off; send its whole history again",
            "details": { "error_code": "thread_not_found" },
        });
        Self { status: StatusCode::NOT_FOUND, error }
    }
}

/// The clients of all three APIs can read this one shape.
impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, Json(json!({ "type": "error", "error": self.error }))).into_response()
    }
}
