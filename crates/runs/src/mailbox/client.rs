//! The side of the mailbox that `checkpoint` and `once` use.

use std::cell::RefCell;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::ledger::{Effect, EffectState, Id, SettledBy};
use anyhow::{Context, Result, anyhow, bail};
use serde::de::DeserializeOwned;
use throughline_base::{Hint, Redactor, files};

use super::{CALL, Call, REPLY, Refusal, Terms, check_checkpoint};
use crate::CurrentRun;
use crate::current::file;
use crate::effect_log::{Answer, EffectLog};
use crate::folder::{self, Manifest};
use crate::secrets::Secrets;

/// Long enough for a wrapper that is waiting for its database to come back.
const PATIENCE: Duration = Duration::from_secs(120);
const RUN_HAS_ENDED: &str = "the run that started this process has ended";

pub(crate) struct Client<'a> {
    run: &'a CurrentRun,
    pub(crate) manifest: Manifest,
    pub(crate) terms: Terms,
    wrapper_lock: fs::File,
    /// Kept open, and so locked, until this process ends.
    calls: RefCell<Vec<fs::File>>,
}

impl<'a> Client<'a> {
    pub(crate) fn new(run: &'a CurrentRun) -> Result<Self> {
        let manifest =
            files::read_optional_text(&run.path(file::MANIFEST))?.with_context(|| {
                format!(
                    "{RUN_HAS_ENDED}, or its folder {} cannot be seen from here",
                    run.folder.display()
                )
            })?;
        let wrapper_lock = fs_err::File::open(run.path(file::WRAPPER_LOCK))?.into();
        Ok(Self {
            run,
            manifest: serde_json::from_str(&manifest)?,
            terms: Terms::default(),
            wrapper_lock,
            calls: RefCell::default(),
        })
    }

    pub(crate) fn checkpoint(&self, text: &str) -> Result<()> {
        check_checkpoint(text)?;
        // The wrapper does not know the secrets that a script has loaded since.
        let text = Secrets::from_environment().remove_from(text);
        self.call(&Call::Checkpoint(Redactor::default().redact(&text).into_owned()))
    }

    fn call<T: DeserializeOwned>(&self, call: &Call) -> Result<T> {
        let reply_path = self.post(call)?.with_extension(REPLY);
        let started = Instant::now();
        loop {
            // In this order, so that a wrapper's last reply is not missed.
            let is_answering = folder::is_locked(&self.wrapper_lock);
            if let Some(reply) = files::read_optional_text(&reply_path)? {
                let _ = fs::remove_file(&reply_path);
                return serde_json::from_str::<Result<T, Refusal>>(&reply)?.map_err(|refusal| {
                    match refusal.hint {
                        Some(hint) => anyhow!(refusal.message).hint(hint),
                        None => anyhow!(refusal.message),
                    }
                });
            }
            if !is_answering {
                bail!(RUN_HAS_ENDED);
            }
            if started.elapsed() > PATIENCE {
                bail!("the run's wrapper has not answered for {} seconds", PATIENCE.as_secs());
            }
            thread::sleep(
                (started.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(50)),
            );
        }
    }

    fn post(&self, call: &Call) -> Result<PathBuf> {
        let (name, contents) = (format!("{}.{CALL}", Id::random()?), serde_json::to_vec(call)?);
        let post = |path: PathBuf| {
            self.calls.borrow_mut().push(folder::replace(&path, &contents)?);
            Ok(path)
        };
        let post_in_spare = || {
            let spare = &self.manifest.spare_mailbox;
            files::create_private_folder(spare)?;
            fs_err::write(spare.join(".gitignore"), "*\n")?;
            post(spare.join(&name))
        };
        if !folder::is_locked(&self.wrapper_lock) {
            bail!(RUN_HAS_ENDED);
        }
        post(self.run.path(&name))
            .or_else(|error: anyhow::Error| post_in_spare().map_err(|_| error))
            .hint("let the sandbox write to the temporary folder or the working folder")
    }
}

impl EffectLog for Client<'_> {
    fn claim(&self, intent: &Effect) -> Result<Answer> {
        self.call(&Call::Claim(intent.clone(), self.terms))
    }

    fn finish(&self, result: &Effect) -> Result<()> {
        self.call(&Call::Finish(result.clone()))
    }

    fn settle(&self, unknown: &Effect, state: EffectState, by: SettledBy) -> Result<bool> {
        self.call(&Call::Settle(unknown.clone(), state, by))
    }
}
