//! No command line panics the analysis, breaks a check that its keys would not load, or counts as a
//! command once it is quoted.

#![no_main]

use std::path::{Path, PathBuf};

use throughline_checks::{Action, Check, Deny, Plan, World};

/// A worktree on `main` with nothing in it.
struct Empty;

impl World for Empty {
    fn root(&self) -> &Path {
        Path::new("/project")
    }

    fn home(&self) -> &Path {
        Path::new("/home")
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    fn exists(&self, _: &Path) -> bool {
        false
    }

    fn is_folder(&self, _: &Path) -> bool {
        false
    }

    fn contents(&self, _: &Path) -> Option<String> {
        None
    }

    fn branch(&self, _: &Path) -> Option<String> {
        Some("main".to_owned())
    }

    fn previous_branch(&self, _: &Path) -> Option<String> {
        None
    }

    fn is_new(&self, _: &Path) -> bool {
        false
    }

    fn to_commit(&self, _: &[PathBuf]) -> Vec<Action> {
        Vec::new()
    }

    fn unstaged(&self, _: &Path, _: bool) -> Vec<PathBuf> {
        Vec::new()
    }

    fn has_passed(&self, _: &str) -> bool {
        false
    }
}

const CHECKS: [(Deny, &str); 8] = [
    (Deny::Command, "npm"),
    (Deny::Command, "git reset --hard"),
    (Deny::Command, "--no-verify"),
    (Deny::ForcePush, "*"),
    (Deny::Write, "migrations/"),
    (Deny::Read, ".env"),
    (Deny::Code, "console.log"),
    (Deny::Message, "Co-Authored-By"),
];

fn breaks_a_check(command: String) -> bool {
    let action = Action::Shell { command, folder: Empty.root().to_owned() };
    let Ok(plan) = Plan::of(&[action], &Empty) else { return false };
    let checks = CHECKS.map(|(deny, pattern)| Check::new(deny, pattern));
    let broken: Vec<_> = checks.iter().filter(|it| !plan.breaches(it, &Empty).is_empty()).collect();
    let keys = plan.keys(&Empty);
    assert!(broken.iter().all(|check| keys.contains(&check.key())), "{broken:?} is not loaded");
    !broken.is_empty()
}

libfuzzer_sys::fuzz_target!(|line: &str| {
    breaks_a_check(line.to_owned());
    assert!(!breaks_a_check(format!("echo '{}'", line.replace('\'', r"'\''"))));
});
