//! JSON Lines files that may be huge, and may be growing while they are read.

use std::io::{BufRead, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, bail};
use fs_err::File;
use throughline_base::files;
use throughline_base::limits::TRANSCRIPT_LINE_BYTES;

const FIRST_TAIL: u64 = 64 << 10;
/// Past this, streaming the whole file is kinder to memory than holding its tail.
const MAX_TAIL: u64 = 16 << 20;

/// Gives each line that is not blank to `parse`, and names the line in any error.
///
/// A last line that is cut short is still being written, and is left out.
pub fn each(path: &Path, mut parse: impl FnMut(&str) -> serde_json::Result<()>) -> Result<()> {
    let mut reader = files::stream_text(File::open(path)?);
    let mut line = Vec::new();
    for number in 1u64.. {
        line.clear();
        let limit = TRANSCRIPT_LINE_BYTES as u64 + 1;
        if reader.by_ref().take(limit).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let place = || format!("{}:{number}", path.display());
        let complete = line.ends_with(b"\n");
        if !complete && line.len() > TRANSCRIPT_LINE_BYTES {
            bail!("{}: the line is over the limit of {} MiB", place(), TRANSCRIPT_LINE_BYTES >> 20);
        }
        let text = match std::str::from_utf8(&line) {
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
pub fn each_from_last(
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

        let mut lines: Vec<&str> = tail
            .split_inclusive(|&byte| byte == b'\n')
            .skip(usize::from(start > 0))
            .filter_map(|line| std::str::from_utf8(line).ok())
            .collect();
        let unfinished = lines.pop_if(|line| !line.ends_with('\n'));
        lines.extend(unfinished.filter(|line| is_json(line)));
        if let Some(first) = lines.iter().rposition(|line| is_start(line)) {
            return Ok(lines[first..]
                .iter()
                .all(|line| parse_line(line.trim(), &mut parse).is_ok()));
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
    parse(line)
        .or_else(|error| without_lone_surrogates(line).map_or(Err(error), |line| parse(&line)))
}

/// JavaScript hosts that shorten text in the middle of an emoji write half of a surrogate pair,
/// which is valid JSON but no Rust string. Returns `None` if the line has none.
fn without_lone_surrogates(line: &str) -> Option<String> {
    let unit = |at: usize| u16::from_str_radix(line.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut repaired: Option<String> = None;
    let mut at = 0;
    while let Some(offset) = line.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest))
    {
        at += offset;
        at += match (unit(at), unit(at + 6)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => 12,
            (Some(0xD800..=0xDFFF), _) => {
                repaired
                    .get_or_insert_with(|| line.to_owned())
                    .replace_range(at..at + 6, "\\ufffd");
                6
            }
            _ => 2,
        };
    }
    repaired
}
