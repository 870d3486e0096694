//! What a call did to which files.

use foldhash::HashMap;

use crate::shell::{Script, edits_in_place};
use crate::tool::patched_paths;
use crate::{Block, Entry, ToolCall, ToolKind, ToolResult};

/// How Python and JavaScript write a file.
const WRITES: [&str; 4] = [", 'w')", ", \"w\")", ".write_text(", "writeFileSync("];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Touch {
    Read,
    Changed,
    Removed,
    /// Its changes were undone with git.
    Restored,
}

/// The files that a call touched, in order.
pub(crate) fn touched(call: &ToolCall, result: &ToolResult) -> Vec<(String, Touch)> {
    let named = |touch| call.paths().into_iter().map(|path| (path.to_owned(), touch)).collect();
    match (call.kind(), call.command()) {
        // A command that fails at its end may have written files before that.
        (_, Some(command)) if !result.was_refused() => in_command(&command),
        (ToolKind::Edit, _) if !result.failed => named(Touch::Changed),
        (ToolKind::Read, _) if !result.failed => named(Touch::Read),
        _ => Vec::new(),
    }
}

fn in_command(command: &str) -> Vec<(String, Touch)> {
    let mut files: Vec<_> =
        patched_paths(command).map(|path| (path.to_owned(), Touch::Changed)).collect();
    let mut add = |touch, words: &[&str]| {
        let paths = words.iter().filter(|word| is_path(word));
        files.extend(paths.map(|&path| (path.to_owned(), touch)));
    };
    for simple in Script::new(command).commands() {
        let redirect = simple.iter().position(|word| word.starts_with('>')).unwrap_or(simple.len());
        let (words, redirection) = simple.split_at(redirect);
        let mut targets = redirection.iter().map(|word| word.trim_start_matches('>'));
        add(Touch::Changed, targets.find(|word| !word.is_empty()).as_slice());

        let plain: Vec<&str> =
            words.iter().map(String::as_str).filter(|word| !word.starts_with('-')).collect();
        match plain.as_slice() {
            ["sed", _, paths @ ..] if edits_in_place(words) => add(Touch::Changed, paths),
            ["sed", _, paths @ ..] | ["cat" | "head" | "tail" | "nl", paths @ ..] => {
                add(Touch::Read, paths);
            }
            ["tee" | "touch", paths @ ..] | ["cp", _, paths @ ..] => add(Touch::Changed, paths),
            ["rm", paths @ ..] | ["git", "rm", paths @ ..] => add(Touch::Removed, paths),
            ["mv", from @ .., to] | ["git", "mv", from @ .., to] => {
                add(Touch::Removed, from);
                add(Touch::Changed, &[to]);
            }
            ["git", "checkout" | "restore", paths @ ..] if !simple.contains(&"--staged".into()) => {
                add(Touch::Restored, paths);
            }
            _ => {}
        }
    }
    add(Touch::Changed, &written_by_program(command));
    files
}

/// The files that an inline program names, if it writes any.
fn written_by_program(command: &str) -> Vec<&str> {
    let writes = |line: &str| WRITES.iter().any(|call| line.contains(call));
    fn quoted(line: &str) -> impl Iterator<Item = &str> {
        let has_extension =
            |word: &&str| word.rsplit_once('/').is_some_and(|(_, name)| name.contains('.'));
        line.split(['\'', '"']).skip(1).step_by(2).filter(has_extension)
    }
    let writing: Vec<&str> = command.lines().filter(|line| writes(line)).collect();
    let named: Vec<&str> = writing.iter().flat_map(|line| quoted(line)).collect();
    if writing.is_empty() || !named.is_empty() {
        return named;
    }
    // The path is in a variable.
    command
        .lines()
        .filter(|line| !line.contains("open(") && line.contains('='))
        .flat_map(quoted)
        .take(1)
        .collect()
}

fn is_path(word: &str) -> bool {
    word.contains(['.', '/'])
        && !word.starts_with("/dev/")
        && word.chars().all(|c| c.is_alphanumeric() || "._-/~@+".contains(c))
}

/// Collects the files that are changed in a stream of entries.
#[derive(Default)]
pub struct FileChanges {
    open: HashMap<String, ToolCall>,
    paths: Vec<String>,
}

impl FileChanges {
    pub fn follow(&mut self, entry: Entry) {
        let Entry::Message(message) = entry else { return };
        for block in message.blocks {
            match block {
                Block::Call(call) => drop(self.open.insert(call.id.clone(), call)),
                Block::Result(result) => {
                    let Some(call) = self.open.remove(&result.call) else { continue };
                    let changes = touched(&call, &result).into_iter();
                    let changes =
                        changes.filter(|(_, it)| matches!(it, Touch::Changed | Touch::Removed));
                    self.paths.extend(changes.map(|(path, _)| path));
                }
                _ => {}
            }
        }
    }

    /// In alphabetical order.
    pub fn into_paths(mut self) -> Vec<String> {
        self.paths.sort();
        self.paths.dedup();
        self.paths
    }
}
