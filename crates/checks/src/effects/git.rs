//! What `git` and `gh` do to branches, the index and messages.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Effect, Replaces};
use crate::paths::tidy;
use crate::shell::{CURRENT_BRANCH, Invocation, UNKNOWN};
use crate::{Deny, World};

/// What the earlier commands of a line have changed.
pub(super) struct Git<'a> {
    world: &'a dyn World,
    /// For each checkout the branch switched to, which is `None` if it cannot be known.
    switched: HashMap<PathBuf, Option<String>>,
    /// For each checkout the branch that the last switch left.
    left: HashMap<PathBuf, Option<String>>,
    written: HashMap<PathBuf, String>,
}

impl<'a> Git<'a> {
    pub(super) fn new(world: &'a dyn World) -> Self {
        Self { world, switched: HashMap::new(), left: HashMap::new(), written: HashMap::new() }
    }

    /// A message may be written to a file just before it is used.
    pub(super) fn note_file(&mut self, path: &Path, text: &str) {
        self.written.insert(path.to_owned(), text.to_owned());
    }

    /// What a file holds at this point of the line.
    pub(super) fn contents(&self, path: &Path) -> Option<String> {
        self.written.get(path).cloned().or_else(|| self.world.contents(path))
    }

    pub(super) fn effects(&mut self, command: &Invocation) -> Vec<Effect> {
        let operands: Vec<&str> = command.texts().collect();
        let folder = command.working_folder();
        let on_branch = |deny| Effect::Branch(deny, self.branch(&folder));
        let stage = |names: &[&str], untracked_too| -> Vec<Effect> {
            let mut paths: Vec<PathBuf> = names.iter().map(|name| folder.join(name)).collect();
            if paths.is_empty() && (command.has_flag("--all") || command.has_flag("--update")) {
                paths.push(self.world.root().to_owned());
            }
            paths.into_iter().map(|path| Effect::Stage { path, untracked_too }).collect()
        };
        match (&*command.program, &operands[..]) {
            ("git", ["push", rest @ ..]) => self.push(command, rest.get(1..).unwrap_or_default()),
            ("git", ["commit", names @ ..]) => {
                let mut effects = stage(names, false);
                effects.extend([on_branch(Deny::Commit), self.message(command, Deny::Message)]);
                effects
            }
            ("git", ["cherry-pick" | "revert", ..]) if !command.has_flag("--no-commit") => {
                vec![on_branch(Deny::Commit)]
            }
            ("git", ["merge", ..]) => {
                vec![on_branch(Deny::Merge), self.message(command, Deny::Message)]
            }
            ("git", ["add", names @ ..]) => stage(names, !command.has_flag("--update")),
            ("git", ["branch", names @ ..]) if command.has_flag("-d") || command.has_flag("-D") => {
                let delete =
                    |name: &&str| Effect::Branch(Deny::DeleteBranch, Some((*name).to_owned()));
                names.iter().map(delete).collect()
            }
            ("git", ["branch", old @ .., new]) if command.has_flag("-m") => {
                if old.iter().all(|old| self.branch(&folder).as_deref() == Some(old)) {
                    self.switched.insert(self.checkout(&folder), Some((*new).to_owned()));
                }
                Vec::new()
            }
            ("git", ["stash", "branch", name, ..]) => {
                self.enter(&folder, Some((*name).to_owned()));
                Vec::new()
            }
            ("git", ["checkout" | "switch", ..]) => self.switch(command, &folder),
            ("git", ["show", objects @ ..]) => {
                let files = objects.iter().filter_map(|object| object.split_once(':'));
                files.map(|(_, name)| Effect::Read(self.world.root().join(name))).collect()
            }
            ("gh", ["pr", "checkout", ..]) => {
                self.enter(&folder, None);
                Vec::new()
            }
            ("gh", ["pr", "create" | "edit", ..]) => vec![self.message(command, Deny::PullRequest)],
            _ => Vec::new(),
        }
    }

    fn branch(&self, folder: &Path) -> Option<String> {
        let switched = self.switched.get(&self.checkout(folder)).cloned();
        switched.unwrap_or_else(|| self.world.branch(folder))
    }

    fn previous_branch(&self, folder: &Path) -> Option<String> {
        let left = self.left.get(&self.checkout(folder)).cloned();
        left.unwrap_or_else(|| self.world.previous_branch(folder))
    }

    fn enter(&mut self, folder: &Path, branch: Option<String>) {
        self.left.insert(self.checkout(folder), self.branch(folder));
        self.switched.insert(self.checkout(folder), branch);
    }

    /// Every folder outside the worktree is taken for a checkout of its own.
    fn checkout(&self, folder: &Path) -> PathBuf {
        let (root, folder) = (self.world.root(), tidy(&self.world.resolve(folder)));
        if folder.starts_with(root) { root.to_owned() } else { folder }
    }

