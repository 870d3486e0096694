//! Prompts that the store has yet to take.
//!
//! A hook files its prompt here before it opens the store, and removes it once it is stored. So a
//! prompt outlasts a busy store, and a hook that is killed or runs out of time. The hook holds a
//! lock on its file; one that nobody holds is heard by whoever comes next.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use throughline_base::text::{normalize, without_briefs};
use throughline_base::{Digest, Origin, files};
use throughline_store::is_database_fault;

use super::{Prompt, Session};
use crate::hosts::log_fault;
use crate::project::Checkout;
use crate::settings::Settings;
use crate::state::INBOX_FOLDER;
use crate::{Access, Environment, Project};

/// How long a hook spends on the prompts of others, and the longest one that it takes on.
const HOOK_TIME: Duration = Duration::from_millis(150);
const HOOK_BYTES: u64 = 256 << 10;
/// A prompt whose hearing has ended this many processes is given up.
const MAX_ATTEMPTS: usize = 5;

#[derive(Serialize, Deserialize)]
struct Filed {
    worktree: PathBuf,
    branch: Option<String>,
    project: Option<String>,
    attended: bool,
    at: Timestamp,
    session: String,
    agent: Option<String>,
    job: Option<String>,
    id: Option<String>,
    origin: Origin,
    text: String,
}

/// Where a prompt was said.
pub(crate) struct Speaker<'a> {
    pub checkout: &'a Checkout,
    pub session: &'a str,
    pub agent: Option<&'a str>,
    pub job: Option<&'a str>,
}

/// A prompt in the inbox. Once this is dropped, it waits there for another process.
pub(crate) struct Filing {
    path: PathBuf,
    _lock: File,
}

impl Filing {
    pub(crate) fn withdraw(self) {
        // If it stays, the next process finds that it was heard.
        let _ = std::fs::remove_file(&self.path);
    }
}

pub(crate) fn file(
    environment: &Environment,
    speaker: &Speaker,
    prompt: &Prompt,
) -> Result<Filing> {
    let redactor = Settings::load(environment, &speaker.checkout.worktree).redactor();
    let line = serde_json::to_vec(&Filed {
        worktree: speaker.checkout.worktree.clone(),
        branch: speaker.checkout.branch.clone(),
        project: environment.project.clone(),
        attended: environment.attended,
        at: environment.now(),
        session: speaker.session.to_owned(),
        agent: speaker.agent.map(str::to_owned),
        job: speaker.job.map(str::to_owned),
        id: prompt.id.map(str::to_owned),
        origin: prompt.origin,
        text: redactor.redact(&normalize(&without_briefs(prompt.text))).into_owned(),
    })?;
    let folder = environment.home.join(INBOX_FOLDER);
    files::create_private_folder(&folder)?;
    let arrival = SystemTime::UNIX_EPOCH.elapsed()?.as_nanos();
    let path =
        folder.join(format!("{arrival:020}-{}.{}", std::process::id(), tag(speaker.session)));
    let mut file = File::options().write(true).create_new(true).mode(0o600).open(&path)?;
    let written = file.lock().and_then(|()| file.write_all(&line));
    let filing = Filing { path, _lock: file };
    match written {
        Ok(()) => Ok(filing),
        Err(error) => {
            filing.withdraw();
            Err(error.into())
        }
    }
}

/// Opens the project that `folder` is in, once the store has caught up.
pub fn open_project(environment: Environment, folder: &Path, access: Access) -> Result<Project> {
    hear_waiting(&environment, access);
    Project::open(environment, folder, access)
}

/// Hears the prompts that wait, oldest first, unless the store is busy.
pub(crate) fn hear_waiting(environment: &Environment, access: Access) {
    let paths = files::entries(&environment.home.join(INBOX_FOLDER));
    let (start, is_hook) = (Instant::now(), access == Access::Hook);
    for path in paths {
        let Some(file) = take(&path, is_hook) else { continue };
        if is_hook && start.elapsed() > HOOK_TIME {
            return;
        }
        match attempt(environment, access, &file) {
            // The store's own faults are reported by the caller, which opens it next.
            Err(error) if is_database_fault(&error) => return,
            Err(error) => {
                let error = error.context("a prompt that waited for the store was not saved");
                log_fault(environment, "", &error);
            }
            Ok(()) => {}
        }
        Filing { path, _lock: file }.withdraw();
    }
}

/// Whether a prompt of this conversation still waits, which a newer one must not overtake.
pub(crate) fn has_waiting(environment: &Environment, session: &str) -> bool {
    let tag = tag(session);
    files::entries(&environment.home.join(INBOX_FOLDER))
        .into_iter()
        .filter(|path| path.extension().is_some_and(|extension| *extension == *tag))
        .any(|path| take(&path, true).is_some())
}

/// Ends the names of a conversation's files.
fn tag(session: &str) -> String {
    Digest::of([session]).id(8)
}

/// Locks a file that nobody holds. An empty one has yet to be locked by the hook that made it.
fn take(path: &Path, is_hook: bool) -> Option<File> {
    let file = File::options().read(true).append(true).open(path).ok()?;
    let metadata = file.metadata().ok()?;
    let is_new = metadata.modified().ok()?.elapsed().is_ok_and(|age| age.as_secs() < 60);
    if metadata.len() == 0 && is_new || is_hook && metadata.len() > HOOK_BYTES {
        return None;
    }
    file.try_lock().ok()?;
    (file.metadata().ok()?.nlink() > 0).then_some(file)
}

/// Each attempt adds a line end to the file, and takes it back if the process lives.
fn attempt(environment: &Environment, access: Access, mut file: &File) -> Result<()> {
    let contents = std::io::read_to_string(file)?;
    let attempts = contents.len() - contents.trim_end().len();
    anyhow::ensure!(attempts < MAX_ATTEMPTS, "it could not be read in {attempts} attempts");
    let filed = serde_json::from_str(&contents).context("its file was cut short")?;
    // On a full disk it goes uncounted.
    let _ = file.write_all(b"\n");
    let heard = hear(environment, access, filed);
    file.set_len(contents.len() as u64)?;
    heard
}

/// Hears a prompt as of the time and the branch at which it was said.
fn hear(environment: &Environment, access: Access, filed: Filed) -> Result<()> {
    let environment = Environment {
        project: filed.project,
        attended: filed.attended,
        fixed_time: Some(filed.at),
        ..environment.clone()
    };
    let mut project = Project::open(environment, &filed.worktree, Access::Aside)?;
    // A hook's limits on its work still hold.
    project.access = access;
    project.checkout.branch = filed.branch;
    let (agent, job) = (filed.agent.as_deref(), filed.job.as_deref());
    let session = Session { agent, job, ..Session::new(&project, &filed.session) };
    project.store.write(|| {
        // Its hook may have been killed just after it stored the prompt.
        if project.store.has_turn_since(&project.id, &filed.session, &filed.text, filed.at)? {
            return Ok(());
        }
        session.hear(&Prompt { id: filed.id.as_deref(), origin: filed.origin, text: &filed.text })
    })
}
