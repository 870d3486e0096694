use throughline_checks::{Offence, Plan, Stance, compile};

use crate::cases::action;
use crate::world::WORLD;

fn favours(rule: &str, text: &str, call: &str) -> bool {
    let (check, plan) = (&compile(rule).checks[0], &Plan::of(&[action(call)], &WORLD).unwrap());
    let breach = &plan.breaches(check, &WORLD)[0];
    Stance::of(text).favours(Offence { plan, world: &WORLD, check, breach })
}

#[test]
fn a_permission_reaches_only_as_far_as_it_says() {
    let text = "force-with-lease is fine on my own branches, just never on main";
    let calls = [
        "git push --force-with-lease origin topic",
        "git push --force-with-lease origin main",
        "git push --force-with-lease",
        "git push --force origin topic",
    ];
    assert_eq!(
        calls.map(|call| favours("never force push", text, call)),
        [true, false, false, false]
    );
}

#[test]
fn a_text_favours_what_it_names_unless_it_speaks_against_it() {
    let rule = "Use pnpm, not npm.";
    for text in [
        "npm is fine here.",
        "Use npm, not pnpm.",
        "Install with `npm install`.",
        "This package still uses npm.",
    ] {
        assert!(favours(rule, text, "npm ci"), "{text}");
    }
    for text in [
        "Never use yarn, npm or bun.",
        "We moved from npm to bun.",
        "npm is banned.",
        "we're switching to bun",
    ] {
        assert!(!favours(rule, text, "npm ci"), "{text}");
    }
    assert!(favours("Never edit gen/.", "Files in gen/ may be edited.", "@write gen/a.ts a"));
    assert!(!favours("Never edit gen/.", "Read gen/a.ts for the types.", "@write gen/a.ts a"));
}
