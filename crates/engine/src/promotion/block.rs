//! The marked block of an instruction file. Every byte outside it is left as it is.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use serde::Serialize;
use throughline_base::Hint;
use throughline_base::files::{read_text_to_edit, write_atomic};

const BEGIN: &str = "<!-- throughline:begin -->";
const END: &str = "<!-- throughline:end -->";
/// Models follow a short list and skim a long one.
const MAX_LINES: usize = 40;
const MAX_BYTES: usize = 16 << 10;

/// The line at which it begins.
#[derive(Debug, thiserror::Error)]
#[error("the block has no `{END}`")]
struct OpenBlock(usize);

/// A change to one file that has not been made yet.
#[derive(Clone, Debug, Serialize)]
pub struct FileChange {
    pub path: PathBuf,
    /// In the unified format.
    pub diff: String,
    /// `None` where there is no file.
    #[serde(skip)]
    before: Option<String>,
    #[serde(skip)]
    after: Option<String>,
}

impl FileChange {
    /// Lets `edit` change the lines of a file's block. `name` is how the diff calls the file.
    pub(super) fn plan(
        path: &Path,
        name: &str,
        edit: impl FnOnce(&mut Vec<String>),
    ) -> Result<Option<Self>> {
        Self::plan_whole(path, name, |text| rewritten(text, edit))
    }

    /// `rewrite` is given the text of the file. `None` stands for no file, on both sides.
    pub(super) fn plan_whole(
        path: &Path,
        name: &str,
        rewrite: impl FnOnce(Option<&str>) -> Result<Option<String>>,
    ) -> Result<Option<Self>> {
        let before = read_text_to_edit(path)?;
        let after = rewrite(before.as_deref()).map_err(|error| {
            let line = error.downcast_ref().map(|OpenBlock(line)| format!(":{line}"));
            error.context(format!("cannot change {name}{}", line.unwrap_or_default()))
        })?;
        let (old, new) =
            (before.as_deref().unwrap_or_default(), after.as_deref().unwrap_or_default());
        let diff =
            similar::TextDiff::from_lines(old, new).unified_diff().header(name, name).to_string();
        Ok((before != after).then(|| Self { path: path.to_owned(), diff, before, after }))
    }

    pub(super) fn leaves_a_block(&self) -> bool {
        self.after.as_deref().is_some_and(has_block)
    }

    pub(super) fn verify(&self) -> Result<()> {
        ensure!(
            read_text_to_edit(&self.path)? == self.before,
            "{} has changed meanwhile",
            self.path.display()
        );
        Ok(())
    }

    pub(super) fn apply(&self) -> Result<()> {
        match &self.after {
            None if !self.path.is_symlink() => Ok(fs_err::remove_file(&self.path)?),
            after => {
                let old = fs_err::read(&self.path).unwrap_or_default();
                write_atomic(&self.path, encoded_like(&old, after.as_deref().unwrap_or_default()))
            }
        }
    }
}

pub(super) fn has_block(text: &str) -> bool {
    matches!(locate(text), Ok(Some(_)))
}

/// The text with the byte order mark and the encoding of the old file.
fn encoded_like(old: &[u8], text: &str) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match old {
        [0xff, 0xfe, ..] => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        [0xef, 0xbb, 0xbf, ..] => marked.into_bytes(),
        _ => text.into(),
    }
}

/// A block is added after one line break, and taken away with it. A file that was made for a block
/// has nothing before it, and goes with it.
fn rewritten(file: Option<&str>, edit: impl FnOnce(&mut Vec<String>)) -> Result<Option<String>> {
    let text = file.unwrap_or_default();
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let place = locate(text)?;
    let mut inside = place.clone().map_or("", |place| &text[place]).to_owned();
    let mut tail = place.clone().map_or("", |place| &text[place.end..]).to_owned();
    // Two branches that each began a block may leave both, which become one.
    while let Ok(Some(other)) = locate(&tail) {
        inside.extend(tail.drain(other));
    }
    let is_marker = |line: &&str| [BEGIN, END].contains(&line.trim());
    let old: Vec<String> = inside.lines().filter(|line| !is_marker(line)).map(Into::into).collect();
    let mut lines = old.clone();
    edit(&mut lines);
    if lines == old {
        return Ok(file.map(str::to_owned));
    }
    let marked = [BEGIN].into_iter().chain(lines.iter().map(String::as_str)).chain([END]);
    let block: String = marked.flat_map(|line| [line, newline]).collect();
    if lines.len() > old.len() && (lines.len() > MAX_LINES || block.len() > MAX_BYTES) {
        let full = anyhow!("its block is full at {MAX_LINES} rules or {} KiB", MAX_BYTES >> 10);
        return Err(full.hint("`throughline rule demote ID` makes room"));
    }
    let Some(place) = place else {
        return Ok(Some(file.map_or(block.clone(), |text| format!("{text}{newline}{block}"))));
    };
    let head = &text[..place.start];
    if !lines.is_empty() {
        return Ok(Some(format!("{head}{block}{tail}")));
    }
    let shorter = head.strip_suffix(newline).filter(|head| tail.is_empty() || head.ends_with('\n'));
    Ok((!head.is_empty() || !tail.is_empty()).then(|| format!("{}{tail}", shorter.unwrap_or(head))))
}

/// The lines from one marker to the other. Markers in a code fence are examples.
fn locate(text: &str) -> Result<Option<Range<usize>>> {
    let (mut offset, mut is_fenced, mut start) = (0, false, None);
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        match (line.trim(), start) {
            (fence, None) if fence.starts_with("```") => is_fenced = !is_fenced,
            (BEGIN, None) if !is_fenced => start = Some((offset, number)),
            (END, Some((start, _))) => return Ok(Some(start..offset + line.len())),
            _ => {}
        }
        offset += line.len();
    }
    match start {
        Some((_, number)) => Err(OpenBlock(number).into()),
        None if is_fenced => Err(anyhow!("it ends inside a code fence")),
        None => Ok(None),
    }
}
