//! Telling git to keep both sides where two branches each promoted a rule.
//!
//! Git takes any two additions at one place for a conflict, and the first line of a block has only
//! one place to go. So no layout of the block can do without its `union` driver.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use throughline_base::files::read_optional_text;

use super::Rewrite;
use super::block::{FileChange, has_block};
use crate::Project;
use crate::rulebook::Rulebook;

const ATTRIBUTES: &str = ".gitattributes";
const HEADING: &str = "# throughline: keep the rules that each branch promoted";
/// All of them on every branch, so that the attributes themselves merge.
const NAMES: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"];

/// The attributes come with a promotion, and go with the last block of the repository.
pub(super) fn plan(project: &Project, rewrite: &Rewrite) -> Result<Option<FileChange>> {
    let path = project.checkout.worktree.join(ATTRIBUTES);
    let is_shared = |path: &Path| {
        path.starts_with(&project.checkout.worktree)
            && NAMES.iter().any(|name| path.ends_with(name))
    };
    let changes: Vec<_> = rewrite.files.iter().filter(|change| is_shared(&change.path)).collect();
    if changes.is_empty() || project.checkout.git_folder.is_none() || path.is_symlink() {
        return Ok(None);
    }
    if changes.iter().any(|change| change.leaves_a_block()) {
        return if rewrite.added.is_empty() {
            Ok(None)
        } else {
            FileChange::plan_whole(&path, ATTRIBUTES, |text| Ok(Some(with_attributes(text))))
        };
    }
    let rules = Rulebook::new(project).rules()?;
    let files = rules.iter().filter_map(|rule| Some(project.checkout.worktree.join(rule.file()?)));
    for file in files.collect::<BTreeSet<_>>() {
        let is_unchanged = changes.iter().all(|change| change.path != file);
        if is_unchanged && read_optional_text(&file)?.as_deref().is_some_and(has_block) {
            return Ok(None);
        }
    }
    FileChange::plan_whole(&path, ATTRIBUTES, |text| Ok(text.and_then(without_attributes)))
}

fn attributes_for(text: &str) -> String {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let lines = NAMES.map(|name| format!("{name} merge=union{newline}"));
    format!("{HEADING}{newline}{}", lines.concat())
}

/// They go first, where each of the team's own lines overrides them.
fn with_attributes(file: Option<&str>) -> String {
    let text = file.unwrap_or_default();
    if text.contains(HEADING) { text.to_owned() } else { attributes_for(text) + text }
}

fn without_attributes(text: &str) -> Option<String> {
    let ours = attributes_for(text);
    (text != ours).then(|| text.replacen(&ours, "", 1))
}
