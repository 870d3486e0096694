//! What every front end says about an error.

use throughline_base::Redactor;
pub use throughline_store::advice_for as advice;

/// An error with its causes and its advice, redacted, for where there is room for only one text.
pub fn explain(error: &anyhow::Error) -> String {
    let advice = advice(error).map(|advice| format!("; {advice}")).unwrap_or_default();
    Redactor::default().redact(&format!("{error:#}{advice}")).into_owned()
}
