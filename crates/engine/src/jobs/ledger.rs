//! Which ledger is in use.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use throughline_base::Hint;
use throughline_runs::Recorder;
use throughline_runs::ledger::{Address, Ledger, SharedPlace};

use super::identity::{Identity, OTHER_LEDGERS, path_trait};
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
    pub fn in_use(&self) -> Result<Ledger> {
        let Some(address) = shared_address()? else { return self.local() };
        let named = Ledger::shared(&address, &self.shared_key()?)?.resolved()?;
        // This very checkout has run under another key, so its history is there.
        if let Some(earlier) = self.local()?.moved_to()?
            && earlier.key != named.project()
            && !named.has_records()?
        {
            let earlier = named.for_project(&earlier.key).resolved()?;
            if earlier.has_records()? {
                return Ok(earlier);
            }
        }
        Ok(named)
    }

    pub(super) fn local(&self) -> Result<Ledger> {
        Ledger::local(&self.project.environment.home, self.project.own_id.as_str())
    }

    fn shared_key(&self) -> Result<String> {
        let checkout = &self.project.checkout;
        let by_path = || match checkout.release() {
            Some((link, release)) if release == checkout.root => path_trait(&link),
            _ => path_trait(&checkout.root),
        };
        Ok(Projects::new(self.project).shared_key()?.unwrap_or_else(by_path))
    }

    /// Whether a shared ledger knows this project only by its path, which may differ between machines.
    pub fn is_shared_by_path(&self) -> Result<bool> {
        Ok(shared_address()?.is_some() && Projects::new(self.project).shared_key()?.is_none())
    }

    /// Runs `work`, which starts something, with a recorder that lets nothing be repeated.
    pub(super) fn recording<T>(
        &self,
        ledger: &Ledger,
        work: impl FnOnce(&Recorder) -> Result<T>,
    ) -> Result<T> {
        let recorder = self.recorder(ledger).context("nothing was run")?;
        let outcome = work(&recorder);
        // It has been noted already, unless this was the project's first record there.
        let _ = self.note_move(ledger);
        outcome
    }

    fn recorder(&self, ledger: &Ledger) -> Result<Recorder> {
        let address = shared_address()?;
        self.refuse_other_ledger(address.as_ref(), ledger)?;
        let lookalikes = Identity::new(self.project, ledger, address.is_some())?
            .note_and_compare(&self.local()?)?;
        self.note_move(ledger)?;
        let password = address.as_ref().and_then(Address::password);
        let (time, redactor) = (self.project.environment.fixed_time, self.project.redactor.clone());
        Ok(Recorder::new(ledger.clone(), time, redactor, password).with_lookalikes(lookalikes))
    }

    /// A slip in the environment leads to a blank ledger, in which everything would happen again.
    fn refuse_other_ledger(&self, address: Option<&Address>, ledger: &Ledger) -> Result<()> {
        // A missing CI secret expands to nothing.
        if env::var_os(LEDGER_VARIABLE).is_some_and(|url| url.is_empty()) {
            return Err(anyhow!("{LEDGER_VARIABLE} is set but empty")
                .hint("give it the ledger's URL, or unset it to use the local ledger"));
        }
        let home = PathBuf::from(env::var_os("THROUGHLINE_HOME").unwrap_or_default());
        if address.is_none()
            && home.is_relative()
            && !home.starts_with("~")
            && home != Path::new("")
        {
            return Err(anyhow!(
                "THROUGHLINE_HOME is `{}`, which gives each folder a ledger of its own",
                home.display()
            )
            .hint(format!(
                "set it to an absolute path, such as {}",
                self.project.environment.home.display()
            )));
        }
        let local = self.local()?;
        let Some(earlier) = local.moved_to()? else { return Ok(()) };
        let is_same = match address {
            // One database may have several addresses.
            Some(address) => address.to_string() == earlier.address || ledger.has_records()?,
            None => false,
        };
        if is_same || local.apart()?.iter().any(|other| other == OTHER_LEDGERS) {
            return Ok(());
        }
        Err(anyhow!("this project's runs and effects are in the shared ledger at {}", earlier.address)
            .hint(format!("set {LEDGER_VARIABLE} to it, or run `throughline project separate` to start afresh here")))
    }

    /// Notes that the project is in the shared ledger, and under which key, unless all that it has
    /// done is still in the local one.
    pub(super) fn note_move(&self, ledger: &Ledger) -> Result<()> {
        let Some(address) = shared_address()? else { return Ok(()) };
        let (local, key) = (self.local()?, self.shared_key()?);
        if ledger.for_project(&key).resolved()?.project() != ledger.project() {
            ledger.add_alias(&key)?;
        }
        let place = SharedPlace { address: address.to_string(), key: ledger.project().to_owned() };
        if local.moved_to()?.as_ref() != Some(&place)
            && (ledger.has_records()? || !local.has_records()?)
        {
            local.set_moved_to(&place)?;
        }
        Ok(())
    }

    /// The keys of the records in the ledger in use that may be this project's.
    pub fn lookalikes(&self) -> Result<Vec<String>> {
        Identity::new(self.project, &self.in_use()?, shared_address()?.is_some())?.alike()
    }

    /// Declares that no other records are this project's, and gives the keys of those that looked it.
    pub fn separate(&self) -> Result<Vec<String>> {
        let (local, others) = (self.local()?, self.lookalikes()?);
        let ledger = self.in_use()?;
        ledger.set_apart(&others)?;
        let address = shared_address()?.map(|address| address.to_string());
        let has_moved = local.moved_to()?.is_some_and(|earlier| Some(earlier.address) != address);
        if has_moved || (address.is_some() && local.has_records()?) {
            local.set_apart(&[OTHER_LEDGERS.to_owned()])?;
        }
        Ok(others)
    }

    /// Joins this project to the one that has `key` in the shared ledger. Returns false if there is none.
    pub fn link_shared(&self, key: &str) -> Result<bool> {
        if shared_address()?.is_none() {
            return Ok(false);
        }
        let own = self.in_use()?;
        let other = own.for_project(key).resolved()?;
        if !other.has_records()? {
            return Ok(false);
        }
        if other.project() != own.project() {
            other.absorb(own.project())?;
            let mut rules = own.job_rules()?;
            rules.extend(other.job_rules()?);
            other.save_job_rules(&rules)?;
            other.add_alias(own.project())?;
        }
        self.note_move(&other)?;
        Ok(true)
    }
}
