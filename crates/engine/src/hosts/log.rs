//! What went wrong in hooks, which have nobody to tell.

use std::ffi::CString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use rustix::fs::{self, Mode, OFlags};
use serde::{Deserialize, Serialize};
use throughline_base::limits::name_limit;
use throughline_base::text::clip;
use throughline_base::{Redactor, files};
use throughline_hosts::Host;

use crate::settings::Settings;
use crate::{Environment, advice};

pub(super) const FILE_NAME: &str = "hooks.log";
/// A full log replaces the one before it.
const MAX_BYTES: i64 = 64 << 10;
const MAX_MESSAGE_BYTES: usize = 600;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Logged {
    pub(super) at: Timestamp,
    pub(super) host: String,
    pub(super) error: String,
    pub(super) hint: Option<String>,
}

/// Adds a line to the log, if that can be done.
pub fn log_fault(environment: &Environment, host: &str, error: &anyhow::Error) {
    let patterns = Settings::load(environment, Path::new(".")).map(|it| it.privacy.redact);
    let redactor = patterns.and_then(|it| Redactor::with_patterns(&it)).unwrap_or_default();
    let clean = |text: &str| clip(&redactor.redact(text), MAX_MESSAGE_BYTES).into_owned();
    let entry = Logged {
        at: environment.now(),
        host: clean(host),
        error: clean(&name_limit(&format!("{error:#}"))),
        hint: advice(error).map(clean),
    };
    if let (Ok(()), Ok(entry)) =
        (files::create_private_folder(&environment.home), LogEntry::of(environment, &entry))
    {
        entry.append();
    }
}

/// A line for the log, made ready so that even a signal handler can add it.
pub struct LogEntry {
    folder: CString,
    earlier: CString,
    current: CString,
    line: String,
}

impl LogEntry {
    /// `error` is the program's own wording, so it holds no secret.
    pub fn new(environment: &Environment, host: Host, error: &'static str) -> Result<Self> {
        let (host, error) = (host.name().to_owned(), error.to_owned());
        Self::of(environment, &Logged { at: environment.now(), host, error, hint: None })
    }

    fn of(environment: &Environment, logged: &Logged) -> Result<Self> {
        let terminated = |path: PathBuf| CString::new(path.into_os_string().into_vec());
        let [earlier, current] = paths(environment);
        Ok(Self {
            folder: terminated(environment.home.clone())?,
            earlier: terminated(earlier)?,
            current: terminated(current)?,
            line: serde_json::to_string(logged)? + "\n",
        })
    }

    /// Makes system calls and nothing else. If they fail, there is nobody left to tell.
    pub fn append(&self) {
        let _ = fs::mkdir(&*self.folder, Mode::RWXU);
        if fs::stat(&*self.current).is_ok_and(|log| log.st_size > MAX_BYTES) {
            let _ = fs::rename(&*self.current, &*self.earlier);
        }
        let flags = OFlags::WRONLY | OFlags::APPEND | OFlags::CREATE | OFlags::CLOEXEC;
        // One write, so that the lines of hooks that fail together stay whole.
        let _ = fs::open(&*self.current, flags, Mode::RUSR | Mode::WUSR)
            .and_then(|log| rustix::io::write(log, self.line.as_bytes()));
    }
}

/// Oldest first.
pub(super) fn entries(environment: &Environment) -> Vec<Logged> {
    let logs = paths(environment).map(|path| std::fs::read(path).unwrap_or_default());
    let lines = logs.iter().flat_map(|log| log.split(|byte| *byte == b'\n'));
    lines.filter_map(|line| serde_json::from_slice(line).ok()).collect()
}

fn paths(environment: &Environment) -> [PathBuf; 2] {
    [format!("{FILE_NAME}.old"), FILE_NAME.to_owned()].map(|name| environment.home.join(name))
}
