//! Reads a language's examples: one sentence a line, in `examples/rules` and `examples/others`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use throughline_base::files::read_text;
use throughline_rules::capture::training::{Example, Feature};

pub(super) struct Labelled {
    pub(super) text: String,
    pub(super) features: Vec<Feature>,
    pub(super) is_rule: bool,
}

pub(super) fn read(language: &Path) -> Result<Vec<Labelled>> {
    let mut examples = Vec::new();
    let mut seen = BTreeSet::new();
    for (folder, is_rule) in [("rules", true), ("others", false)] {
        for path in entries(&language.join("examples").join(folder))? {
            for (index, text) in read_text(&path)?.lines().map(str::trim).enumerate() {
                if text.is_empty() || text.starts_with("# ") {
                    continue;
                }
                let place = || format!("{}:{}", path.display(), index + 1);
                let Example { language: code, features } = Example::new(text);
                ensure!(language.ends_with(code), "{}: this example reads as `{code}`", place());
                ensure!(seen.insert(text.to_owned()), "{}: this example is there twice", place());
                examples.push(Labelled { text: text.to_owned(), features, is_rule });
            }
        }
    }
    Ok(examples)
}

/// What is in `folder`, less hidden files, in the same order everywhere.
pub(super) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs_err::read_dir(folder)? {
        let entry = entry?;
        if !entry.file_name().as_encoded_bytes().starts_with(b".") {
            paths.push(entry.path());
        }
    }
    paths.sort();
    Ok(paths)
}
