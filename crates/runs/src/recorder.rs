//! The ledger, with the clock and the redaction that all its records pass through.

use crate::ledger::Ledger;
use anyhow::{Result, anyhow};
use jiff::Timestamp;
use throughline_base::{Hint, Redactor, text};

use crate::secrets::Secrets;

#[derive(Clone)]
pub struct Recorder {
    pub(crate) ledger: Ledger,
    fixed_time: Option<Timestamp>,
    redactor: Redactor,
    pub(crate) secrets: Secrets,
    kin: Vec<String>,
}

impl Recorder {
    pub fn new(
        ledger: Ledger,
        fixed_time: Option<Timestamp>,
        redactor: Redactor,
        ledger_password: Option<&str>,
    ) -> Self {
        let secrets = Secrets::from_environment().with_password(ledger_password);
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
        let text = self.secrets.remove_from(text);
        self.redactor.redact(&text).into_owned()
    }

    /// Unlike [`Self::redact`], this passes a name that only contains a password such as `test`.
    pub(crate) fn is_secret(&self, name: &str) -> bool {
        self.secrets.contains(name) || self.redactor.redact(name) != name
    }

    /// Redacted, then cut to one line of at most `max_bytes`. Cutting first could hide a secret's shape.
    pub(crate) fn line(&self, text: &str, max_bytes: usize) -> String {
        text::clip(&text::squeeze(&text::normalize(&self.redact(text))), max_bytes).into_owned()
    }
}
