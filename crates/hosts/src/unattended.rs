//! What the hosts share in reporting on a run that nobody watches.

use std::path::Path;

use jiff::Timestamp;
use serde_json::Value;
use throughline_runs::report::{Obstacle, is_checkpoint};

use crate::transcript::lines;

/// The calls that were refused, and did not go through at a later try.
#[derive(Default)]
pub(crate) struct Refusals(Vec<(String, Obstacle)>);

impl Refusals {
    pub(crate) fn add(&mut self, call: String, obstacle: Obstacle) {
        // The brief asks for checkpoints. To doubt a run for want of one would have its work done again.
        if !is_checkpoint(&call) {
            self.0.push((call, obstacle));
        }
    }

    pub(crate) fn went_through(&mut self, call: &str) {
        self.0.retain(|(refused, _)| refused != call);
    }

    pub(crate) fn first(self) -> Option<Obstacle> {
        self.0.into_iter().next().map(|(_, obstacle)| obstacle)
    }
}

/// Gives `read` a transcript's records from `since` on, as far as they can be read.
pub(crate) fn each_record_since(path: &Path, since: Timestamp, mut read: impl FnMut(&Value)) {
    // The path comes from a folder that the agent can write to, and a pipe would never end.
    if !path.is_file() {
        return;
    }
    let _ = lines::each(path, |line| {
        let record: Value = serde_json::from_str(line)?;
        if !text(&record["timestamp"]).parse().is_ok_and(|at: Timestamp| at < since) {
            read(&record);
        }
        Ok(())
    });
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A tool call in a few words.
pub(crate) fn step(tool: &Value, input: &Value) -> String {
    let path = ["file_path", "filePath", "url"].iter().find_map(|name| input[name].as_str());
    input["command"].as_str().map_or_else(
        || format!("{} {}", text(tool), path.unwrap_or_default()).trim().to_owned(),
        str::to_owned,
    )
}
