//! The files that a conversation's subagents changed.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::value::RawValue;
use throughline_base::files::entries;
use throughline_context::FileChanges;

use super::ClaudeCodeTranscript;
use super::reader::Reader;
use crate::machine::has_extension;
use crate::transcript::{Detail, changed_in, lines};

/// Earlier releases copy each of a subagent's records into the parent's file, in this wrapper.
#[derive(Deserialize)]
struct Progress<'a> {
    #[serde(borrow)]
    data: Wrapped<'a>,
}

#[derive(Deserialize)]
struct Wrapped<'a> {
    #[serde(borrow)]
    message: &'a RawValue,
}

pub(super) fn changed_files(transcript: &Path) -> Result<Vec<String>> {
    let mut own_files = entries(&transcript.with_extension("").join("subagents"));
    own_files.retain(|path| has_extension(path, "jsonl"));
    if !own_files.is_empty() {
        return Ok(changed_in(own_files.into_iter().map(ClaudeCodeTranscript::new)));
    }
    let (mut changes, mut reader) = (FileChanges::default(), Reader::new(Detail::Outline));
    lines::each(transcript, |line| {
        if line.contains("\"agent_progress\"")
            && let Ok(Progress { data }) = serde_json::from_str(line)
        {
            // A record that cannot be read costs only a line of the handoff.
            let _ = reader.read(data.message.get(), &mut |entry| changes.follow(entry));
        }
        Ok(())
    })?;
    Ok(changes.into_paths())
}
