//! Claude Code's transcripts: `~/.claude/projects/<folder>/<session>.jsonl`.

mod content;
mod reader;
mod record;
pub(super) mod remarks;
mod subagents;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use anyhow::Result;
use throughline_context::Entry;

use self::reader::Reader;
use self::record::{Kind, Record};
use crate::transcript::{Detail, Fill, Transcript, lines};

pub struct ClaudeCodeTranscript {
    path: PathBuf,
}

impl ClaudeCodeTranscript {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into() }
    }
}

impl Transcript for ClaudeCodeTranscript {
    fn read(&self, detail: Detail, sink: &mut dyn FnMut(Entry)) -> Result<()> {
        let mut reader = Reader::new(detail);
        lines::each(&self.path, |line| reader.read(line, sink))
    }

    fn fill(&self) -> Result<Fill> {
        let mut fill = Fill::default();
        let mut reader = Reader::new(Detail::Full);
        let parse = |line: &str| reader.read(line, &mut |entry| fill.record(entry));
        if !lines::each_from_last(&self.path, settles_usage, parse)? || reader.began_in_sidechain()
        {
            fill = Fill::default();
            self.read(Detail::Full, &mut |entry| fill.record(entry))?;
        }
        Ok(fill)
    }

    fn changed_by_subagents(&self) -> Result<Vec<String>> {
        subagents::changed_files(&self.path)
    }
}

/// Whether nothing before this line bears on the tokens in context.
fn settles_usage(line: &str) -> bool {
    (line.contains("\"usage\"") || line.contains("compact_boundary"))
        && Record::parse(line).is_ok_and(|record| {
            record.is_boundary() || (record.kind == Kind::Assistant && record.usage().is_some())
        })
}
