//! The files that a conversation's subagents changed.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::value::RawValue;
use throughline_context::{Entry, FileChanges};

use super::reader::Reader;
use crate::machine::{entries, has_extension};
use crate::transcript::{Detail, lines};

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

/// A record that cannot be read costs only a line of the handoff, so it is passed over.
pub(super) fn changed_files(transcript: &Path) -> Result<Vec<String>> {
    let mut changes = FileChanges::default();
    let mut follow = |reader: &mut Reader, record: &str| {
        let _ = reader.read(record, &mut |entry| {
            if let Entry::Message(message) = entry {
                changes.follow(message);
            }
        });
    };
    let mut own_files = entries(&transcript.with_extension("").join("subagents"));
    own_files.retain(|path| has_extension(path, "jsonl"));
    for path in &own_files {
        let mut reader = Reader::new(Detail::Outline);
        let _ = lines::each(path, |line| {
            follow(&mut reader, line);
            Ok(())
        });
    }
    if own_files.is_empty() {
        let mut reader = Reader::new(Detail::Outline);
        lines::each(transcript, |line| {
            if line.contains("\"agent_progress\"")
                && let Ok(Progress { data }) = serde_json::from_str(line)
            {
                follow(&mut reader, data.message.get());
            }
            Ok(())
        })?;
    }
    Ok(changes.into_paths())
}
