//! Metering a context, shortening it, and finding where it goes wrong.

pub(super) mod curve;
pub(super) mod expand;
pub(super) mod figures;
pub(super) mod handoff;
pub(super) mod meter;
pub(super) mod resume;
pub(super) mod search;
pub(super) mod simulate;
mod status_line;

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use throughline_base::Hint;
use throughline_base::lines::limit_lines;
use throughline_engine::context::Source;
use throughline_engine::{Project, advice, context};

/// Runs `work` on the conversation in a file or a pipe, or else on the latest. `-` is standard input.
fn with_source<T>(
    project: &Project,
    path: Option<&Path>,
    work: impl FnOnce(&Source) -> Result<T>,
) -> Result<T> {
    let Some(path) = path else { return work(&context::latest_conversation(project)?) };
    let is_pipe = path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir());
    let (name, stream): (_, Box<dyn Read>) = match path.to_string_lossy() {
        name if name == "-" => ("standard input".into(), Box::new(std::io::stdin())),
        name if is_pipe => (name, Box::new(fs_err::File::open(path)?)),
        _ => return work(&Source::open(path)?),
    };
    // A file is read twice: to recognise it, and in earnest.
    let mut copy = tempfile::NamedTempFile::new()?;
    std::io::copy(&mut limit_lines(stream), &mut copy)
        .with_context(|| format!("cannot read {name}"))?;
    Source::open(copy.path()).and_then(|source| work(&source)).map_err(|error| {
        let message = format!("{error:#}").replace(&*copy.path().to_string_lossy(), &name);
        advice(&error).into_iter().fold(anyhow!(message), Hint::hint)
    })
}
