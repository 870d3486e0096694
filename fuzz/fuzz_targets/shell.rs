//! No command line panics the analysis, breaks a check that its keys would not load, or counts as a
//! command once it is quoted.

#![no_main]

use throughline_checks::{Action, Check, Deny, Imagined, Plan, World};

const WORLD: Imagined = Imagined::EMPTY;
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
    let action = Action::Shell { command, folder: WORLD.root().to_owned() };
    let Ok(plan) = Plan::of(&[action], &WORLD) else { return false };
    let checks = CHECKS.map(|(deny, pattern)| Check::new(deny, pattern));
    let broken: Vec<_> = checks.iter().filter(|it| !plan.breaches(it, &WORLD).is_empty()).collect();
    let keys = plan.keys(&WORLD);
    assert!(broken.iter().all(|check| keys.contains(&check.key())), "{broken:?} is not loaded");
    !broken.is_empty()
}

libfuzzer_sys::fuzz_target!(|line: &str| {
    breaks_a_check(line.to_owned());
    assert!(!breaks_a_check(format!("echo '{}'", line.replace('\'', r"'\''"))));
});
