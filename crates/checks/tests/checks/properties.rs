use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use throughline_checks::{Action, Check, Deny, Plan, TooComplex, compile, patch_actions};

use crate::world::{WORLD, is_blocked, shell};

const BANNED: &str = "terraform apply";

fn ban() -> [Check; 1] {
    [Check::new(Deny::Command, BANNED)]
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// Shell syntax that still runs the command line put into it.
fn running(line: impl Strategy<Value = String> + 'static) -> impl Strategy<Value = String> {
    line.prop_recursive(5, 16, 1, |inner| {
        (inner, 0..10).prop_map(|(line, shape)| match shape {
            0 => format!("ls && {line}"),
            1 => format!("{line} || true"),
            2 => format!("( {line} ) > out.txt"),
            3 => format!("echo \"$( {line} )\""),
            4 => format!("sudo env A=1 sh -c {}", quoted(&line)),
            5 => format!("if true; then {line}; fi"),
            6 => format!("for x in 1; do {line}; done"),
            7 => format!("{{ {line}; }} 2>&1 | tail"),
            8 => format!("eval {}", quoted(&line)),
            _ => format!("cd api; {line}"),
        })
    })
}

fn fragments(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..24).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_command_is_found_however_it_is_nested(line in running(Just(BANNED.to_owned()))) {
        prop_assert!(is_blocked(&ban(), shell(&line)));
    }

    #[test]
    fn a_quoted_command_is_never_one(
        line in running(running(Just(BANNED.to_owned())).prop_map(|line| format!("echo {}", quoted(&line))))
    ) {
        prop_assert!(!is_blocked(&ban(), shell(&line)));
    }

    #[test]
    fn a_here_document_is_never_a_command(
        body in running(Just(BANNED.to_owned())),
        rest in prop::sample::select(&["", " > a", " | wc", " && ls", "; ls", " 2>&1", " &"][..]),
    ) {
        let line = format!("cat <<'END'{rest}\n{body}\nEND\n");
        prop_assert!(!is_blocked(&ban(), shell(&line)));
    }

    #[test]
    fn broken_syntax_never_panics(line in fragments(&[
        " ", "\n", "'", "\"", "`", "$(", ")", "(", "${", "}", "{", "<<", "E", "|", "&", ";", ">", "\\", "=",
        "é", "-", "git ", "push ", "sh -c ", "xargs ", "sed -i ", "s/", "find ", "cd ", "eval ", "mv ", "~",
    ])) {
        prop_assert!(!is_blocked(&ban(), shell(&line)));
    }

    #[test]
    fn what_a_patch_adds_is_never_a_header(added in fragments(&[
        "*** Delete File: a", "*** Move to: b", "*** End Patch", "*** Begin Patch", "\n", " ", "+", "-", "@@", "é",
    ])) {
        let text: String = added.lines().flat_map(|line| [line, "\n"]).collect();
        let lines: String = added.lines().flat_map(|line| ["+", line, "\n"]).collect();
        let patch = format!("*** Begin Patch\n*** Add File: new\n{lines}*** End Patch\n{added}");
        let expected = [Action::Write { path: "/app/new".into(), text }];
        prop_assert_eq!(patch_actions(&patch, "/app".as_ref()), expected);
    }

    #[test]
    fn any_wording_compiles_to_checks_that_can_be_stored(wording in fragments(&[
        "never ", "use ", "edit ", "npm ", "`", "\"", "**", "src/", ".", ", ", "--force ", "in ", "말고 ",
        "하지 마", "(", ")", "é", "-",
    ])) {
        let checks = compile(&wording).checks;
        let stored = serde_json::to_string(&checks).unwrap();
        prop_assert_eq!(serde_json::from_str::<Vec<Check>>(&stored).unwrap(), checks);
    }
}

#[test]
fn a_nul_byte_ends_no_quotation() {
    assert!(!is_blocked(&ban(), shell(&format!("echo 'a\0\0 `{BANNED}`'"))));
    assert!(is_blocked(&ban(), shell(&format!("ls\0; {BANNED}"))));
}

#[test]
fn deep_nesting_is_refused_and_a_long_chain_is_not() {
    let nested = format!("{}ls{}", "echo $(".repeat(200), ")".repeat(200));
    assert_eq!(Plan::of(&[shell(&nested)], &WORLD).unwrap_err(), TooComplex::Nesting);
    assert!(is_blocked(&ban(), shell(&("ls > /dev/null && ".repeat(500) + BANNED))));
}

#[test]
fn a_line_that_multiplies_itself_is_refused() {
    let loops = format!("{}ls{}", "for x in 1 2 3 4 5 6 7 8; do ".repeat(12), "; done".repeat(12));
    assert!(matches!(Plan::of(&[shell(&loops)], &WORLD), Err(TooComplex::Length(_))));
}

#[test]
fn the_stored_form_is_stable_and_refuses_what_it_does_not_know() {
    let stored = serde_json::to_string(&compile("Use pnpm, not npm, in web/.").checks).unwrap();
    assert_eq!(stored, r#"[{"deny":"command","match":"npm","in":["web/"],"instead":"pnpm"}]"#);
    assert!(
        serde_json::from_str::<Check>(r#"{"deny":"command","match":"npm","on":"fri"}"#).is_err()
    );
}
