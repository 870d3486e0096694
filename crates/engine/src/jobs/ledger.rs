//! Which ledger is in use.

use std::env;

use anyhow::{Context, Result, anyhow};
use throughline_base::Hint;
use throughline_runs::Recorder;
use throughline_runs::ledger::{Address, Ledger};

use crate::Project;
use crate::project::Projects;

pub(super) const LEDGER_VARIABLE: &str = "THROUGHLINE_LEDGER";

/// The shared ledger, if one is named. It is read here so that hooks never parse it.
pub(super) fn shared_address() -> Result<Option<Address>> {
    let Some(url) = env::var_os(LEDGER_VARIABLE).filter(|url| !url.is_empty()) else {
        return Ok(None);
    };
    Address::parse(&url.to_string_lossy())
        .map(Some)
        .with_context(|| format!("cannot use {LEDGER_VARIABLE}"))
}

/// Opens the local ledger or the shared one.
#[derive(Clone, Copy)]
pub struct Ledgers<'a> {
    project: &'a Project,
}

impl<'a> Ledgers<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project }
    }

    /// This project's part of the ledger that is in use.
    pub(super) fn in_use(&self) -> Result<Ledger> {
        match shared_address()? {
            Some(address) => Ledger::shared(&address, &self.shared_ledger_key()?),
            None => self.local(),
        }
    }

    pub(super) fn local(&self) -> Result<Ledger> {
        Ledger::local(&self.project.environment.home, self.project.own_id.as_str())
    }

    fn shared_ledger_key(&self) -> Result<String> {
        Ok(Projects::new(self.project)
            .shared_key()?
            .unwrap_or_else(|| format!("path:{}", self.project.checkout.root.display())))
    }

    /// Whether a shared ledger knows this project only by its path, which may differ between machines.
    pub fn is_shared_by_path(&self) -> Result<bool> {
        Ok(shared_address()?.is_some() && Projects::new(self.project).shared_key()?.is_none())
    }

    pub(super) fn recorder(&self, ledger: Ledger) -> Result<Recorder> {
        // A missing CI secret expands to nothing, and a blank local ledger would let everything happen again.
        if env::var_os(LEDGER_VARIABLE).is_some_and(|url| url.is_empty()) {
            return Err(anyhow!("{LEDGER_VARIABLE} is set but empty")
                .hint("give it the ledger's URL, or unset it to use the local ledger"));
        }
        let address = shared_address()?;
        // In a shared ledger a clone has the same key, so there is nothing to settle.
        let lookalikes = if address.is_some() {
            Vec::new()
        } else {
            Projects::new(self.project).lookalikes()?
        };
        let password = address.as_ref().and_then(Address::password);
        let recorder = Recorder::new(
            ledger,
            self.project.environment.fixed_time,
            self.project.redactor.clone(),
            password,
        );
        Ok(recorder.with_kin(lookalikes.iter().map(|project| project.id.to_string()).collect()))
    }
}
