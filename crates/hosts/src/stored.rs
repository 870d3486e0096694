//! Finding out whose history a file is.

use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::Timestamp;
use serde_json::Value;
use throughline_base::limits::TRANSCRIPT_LINE_BYTES;
use throughline_base::{files, json};

use crate::Host;
use crate::transcript::Transcript;

/// One conversation that a host has stored.
pub struct Stored {
    pub host: Host,
    /// For OpenCode this is the database, which holds all of its conversations.
    pub path: PathBuf,
    pub transcript: Box<dyn Transcript>,
    /// Where it is not the file's own.
    pub(crate) modified: Option<Timestamp>,
}

/// How a file begins.
pub(crate) struct Head {
    pub(crate) bytes: Vec<u8>,
    /// The first line that is not blank, or null unless that is a JSON object.
    pub(crate) record: Value,
}

impl Stored {
    pub(crate) fn new(host: Host, path: PathBuf, transcript: impl Transcript + 'static) -> Self {
        Self { host, path, transcript: Box::new(transcript), modified: None }
    }

    /// The conversations in a file, newest first, or `None` if no host wrote it.
    pub fn open(path: &Path) -> Result<Option<Vec<Self>>> {
        let head = Head::of(path)?;
        Host::ALL.iter().find_map(|host| host.adapter().open(path, &head).transpose()).transpose()
    }

    /// Whether a file's name is one that a host's history, or an array of messages, could have.
    pub fn may_be_in(path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        // Claude Code describes each subagent's transcript in a file beside it.
        [".jsonl", ".json", "opencode.db"].iter().any(|end| name.ends_with(end))
            && !name.ends_with(".meta.json")
    }

    pub fn modified(&self) -> Option<Timestamp> {
        self.modified.or_else(|| self.path.metadata().ok()?.modified().ok()?.try_into().ok())
    }
}

impl Head {
    const BYTES: u64 = 256;

    pub(crate) fn of(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        files::stream_text(fs_err::File::open(path)?).take(Self::BYTES).read_to_end(&mut bytes)?;
        let may_be_object = bytes.trim_ascii_start().first().is_none_or(|byte| *byte == b'{');
        let record = if may_be_object { records(path).next() } else { None };
        Ok(Self { bytes, record: record.unwrap_or_default() })
    }
}

/// The lines at the start of a file, for as long as they are JSON.
pub(crate) fn records(path: &Path) -> impl Iterator<Item = Value> + use<> {
    let text = std::fs::File::open(path).map(files::stream_text);
    let lines = text.into_iter().flat_map(|text| text.take(TRANSCRIPT_LINE_BYTES as u64).lines());
    lines
        .map_while(Result::ok)
        .filter(|line| !line.trim().is_empty())
        .map_while(|line| json::read(&line).ok())
}
