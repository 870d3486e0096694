//! What went wrong in hooks, which have nobody to tell.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use throughline_base::files;
use throughline_base::limits::name_limit;
use throughline_base::text::clip;

use crate::settings::Settings;
use crate::{Environment, advice};

pub(crate) const FILE_NAME: &str = "hooks.log";
/// A full log replaces the one before it.
const MAX_BYTES: u64 = 64 << 10;
const MAX_MESSAGE_BYTES: usize = 600;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct LoggedFault {
    pub(crate) at: Timestamp,
    pub(crate) host: String,
    pub(crate) error: String,
    pub(crate) hint: Option<String>,
}

/// Adds a line to the log, if that can be done.
pub fn log_fault(environment: &Environment, host: &str, error: &anyhow::Error) {
    let redactor = Settings::load(environment, Path::new(".")).redactor();
    let clean = |text: &str| clip(&redactor.redact(text), MAX_MESSAGE_BYTES).into_owned();
    let entry = LoggedFault {
        at: environment.now(),
        host: clean(host),
        error: clean(&name_limit(&format!("{error:#}"))),
        hint: advice(error).map(clean),
    };
    // If this fails, there is nobody left to tell.
    let _ = append(environment, &entry);
}

fn append(environment: &Environment, entry: &LoggedFault) -> Result<()> {
    files::create_private_folder(&environment.home)?;
    let [earlier, current] = paths(environment);
    if current.metadata().is_ok_and(|log| log.len() > MAX_BYTES) {
        // Another hook may just have moved it.
        let _ = std::fs::rename(&current, earlier);
    }
    let mut log = File::options().append(true).create(true).mode(0o600).open(current)?;
    // One write, so that the lines of hooks that fail together stay whole.
    Ok(log.write_all((serde_json::to_string(entry)? + "\n").as_bytes())?)
}

/// Oldest first.
pub(crate) fn entries(environment: &Environment) -> Vec<LoggedFault> {
    let logs = paths(environment).map(|path| std::fs::read(path).unwrap_or_default());
    let lines = logs.iter().flat_map(|log| log.split(|byte| *byte == b'\n'));
    lines.filter_map(|line| serde_json::from_slice(line).ok()).collect()
}

fn paths(environment: &Environment) -> [PathBuf; 2] {
    [format!("{FILE_NAME}.old"), FILE_NAME.to_owned()].map(|name| environment.home.join(name))
}
