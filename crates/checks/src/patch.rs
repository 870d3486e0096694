//! Patches: unified diffs, and the `*** Begin Patch` format in which Codex and OpenCode edit files.

use std::path::{Path, PathBuf};

use crate::Action;

const BEGIN: &str = "*** Begin Patch";

/// What a patch does to each file, with paths taken from `folder`. Other text does nothing.
pub fn patch_actions(patch: &str, folder: &Path) -> Vec<Action> {
    let mut actions = Vec::new();
    let Some((_, body)) = patch.split_once(BEGIN) else { return actions };
    for line in body.lines() {
        // Codex accepts padding around a header.
        let header = |name| Some(folder.join(line.trim_start().strip_prefix(name)?.trim()));
        if let Some(path) = header("*** Add File:") {
            actions.push(Action::Write { path, text: String::new() });
        } else if let Some(path) = header("*** Update File:") {
            actions.push(Action::Edit { path, old: String::new(), new: String::new() });
        } else if let Some(path) = header("*** Delete File:") {
            actions.push(Action::Delete { path });
        } else if let Some(destination) = header("*** Move to:") {
            if let Some(Action::Edit { path, .. }) = actions.last_mut() {
                let source = std::mem::replace(path, destination);
                actions.insert(actions.len() - 1, Action::Delete { path: source });
            }
        } else if line.trim_end() == "*** End Patch" {
            break;
        } else if let Some(action) = actions.last_mut() {
            extend(action, line);
        }
    }
    actions
}

/// What a unified diff does to each file. `strip` is the number of folders that `-p` takes off.
pub(crate) fn diff_actions(
    diff: &str,
    folder: &Path,
    strip: Option<usize>,
    reverses: bool,
) -> Vec<Action> {
    let path = |header: &str| {
        let name = header.split('\t').next()?.trim().trim_matches('"');
        let prefixes =
            strip.unwrap_or(usize::from(name.starts_with("a/") || name.starts_with("b/")));
        let inside = name.splitn(prefixes.saturating_add(1), '/').last()?;
        (name != "/dev/null").then(|| folder.join(inside))
    };
    let (mut actions, mut lines) = (Vec::new(), diff.lines().peekable());
    while let Some(line) = lines.next() {
        let mut paired = |first, second: &str| {
            let old = line.strip_prefix(first)?;
            Some((old, &lines.next_if(|next| next.starts_with(second))?[second.len()..]))
        };
        let sides = match paired("--- ", "+++ ") {
            Some((old, new)) => Some((path(old), path(new))),
            None => paired("rename from ", "rename to ")
                .map(|(old, new)| (Some(folder.join(old)), Some(folder.join(new)))),
        };
        match (sides, actions.last_mut()) {
            (Some((old, new)), _) if reverses => actions.extend(change_between(new, old)),
            (Some((old, new)), _) => actions.extend(change_between(old, new)),
            (None, Some(action)) if !reverses => extend(action, line),
            (None, _) => {}
        }
    }
    actions
}

fn change_between(old: Option<PathBuf>, new: Option<PathBuf>) -> Vec<Action> {
    let edit = |path| Action::Edit { path, old: String::new(), new: String::new() };
    match (old, new) {
        (Some(old), Some(new)) if old == new => vec![edit(new)],
        (Some(path), Some(new)) => vec![Action::Delete { path }, edit(new)],
        (Some(path), None) => vec![Action::Delete { path }],
        (None, Some(path)) => vec![Action::Write { path, text: String::new() }],
        (None, None) => Vec::new(),
    }
}

fn extend(action: &mut Action, line: &str) {
    let (text, content) = match (action, line.split_at_checked(1)) {
        (Action::Write { text, .. } | Action::Edit { new: text, .. }, Some(("+", added))) => {
            (text, added)
        }
        (Action::Edit { old, .. }, Some(("-", removed))) => (old, removed),
        _ => return,
    };
    text.push_str(content);
    text.push('\n');
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_of_a_patch_is_an_action() {
        let patch = "*** Begin Patch\r\n*** Add File: a.txt\r\n+one\r\n+two\r\n\
            *** Update File: src/b.rs\n*** Move to: src/c.rs\n@@ fn main\n kept\n-old\n+new\n\
            *** End of File\n*** Delete File: /elsewhere/d\n*** End Patch\n*** Delete File: e";
        assert_eq!(
            patch_actions(patch, Path::new("/app")),
            [
                Action::Write { path: "/app/a.txt".into(), text: "one\ntwo\n".into() },
                Action::Delete { path: "/app/src/b.rs".into() },
                Action::Edit {
                    path: "/app/src/c.rs".into(),
                    old: "old\n".into(),
                    new: "new\n".into()
                },
                Action::Delete { path: "/elsewhere/d".into() },
            ]
        );
    }

    #[test]
    fn other_text_does_nothing() {
        assert_eq!(patch_actions("*** Delete File: a", Path::new("/app")), []);
    }
}
