use std::path::{Path, PathBuf};

use throughline_checks::{Action, Check, Plan, World};

pub(crate) const ROOT: &str = "/project";

/// A worktree on `main`, with a few files and a link called `shortcut` to `migrations`.
pub(crate) struct Imagined;

const FILES: [(&str, &str); 6] = [
    ("/project/package.json", r#"{"dependencies": {"ramda": "1"}}"#),
    ("/project/migrations/0001.sql", "select 1;\n"),
    ("/project/src/legacy.ts", "console.log('old');\n"),
    ("/project/src/lib.rs", "fn a() {}\n#[cfg(test)]\nmod tests {\n    fn b() {}\n}\n"),
    ("/project/app/fixtures/a.json", "{}"),
    ("/etc/hosts", ""),
];

impl World for Imagined {
    fn root(&self) -> &Path {
        Path::new(ROOT)
    }

    fn home(&self) -> &Path {
        Path::new("/home/me")
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        let linked = path.strip_prefix("/project/shortcut");
        linked.map_or(path.to_owned(), |rest| Path::new("/project/migrations").join(rest))
    }

    fn exists(&self, path: &Path) -> bool {
        FILES.iter().any(|(file, _)| Path::new(file).starts_with(path))
    }

    fn is_folder(&self, path: &Path) -> bool {
        self.exists(path) && self.contents(path).is_none()
    }

    fn contents(&self, path: &Path) -> Option<String> {
        FILES.iter().find(|(file, _)| Path::new(file) == path).map(|(_, text)| (*text).to_owned())
    }

    fn branch(&self, folder: &Path) -> Option<String> {
        folder.starts_with(ROOT).then(|| "main".to_owned())
    }

    fn unstaged(&self, _: &Path, _: bool) -> Vec<PathBuf> {
        Vec::new()
    }

    fn has_passed(&self, _: &str) -> bool {
        false
    }
}

pub(crate) fn shell(command: &str) -> Action {
    Action::Shell { command: command.to_owned(), folder: ROOT.into() }
}

/// Whether an action is blocked, by the checks that its keys would load.
pub(crate) fn is_blocked(checks: &[Check], action: Action) -> bool {
    let Ok(plan) = Plan::of(&[action], &Imagined) else { return false };
    let keys = plan.keys(&Imagined);
    let mut loaded = checks.iter().filter(|check| keys.contains(&check.key()));
    loaded.any(|check| !plan.breaches(check, &Imagined).is_empty())
}
