//! The ledger, with the clock and the redaction that all its records pass through.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::env;

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use throughline_base::{Hint, REDACTED, Redactor, text};
use throughline_ledger::Ledger;

/// The last words of the names of environment variables that hold secrets.
const SECRET_NAMES: [&str; 6] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASS"];
/// A shorter value is more likely a setting, and would be found in ordinary words.
const MIN_SECRET_BYTES: usize = 8;
/// The ledger's password is known to be one. A shorter one is still taken out of a URL.
const MIN_PASSWORD_BYTES: usize = 4;

#[derive(Clone)]
pub struct Recorder {
    pub(crate) ledger: Ledger,
    fixed_time: Option<Timestamp>,
    redactor: Redactor,
    /// A job's own secrets, which no pattern may know. Longest first, since one may hold another.
    secrets: Vec<String>,
    kin: Vec<String>,
}

impl Recorder {
    pub fn new(
        ledger: Ledger,
        fixed_time: Option<Timestamp>,
        redactor: Redactor,
        ledger_password: Option<&str>,
    ) -> Self {
        let variables = env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let mut secrets: Vec<_> = variables
            .filter(|(name, value)| {
                value.len() >= MIN_SECRET_BYTES
                    && SECRET_NAMES.iter().any(|ending| name.ends_with(ending))
            })
            .map(|(_, value)| value)
            .chain(
                ledger_password
                    .filter(|password| password.len() >= MIN_PASSWORD_BYTES)
                    .map(str::to_owned),
            )
            .collect();
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        Self { ledger, fixed_time, redactor, secrets, kin: Vec::new() }
    }

    /// Names the projects of which this one may be a clone. What they have done is refused here.
    pub fn with_kin(self, kin: Vec<String>) -> Self {
        Self { kin, ..self }
    }

    pub(crate) fn refuse_if_kin(
        &self,
        what: &str,
        knows: impl Fn(&Ledger) -> Result<bool>,
    ) -> Result<()> {
        for project in &self.kin {
            if knows(&self.ledger.for_project(project))? {
                let error = anyhow!(
                    "this checkout looks like a clone or a copy of project {project}, which already has {what}"
                );
                return Err(error.hint(format!(
                    "run `throughline project link {project}` to share its ledger or `throughline project separate` to start afresh, or set THROUGHLINE_PROJECT"
                )));
            }
        }
        Ok(())
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.fixed_time.unwrap_or_else(Timestamp::now)
    }

    pub(crate) fn redact(&self, text: &str) -> String {
        let mut text = Cow::Borrowed(text);
        for secret in &self.secrets {
            if text.contains(secret) {
                text = text.replace(secret, REDACTED).into();
            }
        }
        self.redactor.redact(&text).into_owned()
    }

    /// Unlike [`Self::redact`], this passes a name that only contains a password such as `test`.
    pub(crate) fn is_secret(&self, name: &str) -> bool {
        self.secrets.iter().any(|secret| secret == name) || self.redactor.redact(name) != name
    }

    /// Redacted, then cut to one line of at most `max_bytes`. Cutting first could hide a secret's shape.
    pub(crate) fn line(&self, text: &str, max_bytes: usize) -> String {
        text::clip(&text::squeeze(&text::normalize(&self.redact(text))), max_bytes).into_owned()
    }
}
