//! A run as its own processes see it: two environment variables and a folder.
//!
//! Hooks use this, so it never touches the ledger or the network.

use std::env;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use throughline_base::{BRIEF_MARK, Digest, files};

use crate::mailbox::Client;
use crate::report::ConversationId;

pub(crate) const JOB_VARIABLE: &str = "THROUGHLINE_JOB";
pub(crate) const FOLDER_VARIABLE: &str = "THROUGHLINE_RUN_FOLDER";

/// The files of a run's folder.
pub(crate) mod file {
    pub(crate) const BRIEF: &str = "brief";
    /// Exists if the wrapper has put the brief into the prompt.
    pub(crate) const BRIEF_IN_PROMPT: &str = "brief-in-prompt";
    /// The ids of the rules in the brief, one a line.
    pub(crate) const RULES: &str = "rules";
    /// One a line, oldest first.
    pub(crate) const CHECKPOINTS: &str = "checkpoints";
    pub(crate) const LAST_STEP: &str = "last-step";
    /// One JSON object a line, oldest first.
    pub(crate) const CONVERSATIONS: &str = "conversations";
    /// The same, with one for each start of an agent.
    pub(crate) const REDIRECTS: &str = "redirects";
    /// Starts the name of a file for each call that a check has blocked.
    pub(crate) const BLOCKED: &str = "blocked-";
    pub(crate) const MANIFEST: &str = "manifest.json";
    pub(crate) const WRAPPER_LOCK: &str = "wrapper.lock";
}

/// The run that this process is part of.
#[derive(Clone, Debug)]
pub struct CurrentRun {
    pub(crate) job: String,
    pub(crate) folder: PathBuf,
}

impl CurrentRun {
    /// Only what a wrapper started has these variables, so a person's conversation in the job's
    /// folder is in no run.
    pub fn from_environment() -> Option<Self> {
        let folder = env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty())?;
        Some(Self { job: env::var(JOB_VARIABLE).ok()?, folder: folder.into() })
    }

    pub fn job(&self) -> &str {
        &self.job
    }

    /// The brief, whether or not it has been delivered. A run that has ended has none.
    pub fn brief(&self) -> Result<Option<String>> {
        files::read_optional_text(&self.path(file::BRIEF))
    }

    /// The brief, unless this conversation has had it from an earlier call or in its `prompt`.
    pub fn take_brief(&self, conversation: &str, prompt: Option<&str>) -> Result<Option<String>> {
        let Some(brief) = self.brief()? else { return Ok(None) };
        let given = self.path(format!("given-{}", Digest::of([conversation]).id(16)));
        match fs_err::File::create_new(given) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(None),
            created => created?,
        };
        let in_prompt = prompt.is_some_and(|prompt| prompt.contains(BRIEF_MARK))
            || self.path(file::BRIEF_IN_PROMPT).exists();
        Ok((!in_prompt).then_some(brief))
    }

    /// The ids of the rules that the brief holds, which need no second delivery.
    pub fn briefed_rules(&self) -> Result<Vec<String>> {
        self.lines(file::RULES)
    }

    /// This run's checkpoints, oldest first.
    pub fn checkpoints(&self) -> Result<Vec<String>> {
        self.lines(file::CHECKPOINTS)
    }

    /// Tells the wrapper what the agent is about to do, in case it leaves no checkpoint.
    pub fn note_step(&self, redacted_step: &str) -> Result<()> {
        // A call that goes through at a later try did not keep the agent from its work.
        unless_gone(fs_err::remove_file(self.block_file(redacted_step)))?;
        unless_gone(fs_err::write(self.path(file::LAST_STEP), redacted_step))
    }

    /// Tells the wrapper that a check has kept the agent from a step.
    pub fn note_block(&self, redacted_step: &str) -> Result<()> {
        unless_gone(fs_err::write(self.block_file(redacted_step), redacted_step))
    }

    /// Tells the wrapper of a transcript to read, since the agent's output may go elsewhere.
    pub fn note_conversation(&self, conversation: &ConversationId) -> Result<()> {
        self.append(file::CONVERSATIONS, conversation)
    }

    pub(crate) fn append(&self, name: &str, note: &impl Serialize) -> Result<()> {
        let line = serde_json::to_string(note)? + "\n";
        let file = fs_err::OpenOptions::new().create(true).append(true).open(self.path(name));
        unless_gone(file.and_then(|mut file| file.write_all(line.as_bytes())))
    }

    fn block_file(&self, step: &str) -> PathBuf {
        self.path(format!("{}{}", file::BLOCKED, Digest::of([step]).id(16)))
    }

    /// Returns once the wrapper has the checkpoint in the ledger.
    pub fn add_checkpoint(&self, text: &str) -> Result<()> {
        Client::new(self)?.checkpoint(text)
    }

    fn lines(&self, name: &str) -> Result<Vec<String>> {
        let text = files::read_optional_text(&self.path(name))?;
        Ok(text.unwrap_or_default().lines().map(str::to_owned).collect())
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.join(name)
    }
}

/// A run's folder goes when the run ends, which a process that it started may outlive.
fn unless_gone(outcome: std::io::Result<()>) -> Result<()> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => Ok(outcome?),
    }
}