    fn switch(&mut self, command: &Invocation, folder: &Path) -> Vec<Effect> {
        let operands = &command.operands[1..];
        let restored = operands.iter().filter(|operand| operand.is_literal);
        let restore = |name: &str| Effect::Write {
            path: folder.join(name),
            added: String::new(),
            replaces: Replaces::Part(String::new()),
        };
        let restored: Vec<Effect> = restored.map(|operand| restore(&operand.text)).collect();
        // A folder may share its name with a branch, and git then takes the branch.
        let is_file = |name: &str| {
            let path = folder.join(name);
            name.ends_with(['.', '/']) || (self.world.exists(&path) && !self.world.is_folder(&path))
        };
        let name = operands.first().map(|operand| operand.text.clone());
        if let Some(created) = command.values_listed("creates").next() {
            self.enter(folder, Some(created.to_owned()));
        } else if restored.is_empty() && operands.len() < 2 && !name.as_deref().is_some_and(is_file)
        {
            let branch = match name.as_deref() {
                _ if command.has_flag("--detach") => None,
                Some("-" | "@{-1}") => self.previous_branch(folder),
                _ => name,
            };
            self.enter(folder, branch);
        }
        restored
    }

    fn push(&self, command: &Invocation, refspecs: &[&str]) -> Vec<Effect> {
        let current = || self.branch(&command.working_folder());
        let forcing = ["--force", "--force-with-lease", "--mirror"];
        // A flag at position 0 was not written: it stands for the sign of one refspec.
        let written = || command.flags.iter().filter(|flag| flag.position > 0);
        let forces_all = written().any(|flag| forcing.contains(&&*flag.name));
        let deletes_all = written().any(|flag| flag.name == "--delete");
        let mut effects = Vec::new();
        let mut push = |branch: Option<String>, forces: bool, deletes: bool| {
            let kinds =
                [(Deny::Push, true), (Deny::ForcePush, forces), (Deny::DeleteBranch, deletes)];
            let done = kinds.into_iter().filter(|(_, is_done)| *is_done);
            effects.extend(done.map(|(deny, _)| Effect::Branch(deny, branch.clone())));
        };
        if command.has_flag("--all") || command.has_flag("--mirror") {
            push(Some("*".to_owned()), forces_all, false);
        } else if refspecs.is_empty() {
            push(current().filter(|_| !command.has_flag("--tags")), forces_all, false);
        }
        for refspec in refspecs {
            let target = refspec.trim_start_matches('+').rsplit(':').next().unwrap_or_default();
            let branch = match target.trim_start_matches("refs/heads/") {
                "HEAD" | "@" => current(),
                "@{-1}" => self.previous_branch(&command.working_folder()),
                // After a switch, it is not known which branch git named.
                CURRENT_BRANCH if self.switched.is_empty() => current(),
                name => Some(name.to_owned()).filter(|name| !name.starts_with(UNKNOWN)),
            };
            let deletes = deletes_all || refspec.trim_start_matches('+').starts_with(':');
            push(branch, forces_all || refspec.starts_with('+'), deletes);
        }
        effects
    }

    fn message(&self, command: &Invocation, deny: Deny) -> Effect {
        let from_file = |name: &str| {
            let path = command.working_folder().join(name);
            match name {
                "-" | "/dev/stdin" => command.input.clone(),
                _ => self.contents(&path),
            }
        };
        // Git takes `key=value` for a trailer and writes `key: value`.
        let trailers = command.values_of("--trailer").map(|trailer| trailer.replacen('=', ": ", 1));
        let mut parts: Vec<String> = command.values_listed("message").map(str::to_owned).collect();
        parts.extend(command.values_listed("message-file").filter_map(from_file).chain(trailers));
        // The parser drops the dash of `-F - <<EOF`.
        if command.flags.last().is_some_and(|flag| {
            command.facts.lists("message-file", &flag.name) && flag.value.is_none()
        }) {
            parts.extend(command.input.clone());
        }
        if command.has_flag("--signoff") {
            parts.push("Signed-off-by:".to_owned());
        }
        Effect::Say(deny, parts.join("\n\n"))
    }
}

/// The files and folders that a command takes out of the next commit.
pub(crate) fn unstaged_by(command: &Invocation) -> Vec<PathBuf> {
    let unstages = (command.is("git", "restore") && command.has_flag("--staged"))
        || (command.is("git", "rm") && command.has_flag("--cached"))
        || (command.is("git", "reset") && !command.has_flag("--soft"));
    if !unstages {
        return Vec::new();
    }
    let folder = command.working_folder();
    let names = command.texts().skip(1).filter(|name| *name != "HEAD");
    let named = Vec::from_iter(names.map(|name| folder.join(name)));
    if named.is_empty() { vec![folder] } else { named }
}
