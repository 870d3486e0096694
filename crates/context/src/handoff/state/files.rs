//! The files that the agent changed and read.
//!
//! Shell commands are only skimmed: a miss costs a line in a list, and decides nothing.

use super::{list, quote};
use crate::tool::patched_paths;
use crate::{ToolCall, ToolKind, ToolResult};

const PATH_BYTES: usize = 300;
/// Changed files matter most, so their list may be this many times longer than others.
const CHANGED_FACTOR: usize = 40;

/// Each list is in the order of last use.
#[derive(Default)]
pub(super) struct Files {
    changed: Vec<String>,
    read: Vec<String>,
}

impl Files {
    /// Returns whether the call changed a file.
    pub(super) fn follow(&mut self, call: &ToolCall, result: &ToolResult) -> bool {
        let named = || call.paths().into_iter().map(str::to_owned).collect();
        let found = match (call.kind(), call.command()) {
            // A command that fails at its end may have written files before that.
            (_, Some(command)) if !was_refused(result) => in_command(&command),
            (ToolKind::Edit, _) if !result.failed => Self { changed: named(), read: Vec::new() },
            (ToolKind::Read, _) if !result.failed => Self { changed: Vec::new(), read: named() },
            _ => return false,
        };
        for (known, paths) in [(&mut self.changed, &found.changed), (&mut self.read, &found.read)] {
            for path in paths {
                known.retain(|other| other != path);
                known.push(path.clone());
            }
        }
        !found.changed.is_empty()
    }

    pub(super) fn changed_count(&self) -> usize {
        self.changed.len()
    }

    pub(super) fn write(&self, most: usize) -> String {
        let shown = |path: &String| quote::line(path, PATH_BYTES);
        let only_read = self.read.iter().filter(|path| !self.changed.contains(path));
        list("Files changed", self.changed.iter().map(shown).collect(), most * CHANGED_FACTOR)
            + &list("Files read", only_read.map(shown).collect(), most)
    }
}

/// Whether a call failed without its command having run.
fn was_refused(result: &ToolResult) -> bool {
    result.failed && !ToolResult::from_output(String::new(), quote::line(&result.text, 200)).failed
}

fn in_command(command: &str) -> Files {
    let mut files =
        Files { changed: patched_paths(command).map(Into::into).collect(), read: Vec::new() };
    let words: Vec<String> = shlex::Shlex::new(&without_here_documents(command)).collect();
    for simple in words.split(|word| matches!(word.as_str(), "&&" | "||" | "|" | ";")) {
        let redirect = simple.iter().position(|word| word.starts_with('>')).unwrap_or(simple.len());
        let (words, redirection) = simple.split_at(redirect);
        let targets = redirection.iter().map(|word| word.trim_start_matches('>'));
        files.changed.extend(targets.filter(|word| is_path(word)).take(1).map(Into::into));

        let Some((program, arguments)) = words.split_first() else { continue };
        let in_place = arguments.iter().any(|word| word.starts_with("-i") || word == "--in-place");
        let operands = arguments.iter().filter(|word| !word.starts_with('-'));
        let (paths, script) = match program.as_str() {
            "sed" if in_place => (&mut files.changed, 1),
            "sed" => (&mut files.read, 1),
            "tee" | "touch" | "rm" | "mv" => (&mut files.changed, 0),
            "cp" => (&mut files.changed, 1),
            "cat" | "head" | "tail" | "nl" => (&mut files.read, 0),
            _ => continue,
        };
        paths.extend(operands.skip(script).filter(|word| is_path(word)).cloned());
    }
    files
}

/// The command's lines, joined by `;`.
fn without_here_documents(command: &str) -> String {
    let (mut kept, mut lines) = (Vec::new(), command.lines());
    while let Some(line) = lines.next() {
        kept.push(line);
        let opened = line.split_once("<<").and_then(|(_, rest)| rest.split_whitespace().next());
        if let Some(end) = opened.map(|word| word.trim_matches(['-', '\'', '"'])) {
            lines.find(|line| line.trim() == end);
        }
    }
    kept.join(" ; ")
}

fn is_path(word: &str) -> bool {
    word.contains(['.', '/'])
        && !word.starts_with("/dev/")
        && word.chars().all(|c| c.is_alphanumeric() || "._-/~@+".contains(c))
}
