//! Finding the logs and instruction files in what the user gave to `learn`.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use throughline_base::lines::limit_lines;
use throughline_hosts::Stored;
use throughline_rules::instructions::is_instruction_file;

use super::chat_log;
use crate::rulebook::files_in;
use crate::{Project, hosts};

/// Something to learn from.
pub enum Material {
    /// A transcript, a chat log, an instruction file, or a folder of them.
    Path(PathBuf),
    /// A transcript or a chat log, and what errors call it.
    Stream(String, Box<dyn Read>),
    /// The project's instruction files, and its transcripts in every host.
    Project,
}

pub(super) enum Log {
    Transcript(Stored),
    /// One that the user did not name, so that a fault in it should not stop the rest.
    Found(Stored),
    Chat {
        name: String,
        path: PathBuf,
    },
}

#[derive(Default)]
pub(super) struct Gathered {
    pub logs: Vec<Log>,
    pub skipped: Vec<String>,
    /// As `InstructionFiles::follow_also` takes them.
    pub instruction_files: BTreeMap<String, Option<PathBuf>>,
    /// Streams, set down so that they can be recognised and then read.
    spooled: Vec<tempfile::NamedTempFile>,
}

pub(super) fn gather(project: &Project, material: Material, gathered: &mut Gathered) -> Result<()> {
    match material {
        Material::Project => {
            let names =
                files_in(&project.checkout.worktree, true).filter(|name| is_instruction_file(name));
            gathered.instruction_files.extend(names.map(|name| (name, None)));
            let histories = hosts::histories(project);
            gathered.logs.extend(histories.conversations.into_iter().map(Log::Found));
            gathered.skipped.extend(histories.faults);
        }
        Material::Stream(name, stream) => {
            let mut file = tempfile::NamedTempFile::new()?;
            io::copy(&mut limit_lines(stream), &mut file)
                .with_context(|| format!("cannot read {name}"))?;
            gathered.add_log(name, file.path())?;
            gathered.spooled.push(file);
        }
        Material::Path(path) => match fs_err::metadata(&path)?.file_type() {
            kind if kind.is_dir() => gather_folder(project, &path, gathered)?,
            kind if !kind.is_file() => {
                let pipe = Box::new(fs_err::File::open(&path)?);
                gather(project, Material::Stream(path.display().to_string(), pipe), gathered)?;
            }
            _ if is_markdown(&path) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                gather_instructions(project, &name, &path, gathered)?;
            }
            _ => gathered.add_log(path.display().to_string(), &path)?,
        },
    }
    Ok(())
}

/// A folder holds other JSON too, so only what is evidently a log is read.
fn gather_folder(project: &Project, folder: &Path, gathered: &mut Gathered) -> Result<()> {
    for name in files_in(folder, true) {
        let path = folder.join(&name);
        if is_instruction_file(&name) {
            gather_instructions(project, &name, &path, gathered)?;
        } else if has_extension(&path, &["jsonl", "ndjson", "json"]) {
            match Stored::open(&path)? {
                Some(stored) => gathered.logs.extend(stored.into_iter().map(Log::Transcript)),
                None if chat_log::opens_like_one(&path)? => {
                    gathered.logs.push(Log::Chat { name: path.display().to_string(), path });
                }
                None => {}
            }
        }
    }
    Ok(())
}

/// `name` gives the file its scope if it lies outside the worktree.
fn gather_instructions(
    project: &Project,
    name: &str,
    path: &Path,
    gathered: &mut Gathered,
) -> Result<()> {
    let absolute = std::path::absolute(path)?;
    let folder = fs_err::canonicalize(absolute.parent().unwrap_or(&absolute))?;
    let path = folder.join(absolute.file_name().unwrap_or_default());
    match project.checkout.relative(&path) {
        Some(inside) => gathered.instruction_files.insert(inside, None),
        None => gathered.instruction_files.insert(name.to_owned(), Some(path)),
    };
    Ok(())
}

impl Gathered {
    fn add_log(&mut self, name: String, path: &Path) -> Result<()> {
        match Stored::open(path)? {
            Some(stored) => self.logs.extend(stored.into_iter().map(Log::Transcript)),
            None => self.logs.push(Log::Chat { name, path: path.to_owned() }),
        }
        Ok(())
    }
}

fn is_markdown(path: &Path) -> bool {
    has_extension(path, &["md", "mdc", "markdown"]) || path.ends_with(".cursorrules")
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|actual| extensions.iter().any(|wanted| actual.eq_ignore_ascii_case(wanted)))
}
