use std::path::{Path, PathBuf};

use throughline_checks::{
    Action, Before, Check, Leave, Offence, Permission, Plan, World, closing_question,
};

pub(crate) const ROOT: &str = "/project";

/// A worktree on `main`, with a few files and a link called `shortcut` to `migrations`.
pub(crate) struct Imagined;

const FILES: [(&str, &str); 7] = [
    (
        "/project/fix.patch",
        "--- a/migrations/0001.sql\n+++ b/migrations/0001.sql\n@@ -1 +1 @@\n-a\n+b\n",
    ),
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

    fn previous_branch(&self, _: &Path) -> Option<String> {
        Some("develop".to_owned())
    }

    fn is_new(&self, path: &Path) -> bool {
        path.ends_with("0002.sql")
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

/// What follows `[NAME TEXT] ` at the start of a prompt, and the text.
pub(crate) fn preamble<'a>(prompt: &'a str, name: &str) -> (&'a str, Option<&'a str>) {
    match prompt.strip_prefix(&format!("[{name} ")).and_then(|rest| rest.split_once("] ")) {
        Some((text, rest)) => (rest, Some(text)),
        None => (prompt, None),
    }
}

/// The least leave that a prompt gives for any breach of an action.
pub(crate) fn leave(checks: &[Check], action: Action, prompt: &str) -> Leave {
    let (prompt, blocked) = preamble(prompt, "blocked");
    let (prompt, asked) = preamble(prompt, "asked");
    let before = Before {
        question: asked.and_then(closing_question),
        stopped_this_call: blocked.map(shell).as_ref() == Some(&action),
        stopped_a_call: blocked.is_some(),
    };
    let (plan, permission) =
        (Plan::of(&[action], &Imagined).unwrap(), Permission::read(prompt.split('⏎')));
    let leaves = checks.iter().flat_map(|check| {
        let breaches = plan.breaches(check, &Imagined);
        let offences =
            breaches.iter().map(|breach| Offence { plan: &plan, world: &Imagined, check, breach });
        offences.map(|offence| permission.leave(offence, before)).collect::<Vec<_>>()
    });
    leaves.min().unwrap_or(Leave::None)
}
