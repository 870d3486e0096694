//! Reads a language's folder as sections: a `[kind name]` heading, then entries.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::Result;

pub(crate) struct Folder {
    pub(crate) code: String,
    pub(crate) path: PathBuf,
    pub(crate) sections: Vec<Section>,
}

pub(crate) struct Section {
    pub(crate) file: PathBuf,
    pub(crate) kind: String,
    /// The rest of its heading.
    pub(crate) name: String,
    pub(crate) entries: Vec<String>,
}

impl Folder {
    pub(crate) fn all(data: &Path) -> Result<Vec<Self>> {
        sorted_entries(data)?.into_iter().filter(|path| path.is_dir()).map(Self::read).collect()
    }

    pub(crate) fn sections(&self, kind: &str) -> impl Iterator<Item = &Section> {
        self.sections.iter().filter(move |section| section.kind == kind)
    }

    fn read(path: PathBuf) -> Result<Self> {
        let mut sections = Vec::new();
        for file in sorted_entries(&path)? {
            if file.extension().is_some_and(|extension| extension == "txt") {
                let read = read_sections(&file);
                sections.extend(read.map_err(|error| format!("{}: {error}", file.display()))?);
            }
        }
        let code = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { code, path, sections })
    }
}

fn read_sections(file: &Path) -> Result<Vec<Section>> {
    let mut sections = Vec::new();
    for line in lines(&fs::read_to_string(file)?) {
        if let Some(heading) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            let (kind, name) = heading.split_once(' ').unwrap_or((heading, ""));
            let (kind, name) = (kind.to_owned(), name.to_owned());
            sections.push(Section { file: file.to_owned(), kind, name, entries: Vec::new() });
        } else {
            let section = sections.last_mut().ok_or("expected a heading before the first entry")?;
            section.entries.extend(line.split_whitespace().map(str::to_owned));
        }
    }
    Ok(sections)
}

fn sorted_entries(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

pub(crate) fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// The phrases that `is|are_gone|dead` stands for.
pub(crate) fn spellings(pattern: &str) -> Vec<String> {
    let choices = pattern.split('_').map(|word| word.split('|').map(str::to_owned).collect());
    let join = |starts: Vec<String>, words: Vec<String>| {
        let longer = |start| words.iter().map(move |word| format!("{start}_{word}"));
        starts.iter().flat_map(longer).collect()
    };
    choices.reduce(join).unwrap_or_default()
}
