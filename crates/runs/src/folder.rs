//! The wrapper's side of a run's folder.
//!
//! It is in the temporary folder, because that is where a host's sandbox lets a command write.

use std::io::{self, Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, path};

use crate::ledger::{Id, NewRun};
use anyhow::{Context, Result};
use fs_err::File;
use rustix::fs::{Mode, OFlags};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use throughline_base::Hint;

use crate::brief::own_calls;
use crate::current::{FOLDER_VARIABLE, JOB_VARIABLE, file};
use crate::report::OwnCalls;
use crate::{CurrentRun, DeclaredEffect, RunPlan};

/// What `once` and `checkpoint` need to know of their run.
#[derive(Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(crate) effects: Vec<DeclaredEffect>,
    pub(crate) own_calls: OwnCalls,
    /// One of these is set for a command that an agent runs, and none for the job's own script.
    pub(crate) tool_variables: Vec<String>,
    pub(crate) working_folder: PathBuf,
    /// Where to leave calls if a sandbox allows writing only in the working folder.
    pub(crate) spare_mailbox: PathBuf,
}

pub(crate) struct RunFolder {
    id: Id,
    path: PathBuf,
    /// Locked for as long as the wrapper answers calls.
    _presence: File,
}

impl RunFolder {
    pub(crate) fn create(id: &Id, plan: &RunPlan) -> Result<Self> {
        let [path, spare_mailbox] = Self::mailboxes(id);
        fs::DirBuilder::new()
            .mode(0o700)
            .create(&path)
            .with_context(|| format!("cannot create {}", path.display()))
            .hint("set TMPDIR to a folder that can be written")?;
        let presence = File::create_new(path.join(file::WRAPPER_LOCK))?;
        presence.lock()?;
        let folder = Self { id: id.clone(), path, _presence: presence };
        folder.write(
            file::MANIFEST,
            serde_json::to_vec(&Manifest {
                effects: plan.effects.clone(),
                own_calls: own_calls(&plan.effects),
                tool_variables: plan
                    .hosts
                    .iter()
                    .map(|host| host.tool_variable().to_owned())
                    .collect(),
                working_folder: env::current_dir()?,
                spare_mailbox,
            })?,
        )?;
        Ok(folder)
    }

    /// The run's folder, and the spare mailbox that a caller creates if it needs to.
    pub(crate) fn mailboxes(id: &Id) -> [PathBuf; 2] {
        let absolute = |path: PathBuf| path::absolute(&path).unwrap_or(path);
        // The id may come from a ledger that others write to.
        let id: String = id.as_str().chars().filter(char::is_ascii_alphanumeric).collect();
        [
            env::temp_dir().join(format!("throughline-run-{id}")),
            format!(".throughline-run-{id}").into(),
        ]
        .map(absolute)
    }

    pub(crate) fn remove(id: &Id) {
        for folder in Self::mailboxes(id) {
            // Usually the spare was never made.
            let _ = fs::remove_dir_all(folder);
        }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        replace(&self.path(name), contents.as_ref()).map(drop)
    }

    /// What hooks and launchers have added to a file, oldest first.
    pub(crate) fn notes<T: DeserializeOwned>(&self, name: &str) -> Vec<T> {
        let lines = read_note(&self.path(name)).unwrap_or_default();
        lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// A call that a check blocked and never let through.
    pub(crate) fn blocked_call(&self) -> Option<String> {
        let entries = fs::read_dir(&self.path).ok()?.flatten();
        let blocks =
            entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(file::BLOCKED));
        blocks.filter_map(|entry| read_note(&entry.path())).min()
    }

    /// The run as its own processes see it.
    pub(crate) fn current(&self, run: &NewRun) -> CurrentRun {
        CurrentRun { job: run.job.name.to_string(), folder: self.path.clone() }
    }

    /// Makes `command` part of the run.
    pub(crate) fn enrol(&self, command: &mut Command, run: &NewRun) {
        command
            .env(JOB_VARIABLE, run.job.name.as_str())
            .env(FOLDER_VARIABLE, &self.path)
            .env("THROUGHLINE_RUN", run.id.as_str())
            .env("THROUGHLINE_ATTEMPT", run.attempt.to_string())
            .env("THROUGHLINE_BRIEF_FILE", self.path(file::BRIEF))
            // A job's prompt comes back every day, but nobody is repeating it.
            .env_remove("THROUGHLINE_ATTENDED");
        match &run.slot {
            Some(slot) => command.env("THROUGHLINE_SLOT", slot.as_str()),
            None => command.env_remove("THROUGHLINE_SLOT"),
        };
    }
}

impl Drop for RunFolder {
    fn drop(&mut self) {
        Self::remove(&self.id);
    }
}

/// Makes a file appear whole, and locked for as long as the result is kept.
///
/// The agent can write in these folders, so a link that it left there is replaced, not followed.
pub(crate) fn replace(path: &Path, contents: &[u8]) -> Result<fs::File> {
    let write = || {
        let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        draft.write_all(contents)?;
        draft.as_file().lock()?;
        Ok::<_, io::Error>(draft.persist(path)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Reads at most `limit` bytes of a file that the agent wrote, without following a link or waiting on a pipe.
pub(crate) fn read_plain(path: &Path, limit: u64) -> Option<(fs::File, Vec<u8>)> {
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = fs::File::from(rustix::fs::open(path, flags, Mode::empty()).ok()?);
    let mut contents = Vec::new();
    (&file).take(limit).read_to_end(&mut contents).ok()?;
    Some((file, contents))
}

/// What a hook has written.
fn read_note(path: &Path) -> Option<String> {
    const MAX_BYTES: u64 = 1 << 20;
    Some(String::from_utf8_lossy(&read_plain(path, MAX_BYTES)?.1).into_owned())
}

/// Whether the process that locked this file is still there.
pub(crate) fn is_locked(file: &fs::File) -> bool {
    file.try_lock_shared().is_err()
}
