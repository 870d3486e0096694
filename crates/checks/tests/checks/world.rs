use throughline_checks::{
    Action, Before, Check, Imagined, Leave, Offence, Permission, Plan, closing_question,
};

pub(crate) const ROOT: &str = "/project";

/// A worktree on `main`, with a few files and a link called `shortcut` to `migrations`.
pub(crate) const WORLD: Imagined = Imagined {
    files: Some(&FILES),
    links: &[("/project/shortcut", "/project/migrations")],
    new_files: &["0002.sql"],
};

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

pub(crate) fn shell(command: &str) -> Action {
    Action::Shell { command: command.to_owned(), folder: ROOT.into() }
}

/// Whether an action is blocked, by the checks that its keys would load.
pub(crate) fn is_blocked(checks: &[Check], action: Action) -> bool {
    let Ok(plan) = Plan::of(&[action], &WORLD) else { return false };
    let keys = plan.keys(&WORLD);
    let mut loaded = checks.iter().filter(|check| keys.contains(&check.key()));
    loaded.any(|check| !plan.breaches(check, &WORLD).is_empty())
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
        (Plan::of(&[action], &WORLD).unwrap(), Permission::read(prompt.split('⏎')));
    let leaves = checks.iter().flat_map(|check| {
        let breaches = plan.breaches(check, &WORLD);
        let offences =
            breaches.iter().map(|breach| Offence { plan: &plan, world: &WORLD, check, breach });
        offences.map(|offence| permission.leave(offence, before)).collect::<Vec<_>>()
    });
    leaves.min().unwrap_or(Leave::None)
}
