//! Asking a host's small model one question on the user's own login.
//!
//! The host's unmodified CLI is started, since no other program may use its login tokens.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

/// Stands in for the host's own system prompt, which is most of an ordinary request.
pub(crate) const SYSTEM_PROMPT: &str = "You sort text. Use no tools. Answer with one JSON object.";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelAnswer {
    pub text: String,
    /// Input and output together, if the host reports them.
    pub tokens: Option<u64>,
}

pub trait SmallModel {
    /// The tokens that the host adds to a request, at most.
    fn overhead_tokens(&self) -> u64;

    /// A command that reads a prompt and runs no tool or hook. `folder` is ours, and in no project.
    fn command(&self, home: &Path, folder: &Path) -> Result<Command>;

    /// Reads what the command printed. `None` if that holds neither an answer nor an error.
    fn answer(&self, output: &str) -> Option<Result<ModelAnswer>>;

    /// Removes the conversation, in a host that cannot be kept from saving it.
    fn remove_conversation(&self, _home: &Path, _folder: &Path) -> Result<()> {
        Ok(())
    }
}

pub(crate) fn json_lines(output: &str) -> impl DoubleEndedIterator<Item = Value> {
    output.lines().filter_map(|line| serde_json::from_str(line).ok())
}

/// The sum of those counts that are given, unless none is.
pub(crate) fn total<'a>(counts: impl IntoIterator<Item = &'a Value>) -> Option<u64> {
    counts.into_iter().filter_map(Value::as_u64).reduce(u64::saturating_add)
}
