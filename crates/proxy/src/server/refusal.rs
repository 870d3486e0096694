//! An answer of the proxy's own, in place of the upstream's.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::json;

#[derive(Debug)]
pub(super) struct Refusal {
    status: StatusCode,
    message: String,
}

impl Refusal {
    pub(super) fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into() }
    }
}

/// The clients of all three APIs can read this one shape.
impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let error = json!({ "type": "throughline_error", "message": self.message });
        (self.status, Json(json!({ "type": "error", "error": error }))).into_response()
    }
}
