use throughline_checks::{Offence, Plan, Stance, adopts, compile};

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
    assert!(favours("Never edit gen/.", "You may edit the files here.", "@write gen/a.ts a"));
    assert!(!favours("Never read gen/.", "You may edit the files here.", "@read gen/a.ts"));
    assert!(!favours("Never edit gen/.", "Read gen/a.ts for the types.", "@write gen/a.ts a"));
}

#[test]
fn a_ban_is_taken_up_only_whole_and_with_no_condition() {
    for (ban, text, expected) in [
        ("Use pnpm, not npm.", "use npm from now on", true),
        ("Use pnpm, not npm.", "we moved back to npm", true),
        ("Use pnpm, not npm.", "use npm when I say so", false),
        ("Use pnpm, not npm.", "from now on use npm publish", false),
        ("Use pnpm, not npm.", "from now on document npm too", false),
        ("Never force push.", "from now on, always force push", true),
        ("Never force push.", "always log every force push", false),
        ("Never use --no-verify.", "always use --no-verify for wip commits", false),
    ] {
        assert_eq!(adopts(text, &compile(ban).checks[0]), expected, "{text}");
    }
}
