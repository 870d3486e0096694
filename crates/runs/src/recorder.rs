//! The ledger, with the clock and the redaction that all its records pass through.

use crate::ledger::Ledger;
use anyhow::Result;
use jiff::Timestamp;
use throughline_base::{Redactor, text};

use crate::lookalike::{Lookalike, Work};
use crate::secrets::Secrets;

#[derive(Clone)]
pub struct Recorder {
    pub(crate) ledger: Ledger,
    fixed_time: Option<Timestamp>,
    redactor: Redactor,
    pub(crate) secrets: Secrets,
    lookalikes: Vec<Lookalike>,
}

impl Recorder {
    pub fn new(
        ledger: Ledger,
        fixed_time: Option<Timestamp>,
        redactor: Redactor,
        ledger_password: Option<&str>,
    ) -> Self {
        let secrets = Secrets::from_environment().with_password(ledger_password);
        Self { ledger, fixed_time, redactor, secrets, lookalikes: Vec::new() }
    }

    /// Names the other records that may be this project's. What they have done is refused here.
    pub fn with_lookalikes(self, lookalikes: Vec<Lookalike>) -> Self {
        Self { lookalikes, ..self }
    }

    pub(crate) fn refuse_repeat(&self, work: Work) -> Result<()> {
        self.lookalikes.iter().try_for_each(|other| other.refuse_repeat(work, &self.ledger))
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.fixed_time.unwrap_or_else(Timestamp::now)
    }

    pub(crate) fn redact(&self, text: &str) -> String {
        let text = self.secrets.remove_from(text);
        self.redactor.redact(&text).into_owned()
    }

    pub(crate) fn refuse_secret(&self, what: &str, name: &str) -> Result<()> {
        self.secrets.refuse_in(what, name, &self.redactor)
    }

    /// Redacted, then cut to one line of at most `max_bytes`. Cutting first could hide a secret's shape.
    pub(crate) fn line(&self, text: &str, max_bytes: usize) -> String {
        text::clip(&text::squeeze(&text::normalize(&self.redact(text))), max_bytes).into_owned()
    }
}
