//! What every front end says about an error.

use throughline_base::{Redactor, hint_of};

/// What the user can do about an error, if that is known.
pub fn advice(error: &anyhow::Error) -> Option<&str> {
    hint_of(error).or_else(|| throughline_store::advice_for(error))
}

/// An error with its causes and its advice, redacted, for where there is room for only one text.
pub fn explain(error: &anyhow::Error) -> String {
    let advice = advice(error).map(|advice| format!("; {advice}")).unwrap_or_default();
    Redactor::default().redact(&format!("{error:#}{advice}")).into_owned()
}
