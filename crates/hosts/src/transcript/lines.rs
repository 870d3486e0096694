//! JSON Lines files that may be huge, and may be growing while they are read.

use std::borrow::Cow;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result};
use fs_err::File;
use throughline_base::lines::Lines;
use throughline_base::{files, json};

const FIRST_TAIL: u64 = 16 << 10;
/// Past this, streaming the whole file is kinder to memory than holding its tail.
const MAX_TAIL: u64 = 16 << 20;

/// Gives each line that is not blank to `parse`, and names the line in any error.
///
/// A last line that is cut short is still being written, and is left out.
pub fn each(path: &Path, mut parse: impl FnMut(&str) -> serde_json::Result<()>) -> Result<()> {
    let name = path.display().to_string();
    let mut lines = Lines::new(&name, files::stream_text(File::open(path)?));
    while let Some((number, line)) = lines.next_line()? {
        let (place, complete) = (|| format!("{name}:{number}"), line.ends_with(b"\n"));
        let text = match std::str::from_utf8(line) {
            Err(error) if !complete && error.error_len().is_none() => break,
            text => text.with_context(place)?.trim(),
        };
        match parse_line(text, &mut parse) {
            Err(error) if !complete && ran_out(&error, text) => break,
            outcome => outcome.with_context(place)?,
        }
    }
    Ok(())
}

/// Gives `parse` the lines from the last one for which `is_start` holds to the end of the file.
///
/// Only that part is read. Returns false, perhaps after some calls, if there is no such line or
/// a line cannot be parsed; [`each`] then gives the whole file, or says which line is at fault.
pub(crate) fn each_from_last(
    path: &Path,
    is_start: impl Fn(&str) -> bool,
    mut parse: impl FnMut(&str) -> serde_json::Result<()>,
) -> Result<bool> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    let mut span = FIRST_TAIL;
    loop {
        let start = length.saturating_sub(span);
        let mut tail = Vec::with_capacity((length - start) as usize);
        file.seek(SeekFrom::Start(start))?;
        file.by_ref().take(length - start).read_to_end(&mut tail)?;

        // The latest first. Unless the tail is the whole file, it opens in the middle of a line.
        let starts = memchr::memrchr_iter(b'\n', &tail).map(|at| at + 1);
        let (mut lines, mut end) = (Vec::new(), tail.len());
        for begin in starts.chain((start == 0).then_some(0)) {
            let line = std::str::from_utf8(&tail[begin..std::mem::replace(&mut end, begin)]).ok();
            let Some(line) = line.filter(|line| line.ends_with('\n') || is_json(line)) else {
                continue;
            };
            lines.push(line);
            if is_start(line) {
                return Ok(lines
                    .iter()
                    .rev()
                    .all(|line| parse_line(line.trim(), &mut parse).is_ok()));
            }
        }
        if start == 0 || span >= MAX_TAIL {
            return Ok(false);
        }
        span *= 4;
    }
}

/// A number that is cut short is a syntax error, but it too lies at the very end.
fn ran_out(error: &serde_json::Error, line: &str) -> bool {
    error.is_eof() || (error.is_syntax() && line.starts_with('{') && error.column() >= line.len())
}

fn is_json(line: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(line).is_ok()
}

fn parse_line(
    line: &str,
    parse: &mut impl FnMut(&str) -> serde_json::Result<()>,
) -> serde_json::Result<()> {
    if line.is_empty() {
        return Ok(());
    }
    parse(line).or_else(|error| match json::repaired(line) {
        Cow::Owned(repaired) => parse(&repaired),
        Cow::Borrowed(_) => Err(error),
    })
}
